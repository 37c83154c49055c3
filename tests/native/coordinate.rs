//! The field of the CPU's searches, against `num-bigint`. Overflow checks are on, so its bounds are tested too.

use fieldhop::curve::coordinate::{Coordinate, inverses};
use fieldhop::field::{Prime, to_words};
use num_bigint::BigUint;
use proptest::prelude::*;

use crate::support::seeded;

fn value(element: &Coordinate) -> BigUint {
    BigUint::from_slice(&element.reduced().words())
}

/// Any 256 bits, often at the edge of a limb, of the prime or of 2^256, and their value modulo the prime.
fn elements() -> impl Strategy<Value = (Coordinate, BigUint)> {
    let prime = Prime::Secp256k1.modulus();
    let edges = [BigUint::from(3u8), prime.clone(), (BigUint::from(1u8) << 256) - 4u8];
    let near = (prop::sample::select(edges.to_vec()), 0..7u8).prop_map(|(edge, offset)| edge + offset - 3u8);
    let limb = prop_oneof![Just(0u32), Just((1 << 29) - 1), Just((1 << 29) - 1), 0..1u32 << 29];
    let limbs = prop::array::uniform9(limb).prop_map(|limbs| {
        limbs.into_iter().fold(BigUint::ZERO, |sum, limb| (sum << 29) + limb) % (BigUint::from(1u8) << 256)
    });
    prop_oneof![1 => near, 3 => limbs]
        .prop_map(move |number| (Coordinate::new(&to_words(&number, 8).try_into().unwrap()), number % &prime))
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn coordinates_multiply_and_subtract_up_to_their_greatest_weight(
        (a, x) in elements(), (b, y) in elements(), (c, z) in elements(),
    ) {
        let prime = Prime::Secp256k1.modulus();
        prop_assert_eq!(value(&a), x.clone());
        prop_assert_eq!(value(&(&a * &b)), &x * &y % &prime);
        prop_assert_eq!(value(&(&a - &b)), (&prime + &x - &y) % &prime);
        let (heavy, minus_sum) = (&(&-&a - &b) - &c, &prime * 3u8 - &x - &y - &z);
        prop_assert_eq!(value(&heavy), &minus_sum % &prime);
        prop_assert_eq!(value(&(&heavy * &(&c - &a))), minus_sum * (&prime + z - x) % &prime);
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn coordinates_invert_together(list in prop::collection::vec(elements(), 1..5)) {
        let (prime, (elements, numbers)) = (Prime::Secp256k1.modulus(), list.into_iter().unzip::<_, _, Vec<_>, Vec<_>>());
        let expected: Option<Vec<_>> = numbers.iter().map(|number| number.modinv(&prime)).collect();
        let found: Vec<_> = inverses(&elements).iter().map(value).collect();
        prop_assert_eq!(found, expected.unwrap_or(vec![BigUint::ZERO; numbers.len()]));
    }
}
