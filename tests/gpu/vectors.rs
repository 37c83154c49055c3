//! Field vectors and Stark252's kernels in a browser. `tests/api` takes every operation through every field and layout.

use fieldhop::field::limbs::Limbs;
use fieldhop::field::{Prime, to_words};
use fieldhop::run::Control;
use fieldhop::vector::arithmetic::{self, Elementwise};
use fieldhop::vector::{Evaluator, Vector};
use num_bigint::BigUint;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{engine, stressing};

#[wasm_bindgen_test]
async fn squares_agree_with_big_integers() {
    for prime in Prime::OF_JOBS {
        let values = stressing(&prime.modulus(), 200, &mut fastrand::Rng::with_seed(5));
        let words = |power: u32| -> Vec<u32> {
            let raised = |value: &BigUint| to_words(&(value.pow(power) % prime.modulus()), prime.words());
            values.iter().flat_map(raised).collect()
        };
        let squares = arithmetic::unary(Elementwise::Multiply, Vector::new(prime, "a", words(1)));
        Evaluator::new(&engine(Limbs::Float), &Control::default()).expect(squares, &words(2)).await.unwrap();
    }
}

#[wasm_bindgen_test]
async fn the_transform_and_the_hashes_give_published_answers() {
    fieldhop::stark::self_test(&engine(Limbs::Float), &Control::default()).await.unwrap();
}
