//! The CPU arithmetic of every prime agrees with `num-bigint`.

use fieldhop::field::cpu::{Csidh512, Field, Stark252, invert_all};
use fieldhop::field::{Arithmetic, Prime};
use num_bigint::BigUint;
use proptest::prelude::*;

use crate::support::seeded;

/// Up to 512 bits, with long runs of zeros and ones.
fn integer() -> impl Strategy<Value = BigUint> {
    prop::collection::vec(prop_oneof![Just(0), Just(u32::MAX), any::<u32>()], 0..=16).prop_map(BigUint::new)
}

fn check_arithmetic<F: Field>(a: &BigUint, b: &BigUint) {
    let p = F::PRIME.modulus();
    let (x, y) = (F::reduce(a), F::reduce(b));
    assert_eq!((x + y).to_integer(), (a + b) % &p);
    assert_eq!((x - y).to_integer(), (a + &p - b % &p) % &p);
    assert_eq!((-x).to_integer(), (&p - a % &p) % &p);
    assert_eq!((x * y).to_integer(), a * b % &p);
    assert_eq!(x.pow(b).to_integer(), a.modpow(b, &p));
    assert_eq!(x.invert().map(F::to_integer), a.modinv(&p));

    let mut elements = [x, F::ZERO, y, F::from(7)];
    let expected = elements.map(|element| element.invert().unwrap_or(F::ZERO));
    invert_all(&mut elements);
    assert_eq!(elements, expected);
}

fn check_packed(prime: Prime, a: &BigUint, b: &BigUint) {
    let (field, p) = (Arithmetic::new(prime), prime.modulus());
    let of = |operation: &dyn Fn(&mut [u32], &[u32])| {
        let mut x = field.element(a);
        operation(&mut x, &field.element(b));
        BigUint::new(x)
    };
    assert_eq!(of(&|x, y| field.add(x, y)), (a + b) % &p);
    assert_eq!(of(&|x, y| field.sub(x, y)), (a + &p - b % &p) % &p);
    assert_eq!(of(&|x, _| field.neg(x)), (&p - a % &p) % &p);
    assert_eq!(of(&|x, y| field.mul(x, y)), a * b % &p);
    assert_eq!(of(&|x, _| field.pow(x, b)), a.modpow(b, &p));
    assert_eq!(of(&|x, _| field.invert(x)), a.modinv(&p).unwrap_or_default());
}

/// These are the results that a reduction has to correct at its end, and random ones never are.
#[test]
fn products_next_to_zero_and_the_modulus_are_right() {
    for (prime, _) in Prime::NAMED {
        let (field, p) = (Arithmetic::new(prime), prime.modulus());
        let factors = fieldhop::vector::samples(prime, 40, 1).split_off(3 * prime.words());
        for (factor, at) in factors.chunks(prime.words()).zip(0..) {
            let Some(inverse) = BigUint::from_slice(factor).modinv(&p) else { continue };
            let small = (BigUint::from(1u8) << (7 * at)) % &p;
            for product in [&p - &small, small] {
                let mut other = field.element(&(&product * &inverse));
                field.mul(&mut other, factor);
                assert_eq!(BigUint::new(other), product, "{prime:?}");
            }
        }
    }
}

fn check_range<F: Field>() {
    let p = F::PRIME.modulus();
    assert_eq!(F::from_integer(&(&p - 1u8)), Some(-F::ONE));
    assert_eq!(F::from_integer(&p), None);
    assert_eq!(F::from_integer(&(BigUint::from(1u8) << 512)), None);
    assert_eq!(F::from_words(&[0; 20]), Some(F::ZERO));
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn arithmetic_agrees_with_big_integers(a in integer(), b in integer()) {
        check_arithmetic::<Stark252>(&a, &b);
        check_arithmetic::<Csidh512>(&a, &b);
        Prime::NAMED.iter().for_each(|named| check_packed(named.0, &a, &b));
    }
}

#[test]
fn only_values_below_the_modulus_are_elements() {
    check_range::<Stark252>();
    check_range::<Csidh512>();
}
