// The last 20 bytes of Keccak-256 of x and y. A lane is two words, the low one first. The host defines KECCAK_IOTA.

alias Plane = array<vec2u, 5>;
alias State = array<Plane, 5>;

// Rotates left by 1 to 31 bits. For 32 more, swap the words.
fn rotated(lane: vec2u, bits: u32) -> vec2u {
    return (lane << vec2u(bits)) | (lane.yx >> vec2u(32u - bits));
}

fn xor(a: Plane, b: Plane) -> Plane {
    return Plane(a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3], a[4] ^ b[4]);
}

fn chi(a: vec2u, b: vec2u, c: vec2u, d: vec2u, e: vec2u) -> Plane {
    return Plane(a ^ (~b & c), b ^ (~c & d), c ^ (~d & e), d ^ (~e & a), e ^ (~a & b));
}

fn keccak_round(state: State, iota: vec2u) -> State {
    let parity = xor(xor(xor(xor(state[0], state[1]), state[2]), state[3]), state[4]);
    let theta = Plane(
        parity[4] ^ rotated(parity[1], 1u), parity[0] ^ rotated(parity[2], 1u), parity[1] ^ rotated(parity[3], 1u),
        parity[2] ^ rotated(parity[4], 1u), parity[3] ^ rotated(parity[0], 1u),
    );
    let a = xor(state[0], theta);
    let b = xor(state[1], theta);
    let c = xor(state[2], theta);
    let d = xor(state[3], theta);
    let e = xor(state[4], theta);
    var first = chi(a[0], rotated(b[1].yx, 12u), rotated(c[2].yx, 11u), rotated(d[3], 21u), rotated(e[4], 14u));
    first[0] ^= iota;
    return State(
        first,
        chi(rotated(a[3], 28u), rotated(b[4], 20u), rotated(c[0], 3u), rotated(d[1].yx, 13u), rotated(e[2].yx, 29u)),
        chi(rotated(a[1], 1u), rotated(b[2], 6u), rotated(c[3], 25u), rotated(d[4], 8u), rotated(e[0], 18u)),
        chi(rotated(a[4], 27u), rotated(b[0].yx, 4u), rotated(c[1], 10u), rotated(d[2], 15u), rotated(e[3].yx, 24u)),
        chi(rotated(a[2].yx, 30u), rotated(b[3].yx, 23u), rotated(c[4].yx, 7u), rotated(d[0].yx, 9u), rotated(e[1], 2u)),
    );
}

fn lane_of(first: u32, second: u32) -> vec2u {
    return vec2u(swap_bytes(first), swap_bytes(second));
}

fn digest(x: Words, y: Words, minus_y: Words, flip: u32) -> vec3u {
    let zero = vec2u();
    let message = State(
        Plane(lane_of(x[7], x[6]), lane_of(x[5], x[4]), lane_of(x[3], x[2]), lane_of(x[1], x[0]), lane_of(y[7], y[6])),
        Plane(lane_of(y[5], y[4]), lane_of(y[3], y[2]), lane_of(y[1], y[0]), vec2u(1u, 0u), zero),
        Plane(),
        Plane(zero, vec2u(0u, 0x80000000u), zero, zero, zero),
        Plane(),
    );
    // Outside the loop, the compiler drops what is zero in the first round and what is unread in the last.
    var state = keccak_round(message, KECCAK_IOTA[0]);
    for (var round = 1u; round < 23u; round++) { state = keccak_round(state, KECCAK_IOTA[round]); }
    let hash = keccak_round(state, KECCAK_IOTA[23])[0];
    return vec3u(swap_bytes(hash[1].y), swap_bytes(hash[2].x), swap_bytes(hash[3].y));
}
