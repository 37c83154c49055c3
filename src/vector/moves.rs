//! The operations that only move elements, and the check of those that come to the GPU unchecked.

use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use super::elements::{first_outside, max_length};
use super::expression::Expression;
use super::memory::Resident;
use super::operation::{Operation, Shader, Spot, Trial, Twin, samples};
use super::planner::{Pass, Planner};
use super::shader::with_field;
use super::transfer::STEP_WORDS;
use crate::engine::Forecast;
use crate::error::{Error, Result};
use crate::field::{Prime, to_words};
use crate::span;
use crate::wgsl::files::VECTOR_MOVES;

/// The indices that are planned in one step.
const PART: usize = 1 << 18;

const GATHER: usize = 0;
const TRANSPOSE: usize = 1;
const BOUNDS: usize = 2;

span! {
    /// `moves.wgsl` explains these.
    struct MoveSpan { source_base, source_count, start, count, rows, columns, first_row, first_column, tiles_down, tile_bits }
}

pub static SHADER: Shader = Shader {
    name: "moving",
    entries: &[(&VECTOR_MOVES, "gather"), (&VECTOR_MOVES, "transpose"), (&VECTOR_MOVES, "bounds")],
    link: with_field::<MoveSpan>,
    table: |_, _| ControlFlow::Break(()),
    trials: |prime| {
        let (width, input) = (prime.words(), samples(prime, 600, 0));
        let trial = |operation, len| Trial { operation: Box::new(operation), inputs: vec![input.clone()], len };
        let mut beyond = input.clone();
        beyond[550 * width..][..width].copy_from_slice(&to_words(&prime.modulus(), width));
        vec![
            trial(Move::Gather((0..520).map(|at| at * 271 % 600).collect()), 520),
            trial(Move::Transpose { rows: 3 }, 600),
            trial(Move::Transpose { rows: 20 }, 600),
            trial(Move::Runs(vec![(0, 7..599), (0, 0..3)]), 595),
            Trial { operation: Box::new(Bounds), inputs: vec![beyond], len: 1 },
        ]
    },
    race: None,
};

enum Move {
    /// Ranges of the inputs, each after the place of its input.
    Runs(Vec<(usize, Range<usize>)>),
    Gather(Vec<u32>),
    Transpose {
        rows: usize,
    },
}

impl Move {
    /// The input that element `index` of the result comes from, and the range of it that goes on from there. The first
    /// input has `len` elements.
    fn source(&self, mut index: usize, len: usize) -> (usize, Range<usize>) {
        let from = match self {
            Move::Gather(indices) => indices[index] as usize,
            Move::Transpose { rows } => index % rows * (len / rows) + index / rows,
            Move::Runs(runs) => {
                for (input, run) in runs {
                    if index < run.len() {
                        return (*input, run.start + index..run.end);
                    }
                    index -= run.len();
                }
                unreachable!("the index is in the result")
            }
        };
        (0, from..from + 1)
    }
}

/// A pass for each chunk of `input`, without its threads.
fn passes(entry: usize, input: &Resident) -> impl Iterator<Item = (Pass, MoveSpan)> {
    input.parts().map(move |(chunk, base, count)| {
        let span = MoveSpan { source_base: base as u32, source_count: count as u32, ..Default::default() };
        (Pass { entry, left: Some(chunk.clone()), ..Pass::default() }, span)
    })
}

fn plan_transpose(planner: &mut Planner, rows: usize, input: &Resident, output: &Resident) {
    let columns = input.len / rows;
    let bits = |count: usize| count.min(8).next_power_of_two().ilog2();
    let tile_bits = if rows < 8 { bits(rows) } else { Pass::WORKGROUP_SIZE.ilog2() - bits(columns) };
    for (chunk, start, count) in output.parts() {
        for (pass, span) in passes(TRANSPOSE, input) {
            // These rows and columns hold all that the two chunks share.
            let (first_row, first_column) = (span.source_base as usize / columns, start / rows);
            let down = ((span.source_base + span.source_count) as usize).div_ceil(columns) - first_row;
            let across = (start + count).div_ceil(rows) - first_column;
            let tiles_down = down.div_ceil(1 << tile_bits);
            let threads = tiles_down * (across << tile_bits).next_multiple_of(Pass::WORKGROUP_SIZE);
            let [start, count, rows, columns, first_row, first_column, tiles_down] =
                [start, count, rows, columns, first_row, first_column, tiles_down].map(|number| number as u32);
            let span = MoveSpan { start, count, rows, columns, first_row, first_column, tiles_down, tile_bits, ..span };
            planner.passes.push(Pass { threads, span: span.into(), output: Some(chunk.clone()), ..pass });
        }
    }
}

