// The account of a key or, if the host's CREATES says so, the contract that it deploys.

#import vanity/images
#import vanity/keccak

fn big_endian(a: Words) -> Hash {
    return Hash(
        vec4u(swap_bytes(a[7]), swap_bytes(a[6]), swap_bytes(a[5]), swap_bytes(a[4])),
        vec4u(swap_bytes(a[3]), swap_bytes(a[2]), swap_bytes(a[1]), swap_bytes(a[0])),
    );
}

fn digest(x: Words, y: Words, flip: u32) -> Digest {
    let a = big_endian(x);
    let b = big_endian(y);
    var hash = keccak(array(a[0], a[1], b[0], b[1], vec4u(1u, 0u, 0u, 0u), vec4u(), vec4u()));
    if CREATES { hash = created(hash); }
    return address(hash);
}
