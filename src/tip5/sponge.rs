//! `hash_varlen` on a batch of messages of any lengths.
//!
//! A message is sequential work, so it is cut into pieces, and the batch into waves: wave n absorbs piece n of every
//! message that has one. Only the capacity has to be kept in between.

use std::ops::Range;
use std::rc::Rc;

use super::kernel::{Kernel, UNIT, best_limbs, samples};
use super::shader::{self, THREADS};
use super::work::Work;
use super::{DIGEST, Elements, LANES, RATE, Sink, cpu};
use crate::engine::Engine;
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job};
use crate::run::Control;

const CAPACITY: usize = LANES - RATE;
const PIECE_BLOCKS: usize = 32;
/// The elements in a piece that does not end its message.
const WHOLE: usize = PIECE_BLOCKS * RATE;
/// The most permutations in one batch on the GPU, give or take a piece.
const MOST_BLOCKS: usize = 1 << 17;
/// Under this many long messages, one CPU thread is quicker than as many threads of a GPU.
const FEW: usize = 16;

pub struct Messages<'a> {
    pub elements: &'a dyn Elements,
    /// Message i is the elements from `borders[i]` up to `borders[i + 1]`.
    pub borders: &'a [usize],
}

/// What a piece leaves: the capacity, or the digest and one element more.
type Outcome = [u64; CAPACITY];

struct Wave<'a, 'b> {
    messages: &'a Messages<'a>,
    sink: Sink<'b>,
    number: usize,
    /// The messages of this wave and their capacities. The first wave has all messages, and no such list.
    open: Vec<(usize, Outcome)>,
    next: Vec<(usize, Outcome)>,
    /// The pieces that are done.
    done: usize,
}

fn blocks(length: usize) -> usize {
    (length / RATE + 1).min(PIECE_BLOCKS)
}

impl<'a, 'b> Wave<'a, 'b> {
    fn first(messages: &'a Messages, sink: Sink<'b>) -> Wave<'a, 'b> {
        Wave { messages, sink, number: 0, open: Vec::new(), next: Vec::new(), done: 0 }
    }

    fn advance(&mut self) {
        (self.open, self.number, self.done) = (std::mem::take(&mut self.next), self.number + 1, 0);
    }

    fn pieces(&self) -> usize {
        if self.number == 0 { self.messages.borders.len() - 1 } else { self.open.len() }
    }

    fn message(&self, piece: usize) -> usize {
        self.open.get(piece).map_or(piece, |open| open.0)
    }

    fn elements(&self, piece: usize) -> Range<usize> {
        let borders = &self.messages.borders[self.message(piece)..];
        let first = borders[0] + self.number * WHOLE;
        first..borders[1].min(first + WHOLE)
    }

    /// Lays out the pieces from `first` on, until they come to `most` permutations. Gives them as the kernel's `Piece`s.
    fn gather(&self, first: usize, most: usize, input: &mut Vec<u64>) -> Result<Vec<[u32; 4]>> {
        let (mut pieces, mut permutations) = (Vec::new(), 0);
        // The first wave's pieces share one capacity of zeros.
        input.clear();
        input.resize(CAPACITY, 0);
        // Pieces that are neighbours are read together.
        let mut unread = 0..0;
        let read = |range: Range<usize>, input: &mut Vec<u64>| {
            let from = input.len();
            input.resize(from + range.len(), 0);
            self.messages.elements.read(range.start, &mut input[from..])
        };
        for piece in first..self.pieces() {
            let (elements, mut capacity) = (self.elements(piece), 0);
            if elements.start != unread.end || self.number > 0 {
                read(std::mem::replace(&mut unread, elements.start..elements.start), input)?;
            }
            if let Some((_, kept)) = self.open.get(piece) {
                capacity = input.len();
                input.extend_from_slice(kept);
            }
            pieces.push([input.len() + unread.len(), elements.len(), capacity, piece - first].map(|at| at as u32));
            unread.end = elements.end;
            permutations += blocks(elements.len());
            if permutations >= most {
                break;
            }
        }
        read(unread, input)?;
        Ok(pieces)
    }

    /// Takes in what the next pieces left.
    fn finish(&mut self, outcomes: &[Outcome], work: &Work) {
        let (mut digests, mut permutations) = (Vec::new(), 0);
        for (outcome, piece) in outcomes.iter().zip(self.done..) {
            let (message, length) = (self.message(piece), self.elements(piece).len());
            if length == WHOLE {
                self.next.push((message, *outcome));
            }
            if self.number == 0 {
                digests.extend_from_slice(&outcome[..DIGEST]);
            } else if length < WHOLE {
                (self.sink)(DIGEST * message, &outcome[..DIGEST]);
            }
            permutations += blocks(length);
        }
        if self.number == 0 {
            (self.sink)(DIGEST * self.done, &digests);
        }
        self.done += outcomes.len();
        work.add(permutations);
    }

    async fn on_cpu(&mut self, work: &Work<'_>) -> Result<()> {
        let mut input = Vec::new();
        while self.done < self.pieces() {
            let pieces = self.gather(self.done, UNIT, &mut input)?;
            let outcomes: Vec<Outcome> = pieces.iter().map(|&piece| absorb(piece, &input)).collect();
            self.finish(&outcomes, work);
            work.control.breathe().await?;
        }
        Ok(())
    }

