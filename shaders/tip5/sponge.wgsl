// Each thread absorbs one piece of a message. A long message takes several dispatches, so that none of them is long.

struct Piece {
  // Where its elements are in `input`, and how many.
  first: u32,
  length: u32,
  // Where the six elements of the capacity are in `input`.
  capacity: u32,
  // Its place in `output`.
  slot: u32,
}

// `whole` is the length of a piece that does not end its message. It is a multiple of ten.
struct Batch { count: u32, whole: u32 }

@group(0) @binding(1) var<uniform> batch: Batch;
@group(0) @binding(2) var<storage, read> pieces: array<Piece>;
@group(0) @binding(3) var<storage, read> input: array<vec2u>;
// The digest of a message that has ended, or else its capacity.
@group(0) @binding(4) var<storage, read_write> output: array<array<vec2u, 6>>;

fn padded(piece: Piece, at: u32) -> vec2u {
  if at < piece.length { return input[piece.first + at]; }
  return vec2u(u32(at == piece.length), 0);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  load_lookup(thread);
  if id.x >= batch.count { return; }

  let piece = pieces[id.x];
  var state: array<Sum, 16>;
  for (var i = 0u; i < 6u; i++) { state[10 + i] = enter(input[piece.capacity + i]); }
  for (var at = 0u; at < min(piece.length + 1, batch.whole); at += 10) {
    for (var i = 0u; i < 10u; i++) { state[i] = enter(padded(piece, at + i)); }
    state = permute(state);
  }
  if piece.length == batch.whole {
    for (var i = 0u; i < 6u; i++) { state[i] = state[10 + i]; }
  }
  for (var i = 0u; i < 6u; i++) { output[piece.slot][i] = leave(state[i]); }
}
