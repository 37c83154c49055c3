// Each thread puts one counter through a chain of permutations, and tests one element of the digest.
// Only the counter's lane is unknown in the first round, and only the tested lane is computed in the last.

const MOST_LINKS = 40u;

// The sources of a lane between two permutations. Any other keeps the lane.
const SET = 1u;
const SHIFT = 2u;

struct Source { words: vec2u, @size(8) kind: u32 }

struct Chain {
  // The state after the first round is base + column · (the counter's S-box).
  base: array<Constant, 16>,
  column: array<vec4u, 4>,
  // A hit is below this.
  bound: vec2u,
  // The counter's lane, and the tested lane, which is 0 or 4.
  lane: u32,
  tested: u32,
  @size(16) link_count: u32,
  links: array<array<Source, 16>, MOST_LINKS>,
}

struct Range { first: vec2u, count: u32 }

@group(0) @binding(1) var<uniform> chain: Chain;
@group(0) @binding(2) var<uniform> range: Range;
// The complement of the lowest hit's offset in the range, or zero.
@group(0) @binding(3) var<storage, read_write> found: atomic<u32>;

fn first_round(counter: vec2u) -> array<Sum, 16> {
  var term: Term;
  if chain.lane < 4 { term = split_and_look_up(enter(counter)); } else { term = power7(enter(counter)); }
  var state: array<Sum, 16>;
  for (var i = 0u; i < 16u; i++) { state[i] = add_multiple(chain.base[i], chain.column[i / 4][i % 4], term); }
  return state;
}

fn follow(before: array<Sum, 16>, link: u32) -> array<Sum, 16> {
  var state = before;
  for (var i = 5u; i < 10u; i++) { if chain.links[link][i].kind == SHIFT { state[i] = before[i - 5]; } }
  for (var i = 0u; i < 16u; i++) { let to = chain.links[link][i]; if to.kind == SET { state[i] = sum_of(to.words); } }
  return state;
}

@compute @workgroup_size(THREADS)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  load_lookup(thread);
  let offset = id.y * groups.x * THREADS + id.x;
  if offset >= range.count || atomicLoad(&found) > ~offset { return; }

  var state = first_round(wrapping_add(range.first, vec2u(offset, 0)));
  var terms: array<Term, 16>;
  var link = 0u;
  var round = 1u;
  loop {
    terms = substitute(state);
    if round == ROUNDS - 1 && link == chain.link_count { break; }
    state = diffuse(terms, round);
    round++;
    if round == ROUNDS {
      state = follow(state, link);
      link++;
      round = 0;
    }
  }

  let last = diffuse(terms, ROUNDS - 1);
  var tested = last[0];
  if chain.tested == 4 { tested = last[4]; }
  if is_less(leave(tested), chain.bound) { atomicMax(&found, ~offset); }
}
