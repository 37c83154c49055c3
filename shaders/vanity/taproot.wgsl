// The BIP-86 output key: the x of P + t·G, where P has an even y and t is the tagged hash of its x.
// The host defines WINDOWS and WINDOW_BITS, and generates `sha256_tweak`.

//# fn times_minus(a: Fe, b: Fe, c: Fe) = a*b - c
//# fn sum_x(rise: Fe, cube: Fe, scaled_x: Fe) = rise*rise - cube - 2*scaled_x

// For each window of t, the multiples of its unit. All are shifted, by points that sum to zero, so none is infinite.
@group(0) @binding(5) var<storage, read> windows: array<Point>;

fn digest(key_x: Words, key_y: Words, minus_y: Words, flip: u32) -> vec3u {
    var t = sha256_tweak(array(key_x[7], key_x[6], key_x[5], key_x[4], key_x[3], key_x[2], key_x[1], key_x[0]));
    // The sum so far is (x / zz, y / zzz).
    var x = fe_unpack(key_x);
    var y = fe_select(fe_unpack(key_y), fe_unpack(minus_y), (key_y[0] & 1u) == 1u);
    var zz = FE_ONE;
    var zzz = FE_ONE;
    for (var window = 0u; window < WINDOWS; window++) {
        let term = windows[(window << WINDOW_BITS) | (t[7] & ((1u << WINDOW_BITS) - 1u))];
        for (var i = 7u; i > 0u; i--) { t[i] = (t[i] >> WINDOW_BITS) | (t[i - 1u] << (32u - WINDOW_BITS)); }
        t[0] >>= WINDOW_BITS;

        let run = times_minus(unpacked(term.x), zz, x);
        let rise = times_minus(unpacked(term.y), zzz, y);
        let square = fe_sqr(run);
        let cube = fe_mul(square, run);
        let scaled_x = fe_mul(x, square);
        x = sum_x(rise, cube, scaled_x);
        y = chord_y(fe_lazy(rise), fe_sub(scaled_x, x), fe_mul(y, cube));
        zz = fe_mul(zz, square);
        zzz = fe_mul(zzz, cube);
    }
    let output = fe_pack_random(fe_mul(x, fe_inv(zz)));
    return vec3u(output[7], output[6], 0u);
}
