// The arithmetic that reads the same for every prime and layout. docs/arithmetic.md lists all of it.

//# fn fe_mul(a: Fe, b: Fe) = a*b
//# fn fe_sqr(a: Fe) = a*a
//# fn fe_mul_lazy(a: Lazy, b: Lazy) = a*b
//# fn fe_sqr_lazy(a: Lazy) = a*a
//# fn fe_reduce(a: Lazy) = a

fn fe_lazy(a: Fe) -> Lazy {
    return Lazy(a.limb);
}

fn fe_neg(a: Fe) -> Lazy {
    return fe_sub(FE_ZERO, a);
}

fn fe_is_zero(a: Fe) -> bool {
    let words = fe_pack(a);
    var bits = 0u;
    for (var i = 0u; i < FE_WORDS; i++) { bits |= words[i]; }
    return bits == 0u;
}
