// One layer of a Merkle tree: each thread hashes ten elements into five.

// Where the digests are read and written in `nodes`, in elements.
struct Layer { children: u32, parents: u32, count: u32 }

@group(0) @binding(1) var<uniform> layer: Layer;
@group(0) @binding(2) var<storage, read_write> nodes: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  load_lookup(thread);
  if id.x >= layer.count { return; }

  var state: array<Sum, 16>;
  for (var i = 0u; i < 10u; i++) { state[i] = enter(nodes[layer.children + 10 * id.x + i]); }
  for (var i = 10u; i < 16u; i++) { state[i] = sum_of(ONE); }
  state = permute(state);
  for (var i = 0u; i < 5u; i++) { nodes[layer.parents + 5 * id.x + i] = leave(state[i]); }
}
