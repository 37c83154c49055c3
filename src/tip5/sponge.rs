//! `hash_varlen` on a batch of messages of any lengths.
//!
//! A message is sequential work, and may be longer than any buffer. So it is cut into pieces, and the batch into waves:
//! each wave absorbs the next piece of every message that has one. Only the capacity has to be kept in between.

use std::cell::RefCell;
use std::ops::Range;

use super::elements::{PRIME, WIDTH, elements, sample_words};
use super::permutation::{self, DIGEST, LANES, RATE, STEP};
use super::shader::{self, PRODUCTS};
use crate::engine::Forecast;
use crate::error::Result;
use crate::run::memory;
use crate::vector::{
    Absorb, ElementSource, Evaluator, Expression, Messages, Shader, Sponge, SpongeSpan, Trial, Vector, WordSink,
    with_bindings, with_messages,
};
use crate::wgsl::files;

const CAPACITY: usize = LANES - RATE;
/// The blocks in a piece that does not end its message: on the GPU, and on the CPU.
const GPU_BLOCKS: usize = 32;
const CPU_BLOCKS: usize = 1 << 13;
/// The most blocks in a slab, give or take a piece: 10 MB.
const SLAB_BLOCKS: usize = 1 << 17;
/// The pieces that one step takes in.
const STEP_PIECES: usize = 1 << 14;

pub static SHADER: Shader = Shader {
    name: "Tip5 sponge",
    entries: &[(&files::TIP5_SPONGE, "main")],
    link: |wgsl, layout| Ok(shader::link(with_bindings::<SpongeSpan>(with_messages(wgsl)), layout.limbs)),
    table: shader::table,
    trials: |_| {
        let trial = |lengths: &[usize], inputs: usize| {
            let (messages, len) = (Messages::of(lengths), CAPACITY * lengths.len());
            let inputs = [messages.total(), len][..inputs].iter().map(|&count| sample_words(count)).collect();
            let absorb = Absorb { sponge: &SPONGE, messages, most_blocks: GPU_BLOCKS, operations: 0, times: [0.0; 2] };
            Trial { operation: Box::new(absorb), inputs, len }
        };
        let whole = GPU_BLOCKS * RATE;
        let in_vector = |messages: Messages| {
            let (inputs, len) = (vec![sample_words(messages.total())], DIGEST * messages.count());
            Trial { operation: Box::new(whole_messages(messages)), inputs, len }
        };
        vec![
            trial(&[whole - 1, 0], 2),
            trial(&[11, whole], 2),
            in_vector(Messages::of(&Vec::from_iter((0..21).chain([whole + 15, whole])))),
            in_vector(Messages::even(110, 7)),
        ]
    },
    race: Some(shader::RACE),
};

/// For pieces. It gives six elements, of which a digest is the first five.
static SPONGE: Sponge = Sponge {
    shader: &SHADER,
    rate: RATE,
    state: LANES,
    digest: CAPACITY,
    products: PRODUCTS,
    blocks_a_pass: GPU_BLOCKS,
    blocks_a_step: STEP,
    twin: |state, block| {
        let mut lanes = elements(state);
        permutation::absorb(&mut lanes, &elements(block));
        state.copy_from_slice(bytemuck::cast_slice(&lanes));
    },
};

static WHOLE: Sponge = Sponge { digest: DIGEST, ..SPONGE };

fn whole_messages(messages: Messages) -> Absorb {
    let operations = messages.blocks(RATE);
    Absorb { sponge: &WHOLE, messages, most_blocks: usize::MAX, operations, times: [1.0, 0.0] }
}

/// The digest of each message. They lie one after another in `elements`, and none is longer than [`Messages::LONGEST`].
pub fn hash_messages(elements: Expression, messages: Messages) -> Expression {
    let len = DIGEST * messages.count();
    Expression::apply(whole_messages(messages), [elements], len)
}

type PieceOutcome = [u32; CAPACITY * WIDTH];
/// A message that has more pieces, and its capacity.
type Unfinished = (usize, PieceOutcome);

struct Wave<'a> {
    messages: &'a Messages,
    /// The first wave has all messages, and no such list.
    open: Vec<Unfinished>,
    /// The elements of each message that are absorbed, and the blocks in a piece.
    absorbed: usize,
    blocks: usize,
}

