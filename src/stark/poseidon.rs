//! Poseidon of one or two elements.

use super::felt::{Felt, PRIME, WIDTH, element, swap_of};
use super::hades::{self, PRODUCTS};
use crate::field::cpu::Field;
use crate::vector::{Hash, HashSpan, HashTwin, Shader, samples, with_field};
use crate::wgsl::files;

pub static SHADER: Shader = Shader {
    name: "Poseidon hash",
    entries: &[(&files::STARK_POSEIDON, "main")],
    link: |wgsl, layout| with_field::<HashSpan>(hades::constants(wgsl), layout),
    table: hades::table,
    trials: |_| {
        [(&POSEIDON, 1030), (&POSEIDON_SINGLE, 8), (&POSEIDON_SORTED, 16)]
            .map(|(hash, count)| hash.trial(PRIME, samples(PRIME, count, 0)))
            .into()
    },
    race: None,
};

pub static POSEIDON: Hash =
    Hash { shader: &SHADER, arity: 2, digest: 1, sorted: false, products: PRODUCTS, twin: || poseidon(2, false) };
pub static POSEIDON_SINGLE: Hash = Hash { arity: 1, twin: || poseidon(1, false), ..POSEIDON };
pub static POSEIDON_SORTED: Hash = Hash { sorted: true, twin: || poseidon(2, true), ..POSEIDON };

fn poseidon(arity: usize, sorted: bool) -> HashTwin {
    Box::new(move |rows, digests| {
        for row in rows.chunks(arity * WIDTH).take(hades::STEP) {
            let swap = if sorted { swap_of(row) } else { 0 };
            let second = if arity == 2 { element(row, 1 ^ swap) } else { Felt::ZERO };
            digests.push(hades::permute([element(row, swap), second, (arity as u32).into()])[0]);
        }
    })
}
