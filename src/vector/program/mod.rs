//! Straight-line programs that run for each index in one pass: a caller's expressions, folds and extension fields.

mod encode;
mod term;

use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use self::encode::Encoder;
pub use self::term::{Operator, Term};
use super::{Expression, Operation, Pass, Planner, Resident, Shader, Spot, Trial, Twin, samples, with_field};
use crate::field::{Arithmetic, Prime};
use crate::span;
use crate::wgsl::files;

/// The bindings that a program can read. A source with a stride takes two, since its elements can lie in two chunks.
pub const MOST_SOURCES: usize = 4;
/// With more threads than this, each takes several indices, and so clears its stack only once for them.
const ENOUGH_THREADS: usize = 1 << 18;

/// Index i has the `stride` elements of an input from `start` + i × `stride` on. Those past its end are zero.
#[derive(Clone, Copy)]
pub struct Source {
    pub label: usize,
    pub input: usize,
    pub start: usize,
    pub stride: usize,
}

impl Source {
    /// The whole of an input, labelled with its place.
    pub fn of(input: usize, stride: usize) -> Source {
        Source { label: input, input, start: 0, stride }
    }
}

#[derive(Clone, Default)]
pub struct Program {
    pub sources: Vec<Source>,
    /// They are computed in order, before the outputs.
    pub locals: Vec<Term>,
    /// The elements that each index adds to the result.
    pub outputs: Vec<Term>,
    /// The indices. They start from 0, except in the tables of a program that gives a sample of another.
    pub indices: Range<usize>,
}

span! {
    struct ProgramSpan {
        /// The indices, of which a thread takes every `threads`-th.
        start,
        stop,
        threads,
        steps,
        outputs,
        /// 1 if each source has a binding for its even chunks and one for its odd ones.
        paired,
        /// Only the outputs in this chunk are written.
        chunk,
        chunk_bits,
    }
}

pub static SHADER: Shader = Shader {
    name: "program",
    entries: &[(&files::VECTOR_PROGRAM, "main")],
    link: |wgsl, layout| {
        let wgsl = encode::constants(wgsl).once("Entry", |wgsl| wgsl.code("alias Entry = vec4u;"));
        // One vector may be several inputs, which WebGPU allows only if all of them are read-only.
        Ok(with_field::<ProgramSpan>(wgsl, layout)?.replace("read_write> spare", "read> spare"))
    },
    table: |_, _| ControlFlow::Break(()),
    trials,
    race: None,
};

/// Every binding, action and kind of operand, and sources and outputs that lie across chunks.
fn trials(prime: Prime) -> Vec<Trial> {
    let [a, b, c, d] = [0, 1, 2, 3].map(|label| move |lane| Term::Element { label, lane });
    let series = Term::series(&Arithmetic::new(prime), &5u8.into(), &2u8.into(), 9);
    let trial = |sources: Vec<Source>, length, locals, outputs: Vec<Term>, count| Trial {
        inputs: (0..sources.len()).map(|input| samples(prime, length + input, input as u64)).collect(),
        len: count * outputs.len(),
        operation: Box::new(Program { sources, locals, outputs, indices: 0..count }),
    };
    let mixed = a(0) * b(0) - (Term::from(7u8) - c(0).pow(5u8.into())) * d(0).pow(2u8.into()) + d(0);
    let strided = vec![Term::Local(0) * a(2), Term::Local(0) - b(1), a(1) + b(0)];
    vec![
        trial((0..4).map(|input| Source::of(input, 1)).collect(), 70, Vec::new(), vec![mixed], 70),
        trial(vec![Source::of(0, 3), Source { start: 9, ..Source::of(1, 3) }], 540, vec![series * a(0)], strided, 180),
    ]
}

impl Program {
    /// Adds locals, and gives the terms that stand for them.
    pub fn keep(&mut self, terms: Vec<Term>) -> Vec<Term> {
        let first = self.locals.len();
        self.locals.extend(terms);
        (first..self.locals.len()).map(Term::Local).collect()
    }

    pub fn new(sources: impl Into<Vec<Source>>, count: usize) -> Program {
        Program { sources: sources.into(), indices: 0..count, ..Program::default() }
    }

    pub fn giving(self, outputs: Vec<Term>, inputs: impl Into<Vec<Expression>>) -> Expression {
        let len = self.indices.len() * outputs.len();
        Expression::apply(Program { outputs, ..self }, inputs, len)
    }

    fn source(&self, label: usize) -> (usize, &Source) {
        self.sources.iter().enumerate().find(|source| source.1.label == label).expect("each label has a source")
    }

    fn paired(&self) -> usize {
        self.sources.iter().any(|source| source.stride > 1).into()
    }

    fn size(&self) -> usize {
        self.locals.iter().chain(&self.outputs).map(Term::size).sum()
    }

