// The BIP-86 output key: the x of P + t·G, where P has an even y and t is the tagged hash of its x.
//
// A thread keeps all its keys, and adds one window of t to each in turn. So they stay affine, and share an inversion.
// The host generates `sha256_tweak`.

// For each window of t, the multiples of its unit. All are shifted, by points that sum to zero, so none is infinite.
@group(0) @binding(6) var<storage, read> windows: array<PackedPoint>;

const KEYS = 6u * COLUMNS;
var<private> key_count: u32;
var<private> keys: array<PackedPoint, KEYS>;
var<private> tweaks: array<array<u32, 8>, KEYS>;
// The product of the denominators of this window's sums, and that of those before each key's.
var<private> denominators: Fe;
var<private> earlier: array<Packed, KEYS>;

fn term_of(key: u32, window: u32) -> u32 {
    let bit = window * tile.window_bits;
    return (window << tile.window_bits) | extractBits(tweaks[key][7u - bit / 32u], bit & 31u, tile.window_bits);
}

fn note_denominator(key: u32, x: Fe, window: u32) {
    earlier[key] = packed(denominators);
    denominators = fe_mul_lazy(fe_lazy(denominators), fe_sub(x, unpacked(windows[term_of(key, window)].x)));
}

fn take_sum(x: Fe, y: Fe, place: u32) {
    var xs = turned(x);
    let even = packed(fe_select(y, fe_reduce(fe_neg(y)), (fe_pack_random(y)[0] & 1u) == 1u));
    if key_count == 0u { denominators = FE_ONE; }
    for (var turns = 0u; turns < 3u; turns++) {
        let w = xs[0];
        keys[key_count] = PackedPoint(Packed(vec4u(w[0], w[1], w[2], w[3]), vec4u(w[4], w[5], w[6], w[7])), even);
        tweaks[key_count] = sha256_tweak(array(w[7], w[6], w[5], w[4], w[3], w[2], w[1], w[0]));
        note_denominator(key_count, fe_unpack(w), 0u);
        key_count++;
        xs = array(xs[1], xs[2], xs[2]);
    }
}

fn finish(row: u32) {
    let count = 256u / tile.window_bits;
    for (var window = 0u; window < count; window++) {
        var inverse = fe_inv(denominators);
        denominators = FE_ONE;
        // Each pass undoes the order of the last.
        for (var done = 0u; done < key_count; done++) {
            let key = select(key_count - 1u - done, done, (window & 1u) == 1u);
            let term = term_of(key, window);
            let x = unpacked(keys[key].x);
            let term_x = unpacked(windows[term].x);
            let run_inverse = fe_mul(inverse, unpacked(earlier[key]));
            inverse = fe_mul_lazy(fe_lazy(inverse), fe_sub(x, term_x));
            let y = unpacked(keys[key].y);
            let slope = fe_mul_lazy(fe_lazy(run_inverse), fe_sub(y, unpacked(windows[term].y)));
            let sum_x = chord_x(slope, x, term_x);
            if window + 1u < count {
                keys[key] = PackedPoint(packed(sum_x), packed(chord_y(fe_lazy(slope), fe_sub(x, sum_x), y)));
                note_denominator(key, sum_x, window + 1u);
            } else {
                // The sums came from the last column to the first.
                let w = fe_pack_random(sum_x);
                let sum = key / 3u;
                let place = (row << 8u) | ((tile.columns - 1u - sum / 2u) << 1u) | (sum & 1u);
                test(Digest(w[7], w[6], w[5], w[4], w[3], w[2], w[1], w[0]), (place << 3u) | ((key - 3u * sum) << 1u));
            }
        }
    }
}
