// P2SH-P2WPKH: the hash of the script 00 14 followed by the hash of a compressed key.

#import vanity/hash160
#import vanity/images

fn digest(x: Words, y: Words, flip: u32) -> Digest {
    let k = hash160(sha256_key(tagged(2u + flip, x)));
    let hash = hash160(sha256_script(array(
        0x00140000u | (k[0] >> 16u), (k[0] << 16u) | (k[1] >> 16u), (k[1] << 16u) | (k[2] >> 16u),
        (k[2] << 16u) | (k[3] >> 16u), (k[3] << 16u) | (k[4] >> 16u), k[4] << 16u,
    )));
    return Digest(hash[0], hash[1], hash[2], hash[3], hash[4], 0u, 0u, 0u);
}
