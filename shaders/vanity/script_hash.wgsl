// P2SH-P2WPKH: the hash of the script 00 14 followed by the hash of a compressed key.

#import vanity/hash160

fn digest(x: Words, y: Words, minus_y: Words, flip: u32) -> vec3u {
    let k = hash160(sha256_key(tagged(2u + flip, x)));
    let hash = hash160(sha256_script(array(
        0x00140000u | (k[0] >> 16u), (k[0] << 16u) | (k[1] >> 16u), (k[1] << 16u) | (k[2] >> 16u),
        (k[2] << 16u) | (k[3] >> 16u), (k[3] << 16u) | (k[4] >> 16u), k[4] << 16u,
    )));
    return vec3u(hash[0], hash[1], 0u);
}
