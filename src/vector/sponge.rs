//! Hashes of messages of any lengths. A message is padded with a one and then zeros, and absorbed a block at a time.

use std::ops::Range;
use std::rc::Rc;

use super::memory::Resident;
use super::operation::{Operation, Shader, Spot, Twin};
use super::planner::{Pass, Planner};
use super::pool::Block;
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
    borders: Borders,
    /// The elements in the longest.
    pub longest: usize,
}

enum Borders {
    /// Where each message starts, and then where the last one ends.
    Listed(Vec<u32>),
    /// This many, which all have one length.
    Even(usize),
}

impl Messages {
    /// The most in one call.
    pub const MOST: usize = 1 << 24;
    /// The most elements in one that lies in a vector. It is less than a chunk.
    pub const LONGEST: usize = 1 << 20;

    /// None yet, with room for `count`.
    pub fn with_room(count: usize) -> Result<Messages> {
        let mut borders = memory::reserve(count + 1)?;
        borders.push(0);
        Ok(Messages { borders: Borders::Listed(borders), longest: 0 })
    }

    pub fn of(lengths: &[usize]) -> Messages {
        let mut messages = Messages { borders: Borders::Listed(vec![0]), longest: 0 };
        lengths.iter().for_each(|&length| messages.push(length));
        messages
    }

    /// `count` of one `length`, which is not 0. They take no more.
    pub fn even(count: usize, length: usize) -> Messages {
        Messages { borders: Borders::Even(count), longest: length }
    }

    pub fn push(&mut self, length: usize) {
        let end = self.total().saturating_add(length) as u32;
        let Borders::Listed(borders) = &mut self.borders else { unreachable!("even messages take no more") };
        borders.push(end);
        self.longest = self.longest.max(length);
    }

    pub fn count(&self) -> usize {
        match &self.borders {
            Borders::Listed(borders) => borders.len() - 1,
            Borders::Even(count) => *count,
        }
    }

    fn start(&self, message: usize) -> usize {
        match &self.borders {
            Borders::Listed(borders) => borders[message] as usize,
            Borders::Even(_) => message * self.longest,
        }
    }

    /// The first that starts at `element` or later.
    fn first_from(&self, element: usize) -> usize {
        match &self.borders {
            Borders::Listed(borders) => borders.partition_point(|&start| (start as usize) < element),
            Borders::Even(_) => element.div_ceil(self.longest),
        }
    }

    /// The elements in all of them.
    pub fn total(&self) -> usize {
        self.start(self.count())
    }

    /// The blocks of `rate` elements in them all, with their padding.
    pub fn blocks(&self, rate: usize) -> usize {
        match &self.borders {
            Borders::Listed(borders) => borders.windows(2).map(|ends| (ends[1] - ends[0]) as usize / rate + 1).sum(),
            Borders::Even(count) => count * (self.longest / rate + 1),
        }
    }

    pub fn elements(&self, message: usize) -> Range<usize> {
        self.start(message)..self.start(message + 1)
    }
}

uniform! {
    /// Where a message's elements are in `left`, how many they are, and its place in `output` and `spare`.
    struct MessageEntry { first: u32, length: u32, slot: u32 }
}

