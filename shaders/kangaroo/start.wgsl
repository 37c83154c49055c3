// Puts walkers on their herd's base point. Their next steps add their distance to it, a byte at a time.

#import kangaroo/herd

@group(0) @binding(6) var<storage, read> starts: array<Start>;
// If it has a radius, every walker is drawn from it and `starts` is not read. src/kangaroo/scatter.rs is the twin.
@group(0) @binding(7) var<uniform> scatter: Scatter;

fn mixed(word: u32) -> u32 {
    let a = (word ^ (word >> 16u)) * 0x21f0aaadu;
    let b = (a ^ (a >> 15u)) * 0x735a2d97u;
    return b ^ (b >> 15u);
}

fn random(index: u32) -> u32 {
    return mixed(mixed(mixed(index) ^ scatter.seed.x) + scatter.seed.y);
}

fn drawn(walker: u32) -> Start {
    let tames = scatter.tames_in_six;
    var herd = 0u;
    var radius = scatter.tame_radius;
    if walker % 6u >= tames {
        herd = 1u + (walker - (walker / 6u + 1u) * tames) % scatter.keys;
        radius = scatter.wild_radius;
    }
    let top = i32(random(8u * walker + 6u) % (2u * radius.x + 1u)) - i32(radius.x);
    var words: array<u32, 6>;
    for (var i = 0u; i < 6u; i++) {
        let shift = i32(radius.y) - i32(32u * i);
        words[i] = random(8u * walker + i);
        if shift <= 0 {
            words[i] = u32(top >> min(u32(-shift), 31u));
        } else if shift < 32 {
            words[i] = (words[i] >> u32(32 - shift)) | (u32(top) << u32(shift));
        }
    }
    words[0] &= ~min(herd, 1u);
    words[5] = ((words[5] & 0xffffu) ^ 0x8000u) | (herd << 16u);
    return Start(walker, words);
}

fn place(start: Start) {
    let walker = start.walker;
    // The herd is in the top 16 bits.
    let words = start.position;
    let low = vec2u(words[0], words[1]);
    let high = vec4u(words[2], words[3], words[4], words[5]);
    let base = BASES + 4u * (high.w >> 16u);
    for (var half = 0u; half < 2u; half++) {
        xs[half * settings.walkers + walker] = jumps[base + half];
        ys[half * settings.walkers + walker] = jumps[base + 2u + half];
    }
    let left = settings.windows - 1u;
    states[walker] = vec4u(low, 0u, OLDEST | (left << WINDOW_SHIFT) | start_jump(low, high, left));
    highs[walker] = high;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = id.y * ROW + id.x;
    if scatter.tame_radius.x != 0u {
        if at < settings.walkers { place(drawn(at)); }
    } else if at < arrayLength(&starts) {
        place(starts[at]);
    }
}