impl Operation for Move {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn parts(&self) -> usize {
        if let Move::Gather(indices) = self { indices.len().div_ceil(PART) } else { 1 }
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        match self {
            Move::Runs(runs) => {
                let mut at = 0;
                for (input, run) in runs {
                    planner.copy(&inputs[*input], run.clone(), output, at);
                    at += run.len();
                }
            }
            Move::Gather(indices) => {
                for (chunk, _, run) in output.runs(planner.part * PART..(planner.part + 1) * PART) {
                    let (start, threads) = ((run.start % output.chunk_len) as u32, run.len());
                    let list = planner.memory.constant(&indices[run]);
                    for (pass, span) in passes(GATHER, &inputs[0]) {
                        let (span, list) = (MoveSpan { start, ..span }.into(), Some(list.clone()));
                        planner.passes.push(Pass { threads, span, list, output: Some(chunk.clone()), ..pass });
                    }
                }
            }
            Move::Transpose { rows } => plan_transpose(planner, *rows, &inputs[0], output),
        }
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let (width, first) = (prime.words(), inputs[0].len() / prime.words());
        let len = match self {
            Move::Runs(runs) => runs.iter().map(|run| run.1.len()).sum(),
            Move::Gather(indices) => indices.len(),
            Move::Transpose { .. } => first,
        };
        Box::new(move |answer| {
            let mut index = answer.words.len() / width;
            let end = len.min(index + STEP_WORDS / 4 / width);
            while index < end {
                let (input, run) = self.source(index, first);
                let count = run.len().min(end - index);
                answer.words.extend_from_slice(&inputs[input][run.start * width..][..count * width]);
                index += count;
            }
            Ok(end as f64 / len as f64)
        })
    }

    fn spot(&self, index: usize, lengths: &[usize]) -> Option<Spot> {
        let (input, Range { start, .. }) = self.source(index, lengths[0]);
        let operation = Box::new(Move::Gather(vec![0]));
        Some(Spot { operation: Some(operation), inputs: vec![(input, start..start + 1)], output: index..index + 1 })
    }

    /// Elements that are on the host are moved sooner than they are sent.
    fn forecast(&self) -> Forecast {
        Forecast { cpu: 0.0, gpu: 1.0 }
    }
}

/// Reports the first element that is not below the modulus. Its result is one zero.
pub(super) struct Bounds;

impl Operation for Bounds {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        let modulus = planner.memory.constant(&to_words(&planner.layout.modulus, output.width));
        for (pass, span) in passes(BOUNDS, &inputs[0]) {
            let (right, output) = (Some(modulus.clone()), Some(output.chunks[0].clone()));
            planner.passes.push(Pass { threads: span.source_count as usize, span: span.into(), right, output, ..pass });
        }
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        Box::new(move |answer| {
            answer.fault = first_outside(&to_words(&prime.modulus(), prime.words()), inputs[0]);
            answer.words.resize(prime.words(), 0);
            Ok(1.0)
        })
    }
}

/// Ranges of `inputs`, one after another. Each comes after the place of its input.
pub fn runs(inputs: Vec<Expression>, runs: Vec<(usize, Range<usize>)>) -> Expression {
    let len = runs.iter().map(|run| run.1.len()).sum();
    Expression::apply(Move::Runs(runs), inputs, len)
}

pub fn slice(input: Expression, range: Range<usize>) -> Expression {
    if range.len() == input.count() { input } else { runs(vec![input], vec![(0, range)]) }
}

/// There is at least one of `parts`, which errors call `name`.
pub fn concat(name: &str, parts: Vec<Expression>) -> Result<Expression> {
    let (len, most) = (parts.iter().map(|part| part.count() as u64).sum::<u64>(), max_length(parts[0].prime()));
    if len > most as u64 {
        return Err(Error::limit(name, format!("has {len} elements in all. Keep it to {most}.")));
    }
    let whole = parts.iter().map(|part| 0..part.count()).enumerate().collect();
    Ok(runs(parts, whole))
}

/// Each of `indices` is in `input`.
pub fn gather(input: Expression, indices: Vec<u32>) -> Expression {
    let len = indices.len();
    Expression::apply(Move::Gather(indices), [input], len)
}

/// `input` is `rows` equal runs. The result has their first elements, then their second, and so on.
pub fn transpose(input: Expression, rows: usize) -> Expression {
    let len = input.count();
    if rows == 1 || rows == len { input } else { Expression::apply(Move::Transpose { rows }, [input], len) }
}
