//! Sums of a whole vector, and running products. Each level of their passes is a `CHAIN`-th of the one before.

use std::ops::ControlFlow;
use std::rc::Rc;

use num_bigint::BigUint;

use super::elements::Vector;
use super::elementwise::Elementwise;
use super::expression::Expression;
use super::memory::Resident;
use super::operation::{Operation, Shader, Spot, Trial, Twin, samples};
use super::planner::{Pass, Planner};
use super::pool::Block;
use super::shader::with_field;
use crate::error::{Error, Result};
use crate::field::{Arithmetic, Prime, to_words};
use crate::span;
use crate::wgsl::files::VECTOR_CHAINS;

/// The elements that one thread takes.
const CHAIN: usize = 32;

/// The entry points, and the values of `kind` for each.
const SUMS: usize = 0;
const PRODUCTS: usize = 1;
const SUM: u32 = 0;
const DOT: u32 = 1;
const HORNER: u32 = 2;
const TOTALS: u32 = 0;
const POWERS: u32 = 1;
const PREFIXES: u32 = 2;

span! {
    /// `chains.wgsl` explains these.
    struct ChainSpan { kind, count, step, resume, base }
}

pub static SHADER: Shader = Shader {
    name: "chain",
    entries: &[(&VECTOR_CHAINS, "sums"), (&VECTOR_CHAINS, "products")],
    link: |wgsl, layout| with_field::<ChainSpan>(wgsl.constant("CHAIN", CHAIN), layout),
    table: |_, _| ControlFlow::Break(()),
    trials: |prime| {
        let (width, any) = (prime.words(), |seed| samples(prime, 600, seed));
        // A zero would hide all that follows it.
        let mut units = any(2);
        units.chunks_mut(width).filter(|unit| unit.iter().all(|&word| word == 0)).for_each(|zero| zero[0] = 2);
        let x = BigUint::from_slice(&units[5 * width..][..width]);
        let trial = |operation: Box<dyn Operation>, inputs, len| Trial { operation, inputs, len };
        vec![
            trial(Box::new(Total::Sum), vec![any(0)], 1),
            trial(Box::new(Total::Dot), vec![any(0), any(1)], 1),
            trial(Box::new(Total::Value(x.clone())), vec![any(0)], 1),
            trial(Box::new(Powers { base: x, first: 0, count: 600 }), vec![Vec::new()], 600),
            trial(Box::new(PrefixProducts), vec![units], 600),
        ]
    },
    race: None,
};

fn constant(planner: &Planner, value: &BigUint) -> Option<Rc<Block>> {
    Some(planner.memory.constant(&to_words(value, planner.memory.width)))
}

fn pass(entry: usize, threads: usize, span: ChainSpan, [left, right, output]: [Option<Rc<Block>>; 3]) -> Pass {
    // An addition with its reduction, and its load, are worth a product at most.
    let products = 2 * (span.count as usize).div_ceil(threads);
    Pass { entry, threads, products, span: span.into(), left, right, output, ..Pass::default() }
}

enum Total {
    Sum,
    Dot,
    /// That of a polynomial at this point.
    Value(BigUint),
}

