#import field/words
// A prime below 2^32. Values are held times 2^32, and even a Lazy is below the prime. FE_INVERSE is 1/p modulo 2^32.

alias fe_held = u32;

// a - b, where b is at most the prime.
fn fe_difference(a: u32, b: u32) -> u32 {
    let wrapped = a - b;
    if FE_BITS < 32u { return min(wrapped, wrapped + FE_MODULUS); }
    return select(wrapped, wrapped + FE_MODULUS, a < b);
}

fn fe_add(a: Fe, b: Fe) -> Lazy {
    if FE_BITS < 32u { return Lazy(min(a.limb + b.limb, a.limb + b.limb - FE_MODULUS)); }
    return Lazy(fe_difference(a.limb, FE_MODULUS - b.limb));
}

fn fe_sub(a: Fe, b: Fe) -> Lazy { return Lazy(fe_difference(a.limb, b.limb)); }
fn fe_reduce(a: Lazy) -> Fe { return Fe(a.limb); }

// The product and the multiple of the prime have the same low word.
fn fe_mul_lazy(a: Lazy, b: Lazy) -> Fe {
    return Fe(fe_difference(fe_high_word(a.limb, b.limb), fe_high_word(a.limb * b.limb * FE_INVERSE, FE_MODULUS)));
}

fn fe_unpack(words: Words) -> Fe { return Fe(words[0]); }
fn fe_pack(a: Fe) -> Words { return Words(a.limb); }
fn fe_from_words(words: Words) -> Fe { return fe_mul(fe_unpack(words), FE_SQUARE); }
fn fe_to_words(a: Fe) -> Words { return fe_pack(fe_mul(a, Fe(1u))); }
