// The hash of a compressed key: P2PKH and P2WPKH. One of y and -y is odd, so both tags are keys and y is not needed.

#import vanity/hash160

fn digest(x: Words, y: Words, minus_y: Words, flip: u32) -> vec3u {
    let hash = hash160(sha256_key(tagged(2u + flip, x)));
    return vec3u(hash[0], hash[1], 0u);
}
