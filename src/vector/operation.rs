//! What an operation on vectors consists of: a shader, the passes that run it, and a twin on the CPU.

use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use num_bigint::BigUint;

use super::custom::Custom;
use super::memory::Resident;
use super::planner::Planner;
use crate::engine::Forecast;
use crate::error::{Error, Result};
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::field::{Prime, to_words};
use crate::wgsl::{File, Wgsl};

pub trait Operation {
    fn shader(&self) -> &'static Shader;

    /// Adds the passes that fill `output` from `inputs`. It is one step, and is called once for each of the `parts`.
    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident);

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a>;

    /// The part of the result around element `index`, if the twin can give it by itself in a few milliseconds. `lengths`
    /// are those of the inputs.
    fn spot(&self, _index: usize, _lengths: &[usize]) -> Option<Spot> {
        None
    }

    /// The caller's own code, which goes in front of the shader.
    fn custom(&self) -> Option<&Custom> {
        None
    }

    /// The error for the lowest element that has no answer. With `None`, the call goes on.
    fn refusal(&self, _index: usize) -> Option<Error> {
        None
    }

    /// What it adds to a call's progress, when its result has `len` elements.
    fn operations(&self, len: usize) -> usize {
        len
    }

    /// The elements that its passes need in `output`. The result is the first `len`.
    fn room(&self, len: usize) -> usize {
        len
    }

    fn parts(&self) -> usize {
        1
    }

    /// For work that is so much one chain that a CPU may do it sooner.
    fn forecast(&self) -> Forecast {
        Forecast { cpu: 1.0, gpu: 0.0 }
    }
}

/// A part of a result that follows from small parts of the inputs.
pub struct Spot {
    /// What gives it from those parts, if the operation itself does not.
    pub operation: Option<Box<dyn Operation>>,
    /// Each is the place of an input, and a range of it. The place after the last is the result.
    pub inputs: Vec<(usize, Range<usize>)>,
    pub output: Range<usize>,
}

impl Spot {
    /// All `len` elements of a result, if they and the inputs are few.
    pub fn whole(len: usize, lengths: &[usize]) -> Option<Spot> {
        let inputs = lengths.iter().map(|&length| 0..length).enumerate().collect();
        lengths.iter().chain([&len]).all(|&length| length <= 128).then_some(Spot {
            operation: None,
            inputs,
            output: 0..len,
        })
    }

    /// The same run of `size` elements in the result and in each input. An input of just that size goes with every run.
    pub fn alike(index: usize, size: usize, lengths: &[usize]) -> Option<Spot> {
        let run = index / size * size..(index / size + 1) * size;
        let part = |(input, &length)| (input, if length <= size { 0..length } else { run.clone() });
        Some(Spot { operation: None, inputs: lengths.iter().enumerate().map(part).collect(), output: run })
    }
}

/// An operation on the CPU. Each call is one step, which may add to the answer, and gives the share of the work that is
/// done. It is called until the answer is whole.
pub type Twin<'a> = Box<dyn FnMut(&mut Answer) -> Result<f64> + 'a>;

#[derive(Default)]
pub struct Answer {
    pub words: Vec<u32>,
    /// The lowest index that has none.
    pub fault: Option<usize>,
}

impl Answer {
    pub fn push<F: Field>(&mut self, element: F) {
        let from = self.words.len();
        self.words.resize(from + F::PRIME.words(), 0);
        element.write_words(&mut self.words[from..]);
    }
}

/// A case on which the GPU must agree with the twin before it gets the user's input.
pub struct Trial {
    pub operation: Box<dyn Operation>,
    pub inputs: Vec<Vec<u32>>,
    /// The elements in the result.
    pub len: usize,
}

/// Kernels that are compiled and tested together.
pub struct Shader {
    pub name: &'static str,
    /// Each entry point, after the file that it is in.
    pub entries: &'static [(&'static File, &'static str)],
    /// Makes the whole source of such a file.
    pub link: fn(Wgsl, &Layout) -> Result<String>,
    /// One step that adds to the content of the `table` binding.
    pub table: fn(&Layout, &mut Vec<u32>) -> ControlFlow<()>,
    /// They run with chunks of 512 elements.
    pub trials: fn(Prime) -> Vec<Trial>,
    /// For arithmetic of its own, the race that picks its limbs. Otherwise the field's products do.
    pub race: Option<&'static str>,
}

impl Shader {
    pub fn source(&self, layout: &Layout, entry: usize) -> Result<String> {
        (self.link)(Wgsl::default().file(self.entries[entry].0), layout)
    }
}

/// `count` elements for a trial: 1, p − 1 and 0, and then words that are random, all zeros or all ones.
pub fn samples(prime: Prime, count: usize, seed: u64) -> Vec<u32> {
    let (modulus, mut random) = (prime.modulus(), fastrand::Rng::with_seed(seed));
    let mut word = || [0, u32::MAX, random.u32(..), random.u32(..)][random.usize(..4)];
    let others = std::iter::repeat_with(|| BigUint::new((0..prime.words()).map(|_| word()).collect()) % &modulus);
    let values = [1u8.into(), &modulus - 1u8, BigUint::ZERO].into_iter().chain(others);
    values.take(count).flat_map(|value| to_words(&value, prime.words())).collect()
}
