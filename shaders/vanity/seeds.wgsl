// The Ed25519 public keys of seeds, which are secret. A thread's 16 keys share one inversion. The host unrolls the loops
// over `i`.

#import curve/edwards
#import vanity/counter
#import vanity/sha512

// For each window of a scalar's bits from 3 on, the multiples of its unit.
@group(0) @binding(5) var<storage, read> windows: array<Term>;

fn public_point(seed: array<vec4u, 2>) -> Extended {
    let h = sha512(seed);
    // The ninth word only feeds the shifts.
    var t = array(h[0].x, h[0].y, h[1].x, h[1].y, h[2].x, h[2].y, h[3].x, (h[3].y & 0x3fffffffu) | 0x40000000u, 0u);
    var used = 3u;
    var sum = IDENTITY;
    let count = 252u / tile.window_bits;
    for (var window = 0u; window < count; window++) {
        for (var i = 0u; i < 8u; i++) { t[i] = (t[i] >> used) | (t[i + 1u] << (32u - used)); }
        used = tile.window_bits;
        sum = edwards_add(sum, windows[(window << used) | extractBits(t[0], 0u, used)]);
    }
    return sum;
}

// Bit by bit, since some drivers have given wrong results for `%`.
fn remainder(digest: Digest, modulus: u32) -> u32 {
    var words = digest;
    var rest = 0u;
    for (var at = 0u; at < 8u; at++) {
        let word = words[at];
        for (var i = 0u; i < 32u; i++) { rest = 2u * rest + ((word >> (31u - i)) & 1u); rest = min(rest, rest - modulus); }
    }
    return rest;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    if id.x >= tile.rows { return; }
    let row = tile.first_row + id.x;
    // x, y and z of each key, and the product of the z before it. RADV would try to hold nested arrays in registers.
    var points: array<Packed, 64>;
    var product = FE_ONE;
    for (var image = 0u; image < 16u; image++) {
        let p = public_point(counted(group.y, row, image));
        points[4u * image] = packed(p.x);
        points[4u * image + 1u] = packed(p.y);
        points[4u * image + 2u] = packed(p.z);
        points[4u * image + 3u] = packed(product);
        product = fe_mul(product, p.z);
    }
    var inverse = fe_inv(product);
    for (var done = 0u; done < 16u; done++) {
        let image = 15u - done;
        let scale = fe_mul(inverse, unpacked(points[4u * image + 3u]));
        inverse = fe_mul(inverse, unpacked(points[4u * image + 2u]));
        var y = fe_pack_random(fe_mul(unpacked(points[4u * image + 1u]), scale));
        y[7] |= fe_pack_random(fe_mul(unpacked(points[4u * image]), scale))[0] << 31u;
        for (var i = 0u; i < 8u; i++) { y[i] = swap_bytes(y[i]); }
        if tile.demands.modulus > 0u { y[7] = remainder(y, tile.demands.modulus); }
        test(y, hit_of(group.y, row, image));
    }
}
