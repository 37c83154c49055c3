// The arithmetic of a Tip5 round, with a u32 for the low bits of each sum and an f32 for its size.
// docs/tip5.md has the argument, and tests/native/tip5/bounds.rs checks every bound that is stated here. They hold
// unless a compiler distributes products over sums, which field/distribution.wgsl exposes before this is used.

// Two integers of magnitude below 2^51, which stand for x + y·φ. `low` is exact modulo 2^32, and `size` is close
// enough to tell the rest.
struct Wide { low: vec2u, size: vec2f }

// The two integers lo + hi·2^16.
struct Limbs { lo: vec2i, hi: vec2i }

// A lane between rounds.
alias Sum = Wide;
// A lane after its S-box: integers of magnitude below 2^31 + 2^20, with sizes that are within 2^8 of them.
alias Term = Wide;

// From 2^23 to 2^24, the bits of an f32 count up with its value. The 4 is half of 2^32, in units of 2^29.
const ROUNDER = 0x1.8p23f + 4;
const ROUNDER_BITS = 0x4b400000;

// Takes from each integer the multiple of φ that leaves an i32, and adds it back where it belongs.
// `size` must err by less than 3·2^29. Then it does not matter which way an f32 rounds.
fn carry(a: Wide) -> Limbs {
  let hi = vec2i(a.low) >> vec2u(16);
  let excess = fma(vec2f(hi), vec2f(-0x1p16f), a.size);
  let over = (bitcast<vec2i>(fma(excess, vec2f(0x1p-29f), vec2f(ROUNDER))) >> vec2u(3)) - (ROUNDER_BITS >> 3);
  return Limbs(vec2i(a.low & vec2u(0xffff)) + vec2i(-over.y, over.x + over.y), hi);
}

// The same integers, with `lo` within ±2^15.
fn balance(a: Limbs) -> Limbs {
  return Limbs(extractBits(a.lo, 0, 16), a.hi + ((a.lo + 0x8000) >> vec2u(16)));
}

fn join(a: Limbs) -> Wide {
  return Wide(vec2u(a.lo) + (vec2u(a.hi) << vec2u(16)), fma(vec2f(a.hi), vec2f(0x1p16f), vec2f(a.lo)));
}

// The second factor of a product: an element, and 2^16 times it.
struct Factor { once: Wide, shifted: Wide }

// `a` is balanced.
fn factor(a: Limbs) -> Factor {
  let hi = vec2f(a.hi);
  let low = (vec2u(a.lo) << vec2u(16)) + vec2u(vec2i(-a.hi.y, a.hi.x + a.hi.y));
  let size = fma(vec2f(a.lo), vec2f(0x1p16f), vec2f(-hi.y, hi.x + hi.y));
  return Factor(join(a), Wide(low, size));
}

// Each of the four limbs times each of two words: 8 multiply-adds in u32, and the same 8 in f32.
fn multiply(a: Limbs, b: Factor) -> Wide {
  let lo_word = vec2u(a.lo);
  let hi_word = vec2u(a.hi);
  let top = lo_word.y * b.once.low.y + hi_word.y * b.shifted.low.y;
  var low = vec2u(0 - top, top + lo_word.y * b.once.low.x + hi_word.y * b.shifted.low.x);
  low = low + lo_word.x * b.once.low + hi_word.x * b.shifted.low;

  let lo = vec2f(a.lo);
  let hi = vec2f(a.hi);
  let top_size = fma(lo.y, b.once.size.y, hi.y * b.shifted.size.y);
  var size = vec2f(-top_size, fma(lo.y, b.once.size.x, fma(hi.y, b.shifted.size.x, top_size)));
  size = fma(lo.xx, b.once.size, fma(hi.xx, b.shifted.size, size));
  return Wide(low, size);
}

// By way of x², x³ and x⁶, so that only x and x³ are second factors.
fn power7(a: Sum) -> Term {
  let first = balance(carry(a));
  let x = factor(first);
  let third = balance(carry(multiply(carry(multiply(first, x)), x)));
  return join(carry(multiply(carry(multiply(third, factor(third))), x)));
}

fn sum_of(words: vec2u) -> Sum {
  return Wide(words, vec2f(words));
}

// Reading a word as signed takes φ from it if its top bit is set. That is added back as in `carry`.
fn term_of(words: vec2u) -> Term {
  let over = words >> vec2u(31);
  return Wide(words + vec2u(0 - over.y, over.x + over.y), vec2f(vec2i(words)));
}

// The canonical words. The limbs are worth less than p either way from zero, so adding p at most once is enough.
fn words_of(a: Sum) -> vec2u {
  let limbs = carry(a);
  let borrow = (limbs.hi.x + (limbs.lo.x >> 16)) >> 16;
  let is_negative = limbs.hi.y + ((limbs.lo.y + borrow) >> 16) < 0;
  let words = join(limbs).low + vec2u(0, u32(borrow));
  return select(words, wrapping_add(words, P), is_negative);
}

// constant + scale·term, for a scale below 2^16.
fn add_multiple(constant: Constant, scale: u32, term: Term) -> Sum {
  let low = constant.words + scale * term.low;
  return Wide(low, fma(vec2f(f32(scale)), term.size, constant.size));
}

// The MDS matrix, and a round's constants. The matrix is split into 2^15 times all ones, whose part is the same for
// each lane and is reduced first, and a rest whose sums are half as large.
fn diffuse(terms: array<Term, 16>, round: u32) -> array<Sum, 16> {
  var lows: array<vec2u, 16>;
  var sizes: array<vec2f, 16>;
  for (var i = 0u; i < 16u; i++) { lows[i] = terms[i].low; sizes[i] = terms[i].size; }

  var quarters: array<Wide, 4>;
  for (var i = 0u; i < 4u; i++) { quarters[i] = plus(plus(terms[i], terms[i + 8]), plus(terms[i + 4], terms[i + 12])); }
  let total = plus(plus(quarters[0], quarters[2]), plus(quarters[1], quarters[3]));
  let common_part = join(carry(Wide(total.low << vec2u(15), total.size * 0x1p15f)));

  lows = convolve(lows, common_part.low);
  sizes = convolve_sizes(sizes, common_part.size);
  var sums: array<Sum, 16>;
  for (var i = 0u; i < 16u; i++) { sums[i] = plus(Wide(lows[i], sizes[i]), round_constant(round, i)); }
  return sums;
}

fn plus(a: Wide, b: Wide) -> Wide {
  return Wide(a.low + b.low, a.size + b.size);
}

fn round_constant(round: u32, lane: u32) -> Wide {
  let constant = table.constants[round][lane];
  return Wide(constant.words, constant.size);
}
