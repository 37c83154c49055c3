// One layer of a Merkle tree: each thread hashes ten elements into five.

alias Element = vec2u;

fn element(at: u32) -> vec2u {
  if at < span.chunk { return left[at]; }
  return right[at - span.chunk];
}

fn store(at: u32, value: vec2u) {
  if at < span.chunk { output[at] = value; } else { spare[at - span.chunk] = value; }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  load_lookup(thread);
  let row = thread_of(id);
  if row >= span.end { return; }

  var state: array<Sum, 16>;
  for (var i = 0u; i < 10u; i++) { state[i] = enter(element(span.input_start + 10 * row + i)); }
  for (var i = 10u; i < 16u; i++) { state[i] = sum_of(ONE); }
  state = permute(state);
  for (var i = 0u; i < 5u; i++) { store(span.output_start + 5 * row + i, leave(state[i])); }
}
