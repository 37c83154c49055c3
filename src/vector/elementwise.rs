//! The operations that work element by element: their kernels and their twins.

use std::ops::ControlFlow;
use std::rc::Rc;

use num_bigint::BigUint;

use super::memory::Resident;
use super::operation::{Answer, Operation, Shader, Trial, Twin, samples};
use super::planner::{Pass, Planner};
use super::power;
use super::shader::with_field;
use crate::error::Error;
use crate::field::cpu::{Csidh512, Field, Goldilocks, Secp256k1, Stark252, invert_all};
use crate::field::limbs::Layout;
use crate::field::{Prime, to_words};
use crate::span;
use crate::wgsl::{Wgsl, files};

/// The elements that share one inversion.
const INVERSION_BATCH: usize = 32;
/// Each try at a square root fails once in 2^31 times at most.
const ROOT_TRIES: u32 = 32;

/// The right operand is the last input. If it is a single element, it goes with every left one.
pub enum Elementwise {
    Add,
    Subtract,
    Negate,
    Multiply,
    Power(BigUint),
    Invert {
        or_zero: bool,
    },
    /// Some square root of each square, for a prime that is 1 modulo 4.
    FindRoot,
    /// Checks that the right operand is a root of the left, and gives the smaller root.
    SettleRoot {
        or_zero: bool,
    },
}

span! {
    struct ElementSpan {
        /// The index in the vector of the chunk's first element, and the elements in the chunk.
        base,
        count,
        /// 0 when the right operand is one element for all.
        right_step,
        /// For `linear`.
        keep_left,
        subtract,
        /// For `power` and `find_root`: the steps, or the bits, in `list`.
        steps,
        bits,
        /// For `inverse`: a thread's elements are this far apart, so that neighbours read neighbours.
        threads,
    }
}

macro_rules! shader {
    ($name:literal, $file:ident, $constants:expr, $trials:expr) => {
        Shader {
            name: $name,
            entries: &[(&files::$file, "main")],
            link: |wgsl, layout| {
                let constants: fn(Wgsl, &Layout) -> _ = $constants;
                with_field::<ElementSpan>(constants(wgsl, layout), layout)
            },
            table: |_, _| ControlFlow::Break(()),
            trials: $trials,
            race: None,
        }
    };
}

fn trial(operation: Elementwise, prime: Prime, lengths: &[usize]) -> Trial {
    // The inputs differ in order, so that the edge values do not only meet themselves.
    let input = |(index, &length)| {
        let mut words = samples(prime, length, index as u64);
        words.rotate_left(index * prime.words());
        words
    };
    Trial { operation: Box::new(operation), inputs: lengths.iter().enumerate().map(input).collect(), len: lengths[0] }
}

static LINEAR: Shader = shader!("linear", VECTOR_LINEAR, |wgsl, _| wgsl, |prime| {
    let cases = [(Elementwise::Add, &[600, 600][..]), (Elementwise::Subtract, &[600, 1]), (Elementwise::Negate, &[9])];
    cases.into_iter().map(|(operation, lengths)| trial(operation, prime, lengths)).collect()
});
static PRODUCT: Shader =
    shader!("product", VECTOR_PRODUCT, |wgsl, _| wgsl, |prime| vec![trial(Elementwise::Multiply, prime, &[600, 600])]);
static POWER: Shader = shader!("power", VECTOR_POWER, power::constants, |prime| {
    vec![trial(Elementwise::Power(0xfdb9_7531_u32.into()), prime, &[64])]
});
static INVERSE: Shader = shader!(
    "inverse",
    VECTOR_INVERSE,
    |wgsl, layout| wgsl.constant("FE_R_SQUARED", layout.constant(&layout.encode(&layout.encode(&1u8.into())))),
    |prime| vec![trial(Elementwise::Invert { or_zero: true }, prime, &[600])]
);
static FIND_ROOT: Shader =
    shader!("find_root", VECTOR_FIND_ROOT, |wgsl, _| wgsl.constant("TRIES", ROOT_TRIES), |prime| {
        vec![trial(Elementwise::FindRoot, prime, &[12])]
    });
static SETTLE_ROOT: Shader = shader!("settle_root", VECTOR_SETTLE_ROOT, |wgsl, _| wgsl, |prime| {
    let roots = samples(prime, 64, 0);
    let square = |root| to_words(&(BigUint::from_slice(root).pow(2) % prime.modulus()), prime.words());
    let mut squares: Vec<u32> = roots.chunks(prime.words()).flat_map(square).collect();
    squares[40 * prime.words()] ^= 1;
    vec![Trial {
        operation: Box::new(Elementwise::SettleRoot { or_zero: true }),
        inputs: vec![squares, roots],
        len: 64,
    }]
});

/// Every shader of the elementwise operations.
pub static SHADERS: [&Shader; 6] = [&LINEAR, &PRODUCT, &POWER, &INVERSE, &FIND_ROOT, &SETTLE_ROOT];

