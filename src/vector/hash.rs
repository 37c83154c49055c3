//! Hashes of rows of one length, for one layer or several. That is a batch of hashes, and the work of a Merkle tree.

use std::rc::Rc;

use super::elements::{Vector, max_length};
use super::expression::Expression;
use super::memory::Resident;
use super::moves;
use super::operation::{Answer, Operation, Shader, Spot, Trial, Twin};
use super::planner::{Pass, Planner};
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::run::memory;
use crate::span;

span! {
    /// Thread t hashes the row at `input_start + t * arity` of `left` into `output_start + t * digest` of `output`.
    /// Past `chunk`, they go on in `right` and `spare`.
    pub struct HashSpan { input_start, output_start, arity, chunk, sorted }
}

/// One step on the rows that are left. It adds the digests of as many of the first as it has finished.
pub type HashTwin = Box<dyn FnMut(&[u32], &mut Answer)>;

pub struct Hash {
    pub shader: &'static Shader,
    /// The elements in a row, and in its digest.
    pub arity: usize,
    pub digest: usize,
    /// Whether the smaller half of a row is hashed first. That is up to the kernel and the twin.
    pub sorted: bool,
    /// What a row costs on the GPU.
    pub products: usize,
    pub twin: fn() -> HashTwin,
}

impl Hash {
    /// A trial of the digests of these rows.
    pub fn trial(&'static self, prime: Prime, rows: Vec<u32>) -> Trial {
        Layers { hash: self, levels: 1, keeps_all: false }.trial(prime, rows)
    }

    /// The digest of each row of `input`, which must be whole rows.
    pub fn of(&'static self, input: Vector) -> Expression {
        Layers { hash: self, levels: 1, keeps_all: false }.above(input)
    }

    /// The digest of one row, on the CPU and in one go.
    pub fn once(&self, row: &[u32]) -> Vec<u32> {
        let (mut step, mut digest) = ((self.twin)(), Answer::default());
        while digest.words.is_empty() {
            step(row, &mut digest);
        }
        digest.words
    }

    /// The root of the binary tree over `leaves`, which are a power of two of digests.
    pub fn root(&'static self, leaves: Vector) -> Expression {
        Layers { hash: self, levels: (leaves.len() / self.digest).ilog2(), keeps_all: false }.above(leaves)
    }

    /// All its nodes. Node 0 is zeros, the root is node 1, and node i has the children 2i and 2i + 1.
    pub fn tree(&'static self, leaves: Vector) -> Result<Expression> {
        let (prime, len) = (leaves.prime, leaves.len());
        let (levels, tallest) = ((len / self.digest).ilog2(), (max_length(prime) / 2 / self.digest).ilog2());
        if levels > tallest {
            let problem = format!("makes over 2^{tallest} leaves. Use merkleRoot, or build the subtrees apart.");
            return Err(Error::limit("leaves", problem));
        }
        let zeros = Vector::new(prime, "", vec![0; self.digest * prime.words()]);
        let layers = Layers { hash: self, levels, keeps_all: true }.above(leaves.clone());
        let inner = (0..levels).map(|depth| (1, len - ((2 * self.digest) << depth)..len - (self.digest << depth)));
        let runs = [(0, 0..self.digest)].into_iter().chain(inner).chain([(2, 0..len)]).collect();
        Ok(moves::runs(vec![zeros.into(), layers, leaves.into()], runs))
    }

    fn plan(&self, planner: &mut Planner, input: &Resident, output: &Resident) {
        let (&Hash { arity, digest, products, .. }, chunk) = (self, input.chunk_len);
        let (mut row, rows) = (0, input.len / arity);
        while row < rows {
            let ([left, right], [to, spare]) = (input.chunks_from(row * arity), output.chunks_from(row * digest));
            let (input_start, output_start) = (row * arity % chunk, row * digest % chunk);
            let threads = (chunk - input_start).div_ceil(arity).min((chunk - output_start).div_ceil(digest));
            let threads = threads.min(rows - row);
            let [input_start, output_start, arity, chunk] = [input_start, output_start, arity, chunk].map(|n| n as u32);
            let sorted = self.sorted.into();
            let span = HashSpan { input_start, output_start, arity, chunk, sorted, ..Default::default() }.into();
            planner.passes.push(Pass { threads, products, span, left, right, output: to, spare, ..Pass::default() });
            row += threads;
        }
    }
}

