// Keccak-256 of one short block, and the hash of CREATE. A lane is two words, the low one first. The host defines KECCAK_IOTA.

alias Plane = array<vec2u, 5>;
alias State = array<Plane, 5>;

// Rotates left by 1 to 31 bits. For 32 more, swap the words.
fn rotated(lane: vec2u, bits: u32) -> vec2u {
    return (lane << vec2u(bits)) | (lane.yx >> vec2u(32u - bits));
}

fn xor(a: Plane, b: Plane, c: Plane) -> Plane {
    return Plane(a[0] ^ b[0] ^ c[0], a[1] ^ b[1] ^ c[1], a[2] ^ b[2] ^ c[2], a[3] ^ b[3] ^ c[3], a[4] ^ b[4] ^ c[4]);
}

fn chi(a: vec2u, b: vec2u, c: vec2u, d: vec2u, e: vec2u) -> Plane {
    return Plane(a ^ (~b & c), b ^ (~c & d), c ^ (~d & e), d ^ (~e & a), e ^ (~a & b));
}

fn keccak_round(state: State, iota: vec2u) -> State {
    let parity = xor(xor(state[0], state[1], state[2]), state[3], state[4]);
    // Theta's two terms stay apart, since many GPUs take three inputs in one instruction.
    let before = Plane(parity[4], parity[0], parity[1], parity[2], parity[3]);
    let after = Plane(
        rotated(parity[1], 1u), rotated(parity[2], 1u), rotated(parity[3], 1u), rotated(parity[4], 1u), rotated(parity[0], 1u),
    );
    let a = xor(state[0], before, after);
    let b = xor(state[1], before, after);
    let c = xor(state[2], before, after);
    let d = xor(state[3], before, after);
    let e = xor(state[4], before, after);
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

// The bytes of a hash, four to a word with the first one lowest, as those of a message are.
alias Hash = array<vec4u, 2>;

// `m` is the message, up to the first byte of its padding.
fn keccak(m: array<vec4u, 7>) -> Hash {
    let zero = vec2u();
    let message = State(
        Plane(m[0].xy, m[0].zw, m[1].xy, m[1].zw, m[2].xy),
        Plane(m[2].zw, m[3].xy, m[3].zw, m[4].xy, m[4].zw),
        Plane(m[5].xy, m[5].zw, m[6].xy, zero, zero),
        Plane(zero, vec2u(0u, 0x80000000u), zero, zero, zero),
        Plane(),
    );
    // Outside the loop, the compiler drops what is zero in the first round and what is unread in the last.
    var state = keccak_round(message, KECCAK_IOTA[0]);
    for (var round = 1u; round < 23u; round++) { state = keccak_round(state, KECCAK_IOTA[round]); }
    let hash = keccak_round(state, KECCAK_IOTA[23])[0];
    return Hash(vec4u(hash[0], hash[1]), vec4u(hash[2], hash[3]));
}

// From the hash that ends in the deployer's address, which lies two bytes into the message.
fn created(deployer: Hash) -> Hash {
    let m = tile.recipe.create.bytes;
    let a = deployer[1];
    let first = (vec4u(deployer[0].w, a.xyz) << vec4u(16u)) | (vec4u(0u, deployer[0].w, a.xy) >> vec4u(16u));
    let second = vec4u((a.w << 16u) | (a.z >> 16u), a.w >> 16u, 0u, 0u);
    return keccak(array(m[0] | first, m[1] | second, vec4u(), vec4u(), vec4u(), vec4u(), vec4u()));
}

fn address(hash: Hash) -> Digest {
    let a = hash[1];
    return Digest(swap_bytes(hash[0].w), swap_bytes(a.x), swap_bytes(a.y), swap_bytes(a.z), swap_bytes(a.w), 0u, 0u, 0u);
}