impl Operation for Total {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        let (layout, mut below, mut other) = (planner.layout, inputs[0].clone(), inputs.get(1));
        loop {
            let threads = below.len.div_ceil(CHAIN).next_power_of_two().min(below.chunk_len);
            let sums = Rc::new(if threads == 1 { output.clone() } else { planner.memory.vector(threads) });
            let (kind, factor) = match self {
                Total::Value(x) => {
                    (HORNER, constant(planner, &layout.encode(&x.modpow(&threads.into(), &layout.modulus))))
                }
                _ => (if other.is_some() { DOT } else { SUM }, None),
            };
            for (index, chunk) in below.chunks.iter().enumerate().rev() {
                let count = below.chunk_len.min(below.len - index * below.chunk_len) as u32;
                let resume = (index + 1 < below.chunks.len()).into();
                let span = ChainSpan { kind, count, step: threads as u32, resume, ..Default::default() };
                let right = other.map(|other| other.chunks[index].clone()).or(factor.clone());
                planner.passes.push(pass(
                    SUMS,
                    threads,
                    span,
                    [Some(chunk.clone()), right, Some(sums.chunks[0].clone())],
                ));
            }
            if threads == 1 {
                break;
            }
            (below, other) = (sums, None);
        }
        if matches!(self, Total::Dot) && layout.montgomery {
            // Each product of two true values lacks a factor R, which one more step of Horner's rule gives their sum.
            let factor = constant(planner, &layout.encode(&layout.encode(&1u8.into())));
            let span = ChainSpan { kind: HORNER, count: 1, step: 1, resume: 1, ..Default::default() };
            planner.passes.push(pass(
                SUMS,
                1,
                span,
                [constant(planner, &BigUint::ZERO), factor, Some(output.chunks[0].clone())],
            ));
        }
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let field = Arithmetic::new(prime);
        let (width, size, mut done) = (field.width, inputs[0].len(), 0);
        let (mut total, mut power) = (vec![0; width], field.element(&1u8.into()));
        Box::new(move |answer| {
            let part = done..size.min(done + field.step(3) * width);
            let mut terms = inputs[0][part.clone()].to_vec();
            match self {
                Total::Sum => {}
                Total::Dot => field.mul(&mut terms, &inputs[1][part.clone()]),
                Total::Value(x) => {
                    let powers = field.powers(&power, &field.element(x), part.len() / width + 1);
                    field.mul(&mut terms, &powers);
                    power = powers[part.len()..].to_vec();
                }
            }
            terms.chunks(width).for_each(|term| field.add(&mut total, term));
            done = part.end;
            if done == size {
                answer.words.extend_from_slice(&total);
            }
            Ok(done as f64 / size as f64)
        })
    }

    fn spot(&self, _: usize, lengths: &[usize]) -> Option<Spot> {
        Spot::whole(1, lengths)
    }
}

/// `count` of them, from the exponent `first` on. Its one input is empty, and only names the field.
struct Powers {
    base: BigUint,
    first: usize,
    count: usize,
}

impl Powers {
    /// Fills `output` with `count` powers from the exponent `first` on, by way of the first few of them.
    fn plan_run(&self, planner: &mut Planner, first: usize, count: usize, output: Rc<Block>) {
        let (layout, threads) = (planner.layout, count.div_ceil(CHAIN));
        let power = |exponent: usize| self.base.modpow(&exponent.into(), &layout.modulus);
        let starts = if threads == 1 {
            constant(planner, &power(first))
        } else {
            Some(planner.memory.block(threads)).inspect(|starts| self.plan_run(planner, first, threads, starts.clone()))
        };
        let span = ChainSpan { kind: POWERS, count: count as u32, step: threads as u32, ..Default::default() };
        planner.passes.push(pass(PRODUCTS, threads, span, [constant(planner, &power(threads)), starts, Some(output)]));
    }
}

impl Operation for Powers {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn plan(&self, planner: &mut Planner, _: &[Rc<Resident>], output: &Resident) {
        output.parts().for_each(|(chunk, base, count)| self.plan_run(planner, self.first + base, count, chunk.clone()));
    }

    fn twin<'a>(&'a self, prime: Prime, _: &'a [&[u32]]) -> Twin<'a> {
        let field = Arithmetic::new(prime);
        Box::new(move |answer| {
            let (done, base) = (answer.words.len() / field.width, field.element(&self.base));
            let (count, mut first) = (field.step(1).min(self.count - done), base.clone());
            field.pow(&mut first, &(self.first + done).into());
            answer.words.extend(field.powers(&first, &base, count));
            Ok((done + count) as f64 / self.count as f64)
        })
    }