/// Hashes the rows of a vector, then the rows of those digests, and so on for `levels` layers.
#[derive(Clone, Copy)]
pub struct Layers {
    pub hash: &'static Hash,
    pub levels: u32,
    /// Whether the result is every layer from the lowest up, or else only the highest.
    pub keeps_all: bool,
}

impl Layers {
    /// The elements in each layer above an input of `len`.
    fn lengths(self, len: usize) -> impl Iterator<Item = usize> {
        let above = move |len: &usize| Some(len / self.hash.arity * self.hash.digest);
        std::iter::successors(above(&len), above).take(self.levels as usize)
    }

    fn of(self, len: usize) -> (LayeredHash, usize) {
        let (all, highest) = (self.lengths(len).sum(), self.lengths(len).last().unwrap_or(len));
        (LayeredHash { layers: self, hashes: all / self.hash.digest }, if self.keeps_all { all } else { highest })
    }

    /// Each layer of `input` must be whole rows.
    pub fn above(self, input: Vector) -> Expression {
        let (operation, len) = self.of(input.len());
        if self.levels == 0 { input.into() } else { Expression::apply(operation, [input.into()], len) }
    }

    pub fn trial(self, prime: Prime, input: Vec<u32>) -> Trial {
        let (operation, len) = self.of(input.len() / prime.words());
        Trial { operation: Box::new(operation), inputs: vec![input], len }
    }
}

/// The layers of an input that takes this many `hashes`.
struct LayeredHash {
    layers: Layers,
    hashes: usize,
}

impl Operation for LayeredHash {
    fn shader(&self) -> &'static Shader {
        self.layers.hash.shader
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        let Layers { hash, levels, keeps_all } = self.layers;
        let (mut below, mut kept) = (inputs[0].clone(), 0);
        for (len, level) in self.layers.lengths(below.len).zip(1..) {
            let layer =
                Rc::new(if level == levels && !keeps_all { output.clone() } else { planner.memory.vector(len) });
            hash.plan(planner, &below, &layer);
            if keeps_all {
                planner.copy(&layer, 0..len, output, kept);
            }
            planner.stages.extend((levels > 1).then(|| layer.clone()));
            (below, kept) = (layer, kept + len);
        }
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let Layers { hash, levels, keeps_all } = self.layers;
        let (mut step, row, digest) = ((hash.twin)(), hash.arity * prime.words(), hash.digest * prime.words());
        let (mut level, mut hashes, mut below, mut layer) = (1, 0, Vec::new(), Answer::default());
        Box::new(move |answer| {
            let rows = if level == 1 { inputs[0] } else { &below };
            let (size, is_result) = (rows.len() / row * digest, level == levels && !keeps_all);
            let digests = if is_result { &mut *answer } else { &mut layer };
            let from = digests.words.len();
            memory::grow(&mut digests.words, size - from)?;
            step(&rows[from / digest * row..], digests);
            hashes += (digests.words.len() - from) / digest;
            if keeps_all {
                answer.words.extend_from_slice(&layer.words[from..]);
            }
            if layer.words.len() == size {
                (below, level) = (std::mem::take(&mut layer.words), level + 1);
            }
            Ok(hashes as f64 / self.hashes as f64)
        })
    }

    fn spot(&self, index: usize, _: &[usize]) -> Option<Spot> {
        let hash @ &Hash { arity, digest, .. } = self.layers.hash;
        let (row, (once, _)) = (index / digest, Layers { hash, levels: 1, keeps_all: false }.of(arity));
        let inputs = vec![(0, row * arity..(row + 1) * arity)];
        Some(Spot { operation: Some(Box::new(once)), inputs, output: row * digest..(row + 1) * digest })
    }

    fn operations(&self, _: usize) -> usize {
        self.hashes
    }
}
