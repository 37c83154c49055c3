// The Tip5 permutation, on lanes in Montgomery form. The host adds float.wgsl or integer.wgsl.
// A loop that stands on one line is unrolled before it is compiled, so that lanes stay in registers.

#import tip5/words

const ROUNDS = 5u;
const ONE = vec2u(0xffffffff, 0);

@group(0) @binding(0) var<uniform> table: PermutationTables;

// Threads read different entries at once, which is slow from a uniform.
var<workgroup> lookup: array<u32, 256>;

// Every thread of a workgroup, which has 64 or more, calls this first.
fn load_lookup(thread: u32) {
  if thread < 64 {
    let entries = table.lookup[thread];
    for (var i = 0u; i < 4u; i++) { lookup[4 * thread + i] = entries[i]; }
  }
  workgroupBarrier();
}

fn look_up_bytes(word: u32) -> u32 {
  let low = lookup[word & 0xff] + (lookup[(word >> 8) & 0xff] << 8);
  return low + (lookup[(word >> 16) & 0xff] << 16) + (lookup[word >> 24] << 24);
}

fn split_and_look_up(lane: Sum) -> Term {
  let words = words_of(lane);
  return term_of(vec2u(look_up_bytes(words.x), look_up_bytes(words.y)));
}

fn substitute(state: array<Sum, 16>) -> array<Term, 16> {
  var terms: array<Term, 16>;
  for (var i = 0u; i < 4u; i++) { terms[i] = split_and_look_up(state[i]); }
  for (var i = 4u; i < 16u; i++) { terms[i] = power7(state[i]); }
  return terms;
}

fn permute(input: array<Sum, 16>) -> array<Sum, 16> {
  var state = input;
  for (var round = 0u; round < ROUNDS; round++) {
    state = diffuse(substitute(state), round);
  }
  return state;
}

// A lane from a true value, and back.
fn enter(value: vec2u) -> Sum {
  return sum_of(to_montgomery(value));
}

fn leave(lane: Sum) -> vec2u {
  return from_montgomery(words_of(lane));
}
