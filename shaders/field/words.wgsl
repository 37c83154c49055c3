// What the primes that are held in whole words share. Each defines fe_held, and the sums and products.

// An element, below the prime.
struct Fe { limb: fe_held }
// A sum or difference, which may not be below it yet.
struct Lazy { limb: fe_held }
// A value below the prime, lowest word first.
alias Words = array<u32, FE_WORDS>;
const FE_ZERO = Fe();

// The high word of a × b. No sum in it overflows.
fn fe_high_word(a: u32, b: u32) -> u32 {
    let left = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let right = (a & 0xffffu) * (b >> 16u) + (left & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (left >> 16u) + (right >> 16u);
}

fn fe_lazy(a: Fe) -> Lazy { return Lazy(a.limb); }
fn fe_neg(a: Fe) -> Lazy { return fe_sub(FE_ZERO, a); }
fn fe_mul(a: Fe, b: Fe) -> Fe { return fe_mul_lazy(fe_lazy(a), fe_lazy(b)); }
fn fe_sqr(a: Fe) -> Fe { return fe_mul(a, a); }
fn fe_sqr_lazy(a: Lazy) -> Fe { return fe_mul_lazy(a, a); }
fn fe_select(a: Fe, b: Fe, take_b: bool) -> Fe { return Fe(select(a.limb, b.limb, take_b)); }
fn fe_select_lazy(a: Lazy, b: Lazy, take_b: bool) -> Lazy { return Lazy(select(a.limb, b.limb, take_b)); }
fn fe_is_zero(a: Fe) -> bool { return all(a.limb == fe_held()); }
fn fe_unpack_lazy(words: Words) -> Lazy { return fe_lazy(fe_unpack(words)); }
fn fe_pack_lazy(a: Lazy) -> Words { return fe_pack(fe_reduce(a)); }
fn fe_pack_random(a: Fe) -> Words { return fe_pack(a); }

// 1/a, or 0 for 0, as the power p - 2.
fn fe_inv(a: Fe) -> Fe {
    var power = FE_ONE;
    for (var done = 0u; done < FE_BITS; done++) {
        let bit = FE_BITS - 1u - done;
        power = fe_sqr(power);
        if ((FE_LESS_TWO[bit / 32u] >> (bit % 32u)) & 1u) != 0u { power = fe_mul(power, a); }
    }
    return power;
}
