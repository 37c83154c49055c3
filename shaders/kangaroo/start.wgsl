// Puts walkers on their herd's base point. Their next steps add their distance to it, a byte at a time.

#import kangaroo/herd

@group(0) @binding(6) var<storage, read> starts: array<Start>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&starts) { return; }
    let walker = starts[id.x].walker;
    // The herd is in the top 16 bits.
    let words = starts[id.x].position;
    let low = vec2u(words[0], words[1]);
    let high = vec4u(words[2], words[3], words[4], words[5]);
    let base = FIRST_START_JUMP + 256u * settings.windows + (high.w >> 16u);
    for (var half = 0u; half < 2u; half++) {
        xs[half * herd_size() + walker] = jumps[base].x[half];
        ys[half * herd_size() + walker] = jumps[base].y[half];
    }
    let left = settings.windows - 1u;
    states[walker] = vec4u(low, 0u, OLDEST | (left << WINDOW_SHIFT) | start_jump(low, high, left));
    highs[walker] = high;
}
