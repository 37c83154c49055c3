//! The number-theoretic transform, in natural order with the root 3^((p − 1)/n), and polynomial products.

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::{Felt, PRIME, WIDTH, element};
use crate::error::{Error, Result};
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::vector::arithmetic::Elementwise;
use crate::vector::{
    Cpu, Expression, Operation, Pass, Plan, Resident, Shader, Trial, Vector, held_words, max_length, reserve, samples,
};

/// The kernel's roots of unity are products of two entries, from tables of this many bits.
const ROOT_BITS: u32 = 13;
const _: () = assert!(max_length(PRIME) <= 1 << (2 * ROOT_BITS));
/// The workgroup memory that WebGPU promises.
const WORKGROUP_BYTES: usize = 16 << 10;
/// The steps that the CPU takes between breaths.
const CPU_STRIDE: usize = 4096;

const BUTTERFLIES: &str = include_str!("../../shaders/stark/ntt.wgsl");
const REORDER: &str = include_str!("../../shaders/stark/reorder.wgsl");
const GATHER: usize = 0;
const SCALE: usize = 1;
const TILE: usize = 2;
const JOIN: usize = 3;

pub static SHADER: Shader = Shader {
    name: "NTT",
    entries: &[(REORDER, "gather"), (REORDER, "scale"), (BUTTERFLIES, "tile"), (BUTTERFLIES, "join")],
    prelude: |layout| format!("const TILE_BITS = {}u;\nconst ROOT_BITS = {ROOT_BITS}u;", tile_bits(layout)),
    table: |layout| {
        let [low, high] = series(Felt::ONE, root_of_unity(2 * ROOT_BITS), 2 * ROOT_BITS);
        let high = (0..high.len()).map(|index| high[reversed(index, ROOT_BITS)]).collect();
        held_words(layout, &[low, high].concat())
    },
    trials: |_| {
        let trial = |inverse, bits, count| -> Trial {
            (Box::new(Ntt { inverse, offset: 3.into(), bits, kept: 1 << bits }), vec![samples(PRIME, count, 0)])
        };
        vec![trial(false, 11, 1100), trial(true, 10, 1024)]
    },
};

/// The stages that fit workgroup memory.
fn tile_bits(layout: &Layout) -> u32 {
    (WORKGROUP_BYTES / 4 / layout.count).ilog2()
}

/// The root of order 2^`bits`.
fn root_of_unity(bits: u32) -> Felt {
    Felt::from(3).pow(&(PRIME.modulus() >> bits))
}