    async fn on_gpu(&mut self, device: &Device, kernel: &Kernel, work: &Work<'_>) -> Result<()> {
        let pieces = self.pieces().min(MOST_BLOCKS);
        let elements = (pieces * WHOLE).min(MOST_BLOCKS * RATE + WHOLE) + (pieces + 1) * CAPACITY;
        let buffers = [16, 16 * pieces, 8 * elements, 8 * CAPACITY * pieces].map(|size| device.storage(size as u64));
        let mut job = Pieces { device, kernel, work, buffers, input: Vec::new(), sent: self.done, wave: self };
        device.drive(work.control, &mut job).await
    }
}

/// What `sponge.wgsl` does with one piece.
fn absorb(piece: [u32; 4], input: &[u64]) -> Outcome {
    let [first, length, capacity, _] = piece.map(|at| at as usize);
    let mut state = [0; LANES];
    state[RATE..].copy_from_slice(&input[capacity..][..CAPACITY]);
    let (blocks, rest) = input[first..][..length].as_chunks();
    for block in blocks.iter().chain([&cpu::pad(rest)]).take(PIECE_BLOCKS) {
        cpu::absorb(&mut state, block);
    }
    std::array::from_fn(|lane| state[if length == WHOLE { RATE + lane } else { lane }])
}

/// Threads that run in step all take as long as the slowest, so pieces of one length go together.
fn by_length(pieces: &[[u32; 4]]) -> Vec<[u32; 4]> {
    let mut classes = vec![Vec::new(); PIECE_BLOCKS];
    for piece in pieces {
        classes[PIECE_BLOCKS - blocks(piece[1] as usize)].push(*piece);
    }
    classes.concat()
}

struct Pieces<'a, 'b, 'c> {
    device: &'a Device,
    kernel: &'a Kernel,
    work: &'a Work<'a>,
    wave: &'a mut Wave<'b, 'c>,
    /// Bindings 1 to 4.
    buffers: [Buffer; 4],
    input: Vec<u64>,
    sent: usize,
}

impl Job for Pieces<'_, '_, '_> {
    type Ticket = ();

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, ()>>> {
        let Pieces { device, kernel, buffers: [batch, list, input, output], .. } = self;
        let units = units.min((MOST_BLOCKS / UNIT) as u64);
        let pieces = self.wave.gather(self.sent, units as usize * UNIT, &mut self.input)?;
        if pieces.is_empty() {
            return Ok(None);
        }
        self.sent += pieces.len();
        device.write(batch, 0, &[pieces.len() as u32, WHOLE as u32]);
        device.write(list, 0, &by_length(&pieces));
        device.write(input, 0, &self.input);
        let bindings = device.bind(&kernel.pipeline, &[&kernel.tables, batch, list, input, output]);
        commands.dispatch(&kernel.pipeline, &bindings, pieces.len().div_ceil(THREADS) as u32);
        Ok(Some(Batch { units, output: (output, (8 * CAPACITY * pieces.len()) as u64), ticket: () }))
    }

    fn absorb(&mut self, (): (), output: &[u32], _: &Control) -> Result<Flow> {
        self.wave.finish(&bytemuck::pod_collect_to_vec(output), self.work);
        Ok(Flow::Continue)
    }
}

pub async fn kernel(device: &Device, engine: &Engine) -> Result<Rc<Kernel>> {
    let is_right = async |kernel: &Kernel| {
        let mut borders = vec![0];
        for length in (0..32).chain([WHOLE - 1, WHOLE, WHOLE + 11]) {
            borders.push(borders[borders.len() - 1] + length);
        }
        let (elements, control) = (samples(borders[borders.len() - 1]), Control::default());
        let expected: Vec<u64> = borders.windows(2).flat_map(|at| cpu::hash_varlen(&elements[at[0]..at[1]])).collect();
        let mut found = vec![0; expected.len()];
        let sink = &mut |first: usize, digests: &[u64]| found[first..][..digests.len()].copy_from_slice(digests);
        let messages = Messages { elements: &elements, borders: &borders };
        let mut wave = Wave::first(&messages, sink);
        while wave.pieces() > 0 {
            wave.on_gpu(device, kernel, &Work::new(engine, &control)).await?;
            wave.advance();
        }
        Ok(found == expected)
    };
    Kernel::tested(device, best_limbs(device, engine).await?, "Tip5 sponge kernel", shader::SPONGE, is_right).await
}

pub async fn hash_varlen(engine: &Engine, control: &Control, messages: &Messages<'_>, sink: Sink<'_>) -> Result<()> {
    let work = Work::new(engine, control);
    let mut wave = Wave::first(messages, sink);
    while wave.pieces() > 0 {
        let is_tail = engine.auto && wave.number > 0 && wave.pieces() < FEW;
        match engine.gpu.as_ref().filter(|_| !is_tail) {
            Some(gpu) => {
                let job = async |device: &Rc<Device>| {
                    let kernel = kernel(device, engine).await?;
                    wave.on_gpu(device, &kernel, &work).await
                };
                gpu.run(control, job).await?;
            }
            None => wave.on_cpu(&work).await?,
        }
        wave.advance();
    }
    Ok(())
}
