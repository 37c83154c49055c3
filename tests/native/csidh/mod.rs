//! The parameters of CSIDH-512 meet their definitions, its byte formats round-trip, and naga accepts its shaders.

mod routines;

use fieldhop::csidh::params::{DEGREES, PRIMES, WITNESSES, chain};
use fieldhop::csidh::shader::shaders;
use fieldhop::csidh::{Curve, Exponents};
use fieldhop::field::Prime;
use fieldhop::field::limbs::{Layout, Limbs};
use num_bigint::BigUint;
use proptest::prelude::*;

use crate::support::{seeded, validate_wgsl};

#[test]
fn the_degrees_are_the_odd_primes_of_the_group_order() {
    assert!(DEGREES.is_sorted_by(|a, b| a < b));
    assert!(DEGREES.iter().all(|degree| (2..*degree).all(|divisor| degree % divisor != 0)));
    assert_eq!(DEGREES.iter().product::<BigUint>() * 4u8 - 1u8, Prime::Csidh512.modulus());
}

#[test]
fn the_witnesses_just_pass_the_hasse_bound() {
    let passes =
        |count: usize| DEGREES[PRIMES - count..].iter().product::<BigUint>().pow(2) > Prime::Csidh512.modulus() * 16u8;
    assert!(passes(WITNESSES) && !passes(WITNESSES - 1));
}

#[test]
fn every_chain_ends_at_its_degree_and_beats_a_ladder() {
    for (prime, degree) in DEGREES.into_iter().enumerate() {
        let (a, b) = chain(prime).iter().fold((1, 2), |(a, b), &keep_b| (if keep_b { b } else { a }, a + b));
        assert_eq!(a + b, degree);
        assert!(chain(prime).len() + 2 <= 2 * degree.ilog2() as usize);
    }
}

#[test]
fn naga_accepts_the_shaders_and_the_machine_holds_one_product() {
    for limbs in Limbs::ALL {
        let shaders = shaders(&Layout::new(Prime::Csidh512, limbs)).unwrap();
        validate_wgsl(&shaders.border);
        validate_wgsl(&shaders.machine);
        assert_eq!(shaders.machine.matches("= fe_mul").count() + shaders.machine.matches("= fe_sqr").count(), 1);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_37_bytes_are_a_private_key(bytes in any::<[u8; 37]>()) {
        prop_assert_eq!(Exponents::from_bytes(&bytes).to_bytes("key").unwrap(), bytes);
    }

    #[test]
    fn a_public_key_is_the_coefficient_times_2_to_the_512(bytes in any::<[u8; 64]>()) {
        let (value, modulus) = (BigUint::from_bytes_le(&bytes), Prime::Csidh512.modulus());
        let curve = Curve::from_bytes("key", &bytes);
        prop_assert_eq!(curve.is_ok(), value < modulus);
        if let Ok(curve) = curve {
            prop_assert_eq!((curve.coefficient() << 512) % modulus, value);
            prop_assert_eq!(Curve::from_coefficient("key", &curve.coefficient()).unwrap().to_bytes(), bytes);
        }
    }
}