    /// The values of `term` for the indices in `part`.
    fn evaluate(&self, term: &Term, field: &Arithmetic, known: [&[&[u32]]; 2], part: &Range<usize>) -> Vec<u32> {
        let ([inputs, locals], width) = (known, field.width);
        let pick = |words: &[u32], place: &dyn Fn(usize) -> usize| {
            let mut values = vec![0; part.len() * width];
            for (value, index) in values.chunks_exact_mut(width).zip(part.clone()) {
                for (to, from) in value.iter_mut().zip(words.iter().skip(place(index) * width)) {
                    *to = *from;
                }
            }
            values
        };
        match term {
            Term::Constant(value) => field.element(value).repeat(part.len()),
            Term::Table { entries, shift, mask } => {
                pick(entries, &|at| (self.indices.start + at) >> shift & *mask as usize)
            }
            Term::Element { label, lane } => {
                let source = self.source(*label).1;
                let run = (source.start + part.start) * width..(source.start + part.end) * width;
                match inputs[source.input].get(run).filter(|_| source.stride == 1) {
                    Some(words) => words.to_vec(),
                    None => pick(inputs[source.input], &|at| source.start + at * source.stride + lane),
                }
            }
            Term::Local(slot) => locals[*slot].to_vec(),
            Term::Binary(operator, sides, _) => {
                let mut left = self.evaluate(&sides[0], field, known, part);
                let right = self.evaluate(&sides[1], field, known, part);
                match operator {
                    Operator::Add => field.add(&mut left, &right),
                    Operator::Subtract => field.sub(&mut left, &right),
                    Operator::Multiply => field.mul(&mut left, &right),
                }
                left
            }
            Term::Power(power) => {
                let mut values = self.evaluate(&power.0, field, known, part);
                field.pow(&mut values, &power.1);
                values
            }
        }
    }
}

impl Operation for Program {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        let lengths: Vec<usize> = inputs.iter().map(|input| input.len).collect();
        let Encoder { instructions, mut tables, .. } = Encoder::encode(self, planner.layout, &lengths);
        tables.resize(tables.len().next_multiple_of(4), 0);
        let list = Some(planner.memory.constant(&[instructions.as_flattened(), &tables].concat()));
        let (chunk_len, lanes, paired) = (output.chunk_len, self.outputs.len(), self.paired());
        let span = ProgramSpan {
            steps: instructions.len() as u32,
            outputs: lanes as u32,
            paired: paired as u32,
            chunk_bits: chunk_len.ilog2(),
            ..Default::default()
        };
        for (chunk, (block, base, count)) in output.parts().enumerate() {
            let (mut start, end) = (base / lanes, (base + count).div_ceil(lanes));
            while start < end {
                let (mut stop, mut bindings) = (end, [const { None }; MOST_SOURCES]);
                for (at, source) in self.sources.iter().enumerate() {
                    let first = source.start + start * source.stride;
                    stop = stop.min(start + (chunk_len - first % chunk_len).div_ceil(source.stride));
                    for (later, block) in
                        inputs[source.input].chunks_from(first).into_iter().take(1 + paired).enumerate()
                    {
                        bindings[(at << paired) + ((first / chunk_len + later) & paired)] = block;
                    }
                }
                let each = ((stop - start) / ENOUGH_THREADS).clamp(1, 8);
                let ([left, right, table, spare], threads) = (bindings, (stop - start).div_ceil(each));
                let [first, last, apart, chunk] = [start, stop, threads, chunk].map(|value| value as u32);
                planner.passes.push(Pass {
                    entry: 0,
                    threads,
                    products: each * instructions.len(),
                    span: ProgramSpan { start: first, stop: last, threads: apart, chunk, ..span }.into(),
                    table,
                    list: list.clone(),
                    left,
                    right,
                    output: Some(block.clone()),
                    spare,
                });
                start = stop;
            }
        }
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let field = Arithmetic::new(prime);
        let (width, step, count) = (field.width, field.step(2 * self.size()), self.indices.len());
        Box::new(move |answer| {
            let from = answer.words.len() / width / self.outputs.len();
            let (part, mut values) = (from..count.min(from + step), Vec::<Vec<u32>>::new());
            for term in self.locals.iter().chain(&self.outputs) {
                let locals: Vec<&[u32]> = values.iter().map(Vec::as_slice).collect();
                values.push(self.evaluate(term, &field, [inputs, &locals], &part));
            }
            match &values[self.locals.len()..] {
                [only] => answer.words.extend_from_slice(only),
                lanes => (0..part.len()).for_each(|at| {
                    lanes.iter().for_each(|lane| answer.words.extend_from_slice(&lane[at * width..][..width]));
                }),
            }
            Ok(part.end as f64 / count as f64)
        })
    }

    fn spot(&self, index: usize, lengths: &[usize]) -> Option<Spot> {
        let (lanes, mut alone) = (self.outputs.len(), self.clone());
        let (index, mut inputs) = (index / lanes, Vec::new());
        for source in &mut alone.sources {
            let [first, end] =
                [index, index + 1].map(|index| (source.start + index * source.stride).min(lengths[source.input]));
            inputs.push((source.input, first..end));
            (source.input, source.start) = (inputs.len() - 1, 0);
        }
        alone.indices = index..index + 1;
        Some(Spot { operation: Some(Box::new(alone)), inputs, output: index * lanes..(index + 1) * lanes })
    }
}
