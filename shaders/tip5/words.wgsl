// Goldilocks elements as two words, the low one first. With φ = 2^32, p = φ² − φ + 1, so φ² = φ − 1 and φ³ = −1.
// Any 64-bit value may stand for an element, unless a function says that it gives a canonical one.

const P = vec2u(1, 0xffffffff);

fn is_less(a: vec2u, b: vec2u) -> bool {
  return select((a.y < b.y), (a.x < b.x), a.y == b.y);
}

fn wrapping_add(a: vec2u, b: vec2u) -> vec2u {
  let sum = a + b;
  return vec2u(sum.x, sum.y + u32(sum.x < a.x));
}

fn wrapping_sub(a: vec2u, b: vec2u) -> vec2u {
  return a - b - vec2u(0, u32(a.x < b.x));
}

// a + b, for a canonical b.
fn add(a: vec2u, b: vec2u) -> vec2u {
  let sum = wrapping_add(a, b);
  return select(sum, wrapping_sub(sum, P), is_less(sum, b));
}

fn canonical(a: vec2u) -> vec2u {
  return select(vec2u(a.x - 1, 0), a, is_less(a, P));
}

// low + high·φ².
fn reduce(low: vec2u, high: vec2u) -> vec2u {
  let difference = wrapping_sub(low, vec2u(high.y, 0));
  let rest = select(difference, wrapping_add(difference, P), is_less(low, vec2u(high.y, 0)));
  return add(rest, wrapping_sub(vec2u(0, high.x), vec2u(high.x, 0)));
}

// a·2^64. Tip5's lookups read this form. It needs no Montgomery product: (2^64)^7 = 2^64, so x^7 keeps the form.
fn to_montgomery(a: vec2u) -> vec2u {
  return reduce(vec2u(), a);
}

// a/2^64 = −a·φ, canonical, for a canonical a.
fn from_montgomery(a: vec2u) -> vec2u {
  let negated = wrapping_sub(P, a);
  return canonical(reduce(vec2u(0, negated.x), vec2u(negated.y, 0)));
}
