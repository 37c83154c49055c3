//! The named fields, their roots, transforms and extensions agree with arkworks, Plonky3 and twenty-first.

use std::rc::Rc;

use ark_ff::{FftField, PrimeField};
use fieldhop::engine::Engine;
use fieldhop::field::{Arithmetic, Prime, Roots, to_words};
use fieldhop::run::Control;
use fieldhop::vector::extension::{Extension, Partner};
use fieldhop::vector::ntt::{Transform, ntt};
use fieldhop::vector::program::Operator;
use fieldhop::vector::{Evaluator, Expression, Vector, samples};
use futures_util::FutureExt;
use num_bigint::BigUint;
use p3_field::extension::{BinomialExtensionField, BinomiallyExtendable};
use p3_field::{BasedVectorSpace, Field, PrimeField32, TwoAdicField};
use twenty_first::math::traits::{Inverse, PrimitiveRootOfUnity};
use twenty_first::prelude::{BFieldElement, Polynomial, XFieldElement};

fn named(name: &str) -> Rc<Roots> {
    Rc::new(Roots::usual(Prime::NAMED.iter().find(|named| named.0.name() == name).unwrap().0))
}

fn sample(prime: Prime, count: usize, seed: u64) -> Vector {
    Vector::new(prime, "a", samples(prime, count, seed))
}

fn on_cpu(expression: impl Into<Expression>) -> Vec<u32> {
    let (engine, control) = (Engine::default(), Control::default());
    Evaluator::new(&engine, &control).fetch(&expression.into()).now_or_never().unwrap().unwrap().to_vec()
}

/// Products and inverses are those of a library's elements, which `of` makes from words.
fn check_arithmetic<F: Copy + PartialEq + std::fmt::Debug + std::ops::Mul<Output = F>>(
    prime: Prime,
    of: impl Fn(&[u32]) -> F,
    inverse: impl Fn(F) -> Option<F>,
) {
    let (field, all) =
        (Arithmetic::new(prime), |words: &[u32]| words.chunks(prime.words()).map(&of).collect::<Vec<F>>());
    let (a, b) = (samples(prime, 200, 1), samples(prime, 201, 2).split_off(prime.words()));
    let (mut products, mut inverses) = (a.clone(), a.clone());
    field.mul(&mut products, &b);
    field.invert(&mut inverses);
    assert_eq!(all(&products), all(&a).into_iter().zip(all(&b)).map(|(a, b)| a * b).collect::<Vec<_>>(), "{prime:?}");
    assert_eq!(all(&inverses), all(&a).into_iter().map(|a| inverse(a).unwrap_or(a)).collect::<Vec<_>>(), "{prime:?}");
}

fn check_arkworks<F: PrimeField + FftField>(name: &str) {
    let (roots, of) = (named(name), |words: &[u32]| F::from_le_bytes_mod_order(bytemuck::cast_slice(words)));
    let number = |value: &BigUint| of(&value.to_u32_digits());
    assert_eq!(roots.prime.modulus().to_string(), F::MODULUS.to_string());
    assert_eq!((number(&roots.generator), roots.two_adicity()), (F::GENERATOR, F::TWO_ADICITY), "{name}");
    for bits in 0..=F::TWO_ADICITY {
        assert_eq!(Some(number(&roots.root(bits))), F::get_root_of_unity(1 << bits), "{name}");
    }
    check_arithmetic(roots.prime, of, |element| element.inverse());
}

#[test]
fn the_curves_fields_are_those_of_arkworks() {
    check_arkworks::<ark_bn254::Fr>("bn254-fr");
    check_arkworks::<ark_bn254::Fq>("bn254-fq");
    check_arkworks::<ark_bls12_381::Fr>("bls12-381-fr");
    check_arkworks::<ark_bls12_381::Fq>("bls12-381-fq");
    check_arkworks::<ark_pallas::Fq>("pallas");
    // The base field of each of the two curves is the scalar field of the other.
    check_arkworks::<ark_pallas::Fr>("vesta");
}

