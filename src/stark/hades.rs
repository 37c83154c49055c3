//! The permutation of Starknet's Poseidon, and its constants.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use num_bigint::BigUint;
use sha2::{Digest, Sha256};

use super::felt::Felt;
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::vector::held_words;
use crate::wgsl::Wgsl;

const ROUNDS: usize = 91;
/// The rounds at each end that cube the whole state. The others cube its last element.
const HALF_FULL_ROUNDS: usize = 4;
/// What a permutation costs on the GPU, in products: two for each cube, and the mixing.
pub const PRODUCTS: usize = 2 * (ROUNDS + 4 * HALF_FULL_ROUNDS) + 40;

/// The permutations in one step on the CPU.
pub const STEP: usize = 16;

pub type Lanes = [Felt; 3];

static CONSTANTS: LazyLock<Vec<Lanes>> = LazyLock::new(|| {
    let constant = |index: usize| Felt::reduce(&BigUint::from_bytes_be(&Sha256::digest(format!("Hades{index}"))));
    (0..ROUNDS).map(|round| [0, 1, 2].map(|lane| constant(3 * round + lane))).collect()
});

fn is_full(round: usize) -> bool {
    !(HALF_FULL_ROUNDS..ROUNDS - HALF_FULL_ROUNDS).contains(&round)
}

fn add(x: Lanes, y: Lanes) -> Lanes {
    [x[0] + y[0], x[1] + y[1], x[2] + y[2]]
}

fn mix([a, b, c]: Lanes) -> Lanes {
    let sum = a + b + c;
    [sum + a + a, sum - b - b, sum - c - c - c]
}

pub fn permute(mut state: Lanes) -> Lanes {
    for (round, &constants) in CONSTANTS.iter().enumerate() {
        state = add(state, constants);
        for value in &mut state[if is_full(round) { 0 } else { 2 }..] {
            *value *= value.square();
        }
        state = mix(state);
    }
    state
}

/// Adds what `hades.wgsl` needs.
pub fn constants(wgsl: Wgsl) -> Wgsl {
    wgsl.constant("ROUNDS", ROUNDS).constant("HALF_FULL_ROUNDS", HALF_FULL_ROUNDS)
}

/// One constant for each S-box, last lane first. A constant that meets no S-box is mixed into the next round's.
pub fn table(layout: &Layout, words: &mut Vec<u32>) -> ControlFlow<()> {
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
    *words = held_words(layout, &table);
    ControlFlow::Break(())
}