    fn spot(&self, index: usize, _: &[usize]) -> Option<Spot> {
        let alone = Powers { base: self.base.clone(), first: self.first + index, count: 1 };
        Some(Spot { operation: Some(Box::new(alone)), inputs: Vec::new(), output: index..index + 1 })
    }
}

struct PrefixProducts;

impl PrefixProducts {
    fn plan_level(planner: &mut Planner, input: &Resident, output: &Resident) {
        let add = |planner: &mut Planner, kind, before: Option<&Resident>, to: &Resident| {
            for (index, (chunk, base, count)) in input.parts().enumerate() {
                let span =
                    ChainSpan { kind, count: count as u32, step: 1, base: (base / CHAIN) as u32, ..Default::default() };
                let to = to.chunks[if kind == TOTALS { 0 } else { index }].clone();
                let blocks = [Some(chunk.clone()), before.map(|before| before.chunks[0].clone()), Some(to)];
                planner.passes.push(pass(PRODUCTS, count.div_ceil(CHAIN), span, blocks));
            }
        };
        if input.len <= CHAIN {
            return add(planner, PREFIXES, None, output);
        }
        // A vector has fewer than `CHAIN` chunks, so each of these has one.
        let [totals, before] = [(); 2].map(|()| planner.memory.vector(input.len.div_ceil(CHAIN)));
        add(planner, TOTALS, None, &totals);
        PrefixProducts::plan_level(planner, &totals, &before);
        add(planner, PREFIXES, Some(&before), output);
    }
}

impl Operation for PrefixProducts {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        PrefixProducts::plan_level(planner, &inputs[0], output);
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let field = Arithmetic::new(prime);
        let mut product = field.element(&1u8.into());
        Box::new(move |answer| {
            for element in inputs[0][answer.words.len()..].chunks(field.width).take(field.step(1)) {
                field.mul(&mut product, element);
                answer.words.extend_from_slice(&product);
            }
            Ok(answer.words.len() as f64 / inputs[0].len() as f64)
        })
    }

    /// A result is the one before it times an element. Zeros would pass that, so every other spot is of the first few.
    fn spot(&self, index: usize, _: &[usize]) -> Option<Spot> {
        if index.is_multiple_of(2) {
            return Spot::whole(index % 8 + 1, &[index % 8 + 1]);
        }
        let inputs = vec![(1, index - 1..index), (0, index..index + 1)];
        Some(Spot { operation: Some(Box::new(Elementwise::Multiply)), inputs, output: index..index + 1 })
    }
}

fn total(operation: Total, inputs: Vec<Vector>) -> Expression {
    let prime = inputs[0].prime;
    if inputs[0].is_empty() {
        return Vector::new(prime, "result", vec![0; prime.words()]).into();
    }
    Expression::apply(operation, inputs.into_iter().map(Expression::from).collect::<Vec<_>>(), 1)
}

pub fn sum(a: Vector) -> Expression {
    total(Total::Sum, vec![a])
}

pub fn dot(a: Vector, b: Vector) -> Result<Expression> {
    if a.len() != b.len() {
        let lengths = format!("has the length {}, but {} has the length {}", b.len(), a.name, a.len());
        return Err(Error::invalid(b.name, format!("{lengths}. Give as many elements.")));
    }
    Ok(total(Total::Dot, vec![a, b]))
}

/// The value at the element `x` of the polynomial whose coefficients go from the constant term up.
pub fn evaluate(coefficients: Vector, x: &[u32]) -> Expression {
    total(Total::Value(BigUint::from_slice(x)), vec![coefficients])
}

/// 1, `base`, `base`², and so on.
pub fn powers(prime: Prime, base: &[u32], count: usize) -> Expression {
    let field = Vector::new(prime, "base", Vec::new());
    Expression::apply(Powers { base: BigUint::from_slice(base), first: 0, count }, [field.into()], count)
}

pub fn prefix_products(a: Vector) -> Expression {
    let len = a.len();
    Expression::apply(PrefixProducts, [a.into()], len)
}
