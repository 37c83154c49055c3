// The arithmetic of a Tip5 round in integers alone. float.wgsl has the same functions.

// A lane between rounds.
alias Sum = vec2u;
// A lane after its S-box.
alias Term = vec2u;

fn multiply_words(a: u32, b: u32) -> vec2u {
  let first = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
  let second = (a & 0xffff) * (b >> 16) + (first & 0xffff);
  return vec2u(a * b, (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16));
}

// A product of two words has room for two more words, so nothing here wraps.
fn multiply(a: vec2u, b: vec2u) -> vec2u {
  let low = multiply_words(a.x, b.x);
  let first = wrapping_add(multiply_words(a.x, b.y), vec2u(low.y, 0));
  let second = wrapping_add(multiply_words(a.y, b.x), vec2u(first.x, 0));
  let high = wrapping_add(wrapping_add(multiply_words(a.y, b.y), vec2u(first.y, 0)), vec2u(second.y, 0));
  return reduce(vec2u(low.x, second.x), high);
}

fn power7(x: Sum) -> Term {
  let square = multiply(x, x);
  return multiply(multiply(square, square), multiply(square, x));
}

fn sum_of(words: vec2u) -> Sum {
  return words;
}

fn term_of(words: vec2u) -> Term {
  return words;
}

// The canonical words.
fn words_of(a: Sum) -> vec2u {
  return canonical(a);
}

// constant + scale·term.
fn add_multiple(constant: Constant, scale: u32, term: Term) -> Sum {
  return add(multiply(term, vec2u(scale, 0)), constant.words);
}

// The element whose two words are each a + b·2^11 + c·2^22.
fn join(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
  let low = a + (b << vec2u(11)) + (c << vec2u(22));
  let high = (c + ((b + (a >> vec2u(11))) >> vec2u(11))) >> vec2u(10);
  let upper = wrapping_add(vec2u(low.y, high.y), vec2u(high.x, 0));
  return reduce(vec2u(low.x, upper.x), vec2u(upper.y, 0));
}

// The MDS matrix, on digits of 11 bits so that its sums fit a word, and a round's constants.
fn diffuse(terms: array<Term, 16>, round: u32) -> array<Sum, 16> {
  var a: array<vec2u, 16>;
  var b: array<vec2u, 16>;
  var c: array<vec2u, 16>;
  for (var i = 0u; i < 16u; i++) { a[i] = terms[i] & vec2u(0x7ff); }
  for (var i = 0u; i < 16u; i++) { b[i] = (terms[i] >> vec2u(11)) & vec2u(0x7ff); }
  for (var i = 0u; i < 16u; i++) { c[i] = terms[i] >> vec2u(22); }
  a = convolve(a, vec2u());
  b = convolve(b, vec2u());
  c = convolve(c, vec2u());
  var sums: array<Sum, 16>;
  for (var i = 0u; i < 16u; i++) { sums[i] = add(join(a[i], b[i], c[i]), table.constants[round][i].words); }
  return sums;
}
