//! Known answers for every kernel.

use super::felt::{PRIME, from_hex};
use super::hash::hash;
use super::pedersen::{self, PEDERSEN};
use super::poseidon::{self, POSEIDON};
use super::sponge::{self, poseidon_many};
use crate::engine::Engine;
use crate::error::Result;
use crate::field::Roots;
use crate::field::cpu::Field;
use crate::run::{Control, Together};
use crate::vector::ntt::multiply_polynomials;
use crate::vector::{Evaluator, Messages, Shader, Vector};

pub static SHADERS: [&Shader; 3] = [&poseidon::SHADER, &pedersen::SHADER, &sponge::SHADER];

/// Runs every kernel, each of which passes its trials first, on a known answer. The hashes are from starknet-rs.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    let words = |list: &str| list.split(' ').flat_map(|digits| from_hex(digits).to_words()).collect::<Vec<u32>>();
    let vector = |list| Vector::new(PRIME, "values", words(list));
    let poseidon_pair = "b662f9017fa7956fd70e26129b1833e10ad000fd37b4d9f4e0ce6884b7bbe \
        1fe356bf76102cdae1bfbdc173602ead228b12904c00dad9cf16e035468bea";
    let pedersen_pair = "3d937c035c878245caf64531a5756109c53068da139362728feb561405371cb \
        208a0a10250e382e1e4bbe2880906c2791bf6275695e02fbbc6aeff9cd8b31a";
    let message = "9bf52404586087391c5fbb42538692e7ca2149bac13c145ae4230a51a6fc47 \
        40304159ee9d2d611120fbd7c7fb8020cc8f7a599bfa108e0e085222b862c0 \
        46286e4f3c450761d960d6a151a9c0988f9e16f8a48d4c0a85817c009f806a";
    let cases = [
        (multiply_polynomials(&Roots::usual(PRIME).into(), vector("1 2 3"), vector("4 5"))?, "4 d 16 f"),
        (hash(&POSEIDON, vector(poseidon_pair))?, "75540825a6ecc5dc7d7c2f5f868164182742227f1367d66c43ee51ec7937a81"),
        (hash(&PEDERSEN, vector(pedersen_pair))?, "30e480bed5fe53fa909cc0f8c4d99b8f9f2c016be4c41e13a4848797979c662"),
        (
            poseidon_many(vector(message), Messages::of(&[3])),
            "1ec38b38dc88bac7b0ed6ff6326f975a06a59ac601b417745fd412a5d38e4f7",
        ),
    ];
    let mut together = Together::default();
    for (expression, expected) in cases {
        together.add(async move { Evaluator::new(engine, control).expect(expression, &words(expected)).await });
    }
    together.all().await
}
