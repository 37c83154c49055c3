//! The limb generator accepts the layouts in use, and refuses those that could overflow.

use fieldhop::field::Prime;
use fieldhop::field::limbs::{Layout, Limbs};

use crate::support::validate_wgsl;

const EVERYTHING: &str = "
fn everything(words: Words) -> Words {
    let a = fe_inv(fe_mul(fe_sqr(fe_from_words(words)), fe_unpack(fe_pack_random(FE_ONE))));
    let b = fe_select_lazy(fe_add(a, a), fe_neg(a), fe_is_zero(a));
    return fe_to_words(fe_select(fe_reduce(b), fe_mul_lazy(b, fe_lazy(fe_sqr_lazy(b))), true));
}";

#[test]
fn every_layout_generates_valid_wgsl() {
    for prime in Prime::OF_JOBS {
        for limbs in Limbs::ALL {
            let source = Layout::new(prime, limbs).link(EVERYTHING);
            let source = source.unwrap_or_else(|error| panic!("{prime:?} in {limbs:?}: {error}"));
            assert_eq!(source.contains("f32("), limbs == Limbs::Float);
            validate_wgsl(&source);
        }
    }
}

#[test]
fn limbs_that_could_overflow_are_refused() {
    let refused = [
        (Prime::Secp256k1, Limbs::Integer, 14),
        (Prime::Secp256k1, Limbs::Float, 26),
        (Prime::Csidh512, Limbs::Integer, 13),
    ];
    for (prime, limbs, width) in refused {
        let error = Layout::with_width(prime, limbs, width).link("fe_mul_lazy(").unwrap_err();
        assert!(error.to_string().contains("fe_mul_lazy"), "{error}");
    }
}

#[test]
fn a_formula_that_could_overflow_or_does_not_parse_is_refused() {
    let layout = Layout::new(Prime::Stark252, Limbs::Float);
    assert!(layout.link("//# fn f(a: Fe) = 3*a").is_ok());
    assert!(layout.link("//# fn f(a: Lazy) = 30000*a*a").is_err());
    assert!(layout.link("//# fn f(a: Fe) = a*a*a").is_err());
    assert!(layout.link("//# fn f(a: Fe) = b").is_err());
}

#[test]
fn only_the_functions_that_a_kernel_calls_are_written() {
    let source = Layout::new(Prime::Stark252, Limbs::Float).link("fe_neg(").unwrap();
    assert!(source.contains("fn fe_sub(") && !source.contains("fn fe_mul("));
}
