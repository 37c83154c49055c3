//! Hashes of messages of any lengths. A message is padded with a one and then zeros, and absorbed a block at a time.

use std::ops::Range;
use std::rc::Rc;

use super::memory::Resident;
use super::operation::{Operation, Shader, Twin};
use super::planner::{Pass, Planner};
use crate::engine::Forecast;
use crate::error::Result;
use crate::field::Prime;
use crate::run::memory;
use crate::wgsl::Wgsl;
use crate::{span, uniform};

/// The messages that are planned in one step.
const PART: usize = 1 << 18;

/// How a run of elements is cut into messages.
pub struct Messages {
    /// Where each message starts, and then where the last one ends.
    borders: Vec<u32>,
    /// The elements in the longest.
    pub longest: usize,
}

impl Messages {
    /// The most in one call.
    pub const MOST: usize = 1 << 24;

    /// None yet, with room for `count`.
    pub fn with_room(count: usize) -> Result<Messages> {
        let mut borders = memory::reserve(count + 1)?;
        borders.push(0);
        Ok(Messages { borders, longest: 0 })
    }

    pub fn of(lengths: &[usize]) -> Messages {
        let mut messages = Messages { borders: vec![0], longest: 0 };
        lengths.iter().for_each(|&length| messages.push(length));
        messages
    }

    pub fn push(&mut self, length: usize) {
        self.borders.push(self.total().saturating_add(length) as u32);
        self.longest = self.longest.max(length);
    }

    pub fn count(&self) -> usize {
        self.borders.len() - 1
    }

    /// The elements in all of them.
    pub fn total(&self) -> usize {
        self.borders[self.count()] as usize
    }

    pub fn elements(&self, message: usize) -> Range<usize> {
        self.borders[message] as usize..self.borders[message + 1] as usize
    }
}

uniform! {
    /// Where a message's elements are in `left`, how many they are, and its place in `output` and `spare`.
    struct MessageEntry { first: u32, length: u32, slot: u32 }
}

span! {
    /// Thread t absorbs the blocks from `first_block` up to `end_block` of message `first_entry + t` of `list`.
    pub struct SpongeSpan { first_entry, first_block, end_block, output_start, chunk }
}

/// Makes `list` hold messages.
pub fn with_messages(wgsl: Wgsl) -> Wgsl {
    wgsl.once("Entry", |wgsl| wgsl.uniform::<MessageEntry>().code("alias Entry = MessageEntry;"))
}

pub struct Sponge {
    pub shader: &'static Shader,
    /// The elements in a block, in the state, and in what a message gives.
    pub rate: usize,
    pub state: usize,
    pub digest: usize,
    /// What a block costs on the GPU.
    pub products: usize,
    /// The blocks of a message that one pass absorbs. The kernel keeps the state in `spare` for the next.
    pub blocks_a_pass: usize,
    /// The blocks in one step on the CPU.
    pub blocks_a_step: usize,
    /// Takes a block into the state.
    pub twin: fn(&mut [u32], &[u32]),
}

/// Absorbs the messages that lie one after another in the first input, each in two chunks at most.
///
/// A message that fills `most_blocks` is not ended, and gives its capacity. A second input has the capacities that
/// messages start from. It takes the place of the first one's next chunk, so then everything has to fit in one.
pub struct Absorb {
    pub sponge: &'static Sponge,
    pub messages: Messages,
    pub most_blocks: usize,
    /// The call's progress, and the times of a [`Forecast`].
    pub operations: usize,
    pub times: [f64; 2],
}

impl Absorb {
    fn blocks(&self, length: usize) -> usize {
        (length / self.sponge.rate + 1).min(self.most_blocks)
    }

