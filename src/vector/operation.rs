//! What an operation on vectors consists of: a shader, a plan of passes, and a twin on the CPU.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::future::LocalBoxFuture;
use num_bigint::BigUint;

use super::memory::{Resident, reserve};
use super::plan::Plan;
use crate::error::{Error, Result};
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::field::{Prime, to_words};
use crate::run::Control;

const ELEMENTS: &str = include_str!("../../shaders/vector/elements.wgsl");

pub trait Operation {
    fn shader(&self) -> &'static Shader;

    /// Adds the passes that compute the result from `inputs`.
    fn plan(&self, plan: &mut Plan, inputs: &[Rc<Resident>]) -> Resident;

    fn on_cpu<'a>(&'a self, cpu: &'a Cpu, inputs: &'a [&[u32]]) -> LocalBoxFuture<'a, Result<Vec<u32>>>;

    /// The error for the lowest element that has no answer. With `None`, the call goes on.
    fn refusal(&self, _index: usize) -> Option<Error> {
        None
    }

    /// Whether the work is so much one chain that a CPU does it sooner.
    fn is_serial(&self) -> bool {
        false
    }
}

/// An operation and its inputs, on which the GPU must agree with the CPU before it gets the user's.
pub type Trial = (Box<dyn Operation>, Vec<Vec<u32>>);

/// Kernels that are compiled and tested together. They share the bindings of `elements.wgsl`.
pub struct Shader {
    pub name: &'static str,
    /// Each entry point, after the WGSL that it is in.
    pub entries: &'static [(&'static str, &'static str)],
    /// WGSL that goes in front of each.
    pub prelude: fn(&Layout) -> String,
    /// The content of the `table` binding.
    pub table: fn(&Layout) -> Vec<u32>,
    /// They run with chunks of 512 elements.
    pub trials: fn(Prime) -> Vec<Trial>,
}

impl Shader {
    /// The whole WGSL of entry point `entry`.
    pub fn source(&self, layout: &Layout, entry: usize) -> Result<String> {
        let words = layout.prime.words();
        let (lane, prelude, kernel) = (words.min(4), (self.prelude)(layout), self.entries[entry].0);
        let lanes = format!("alias Lane = vec{lane}u;\nconst LANE_WORDS = {lane}u;\nconst LANES = {}u;", words / lane);
        let r = layout.constant(&layout.encode(&1u8.into()));
        let form = format!("const FE_R = {r};\nconst IS_MONTGOMERY = {};", layout.montgomery);
        Ok(layout.link(&[&lanes, &form, ELEMENTS, &prelude, kernel].join("\n"))?)
    }
}

/// `elements` in the form that `fe_unpack` takes.
pub fn held_words<F: Field>(layout: &Layout, elements: &[F]) -> Vec<u32> {
    let factor = F::reduce(&layout.encode(&1u8.into()));
    let mut words = vec![0; elements.len() * F::PRIME.words()];
    for (&element, words) in elements.iter().zip(words.chunks_mut(F::PRIME.words())) {
        (element * factor).write_words(words);
    }
    words
}

/// `count` elements for a trial: 1, p − 1 and 0, and then words that are random, all zeros or all ones.
pub fn samples(prime: Prime, count: usize, seed: u64) -> Vec<u32> {
    let (modulus, mut random) = (prime.modulus(), fastrand::Rng::with_seed(seed));
    let mut word = || [0, u32::MAX, random.u32(..), random.u32(..)][random.usize(..4)];
    let others = std::iter::repeat_with(|| BigUint::new((0..prime.words()).map(|_| word()).collect()) % &modulus);
    let values = [1u8.into(), &modulus - 1u8, BigUint::ZERO].into_iter().chain(others);
    values.take(count).flat_map(|value| to_words(&value, prime.words())).collect()
}

/// The progress of one call, in elements that its steps have written.
pub(super) struct Tally<'a> {
    pub control: &'a Control,
    before: Cell<f64>,
}

impl<'a> Tally<'a> {
    pub fn new(control: &'a Control) -> Tally<'a> {
        Tally { control, before: Cell::new(0.0) }
    }

    /// Reports how many elements the current step has come to.
    pub fn report(&self, elements: f64) {
        self.control.report(self.before.get() + elements, None);
    }

    pub fn finish_step(&self, elements: usize) {
        self.before.update(|before| before + elements as f64);
    }
}

/// What an operation's CPU twin works with.
pub struct Cpu<'a> {
    pub prime: Prime,
    tally: &'a Tally<'a>,
    fault: Cell<Option<usize>>,
}

impl Cpu<'_> {
    /// The result of `operation`, and the lowest index that has no answer.
    pub(super) async fn run(
        prime: Prime,
        operation: &dyn Operation,
        inputs: &[&[u32]],
        tally: &Tally<'_>,
    ) -> Result<(Vec<u32>, Option<usize>)> {
        let cpu = Cpu { prime, tally, fault: Cell::new(None) };
        let words = operation.on_cpu(&cpu, inputs).await?;
        tally.finish_step(words.len() / prime.words());
        Ok((words, cpu.fault.get()))
    }

    /// Notes that element `index` has no answer. Indices come in rising order.
    pub fn report_fault(&self, index: usize) {
        self.fault.update(|fault| fault.or(Some(index)));
    }

    /// Reports that the work has come to `elements`, and lets the thread handle its events.
    pub async fn breathe(&self, elements: f64) -> Result<()> {
        self.tally.report(elements);
        self.tally.control.breathe().await
    }

    /// Makes `count` elements. `piece` writes up to `step` at a time, and is told the index of the first.
    pub async fn fill(&self, count: usize, step: usize, piece: &dyn Fn(usize, &mut [u32])) -> Result<Vec<u32>> {
        let width = self.prime.words();
        let mut words = reserve(count * width)?;
        for first in (0..count).step_by(step) {
            let end = count.min(first + step);
            words.resize(end * width, 0);
            piece(first, &mut words[first * width..]);
            self.breathe(end as f64).await?;
        }
        Ok(words)
    }
}
