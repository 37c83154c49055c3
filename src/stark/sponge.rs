//! Poseidon of messages of any length.

use std::ops::Range;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::{Felt, PRIME, WIDTH, element, poseidon};
use crate::error::Result;
use crate::field::cpu::Field;
use crate::vector::{Cpu, Expression, Operation, Pass, Plan, Resident, Shader, Vector, reserve, samples};

/// The most elements in a message. It is less than a chunk, so a message lies in two chunks at most.
pub const MAX_MESSAGE: usize = 1 << 20;
pub const MAX_MESSAGES: usize = 1 << 24;
/// The blocks of a message that one pass absorbs, which keeps every dispatch short.
const BLOCKS_A_PASS: usize = 8;

pub static SHADER: Shader = Shader {
    name: "Poseidon sponge",
    entries: &[(include_str!("../../shaders/stark/sponge.wgsl"), "main")],
    prelude: poseidon::prelude,
    table: poseidon::table,
    trials: |_| {
        let sponge = Sponge::new([0, 1, 2].into_iter().chain([19; 28]).collect());
        let input = samples(PRIME, 3 + 19 * 28, 0);
        vec![(Box::new(sponge), vec![input])]
    },
};

struct Sponge {
    /// Where each message starts in the input, and then where the last one ends.
    starts: Vec<usize>,
}

impl Sponge {
    fn new(lengths: Vec<usize>) -> Sponge {
        let ends = lengths.into_iter().scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        Sponge { starts: [0].into_iter().chain(ends).collect() }
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The blocks of two elements in a message with its padding.
    fn blocks(&self, message: usize) -> usize {
        (self.starts[message + 1] - self.starts[message]) / 2 + 1
    }

    /// Adds the passes for `messages`, which start in one chunk of `input` and go to one chunk of `output`.
    fn plan_group(&self, plan: &mut Plan, messages: Range<usize>, input: &Resident, output: &Resident) {
        let (first, chunk_len) = (messages.start, input.chunk_len);
        let chunk = self.starts[first] / chunk_len;
        let starts = self.starts[first..=messages.end].iter().map(|start| (start - chunk * chunk_len) as u32);
        let list = plan.constant(&starts.collect::<Vec<_>>());
        let is_long = messages.clone().any(|message| self.blocks(message) > BLOCKS_A_PASS);
        let spare = if is_long { plan.scratch(3 * messages.len()) } else { None };

        let (mut unfinished, mut absorbed): (Vec<usize>, _) = (messages.collect(), 0);
        while let (Some(&low), Some(&high)) = (unfinished.first(), unfinished.last()) {
            let blocks = unfinished.iter().map(|&message| BLOCKS_A_PASS.min(self.blocks(message) - absorbed));
            let (threads, most) = (high + 1 - low, blocks.clone().max().unwrap_or(1));
            plan.passes.push(Pass {
                entry: 0,
                threads,
                products: most * poseidon::PRODUCTS,
                idle: 1.0 - blocks.sum::<usize>() as f64 / (threads * most) as f64,
                arguments: vec![low - first, first % chunk_len, chunk_len, absorbed, BLOCKS_A_PASS],
                list: list.clone(),
                left: input.chunks.get(chunk).cloned(),
                right: input.chunks.get(chunk + 1).cloned(),
                output: Some(output.chunks[first / chunk_len].clone()),
                spare: spare.clone(),
            });
            absorbed += BLOCKS_A_PASS;
            unfinished.retain(|&message| self.blocks(message) > absorbed);
        }
    }
}

impl Operation for Sponge {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn plan(&self, plan: &mut Plan, inputs: &[Rc<Resident>]) -> Resident {
        let (input, output) = (&inputs[0], plan.allocate(self.count()));
        // The states of a group, of three elements each, have to fit one binding.
        let (largest, mut first) = (input.chunk_len / 4, 0);
        while first < self.count() {
            let chunk_end = (self.starts[first] + 1).next_multiple_of(input.chunk_len);
            let end = self.starts.partition_point(|&start| start < chunk_end);
            let end = end.min((first + 1).next_multiple_of(largest)).min(self.count());
            self.plan_group(plan, first..end, input, &output);
            first = end;
        }
        output
    }

    fn on_cpu<'a>(&'a self, cpu: &'a Cpu, inputs: &'a [&[u32]]) -> LocalBoxFuture<'a, Result<Vec<u32>>> {
        async move {
            let mut hashes = reserve(self.count() * WIDTH)?;
            for message in 0..self.count() {
                let (start, end) = (self.starts[message], self.starts[message + 1]);
                let padded = |at| if at < end { element(inputs[0], at) } else { u32::from(at == end).into() };
                let mut state = [Felt::ZERO; 3];
                for at in (start..=end).step_by(2) {
                    state = poseidon::permute([state[0] + padded(at), state[1] + padded(at + 1), state[2]]);
                    cpu.breathe(message as f64).await?;
                }
                hashes.extend(state[0].to_words());
            }
            Ok(hashes)
        }
        .boxed_local()
    }

    fn is_serial(&self) -> bool {
        let blocks = (0..self.count()).map(|message| self.blocks(message));
        blocks.clone().max().is_some_and(|most| most >= 128 && blocks.sum::<usize>() <= 4 * most)
    }
}

/// The hash of each message. They lie one after another in `elements`, and none is longer than [`MAX_MESSAGE`].
pub fn poseidon_many(elements: Vector, lengths: Vec<usize>) -> Expression {
    if lengths.is_empty() { elements.into() } else { Expression::apply(Sponge::new(lengths), [elements.into()]) }
}
