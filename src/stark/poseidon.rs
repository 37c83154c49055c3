//! Starknet's Poseidon on the CPU, and the constants of its permutation, Hades.

use std::sync::LazyLock;

use num_bigint::BigUint;
use sha2::{Digest, Sha256};

use super::Felt;
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::vector::held_words;

const ROUNDS: usize = 91;
/// The rounds at each end that cube the whole state. The others cube its last element.
const HALF_FULL_ROUNDS: usize = 4;
/// What a permutation costs on the GPU, in products: two for each cube, and the mixing.
pub(super) const PRODUCTS: usize = 2 * (ROUNDS + 4 * HALF_FULL_ROUNDS) + 40;

pub type State = [Felt; 3];

static CONSTANTS: LazyLock<Vec<State>> = LazyLock::new(|| {
    let constant = |index: usize| Felt::reduce(&BigUint::from_bytes_be(&Sha256::digest(format!("Hades{index}"))));
    (0..ROUNDS).map(|round| [0, 1, 2].map(|lane| constant(3 * round + lane))).collect()
});

fn is_full(round: usize) -> bool {
    !(HALF_FULL_ROUNDS..ROUNDS - HALF_FULL_ROUNDS).contains(&round)
}

fn add(x: State, y: State) -> State {
    [x[0] + y[0], x[1] + y[1], x[2] + y[2]]
}

fn mix([a, b, c]: State) -> State {
    let sum = a + b + c;
    [sum + a + a, sum - b - b, sum - c - c - c]
}

pub fn permute(mut state: State) -> State {
    for (round, &constants) in CONSTANTS.iter().enumerate() {
        state = add(state, constants);
        for value in &mut state[if is_full(round) { 0 } else { 2 }..] {
            *value *= value.square();
        }
        state = mix(state);
    }
    state
}

pub fn pair(x: Felt, y: Felt) -> Felt {
    permute([x, y, 2.into()])[0]
}

pub fn single(x: Felt) -> Felt {
    permute([x, Felt::ZERO, Felt::ONE])[0]
}

/// `hades.wgsl` with its constants.
pub(super) fn prelude(_: &Layout) -> String {
    let hades = include_str!("../../shaders/stark/hades.wgsl");
    format!("const ROUNDS = {ROUNDS}u;\nconst HALF_FULL_ROUNDS = {HALF_FULL_ROUNDS}u;\n{hades}")
}

/// One constant for each S-box, last lane first. A constant that meets no S-box is mixed into the next round's.
pub(super) fn table(layout: &Layout) -> Vec<u32> {
    let (mut table, mut deferred) = (Vec::new(), [Felt::ZERO; 3]);
    for (round, &constants) in CONSTANTS.iter().enumerate() {
        let [a, b, c] = add(constants, deferred);
        if is_full(round) {
            table.extend([c, b, a]);
            deferred = [Felt::ZERO; 3];
        } else {
            table.push(c);
            deferred = mix([a, b, Felt::ZERO]);
        }
    }
    held_words(layout, &table)
}
