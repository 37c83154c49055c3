// The hash of an uncompressed key.

#import vanity/hash160
#import vanity/images

fn digest(x: Words, y: Words, flip: u32) -> Digest {
    let a = tagged(4u, x);
    let b = tagged(x[0], y);
    let hash = hash160(sha256_long_key(array(
        a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8],
    )));
    return Digest(hash[0], hash[1], hash[2], hash[3], hash[4], 0u, 0u, 0u);
}
