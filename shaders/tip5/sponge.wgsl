// Each thread absorbs some blocks of one message, and keeps the capacity in `spare` for the next pass. A message that
// fills `most_blocks` is a piece of a longer one, and leaves its capacity in place of a digest.
//
// If the messages `resume` such pieces, `right` has their capacities. Otherwise they go on in it, past `chunk`.

#import vector/messages

alias Element = vec2u;

fn padded(message: Entry, at: u32) -> vec2u {
  if at >= message.length { return vec2u(u32(at == message.length), 0); }
  let place = message.first + at;
  if place < span.chunk { return left[place]; }
  return right[place - span.chunk];
}

fn capacity(at: u32) -> vec2u {
  if span.first_block > 0 { return spare[at]; }
  if span.resume != 0 { return right[at]; }
  return vec2u();
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  load_lookup(thread);
  if thread_of(id) >= span.end { return; }
  let message = message_of(thread_of(id));
  let blocks = min(message.length / 10 + 1, span.most_blocks);
  if span.first_block >= blocks { return; }

  var state: array<Sum, 16>;
  for (var i = 0u; i < 6u; i++) { state[10 + i] = enter(capacity(6 * message.slot + i)); }
  let stop = min(blocks, span.end_block);
  for (var block = span.first_block; block < stop; block++) {
    for (var i = 0u; i < 10u; i++) { state[i] = enter(padded(message, 10 * block + i)); }
    state = permute(state);
  }
  if 10 * stop <= message.length {
    for (var i = 0u; i < 6u; i++) { state[i] = state[10 + i]; }
  }
  var result: array<vec2u, 6>;
  for (var i = 0u; i < 6u; i++) { result[i] = leave(state[i]); }
  if stop < blocks {
    for (var i = 0u; i < 6u; i++) { spare[6 * message.slot + i] = result[i]; }
    return;
  }
  let start = span.output_start + span.digest * message.slot;
  for (var i = 0u; i < 6u; i++) { if i < span.digest { output[start + i] = result[i]; } }
}