impl Operation for Elementwise {
    fn shader(&self) -> &'static Shader {
        match self {
            Self::Add | Self::Subtract | Self::Negate => &LINEAR,
            Self::Multiply => &PRODUCT,
            Self::Power(_) => &POWER,
            Self::Invert { .. } => &INVERSE,
            Self::FindRoot => &FIND_ROOT,
            Self::SettleRoot { .. } => &SETTLE_ROOT,
        }
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        let (left, right) = (&inputs[0], &inputs[inputs.len() - 1]);
        let mut span = ElementSpan {
            right_step: (right.len > 1).into(),
            keep_left: (!matches!(self, Self::Negate)).into(),
            subtract: (!matches!(self, Self::Add)).into(),
            ..Default::default()
        };
        let (products, list) = match self {
            Self::Add | Self::Subtract | Self::Negate => (0, None),
            Self::Multiply | Self::SettleRoot { .. } => (1 + usize::from(planner.layout.montgomery), None),
            Self::Power(exponent) => {
                let steps = power::steps(exponent);
                span.steps = steps.len() as u32;
                (power::products(&steps), Some(planner.memory.constant(steps.as_flattened())))
            }
            Self::Invert { .. } => (4 * INVERSION_BATCH + 40, None),
            Self::FindRoot => {
                let exponent: BigUint = &planner.layout.modulus >> 1;
                span.bits = exponent.bits() as u32;
                let products = 4 * (exponent.bits() + exponent.count_ones()) as usize + 40;
                (products, Some(planner.memory.constant(&exponent.to_u32_digits())))
            }
        };
        for (index, (chunk, base, count)) in output.parts().enumerate() {
            let threads = if matches!(self, Self::Invert { .. }) { count.div_ceil(INVERSION_BATCH) } else { count };
            planner.passes.push(Pass {
                threads,
                products,
                span: ElementSpan { base: base as u32, count: count as u32, threads: threads as u32, ..span }.into(),
                list: list.clone(),
                left: Some(left.chunks[index].clone()),
                right: Some(right.chunks[index * span.right_step as usize].clone()),
                output: Some(chunk.clone()),
                ..Pass::default()
            });
        }
    }

    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        let step = match prime {
            Prime::Secp256k1 => Self::step::<Secp256k1>,
            Prime::Stark252 => Self::step::<Stark252>,
            Prime::Csidh512 => Self::step::<Csidh512>,
            Prime::Goldilocks => Self::step::<Goldilocks>,
        };
        Box::new(move |answer| {
            step(self, inputs, answer);
            Ok(answer.words.len() as f64 / inputs[0].len() as f64)
        })
    }

    fn refusal(&self, index: usize) -> Option<Error> {
        let problem = match self {
            Self::Invert { or_zero: false } => "is 0, which has no inverse",
            Self::SettleRoot { or_zero: false } => "is not a square, so it has no root",
            _ => return None,
        };
        Some(Error::invalid(format!("a[{index}]"), format!("{problem}. Leave it out, or set orZero to get 0 for it.")))
    }
}

/// The twin of `find_root.wgsl`, which explains the method.
fn find_root<F: Field>(a: F) -> F {
    let exponent: BigUint = F::PRIME.modulus() >> 1;
    let times = |(u, v): (F, F), (s, t): (F, F)| (u * s - a * v * t, u * t + v * s);
    for t in (1..=ROOT_TRIES).map(F::from) {
        let (mut power, mut found) = ((t, F::ONE), None);
        for bit in (0..exponent.bits() - 1).rev() {
            let square = times(power, power);
            found = if square.0 == F::ZERO { Some(power) } else { found };
            power = if exponent.bit(bit) { times(square, (t, F::ONE)) } else { square };
        }
        if let Some((u, v)) = found {
            return u * v.invert().unwrap_or(F::ZERO);
        }
        if power.1 != F::ZERO && t * t + a != F::ZERO {
            break;
        }
    }
    F::ZERO
}

fn smaller_sign<F: Field>(value: F) -> F {
    if value.to_words().iter().rev().le((-value).to_words().iter().rev()) { value } else { -value }
}

impl Elementwise {
    /// Adds the next results to `answer`.
    fn step<F: Field>(&self, inputs: &[&[u32]], answer: &mut Answer) {
        let width = F::PRIME.words();
        let read = |words: &[u32], index: usize| {
            let index = if words.len() == width { 0 } else { index };
            F::from_words(&words[index * width..][..width]).expect("a vector's elements are checked")
        };
        let result = |index| {
            let (a, b) = (read(inputs[0], index), inputs.get(1).map(|words| read(words, index)));
            let b = b.unwrap_or(a);
            match self {
                Self::Add => a + b,
                Self::Subtract => a - b,
                Self::Negate => -a,
                Self::Multiply => a * b,
                Self::Power(exponent) => a.pow(exponent),
                Self::Invert { .. } if a != F::ZERO => a,
                Self::FindRoot => find_root(a),
                Self::SettleRoot { .. } if b * b == a => smaller_sign(b),
                Self::Invert { .. } | Self::SettleRoot { .. } => {
                    answer.fault.get_or_insert(index);
                    F::ZERO
                }
            }
        };
        let count = if matches!(self, Self::Power(_) | Self::FindRoot) { 32 } else { 16_384 } / width;
        let mut results: Vec<F> =
            (answer.words.len() / width..inputs[0].len() / width).take(count).map(result).collect();
        if matches!(self, Self::Invert { .. }) {
            invert_all(&mut results);
        }
        results.into_iter().for_each(|result| answer.push(result));
    }
}
