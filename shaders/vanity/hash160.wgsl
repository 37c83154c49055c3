// What the Bitcoin kinds share. The host generates `ripemd160` and each `sha256_`, for its one length of message.

// `x` in big-endian words after the byte `tag`. The last word holds one byte.
fn tagged(tag: u32, x: Words) -> array<u32, 9> {
    return array(
        (tag << 24u) | (x[7] >> 8u), (x[7] << 24u) | (x[6] >> 8u), (x[6] << 24u) | (x[5] >> 8u),
        (x[5] << 24u) | (x[4] >> 8u), (x[4] << 24u) | (x[3] >> 8u), (x[3] << 24u) | (x[2] >> 8u),
        (x[2] << 24u) | (x[1] >> 8u), (x[1] << 24u) | (x[0] >> 8u), x[0] << 24u,
    );
}

// Finishes a HASH160 from its SHA-256. Both are in big-endian words; the compiler drops those that nobody reads.
fn hash160(s: array<u32, 8>) -> array<u32, 5> {
    let r = ripemd160(array(
        swap_bytes(s[0]), swap_bytes(s[1]), swap_bytes(s[2]), swap_bytes(s[3]),
        swap_bytes(s[4]), swap_bytes(s[5]), swap_bytes(s[6]), swap_bytes(s[7]),
    ));
    return array(swap_bytes(r[0]), swap_bytes(r[1]), swap_bytes(r[2]), swap_bytes(r[3]), swap_bytes(r[4]));
}

