//! The operations that work element by element: their kernels and their twins.

use std::ops::ControlFlow;
use std::rc::Rc;

use num_bigint::BigUint;

use super::memory::Resident;
use super::operation::{Answer, Operation, Shader, Spot, Trial, Twin, samples};
use super::planner::{Pass, Planner};
use super::power;
use super::shader::with_field;
use crate::error::Error;
use crate::field::limbs::Layout;
use crate::field::{Arithmetic, Prime, to_words};
use crate::span;
use crate::wgsl::{Wgsl, files};

/// The elements that share one inversion.
const INVERSION_BATCH: usize = 32;
/// Each try at a square root fails half the time at most, and a thread stops at the first that works.
const ROOT_TRIES: u32 = 128;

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
    // The last roots are not those of their squares.
    squares[40 * prime.words()..].rotate_left(prime.words());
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
        let field = Arithmetic::new(prime);
        Box::new(move |answer| {
            self.step(&field, inputs, answer);
            Ok(answer.words.len() as f64 / inputs[0].len() as f64)
        })
    }

    fn spot(&self, index: usize, lengths: &[usize]) -> Option<Spot> {
        Spot::alike(index, 1, lengths)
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
fn find_root(field: &Arithmetic, a: &[u32]) -> Vec<u32> {
    let (exponent, number) = (&field.modulus >> 1u8, |value: u32| field.element(&value.into()));
    let product = |a: &[u32], b: &[u32]| {
        let mut product = a.to_vec();
        field.mul(&mut product, b);
        product
    };
    let times = |[u, v]: &[Vec<u32>; 2], [s, t]: &[Vec<u32>; 2]| {
        let [mut constant, mut linear] = [product(u, s), product(u, t)];
        field.sub(&mut constant, &product(&product(a, v), t));
        field.add(&mut linear, &product(v, s));
        [constant, linear]
    };
    for t in 1..=ROOT_TRIES {
        let start = [number(t), number(1)];
        let (mut power, mut found) = (start.clone(), None);
        for bit in (0..exponent.bits() - 1).rev() {
            let square = times(&power, &power);
            found = if is_zero(&square[0]) { Some(power) } else { found };
            power = if exponent.bit(bit) { times(&square, &start) } else { square };
        }
        if let Some([u, mut v]) = found {
            field.invert(&mut v);
            return product(&u, &v);
        }
        let mut norm = number(t * t);
        field.add(&mut norm, a);
        if !is_zero(&power[1]) && !is_zero(&norm) {
            break;
        }
    }
    number(0)
}

fn is_zero(element: &[u32]) -> bool {
    element.iter().all(|&word| word == 0)
}

impl Elementwise {
    /// Adds the next results to `answer`.
    fn step(&self, field: &Arithmetic, inputs: &[&[u32]], Answer { words, fault }: &mut Answer) {
        let (width, from) = (field.width, words.len());
        let products = match self {
            Self::Power(exponent) => 2 * exponent.bits() as usize,
            Self::FindRoot => 1024 * width,
            _ => 4,
        };
        let part = from..inputs[0].len().min(from + field.step(products) * width);
        let last = inputs[inputs.len() - 1];
        let (a, b) = (&inputs[0][part.clone()], if last.len() == width { last } else { &last[part] });
        words.extend_from_slice(a);
        let results = &mut words[from..];
        let mut report = |at: usize| _ = fault.get_or_insert(from / width + at);
        match self {
            Self::Add => field.add(results, b),
            Self::Subtract => field.sub(results, b),
            Self::Negate => field.neg(results),
            Self::Multiply => field.mul(results, b),
            Self::Power(exponent) => field.pow(results, exponent),
            Self::Invert { .. } => {
                a.chunks(width).position(is_zero).map(&mut report);
                field.invert(results);
            }
            Self::FindRoot => results.chunks_mut(width).for_each(|a| a.copy_from_slice(&find_root(field, a))),
            Self::SettleRoot { .. } => {
                let (mut squares, mut negated) = (b.to_vec(), b.to_vec());
                field.mul(&mut squares, b);
                field.neg(&mut negated);
                for (at, result) in results.chunks_mut(width).enumerate() {
                    let [square, root, other] = [&squares, b, &negated].map(|all| &all[at * width..][..width]);
                    if square == result {
                        result.copy_from_slice(if root.iter().rev().le(other.iter().rev()) { root } else { other });
                    } else {
                        report(at);
                        result.fill(0);
                    }
                }
            }
        }
    }
}
