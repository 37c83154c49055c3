//! The vector kernels pass naga, and the CPU twins agree with `starknet-crypto` and lambdaworks.

use fieldhop::engine::Engine;
use fieldhop::field::cpu::{Field, Stark252};
use fieldhop::field::limbs::{Layout, Limbs};
use fieldhop::field::{Prime, Roots};
use fieldhop::run::Control;
use fieldhop::stark::{self, PEDERSEN, POSEIDON, POSEIDON_SINGLE};
use fieldhop::vector::ntt::{Transform, ntt};
use fieldhop::vector::{self, Evaluator, Expression, Messages, Shader, Vector, arithmetic};
use futures_util::FutureExt;
use lambdaworks_math::field::element::FieldElement;
use lambdaworks_math::field::fields::fft_friendly::stark_252_prime_field::Stark252PrimeField;
use lambdaworks_math::polynomial::Polynomial;
use num_bigint::BigUint;
use proptest::prelude::*;
use starknet_crypto::Felt;

use crate::support::{seeded, validate_wgsl};

fn validate(shaders: &[&Shader], layout: &Layout) {
    for shader in shaders {
        for entry in 0..shader.entries.len() {
            validate_wgsl(&shader.source(layout, entry).unwrap());
        }
    }
}

#[test]
fn naga_accepts_every_vector_kernel_and_export() {
    for limbs in Limbs::ALL {
        validate(&stark::SHADERS, &Layout::new(Prime::Stark252, limbs));
        // The other primes differ only in the generated arithmetic, which has its own test.
        for prime in [Prime::Stark252, Prime::Goldilocks] {
            validate(&arithmetic::SHADERS, &Layout::new(prime, limbs));
            validate(&[&vector::moves::SHADER, &vector::chains::SHADER], &Layout::new(prime, limbs));
            validate(&arithmetic::TOOLKIT, &Layout::new(prime, limbs));
            let exported = vector::wgsl(&Engine::default(), &Control::default(), prime, Some(limbs)).now_or_never();
            validate_wgsl(&exported.unwrap().unwrap());
        }
    }
}

/// Elements whose bytes are often all zeros or all ones, and their negations.
fn element() -> impl Strategy<Value = Stark252> {
    let bytes = prop::collection::vec(prop_oneof![Just(0), Just(255), any::<u8>()], 0..=32);
    let signed = |(value, negate): (Stark252, bool)| if negate { -value } else { value };
    (bytes.prop_map(|bytes| Stark252::reduce(&BigUint::from_bytes_le(&bytes))), any::<bool>()).prop_map(signed)
}

fn felt(element: Stark252) -> Felt {
    Felt::from_bytes_le_slice(&element.to_integer().to_bytes_le())
}

fn lambda(element: Stark252) -> FieldElement<Stark252PrimeField> {
    FieldElement::from_hex_unchecked(&format!("{:x}", element.to_integer()))
}

fn vector(elements: &[Stark252]) -> Vector {
    Vector::new(Prime::Stark252, "a", elements.iter().flat_map(|element| element.to_words()).collect())
}

fn on_cpu(expression: Expression) -> Vec<Stark252> {
    let (engine, control) = (Engine::default(), Control::default());
    let result = Evaluator::new(&engine, &control).fetch(&expression).now_or_never().unwrap().unwrap();
    result.chunks(8).map(|words| Stark252::from_words(words).unwrap()).collect()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn hashes_of_one_and_two_elements_agree(x in element(), y in element()) {
        let hash = |hash, inputs: &[Stark252]| felt(on_cpu(stark::hash(hash, vector(inputs)).unwrap())[0]);
        prop_assert_eq!(hash(&POSEIDON, &[x, y]), starknet_crypto::poseidon_hash(felt(x), felt(y)));
        prop_assert_eq!(hash(&POSEIDON_SINGLE, &[x]), starknet_crypto::poseidon_hash_single(felt(x)));
        prop_assert_eq!(hash(&PEDERSEN, &[x, y]), starknet_crypto::pedersen_hash(&felt(x), &felt(y)));
    }

    #[test]
    fn the_sponge_agrees(message in prop::collection::vec(element(), 0..7)) {
        let expected = starknet_crypto::poseidon_hash_many(&message.iter().copied().map(felt).collect::<Vec<_>>());
        prop_assert_eq!(felt(on_cpu(stark::poseidon_many(vector(&message), Messages::of(&[message.len()])))[0]), expected);
    }

    #[test]
    fn the_ntt_has_the_root_and_order_of_lambdaworks(
        coefficients in prop::collection::vec(element(), 1..70),
        offset in 1..9u32,
    ) {
        let (size, offset) = (coefficients.len().next_power_of_two(), Stark252::from(offset));
        let transform = Transform { inverse: false, offset: Some(offset.to_integer()), size: Some(size as u64), columns: None };
        let values = on_cpu(ntt(&Roots::usual(Prime::Stark252).into(), vector(&coefficients), transform).unwrap());
        let polynomial = Polynomial::new(&coefficients.into_iter().map(lambda).collect::<Vec<_>>());
        let expected = Polynomial::evaluate_offset_fft::<Stark252PrimeField>(&polynomial, 1, Some(size), &lambda(offset));
        prop_assert_eq!(values.into_iter().map(lambda).collect::<Vec<_>>(), expected.unwrap());
    }
}