impl Wave<'_> {
    fn count(&self) -> usize {
        if self.absorbed == 0 { self.messages.count() } else { self.open.len() }
    }

    fn elements(&self, piece: usize) -> Range<usize> {
        let Range { start, end } = self.messages.elements(self.open.get(piece).map_or(piece, |open| open.0));
        start + self.absorbed..end.min(start + self.absorbed + self.blocks * RATE)
    }

    /// On the CPU and on the GPU. Under 16 long messages, one CPU thread is quicker than as many threads of a GPU.
    fn times(&self) -> [f64; 2] {
        [self.count() as f64, if self.absorbed > 0 { 15.0 } else { 0.0 }]
    }

    /// The pieces of the slab that starts with this one, and the runs of elements that they take.
    fn cut(&self, first: usize) -> (Absorb, Vec<Range<usize>>) {
        let (mut messages, mut operations, mut runs) = (Messages::of(&[]), 0, Vec::<Range<usize>>::new());
        for elements in (first..self.count()).map(|piece| self.elements(piece)) {
            messages.push(elements.len());
            operations += self.blocks.min(elements.len() / RATE + 1);
            match runs.last_mut() {
                Some(run) if run.end == elements.start => run.end = elements.end,
                _ => runs.push(elements),
            }
            if operations >= SLAB_BLOCKS {
                break;
            }
        }
        (Absorb { sponge: &SPONGE, messages, most_blocks: self.blocks, operations, times: self.times() }, runs)
    }

    /// Takes in what the pieces from `first` on have left.
    fn finish(
        &self,
        first: usize,
        outcomes: &[PieceOutcome],
        next: &mut Vec<Unfinished>,
        sink: WordSink,
    ) -> Result<()> {
        let mut digests = Vec::new();
        for (outcome, piece) in outcomes.iter().zip(first..) {
            let (message, digest) = (self.open.get(piece).map_or(piece, |open| open.0), &outcome[..DIGEST * WIDTH]);
            if self.elements(piece).len() == self.blocks * RATE {
                memory::grow(next, 1)?;
                next.push((message, *outcome));
            } else if self.absorbed > 0 {
                sink(message * digest.len(), digest);
            }
            digests.extend_from_slice(digest);
        }
        // The first wave's messages are neighbours. A later wave writes over what is not yet a digest.
        if self.absorbed == 0 {
            sink(first * DIGEST * WIDTH, &digests);
        }
        Ok(())
    }
}

pub async fn hash_varlen(
    evaluator: &Evaluator<'_>,
    elements: &dyn ElementSource,
    messages: &Messages,
    sink: WordSink<'_>,
) -> Result<()> {
    let (control, mut wave) = (evaluator.control, Wave { messages, open: Vec::new(), absorbed: 0, blocks: 0 });
    while wave.count() > 0 {
        let [cpu, gpu] = wave.times();
        let gpu = evaluator.engine.gpu_for(async |_| Ok(Forecast { cpu, gpu })).await?;
        wave.blocks = if gpu.is_some() { GPU_BLOCKS } else { CPU_BLOCKS };
        let (unfinished, mut sent) = (RefCell::new(Vec::new()), 0);
        let next = async || {
            if sent == wave.count() {
                return Ok(None);
            }
            let (pieces, runs) = control.step(|| wave.cut(sent)).await?;
            let (first, count) = (sent, pieces.messages.count());
            sent += count;
            let mut inputs = vec![Vector::load(control, PRIME, elements, &runs).await?.into()];
            let capacities = wave.open.get(first..sent).map(|open| open.iter().flat_map(|open| open.1).collect());
            inputs.extend(capacities.map(|words| Vector::new(PRIME, "", words).into()));
            Ok(Some((Expression::apply(pieces, inputs, CAPACITY * count), first)))
        };
        let finish = async |first: usize, outcomes: &[u32]| {
            let parts = outcomes.as_chunks().0.chunks(STEP_PIECES).zip((first..).step_by(STEP_PIECES));
            control.each(parts, |(part, first)| wave.finish(first, part, &mut unfinished.borrow_mut(), sink)).await
        };
        evaluator.slabs(next, finish).await?;
        (wave.open, wave.absorbed) = (unfinished.into_inner(), wave.absorbed + wave.blocks * RATE);
    }
    // A source that was taken away in the meantime says so now.
    elements.read(0, &mut [])
}
