// Each thread absorbs one piece of a message, in one pass. `right` holds the capacities that the pieces start from.
// A piece leaves six elements: the digest of a message that has ended, or else its capacity.

alias Element = vec2u;

fn padded(piece: Entry, at: u32) -> vec2u {
  if at < piece.length { return left[piece.first + at]; }
  return vec2u(u32(at == piece.length), 0);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  load_lookup(thread);
  if thread_of(id) >= span.end { return; }

  let piece = list[span.first_entry + thread_of(id)];
  var state: array<Sum, 16>;
  // With no capacities, `right` is a few zeros.
  let capacity = min(6 * piece.slot, arrayLength(&right) - 6);
  for (var i = 0u; i < 6u; i++) { state[10 + i] = enter(right[capacity + i]); }
  for (var at = 0u; at < min(piece.length + 1, WHOLE); at += 10) {
    for (var i = 0u; i < 10u; i++) { state[i] = enter(padded(piece, at + i)); }
    state = permute(state);
  }
  if piece.length == WHOLE {
    for (var i = 0u; i < 6u; i++) { state[i] = state[10 + i]; }
  }
  for (var i = 0u; i < 6u; i++) { output[6 * piece.slot + i] = leave(state[i]); }
}