span! {
    /// Thread t absorbs the blocks from `first_block` up to `end_block` of its message, which `messages.wgsl` finds.
    pub struct SpongeSpan {
        first_entry,
        input_start,
        length,
        first_block,
        end_block,
        output_start,
        chunk,
        digest,
        most_blocks,
        /// Whether `right` has capacities.
        resume,
    }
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

    /// The messages of `group` in classes, each with its most blocks and its size, and the list of them in that order.
    fn classes(&self, planner: &Planner, group: Range<usize>, base: usize) -> (Vec<(usize, usize)>, Option<Rc<Block>>) {
        if let Borders::Even(_) = self.messages.borders {
            return (vec![(self.blocks(self.messages.longest), group.len())], None);
        }
        // Threads that run in step all take as long as the slowest, so a class is within a factor of two.
        let mut classes = vec![(0, Vec::new()); 32];
        for (elements, slot) in group.map(|message| self.messages.elements(message)).zip(0..) {
            let blocks = self.blocks(elements.len());
            let (most, class) = &mut classes[blocks.next_power_of_two().ilog2() as usize];
            *most = blocks.max(*most);
            class.push(MessageEntry { first: (elements.start - base) as u32, length: elements.len() as u32, slot });
        }
        classes.retain(|class| class.0 > 0);
        let entries = classes.iter().map(|class| &class.1[..]).collect::<Vec<_>>().concat();
        let list = planner.memory.constant(bytemuck::cast_slice(&entries));
        (classes.iter().map(|(most, class)| (*most, class.len())).collect(), Some(list))
    }

    /// Adds the passes for `group`, whose messages start in one chunk of the input. They go to one chunk of `output`, from
    /// its element `at` on.
    fn plan_group(
        &self,
        planner: &mut Planner,
        group: Range<usize>,
        inputs: &[Rc<Resident>],
        output: &Resident,
        at: usize,
    ) {
        let (&Sponge { state, digest, products, blocks_a_pass, .. }, chunk) = (self.sponge, output.chunk_len);
        let start = self.messages.start(group.start);
        let (classes, list) = self.classes(planner, group.clone(), start / chunk * chunk);
        let longest = classes[classes.len() - 1].0;
        let spare = (longest > blocks_a_pass).then(|| planner.memory.block(state * group.len()));
        let [left, next] = inputs[0].chunks_from(start);
        let right = inputs.get(1).map_or(next, |capacities| capacities.chunks.first().cloned());
        let length = if list.is_some() { 0 } else { self.messages.longest };
        let [input_start, length, output_start, chunk, digest, most_blocks, resume] =
            [start % chunk, length, at % chunk, chunk, digest, self.most_blocks, inputs.len() - 1].map(|n| n as u32);
        let span =
            SpongeSpan { input_start, length, output_start, chunk, digest, most_blocks, resume, ..Default::default() };

        let mut add = |entries: Range<usize>, blocks: Range<usize>| {
            let [first_entry, first_block, end_block] = [entries.start, blocks.start, blocks.end].map(|n| n as u32);
            planner.passes.push(Pass {
                threads: entries.len(),
                products: blocks.len() * products,
                span: SpongeSpan { first_entry, first_block, end_block, ..span }.into(),
                list: list.clone(),
                left: left.clone(),
                right: right.clone(),
                output: Some(output.chunks[at / output.chunk_len].clone()),
                spare: spare.clone(),
                ..Pass::default()
            });
        };
        // Each class starts by itself. What then goes on, goes on together.
        let mut ends = vec![0];
        for &(most, count) in &classes {
            let first = ends[ends.len() - 1];
            add(first..first + count, 0..blocks_a_pass.min(most));
            ends.push(first + count);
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
            let end = self.messages.first_from((self.messages.start(first) + 1).next_multiple_of(chunk));
            // The states of a group have to fit one binding.
            let end = end.min((first + 1).next_multiple_of(chunk / self.sponge.state.next_power_of_two())).min(last);
            let (digest, at) = (self.sponge.digest, first * self.sponge.digest);
            let end = end.min(first + ((chunk - at % chunk) / digest).max(1));
            if at % chunk + digest <= chunk {
                self.plan_group(planner, first..end, inputs, output, at);
            } else {
                let astride = planner.memory.vector(digest);
                self.plan_group(planner, first..end, inputs, &astride, 0);
                planner.copy(&astride, 0..digest, output, at);
            }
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

    fn spot(&self, index: usize, lengths: &[usize]) -> Option<Spot> {
        let Sponge { digest, rate, state, blocks_a_step, .. } = *self.sponge;
        let (message, capacity) = (index / digest, state - rate);
        let elements = self.messages.elements(message);
        (self.blocks(elements.len()) <= blocks_a_step).then_some(())?;
        let alone = Absorb { messages: Messages::of(&[elements.len()]), ..*self };
        let inputs = [(0, elements), (1, message * capacity..(message + 1) * capacity)][..lengths.len()].to_vec();
        Some(Spot { operation: Some(Box::new(alone)), inputs, output: message * digest..(message + 1) * digest })
    }

    fn operations(&self, _: usize) -> usize {
        self.operations
    }

    fn forecast(&self) -> Forecast {
        Forecast { cpu: self.times[0], gpu: self.times[1] }
    }
}
