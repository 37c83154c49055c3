// Each thread puts one counter through a chain of permutations, and tests one element of the digest.
// Only the counter's lane is unknown in the first round, and only the tested lane is computed in the last.

@group(0) @binding(1) var<uniform> chain: ChainData;
@group(0) @binding(2) var<uniform> range: CounterSpan;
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
  // Nobody reads the batches that are in flight behind a hit, and the next call would wait for them.
  if range.found_before != 0 { return; }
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
