//! Poseidon of one or two elements.

use super::felt::{Felt, PRIME, WIDTH, element};
use super::hades::{self, PRODUCTS};
use crate::field::cpu::Field;
use crate::vector::{Answer, Hash, HashSpan, Shader, samples, with_field};
use crate::wgsl::files;

pub static SHADER: Shader = Shader {
    name: "Poseidon hash",
    entries: &[(&files::STARK_POSEIDON, "main")],
    link: |wgsl, layout| with_field::<HashSpan>(hades::constants(wgsl), layout),
    table: hades::table,
    trials: |_| {
        vec![POSEIDON.trial(PRIME, samples(PRIME, 1030, 0)), POSEIDON_SINGLE.trial(PRIME, samples(PRIME, 8, 0))]
    },
    race: None,
};

pub static POSEIDON: Hash =
    Hash { shader: &SHADER, arity: 2, digest: 1, products: PRODUCTS, twin: || Box::new(poseidon::<2>) };
pub static POSEIDON_SINGLE: Hash = Hash { arity: 1, twin: || Box::new(poseidon::<1>), ..POSEIDON };

fn poseidon<const ARITY: usize>(rows: &[u32], digests: &mut Answer) {
    for row in rows.chunks(ARITY * WIDTH).take(hades::STEP) {
        let second = if ARITY == 2 { element(row, 1) } else { Felt::ZERO };
        digests.push(hades::permute([element(row, 0), second, (ARITY as u32).into()])[0]);
    }
}
