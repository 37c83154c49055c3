//! The number-theoretic transform, in natural order with the root 3^((p − 1)/n), and polynomial products.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::felt::{Felt, PRIME, WIDTH, element};
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::run::memory;
use crate::span;
use crate::vector::arithmetic::Elementwise;
use crate::vector::{
    Expression, Operation, Pass, Planner, Resident, Shader, Trial, Twin, Vector, held_words, max_length, samples,
    with_field,
};
use crate::wgsl::files::{STARK_NTT, STARK_REORDER};

/// The kernel's roots of unity are products of two entries, from tables of this many bits.
const ROOT_BITS: u32 = 13;
const _: () = assert!(max_length(PRIME) <= 1 << (2 * ROOT_BITS));
/// The workgroup memory that WebGPU promises.
const WORKGROUP_BYTES: usize = 16 << 10;
/// One step on the CPU takes 2^this elements.
const STEP_BITS: u32 = 11;

const GATHER: usize = 0;
const SCALE: usize = 1;
const TILE: usize = 2;
const JOIN: usize = 3;

span! {
    struct NttSpan {
        /// For `gather` and `scale`: the chunk begins at `base` in a vector of 2^`bits` elements.
        base,
        bits,
        /// For `gather`: thread t works on place t × `step` + `start` of the chunk.
        step,
        start,
        /// Where the source's chunk begins, and the source's length.
        source_base,
        source_count,
        /// For `scale`: whether the vector is in bit-reversed order, the bits of an index that count, and those of
        /// them that `left` covers.
        reversed,
        mask,
        low_bits,
        /// For `tile` and `join`: `done` stages are complete, and this pass does `stages` more.
        done,
        stages,
        /// 1, or −1 for the inverse roots.
        direction,
        /// For `tile`, the elements in the chunk. For `join`, their place in the half-size transform.
        count,
    }
}

pub static SHADER: Shader = Shader {
    name: "NTT",
    entries: &[(&STARK_REORDER, "gather"), (&STARK_REORDER, "scale"), (&STARK_NTT, "tile"), (&STARK_NTT, "join")],
    link: |wgsl, layout| {
        with_field::<NttSpan>(wgsl.constant("TILE_BITS", tile_bits(layout)).constant("ROOT_BITS", ROOT_BITS), layout)
    },
    table,
    trials: |_| {
        let trial = |inverse, bits, count| Trial {
            operation: Box::new(Ntt { inverse, offset: 3.into(), bits, kept: 1 << bits }),
            inputs: vec![samples(PRIME, count, 0)],
            len: 1 << bits,
        };
        vec![trial(false, 11, 1100), trial(true, 10, 1024)]
    },
    race: None,
};

