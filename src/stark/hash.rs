//! Hashes of one or two elements in batches, and Merkle trees of them.

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::{Felt, PRIME, WIDTH, element, pedersen, poseidon};
use crate::error::{Error, Result};
use crate::field::cpu::Field;
use crate::vector::{Cpu, Expression, Operation, Pass, Plan, Resident, Shader, Trial, Vector, samples};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    Poseidon,
    PoseidonSingle,
    Pedersen,
}

fn trial(hash: Hash, elements: usize) -> Trial {
    (Box::new(hash), vec![samples(PRIME, elements, 0)])
}

pub static POSEIDON: Shader = Shader {
    name: "Poseidon hash",
    entries: &[(include_str!("../../shaders/stark/poseidon.wgsl"), "main")],
    prelude: poseidon::prelude,
    table: poseidon::table,
    trials: |_| vec![trial(Hash::Poseidon, 1030), trial(Hash::PoseidonSingle, 8)],
};

pub static PEDERSEN: Shader = Shader {
    name: "Pedersen hash",
    entries: &[(include_str!("../../shaders/stark/pedersen.wgsl"), "main")],
    prelude: |_| String::new(),
    table: pedersen::table,
    trials: |_| vec![trial(Hash::Pedersen, 520)],
};

impl Hash {
    /// The elements in one input.
    pub fn arity(self) -> usize {
        if self == Hash::PoseidonSingle { 1 } else { 2 }
    }

    fn of(self, words: &[u32]) -> Vec<Felt> {
        let (inputs, at) = (0..words.len() / WIDTH / self.arity(), |index| element(words, index));
        match self {
            Hash::Poseidon => inputs.map(|index| poseidon::pair(at(2 * index), at(2 * index + 1))).collect(),
            Hash::PoseidonSingle => inputs.map(|index| poseidon::single(at(index))).collect(),
            Hash::Pedersen => pedersen::pairs(words),
        }
    }
}

impl Operation for Hash {
    fn shader(&self) -> &'static Shader {
        if *self == Hash::Pedersen { &PEDERSEN } else { &POSEIDON }
    }

    fn plan(&self, plan: &mut Plan, inputs: &[Rc<Resident>]) -> Resident {
        let output = plan.allocate(inputs[0].len / self.arity());
        for (chunk, base, count) in inputs[0].parts() {
            let first = base / self.arity();
            plan.passes.push(Pass {
                threads: count / self.arity(),
                products: if *self == Hash::Pedersen { pedersen::PRODUCTS } else { poseidon::PRODUCTS },
                arguments: vec![first % output.chunk_len, self.arity()],
                left: Some(chunk.clone()),
                output: Some(output.chunks[first / output.chunk_len].clone()),
                ..Pass::default()
            });
        }
        output
    }

    fn on_cpu<'a>(&'a self, cpu: &'a Cpu, inputs: &'a [&[u32]]) -> LocalBoxFuture<'a, Result<Vec<u32>>> {
        let piece = move |first: usize, output: &mut [u32]| {
            let hashes = self.of(&inputs[0][first * self.arity() * WIDTH..][..self.arity() * output.len()]);
            hashes.into_iter().zip(output.chunks_mut(WIDTH)).for_each(|(hash, words)| hash.write_words(words));
        };
        async move { cpu.fill(inputs[0].len() / WIDTH / self.arity(), 256, &piece).await }.boxed_local()
    }
}

/// The hash of each element of `inputs`, or of each two neighbours.
pub fn hash(hash: Hash, inputs: Vector) -> Result<Expression> {
    if !inputs.len().is_multiple_of(hash.arity()) {
        let problem = format!("has the length {}, which is odd. Give two elements for each pair.", inputs.len());
        return Err(Error::invalid(inputs.name, problem));
    }
    Ok(if inputs.is_empty() { inputs.into() } else { Expression::apply(hash, [inputs.into()]) })
}

/// The root of the tree in which each parent is the hash of its left and its right child.
pub fn merkle_root(hash: Hash, leaves: Vector) -> Result<Expression> {
    let count = leaves.len();
    if !count.is_power_of_two() {
        let mend = format!("Pad it to {} as your protocol does.", count.next_power_of_two());
        return Err(Error::invalid(leaves.name, format!("has the length {count}, which is no power of two. {mend}")));
    }
    Ok((0..count.ilog2()).fold(leaves.into(), |level, _| Expression::apply(hash, [level])))
}
