// The hash of a compressed key: P2PKH and P2WPKH. One of y and -y is odd, so both tags are keys and y is not needed.

#import vanity/hash160
#import vanity/images

fn digest(x: Words, y: Words, flip: u32) -> Digest {
    let hash = hash160(sha256_key(tagged(2u + flip, x)));
    return Digest(hash[0], hash[1], hash[2], hash[3], hash[4], 0u, 0u, 0u);
}
