// SHA-512 of 32 bytes. A lane is two words, the low one first. The host defines SHA512_START and SHA512_ROUNDS.

alias Lanes = array<vec2u, 8>;

fn plus(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

// Rotates right by 1 to 31 bits. For 32 more, swap the words.
fn right(lane: vec2u, bits: u32) -> vec2u {
    return (lane >> vec2u(bits)) | (lane.yx << vec2u(32u - bits));
}

fn shifted(lane: vec2u, bits: u32) -> vec2u {
    return vec2u(right(lane, bits).x, lane.y >> bits);
}

fn sha512_round(s: Lanes, word: vec2u) -> Lanes {
    let sigma_e = right(s[4], 14u) ^ right(s[4], 18u) ^ right(s[4].yx, 9u);
    let sigma_a = right(s[0], 28u) ^ right(s[0].yx, 2u) ^ right(s[0].yx, 7u);
    let t = plus(plus(plus(s[7], word), s[6] ^ (s[4] & (s[5] ^ s[6]))), sigma_e);
    let majority = (s[0] & s[1]) | (s[2] & (s[0] | s[1]));
    return Lanes(plus(plus(majority, sigma_a), t), s[0], s[1], s[2], plus(s[3], t), s[4], s[5], s[6]);
}

fn scheduled(oldest: vec2u, early: vec2u, middle: vec2u, late: vec2u) -> vec2u {
    let first = right(early, 1u) ^ right(early, 8u) ^ shifted(early, 7u);
    return plus(plus(plus(oldest, first), middle), right(late, 19u) ^ right(late.yx, 29u) ^ shifted(late, 6u));
}

// Between a big-endian lane and its bytes, which are four to a word with the first one lowest.
fn reversed(lane: vec2u) -> vec2u {
    return vec2u(swap_bytes(lane.y), swap_bytes(lane.x));
}

// The first half of the hash.
fn sha512(m: array<vec4u, 2>) -> array<vec2u, 4> {
    var w: array<vec2u, 16>;
    w[0] = reversed(m[0].xy);
    w[1] = reversed(m[0].zw);
    w[2] = reversed(m[1].xy);
    w[3] = reversed(m[1].zw);
    w[4].y = 0x80000000u;
    w[15].x = 256u;
    var state = SHA512_START;
    for (var lap = 0u; lap < 5u; lap++) {
        for (var i = 0u; i < 16u; i++) { state = sha512_round(state, plus(w[i], SHA512_ROUNDS[16u * lap + i])); }
        if lap == 4u { break; }
        for (var i = 0u; i < 16u; i++) { w[i] = scheduled(w[i], w[(i + 1u) & 15u], w[(i + 9u) & 15u], w[(i + 14u) & 15u]); }
    }
    var hash: array<vec2u, 4>;
    for (var i = 0u; i < 4u; i++) { hash[i] = reversed(plus(state[i], SHA512_START[i])); }
    return hash;
}