/// Two short tables for the series `first` × `ratio`^i below 2^`bits`. A term is the product of the entries for the
/// low `bits / 2` bits of i and for the rest.
fn series(first: Felt, ratio: Felt, bits: u32) -> [Vec<Felt>; 2] {
    let terms = |first, ratio, bits: u32| -> Vec<Felt> {
        std::iter::successors(Some(first), |&term| Some(term * ratio)).take(1 << bits).collect()
    };
    let low = terms(Felt::ONE, ratio, bits / 2);
    let high = terms(first, low[low.len() - 1] * ratio, bits - bits / 2);
    [low, high]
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

    fn plan_gather(&self, plan: &mut Plan, input: &Resident, output: &Resident) {
        // The low bits of a place, reversed, are the chunk that its element comes from.
        let chunks = output.chunks.len();
        for (chunk, base, count) in output.parts() {
            for source in 0..chunks {
                let start = reversed(source, chunks.ilog2());
                plan.passes.push(Pass {
                    entry: GATHER,
                    threads: count / chunks,
                    arguments: vec![chunks, start, base, self.bits as usize, source * input.chunk_len, input.len],
                    left: input.chunks.get(source).cloned(),
                    output: Some(chunk.clone()),
                    ..Pass::default()
                });
            }
        }
    }

    fn plan_scale(&self, plan: &mut Plan, output: &Resident) {
        let (first, ratio) = self.weights();
        let bits = if ratio == Felt::ONE { 0 } else { self.bits };
        let [left, right] = series(first, ratio, bits).map(|terms| plan.constant(&held_words(plan.layout(), &terms)));
        let (is_reversed, mask) = (usize::from(!self.inverse), (1 << bits) - 1);
        plan.passes.extend(output.parts().map(|(chunk, base, count)| Pass {
            entry: SCALE,
            threads: count,
            products: 2,
            arguments: vec![1, 0, base, self.bits as usize, 0, 0, is_reversed, mask, bits as usize / 2],
            left: left.clone(),
            right: right.clone(),
            output: Some(chunk.clone()),
            ..Pass::default()
        }));
    }

    fn plan_butterflies(&self, plan: &mut Plan, output: &Resident) {
        let direction = if self.inverse { u32::MAX as usize } else { 1 };
        let (tile_bits, count) = (tile_bits(plan.layout()) as usize, output.len.min(output.chunk_len));
        let (chunk_bits, mut done) = (count.ilog2() as usize, 0);
        for passes_left in (1..=chunk_bits.div_ceil(tile_bits)).rev() {
            let stages = (chunk_bits - done).div_ceil(passes_left);
            plan.passes.extend(output.chunks.iter().map(|chunk| Pass {
                entry: TILE,
                threads: count.div_ceil(1 << tile_bits) * Pass::WORKGROUP_SIZE,
                products: (stages + 4) * (1 << tile_bits) / 2 / Pass::WORKGROUP_SIZE,
                arguments: vec![done, stages, direction, count],
                output: Some(chunk.clone()),
                ..Pass::default()
            }));
            done += stages;
        }
        for done in chunk_bits..self.bits as usize {
            let reach = 1 << (done - chunk_bits);
            plan.passes.extend((0..output.chunks.len()).filter(|low| low & reach == 0).map(|low| Pass {
                entry: JOIN,
                threads: count,
                products: 2,
                arguments: vec![done, 1, direction, low % reach * count],
                output: Some(output.chunks[low].clone()),
                spare: Some(output.chunks[low + reach].clone()),
                ..Pass::default()
            }));
        }
    }

    async fn transform(&self, cpu: &Cpu<'_>, input: &[u32]) -> Result<Vec<u32>> {
        let (size, (first, ratio)) = (1usize << self.bits, self.weights());
        let mut values = reserve(size)?;
        values.resize(size, Felt::ZERO);
        let weights = || std::iter::successors(Some(first), |&weight| Some(weight * ratio));
        for (index, weight) in (0..input.len() / WIDTH).zip(weights()) {
            let value = element(input, index);
            values[reversed(index, self.bits)] = if self.inverse { value } else { value * weight };
            if index % CPU_STRIDE == 0 {
                cpu.breathe(0.0).await?;
            }
        }
        for stage in 0..self.bits {
            let (half, root) = (1 << stage, root_of_unity(stage + 1));
            let root = if self.inverse { root.pow(&(2 * half - 1usize).into()) } else { root };
            let mut twiddle = Felt::ONE;
            for pair in 0..size / 2 {
                let low = 2 * pair - pair % half;
                twiddle = if pair % half == 0 { Felt::ONE } else { twiddle * root };
                let (a, b) = (values[low], values[low + half] * twiddle);
                (values[low], values[low + half]) = (a + b, a - b);
                if pair % CPU_STRIDE == 0 {
                    let share = (f64::from(stage) + 2.0 * pair as f64 / size as f64) / f64::from(self.bits);
                    cpu.breathe((share * self.kept as f64).floor()).await?;
                }
            }
        }
        let mut words = reserve(self.kept * WIDTH)?;
        for (index, weight) in (0..self.kept).zip(weights()) {
            words.extend(if self.inverse { values[index] * weight } else { values[index] }.to_words());
            if index % CPU_STRIDE == 0 {
                cpu.breathe(self.kept as f64).await?;
            }
        }
        Ok(words)
    }
}

impl Operation for Ntt {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn plan(&self, plan: &mut Plan, inputs: &[Rc<Resident>]) -> Resident {
        let mut output = plan.allocate(1 << self.bits);
        self.plan_gather(plan, &inputs[0], &output);
        if !self.inverse && self.offset != Felt::ONE {
            self.plan_scale(plan, &output);
        }
        self.plan_butterflies(plan, &output);
        output.truncate(self.kept);
        if self.inverse {
            self.plan_scale(plan, &output);
        }
        output
    }

    fn on_cpu<'a>(&'a self, cpu: &'a Cpu, inputs: &'a [&[u32]]) -> LocalBoxFuture<'a, Result<Vec<u32>>> {
        self.transform(cpu, inputs[0]).boxed_local()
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
    Ok(Expression::apply(Ntt { inverse, offset, bits: size.ilog2(), kept: size }, [values.into()]))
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
    let values = [a, b].map(|factor| Expression::apply(transform(false, size), [factor.into()]));
    Ok(Expression::apply(transform(true, count), [Expression::apply(Elementwise::Multiply, values)]))
}
