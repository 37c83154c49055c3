// The BIP-86 output key: the x of P + t·G, where P has an even y and t is the tagged hash of its x.
// The host defines WINDOWS and WINDOW_BITS, generates `sha256_tweak`, and adds curve/xyzz.wgsl.

// For each window of t, the multiples of its unit. All are shifted, by points that sum to zero, so none is infinite.
@group(0) @binding(5) var<storage, read> windows: array<PackedPoint>;

fn digest(key_x: Words, key_y: Words, minus_y: Words, flip: u32) -> vec3u {
    var t = sha256_tweak(array(key_x[7], key_x[6], key_x[5], key_x[4], key_x[3], key_x[2], key_x[1], key_x[0]));
    var sum = xyzz(fe_unpack(key_x), fe_select(fe_unpack(key_y), fe_unpack(minus_y), (key_y[0] & 1u) == 1u));
    for (var window = 0u; window < WINDOWS; window++) {
        let term = windows[(window << WINDOW_BITS) | (t[7] & ((1u << WINDOW_BITS) - 1u))];
        for (var i = 7u; i > 0u; i--) { t[i] = (t[i] >> WINDOW_BITS) | (t[i - 1u] << (32u - WINDOW_BITS)); }
        t[0] >>= WINDOW_BITS;
        sum = xyzz_add(sum, unpacked(term.x), unpacked(term.y));
    }
    let output = fe_pack_random(affine_x(sum));
    return vec3u(output[7], output[6], 0u);
}