    /// Adds the passes for `group`, whose messages start in one chunk of the input and go to one chunk of `output`.
    fn plan_group(&self, planner: &mut Planner, group: Range<usize>, inputs: &[Rc<Resident>], output: &Resident) {
        let (&Sponge { state, digest, products, blocks_a_pass, .. }, chunk) = (self.sponge, output.chunk_len);
        let base = self.messages.elements(group.start).start / chunk * chunk;
        // Threads that run in step all take as long as the slowest, so messages go in classes within a factor of two.
        let mut classes = vec![(0, Vec::new()); 32];
        for (elements, slot) in group.clone().map(|message| self.messages.elements(message)).zip(0..) {
            let blocks = self.blocks(elements.len());
            let (most, class) = &mut classes[blocks.next_power_of_two().ilog2() as usize];
            *most = blocks.max(*most);
            class.push(MessageEntry { first: (elements.start - base) as u32, length: elements.len() as u32, slot });
        }
        classes.retain(|class| class.0 > 0);
        let entries = classes.iter().map(|class| &class.1[..]).collect::<Vec<_>>().concat();
        let (list, longest) = (planner.memory.constant(bytemuck::cast_slice(&entries)), classes[classes.len() - 1].0);
        let spare = (longest > blocks_a_pass).then(|| planner.memory.block(state * group.len()));
        let [left, next] = inputs[0].chunks_from(base);
        let right = inputs.get(1).map_or(next, |capacities| capacities.chunks.first().cloned());
        let (output_start, output) = (group.start * digest % chunk, &output.chunks[group.start * digest / chunk]);

        let mut add = |entries: Range<usize>, blocks: Range<usize>| {
            let [first_entry, first_block, end_block, output_start, chunk] =
                [entries.start, blocks.start, blocks.end, output_start, chunk].map(|number| number as u32);
            planner.passes.push(Pass {
                entry: 0,
                threads: entries.len(),
                products: blocks.len() * products,
                span: SpongeSpan { first_entry, first_block, end_block, output_start, chunk, ..Default::default() }
                    .into(),
                list: Some(list.clone()),
                left: left.clone(),
                right: right.clone(),
                output: Some(output.clone()),
                spare: spare.clone(),
            });
        };
        // Each class starts by itself. What then goes on, goes on together.
        let mut ends = vec![0];
        for (most, class) in &classes {
            let first = ends[ends.len() - 1];
            add(first..first + class.len(), 0..blocks_a_pass.min(*most));
            ends.push(first + class.len());
        }
        for done in (blocks_a_pass..longest).step_by(blocks_a_pass) {
            add(ends[classes.partition_point(|class| class.0 <= done)]..group.len(), done..done + blocks_a_pass);
        }
    }
}

impl Operation for Absorb {
    fn shader(&self) -> &'static Shader {
        self.sponge.shader
    }

    fn parts(&self) -> usize {
        self.messages.count().div_ceil(PART)
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        let (mut first, chunk) = (planner.part * PART, output.chunk_len);
        let last = self.messages.count().min(first + PART);
        while first < last {
            let chunk_end = (self.messages.elements(first).start + 1).next_multiple_of(chunk);
            let end = self.messages.borders.partition_point(|&start| (start as usize) < chunk_end);
            // The states of a group have to fit one binding.
            let end = end.min((first + 1).next_multiple_of(chunk / self.sponge.state.next_power_of_two())).min(last);
            self.plan_group(planner, first..end, inputs, output);
            first = end;
        }
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let (sponge, width) = (self.sponge, prime.words());
        let [rate, digest, size] = [sponge.rate, sponge.digest, sponge.state].map(|elements| elements * width);
        let (mut state, mut padded, mut absorbed) = (vec![0; size], vec![0; rate], 0);
        Box::new(move |answer| {
            for _ in 0..sponge.blocks_a_step {
                let message = answer.words.len() / digest;
                if message == self.messages.count() {
                    return Ok(1.0);
                }
                let elements = self.messages.elements(message);
                if absorbed == 0 {
                    state.fill(0);
                    let capacity = inputs.get(1).map_or(&[][..], |all| &all[message * (size - rate)..][..size - rate]);
                    state[rate..][..capacity.len()].copy_from_slice(capacity);
                }
                let rest = &inputs[0][elements.start * width + absorbed * rate..elements.end * width];
                if rest.len() < rate {
                    padded.fill(0);
                    padded[..rest.len()].copy_from_slice(rest);
                    padded[rest.len()] = 1;
                }
                (sponge.twin)(&mut state, rest.get(..rate).unwrap_or(&padded));
                absorbed += 1;
                if absorbed == self.blocks(elements.len()) {
                    answer.words.extend_from_slice(&state[if rest.len() < rate { 0 } else { rate }..][..digest]);
                    absorbed = 0;
                }
            }
            Ok((answer.words.len() / digest) as f64 / self.messages.count() as f64)
        })
    }

    fn operations(&self, _: usize) -> usize {
        self.operations
    }

    fn forecast(&self) -> Forecast {
        Forecast { cpu: self.times[0], gpu: self.times[1] }
    }
}