/// The powers of the root, and then those of its 2^`ROOT_BITS`-th power in bit-reversed order.
fn table(layout: &Layout, words: &mut Vec<u32>) -> ControlFlow<()> {
    let (done, root) = (words.len() / WIDTH, root_of_unity(2 * ROOT_BITS));
    let roots = match done.checked_sub(1 << ROOT_BITS) {
        None => terms(root.pow(&done.into()), root, STEP_BITS),
        Some(high) => {
            let first = root.pow(&(reversed(high, ROOT_BITS) << ROOT_BITS).into());
            let roots = terms(first, root_of_unity(STEP_BITS), STEP_BITS);
            (0..roots.len()).map(|index| roots[reversed(index, STEP_BITS)]).collect()
        }
    };
    words.extend(held_words(layout, &roots));
    if done + roots.len() == 2 << ROOT_BITS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// The stages that fit workgroup memory.
fn tile_bits(layout: &Layout) -> u32 {
    (WORKGROUP_BYTES / 4 / layout.count).ilog2()
}

/// The root of order 2^`bits`.
fn root_of_unity(bits: u32) -> Felt {
    Felt::from(3).pow(&(PRIME.modulus() >> bits))
}

/// `first` × `ratio`^i, for each i below 2^`bits`.
fn terms(first: Felt, ratio: Felt, bits: u32) -> Vec<Felt> {
    std::iter::successors(Some(first), |&term| Some(term * ratio)).take(1 << bits).collect()
}

fn reversed(index: usize, bits: u32) -> usize {
    index.reverse_bits().unbounded_shr(usize::BITS - bits)
}

/// A transform of 2^`bits` elements, of an input that is padded with zeros.
struct Ntt {
    inverse: bool,
    offset: Felt,
    bits: u32,
    /// The results to keep.
    kept: usize,
}

impl Ntt {
    /// The first term and the ratio of the series that multiplies the coefficients: before the forward transform, and
    /// after the inverse.
    fn weights(&self) -> (Felt, Felt) {
        if !self.inverse {
            return (Felt::ONE, self.offset);
        }
        let size = Felt::from(1 << self.bits);
        let inverse = (size * self.offset).invert().expect("the offset is not zero");
        (inverse * self.offset, inverse * size)
    }

    fn plan_gather(&self, planner: &mut Planner, input: &Resident, output: &Resident) {
        // The low bits of a place, reversed, are the chunk that its element comes from.
        let chunks = output.chunks.len();
        let mut span =
            NttSpan { step: chunks as u32, bits: self.bits, source_count: input.len as u32, ..Default::default() };
        for (chunk, base, count) in output.parts() {
            for source in 0..chunks {
                (span.base, span.source_base) = (base as u32, (source * input.chunk_len) as u32);
                span.start = reversed(source, chunks.ilog2()) as u32;
                planner.passes.push(Pass {
                    entry: GATHER,
                    threads: count / chunks,
                    span: span.into(),
                    left: input.chunks.get(source).cloned(),
                    output: Some(chunk.clone()),
                    ..Pass::default()
                });
            }
        }
    }

    /// A weight is the product of two entries of short tables: for the low bits of its index, and for the rest.
    fn plan_scale(&self, planner: &mut Planner, output: &Resident) {
        let (first, ratio) = self.weights();
        let bits = if ratio == Felt::ONE { 0 } else { self.bits };
        let low = terms(Felt::ONE, ratio, bits / 2);
        let high = terms(first, low[low.len() - 1] * ratio, bits - bits / 2);
        let [left, right] = [low, high].map(|terms| Some(planner.memory.constant(&held_words(planner.layout, &terms))));
        let (reversed, mask) = ((!self.inverse).into(), (1 << bits) - 1);
        let span = NttSpan { bits: self.bits, reversed, mask, low_bits: bits / 2, ..Default::default() };
        planner.passes.extend(output.parts().filter(|part| part.1 < self.kept).map(|(chunk, base, count)| Pass {
            entry: SCALE,
            threads: count.min(self.kept - base),
            products: 2,
            span: NttSpan { base: base as u32, ..span }.into(),
            left: left.clone(),
            right: right.clone(),
            output: Some(chunk.clone()),
            ..Pass::default()
        }));
    }

    fn plan_butterflies(&self, planner: &mut Planner, output: &Resident) {
        let span = NttSpan { direction: if self.inverse { u32::MAX } else { 1 }, ..Default::default() };
        let (tile_bits, count) = (tile_bits(planner.layout), output.len.min(output.chunk_len));
        let (chunk_bits, mut done) = (count.ilog2(), 0);
        for passes_left in (1..=chunk_bits.div_ceil(tile_bits)).rev() {
            let stages = (chunk_bits - done).div_ceil(passes_left);
            planner.passes.extend(output.chunks.iter().map(|chunk| Pass {
                entry: TILE,
                threads: count.div_ceil(1 << tile_bits) * Pass::WORKGROUP_SIZE,
                products: (stages as usize + 4) * (1 << tile_bits) / 2 / Pass::WORKGROUP_SIZE,
                span: NttSpan { done, stages, count: count as u32, ..span }.into(),
                output: Some(chunk.clone()),
                ..Pass::default()
            }));
            done += stages;
        }
        for done in chunk_bits..self.bits {
            let reach = 1 << (done - chunk_bits);
            planner.passes.extend((0..output.chunks.len()).filter(|low| low & reach == 0).map(|low| Pass {
                entry: JOIN,
                threads: count,
                products: 2,
                span: NttSpan { done, count: (low % reach * count) as u32, ..span }.into(),
                output: Some(output.chunks[low].clone()),
                spare: Some(output.chunks[low + reach].clone()),
                ..Pass::default()
            }));
        }
    }
}

impl Operation for Ntt {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn room(&self, _: usize) -> usize {
        1 << self.bits
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        self.plan_gather(planner, &inputs[0], output);
        if !self.inverse && self.offset != Felt::ONE {
            self.plan_scale(planner, output);
        }
        self.plan_butterflies(planner, output);
        if self.inverse {
            self.plan_scale(planner, output);
        }
    }

    /// It sweeps the vector to clear it, to gather the input, for each stage, and to write the result.
    fn twin<'a>(&'a self, _: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let (size, sweeps) = (1usize << self.bits, self.bits + 3);
        let (mut values, mut sweep, mut from) = (Vec::new(), 0, 0);
        // The series that the sweep multiplies by.
        let (mut term, mut ratio) = (Felt::ONE, Felt::ONE);
        Box::new(move |answer| {
            let (end, is_stage) = (size.min(from + (1 << STEP_BITS)), (2..sweeps - 1).contains(&sweep));
            if from == 0 && is_stage {
                let root = root_of_unity(sweep - 1);
                ratio = if self.inverse { root.pow(&((1usize << (sweep - 1)) - 1).into()) } else { root };
            } else if from == 0 {
                (term, ratio) = self.weights();
            }
            let mut weighted = |value: Felt, applies: bool| {
                if !applies {
                    return value;
                }
                let product = value * term;
                term *= ratio;
                product
            };
            if sweep == 0 {
                memory::grow(&mut values, size - from)?;
                values.resize(end, Felt::ZERO);
            } else if sweep == 1 {
                for index in from..end.min(inputs[0].len() / WIDTH) {
                    values[reversed(index, self.bits)] = weighted(element(inputs[0], index), !self.inverse);
                }
            } else if is_stage {
                let half = 1 << (sweep - 2);
                for pair in from / 2..end / 2 {
                    let low = 2 * pair - pair % half;
                    term = if pair % half == 0 { Felt::ONE } else { term * ratio };
                    let (a, b) = (values[low], values[low + half] * term);
                    (values[low], values[low + half]) = (a + b, a - b);
                }
            } else {
                values[from..end.min(self.kept)].iter().for_each(|&value| answer.push(weighted(value, self.inverse)));
            }
            let done = if answer.words.len() == self.kept * WIDTH { 1.0 } else { end as f64 / size as f64 };
            let share = (f64::from(sweep) + done) / f64::from(sweeps);
            (sweep, from) = if end == size { (sweep + 1, 0) } else { (sweep, end) };
            Ok(share)
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Transform {
    /// From values to coefficients.
    pub inverse: bool,
    /// The points are this times the powers of the root.
    pub offset: Option<Felt>,
    /// The number of points, if there are more than coefficients.
    pub size: Option<u64>,
}

pub fn ntt(values: Vector, Transform { inverse, offset, size }: Transform) -> Result<Expression> {
    let (count, offset) = (values.len(), offset.unwrap_or(Felt::ONE));
    if offset == Felt::ZERO {
        return Err(Error::invalid("offset", "is 0, which makes all the points the same. Give any other element."));
    }
    let most = max_length(PRIME);
    if let Some(size) = size.filter(|&size| size > most as u64) {
        return Err(Error::limit("size", format!("is {size}. Give at most {most}.")));
    }
    let size = match size.map(|size| size as usize) {
        None if count == 0 => return Ok(values.into()),
        None if count.is_power_of_two() => count,
        None => {
            let size = count.next_power_of_two();
            let mend =
                if inverse { "Give a value for each point".into() } else { format!("Set size to {size} to pad it") };
            return Err(Error::invalid(
                values.name,
                format!("has the length {count}, which is no power of two. {mend}."),
            ));
        }
        Some(size) if inverse && size != count => {
            return Err(Error::invalid("size", "pads coefficients, which an inverse is not given. Leave it out."));
        }
        Some(size) if size.is_power_of_two() && size >= count => size,
        Some(size) => {
            return Err(Error::invalid("size", format!("is {size}. Give a power of two of at least {count}.")));
        }
    };
    Ok(Expression::apply(Ntt { inverse, offset, bits: size.ilog2(), kept: size }, [values.into()], size))
}

/// The product of two polynomials. Coefficients go from the constant term up.
pub fn multiply_polynomials(a: Vector, b: Vector) -> Result<Expression> {
    if a.is_empty() || b.is_empty() {
        return Ok(if a.is_empty() { a } else { b }.into());
    }
    let (count, most) = (a.len() + b.len() - 1, max_length(PRIME));
    if count > most {
        return Err(Error::limit(b.name, format!("makes a product of {count} coefficients. Keep it to {most}.")));
    }
    let size = count.next_power_of_two();
    let transform = |inverse, kept| Ntt { inverse, offset: Felt::ONE, bits: size.ilog2(), kept };
    let values = [a, b].map(|factor| Expression::apply(transform(false, size), [factor.into()], size));
    Ok(Expression::apply(transform(true, count), [Expression::apply(Elementwise::Multiply, values, size)], count))
}