fn check_plonky3<F: PrimeField32>(name: &str) -> Rc<Roots> {
    let roots = named(name);
    assert_eq!(
        [roots.prime.modulus(), roots.generator.clone()],
        [F::ORDER_U32, F::GENERATOR.as_canonical_u32()].map(BigUint::from)
    );
    check_arithmetic(roots.prime, |words| F::from_u32(words[0]), |element| element.try_inverse());
    roots
}

fn check_quartic<F: PrimeField32 + TwoAdicField + BinomiallyExtendable<4>>(name: &str) {
    let roots = check_plonky3::<F>(name);
    for bits in 0..=F::TWO_ADICITY {
        assert_eq!(roots.root(bits as u32), F::two_adic_generator(bits).as_canonical_u32().into(), "{name}");
    }
    let of = |words: Vec<u32>| -> Vec<BinomialExtensionField<F, 4>> {
        words
            .chunks(4)
            .map(|words| BasedVectorSpace::<F>::from_basis_coefficients_fn(|at| F::from_u32(words[at])))
            .collect()
    };
    let (extension, [a, b]) = (Extension::usual(&roots).unwrap(), [1, 2].map(|seed| sample(roots.prime, 400, seed)));
    let (left, right) = (of(on_cpu(a.clone())), of(on_cpu(b.clone())));
    let products = extension.binary(Operator::Multiply, a.clone(), Partner::Vector(b)).unwrap();
    assert_eq!(of(on_cpu(products)), left.iter().zip(right).map(|(&a, b)| a * b).collect::<Vec<_>>());
    let inverses = left.iter().map(|a| a.try_inverse().unwrap_or(*a)).collect::<Vec<_>>();
    assert_eq!(of(on_cpu(extension.invert(a, true).unwrap())), inverses);
}

#[test]
fn the_small_fields_and_their_extensions_are_those_of_plonky3() {
    check_quartic::<p3_baby_bear::BabyBear>("babybear");
    check_quartic::<p3_koala_bear::KoalaBear>("koalabear");
    check_plonky3::<p3_mersenne_31::Mersenne31>("mersenne31");
}

#[test]
fn goldilocks_and_its_extension_are_those_of_twenty_first() {
    let (roots, prime) = (named("goldilocks"), Prime::Goldilocks);
    let one = |words: &[u32]| BFieldElement::new(u64::from(words[0]) | u64::from(words[1]) << 32);
    for bits in 0..=32 {
        assert_eq!(Some(one(&to_words(&roots.root(bits), 2))), BFieldElement::primitive_root_of_unity(1 << bits));
    }
    check_arithmetic(prime, one, |element| Some(element.inverse_or_zero()));
    let base = |words: Vec<u32>| words.chunks(2).map(one).collect::<Vec<_>>();
    let of = |words| base(words).as_chunks().0.iter().copied().map(XFieldElement::new).collect::<Vec<_>>();

    let (extension, [a, b]) = (Extension::usual(&roots).unwrap(), [1, 2].map(|seed| sample(prime, 3 * 128, seed)));
    let (left, right) = (of(on_cpu(a.clone())), of(on_cpu(b.clone())));
    let products = extension.binary(Operator::Multiply, a.clone(), Partner::Vector(b)).unwrap();
    assert_eq!(of(on_cpu(products)), left.iter().zip(&right).map(|(&a, &b)| a * b).collect::<Vec<_>>());
    assert_eq!(
        of(on_cpu(extension.invert(a.clone(), true).unwrap())),
        left.iter().map(Inverse::inverse_or_zero).collect::<Vec<_>>()
    );

    let point = right[9].coefficients.map(|coordinate| coordinate.value().into()).to_vec();
    let value: XFieldElement = Polynomial::new(left.clone()).evaluate(right[9]);
    assert_eq!(of(on_cpu(extension.evaluate(a.clone().into(), point))), [value]);

    let transform = Transform { offset: Some(7u8.into()), size: Some(512), ..Default::default() };
    let values = Polynomial::new(left).fast_coset_evaluate(BFieldElement::new(7), 512);
    assert_eq!(of(on_cpu(extension.ntt(a.clone(), transform.clone()).unwrap())), values);
    let values = Polynomial::new(base(on_cpu(a.clone()))).fast_coset_evaluate(BFieldElement::new(7), 512);
    assert_eq!(base(on_cpu(ntt(&roots, a, transform).unwrap())), values);
}
