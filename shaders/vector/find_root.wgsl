// A square root of each square, by Peralta's method ("A simple and fast probabilistic algorithm for computing square
// roots modulo a prime number"), for primes with a large power of two in p - 1. Other elements give zero.
//
// Raise t + x to the power (p - 1)/2 in the ring where x² = -a. When the square of some u + vx has no constant term,
// u² = av², and u/v is a root. `list` holds the exponent, and the host defines TRIES.

//# fn difference_of_products(a: Fe, b: Fe, c: Fe, d: Fe) = a*b - c*d
//# fn sum_of_products(a: Fe, b: Fe, c: Fe, d: Fe) = a*b + c*d
//# fn square_plus(a: Fe, b: Fe) = a*a + b

// u + vx
struct Binomial { u: Fe, v: Fe }

fn times(y: Binomial, z: Binomial, a: Fe) -> Binomial {
    return Binomial(difference_of_products(y.u, z.u, fe_mul(a, y.v), z.v), sum_of_products(y.u, z.v, y.v, z.u));
}

fn chosen(y: Binomial, z: Binomial, take_z: bool) -> Binomial {
    return Binomial(fe_select(y.u, z.u, take_z), fe_select(y.v, z.v, take_z));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = thread_of(id);
    if at >= span.end { return; }
    let a = fe_from_words(words_of(left[at]));
    var found = Binomial();
    var t = FE_ZERO;
    for (var attempt = 0u; attempt < TRIES; attempt++) {
        t = fe_reduce(fe_add(t, FE_ONE));
        let start = Binomial(t, FE_ONE);
        var power = start;
        // Even steps square, and odd ones multiply by the start where the exponent has a one.
        for (var step = 0u; step < 2u * span.bits - 2u; step++) {
            let bit = span.bits - 2u - step / 2u;
            let squaring = step % 2u == 0u;
            if !squaring && ((list[bit / 32u] >> (bit % 32u)) & 1u) == 0u { continue; }
            let next = times(power, chosen(start, power, squaring), a);
            found = chosen(found, power, squaring && fe_is_zero(next.u));
            power = next;
        }
        // Only an unlucky t leaves a square without its root: then t + x is a zero divisor, or its power a constant.
        let unlucky = fe_is_zero(power.v) || fe_is_zero(square_plus(t, a));
        if !unlucky || !fe_is_zero(found.v) { break; }
    }
    output[at] = element_of(fe_to_words(fe_mul(found.u, fe_inv(found.v))));
}
