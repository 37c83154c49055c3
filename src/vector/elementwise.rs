//! The operations that work element by element, and their kernels.

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use num_bigint::BigUint;

use super::operation::{Cpu, Operation, Shader, Trial, samples};
use super::plan::{Pass, Plan};
use super::{Resident, power, twin};
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::field::cpu::{Csidh512, Goldilocks, Secp256k1, Stark252};
use crate::field::limbs::Layout;

/// The elements that share one inversion.
const INVERSION_BATCH: usize = 32;
/// Each try at a square root fails once in 2^31 times at most.
pub const ROOT_TRIES: u32 = 32;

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

macro_rules! shader {
    ($name:literal, $prelude:expr, $trials:expr) => {
        Shader {
            name: $name,
            entries: &[(include_str!(concat!("../../shaders/vector/", $name, ".wgsl")), "main")],
            prelude: $prelude,
            table: |_| Vec::new(),
            trials: $trials,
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
    (Box::new(operation), lengths.iter().enumerate().map(input).collect())
}

fn inverse_prelude(layout: &Layout) -> String {
    format!("const FE_R_SQUARED = {};", layout.constant(&layout.encode(&layout.encode(&1u8.into()))))
}

static LINEAR: Shader = shader!("linear", |_| String::new(), |prime| {
    let cases = [(Elementwise::Add, &[600, 600][..]), (Elementwise::Subtract, &[600, 1]), (Elementwise::Negate, &[9])];
    cases.into_iter().map(|(operation, lengths)| trial(operation, prime, lengths)).collect()
});
static PRODUCT: Shader =
    shader!("product", |_| String::new(), |prime| vec![trial(Elementwise::Multiply, prime, &[600, 600])]);
static POWER: Shader =
    shader!("power", power::prelude, |prime| { vec![trial(Elementwise::Power(0xfdb9_7531_u32.into()), prime, &[64])] });
static INVERSE: Shader =
    shader!("inverse", inverse_prelude, |prime| vec![trial(Elementwise::Invert { or_zero: true }, prime, &[600])]);
static FIND_ROOT: Shader = shader!("find_root", |_| format!("const TRIES = {ROOT_TRIES}u;"), |prime| {
    vec![trial(Elementwise::FindRoot, prime, &[12])]
});
static SETTLE_ROOT: Shader = shader!("settle_root", |_| String::new(), |prime| {
    let roots = samples(prime, 64, 0);
    let square = |root| crate::field::to_words(&(BigUint::from_slice(root).pow(2) % prime.modulus()), prime.words());
    let mut squares: Vec<u32> = roots.chunks(prime.words()).flat_map(square).collect();
    squares[40 * prime.words()] ^= 1;
    vec![(Box::new(Elementwise::SettleRoot { or_zero: true }), vec![squares, roots])]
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

    fn plan(&self, plan: &mut Plan, inputs: &[Rc<Resident>]) -> Resident {
        let (left, right) = (&inputs[0], &inputs[inputs.len() - 1]);
        let (products, settings, list) = match self {
            Self::Add => (0, vec![1, 0], None),
            Self::Subtract => (0, vec![1, 1], None),
            Self::Negate => (0, vec![0, 1], None),
            Self::Multiply | Self::SettleRoot { .. } => (1 + usize::from(plan.layout().montgomery), vec![], None),
            Self::Power(exponent) => {
                let steps = power::steps(exponent);
                (power::products(&steps), vec![steps.len()], plan.constant(steps.as_flattened()))
            }
            Self::Invert { .. } => (4 * INVERSION_BATCH + 40, vec![], None),
            Self::FindRoot => {
                let exponent: BigUint = &plan.layout().modulus >> 1;
                let products = 4 * (exponent.bits() + exponent.count_ones()) as usize + 40;
                (products, vec![exponent.bits() as usize], plan.constant(&exponent.to_u32_digits()))
            }
        };
        let (output, right_step) = (plan.allocate(left.len), usize::from(right.len > 1));
        for (index, (chunk, base, count)) in output.parts().enumerate() {
            let batches = count.div_ceil(INVERSION_BATCH);
            let (threads, arguments) = match self {
                Self::Invert { .. } => (batches, vec![base, batches, count]),
                _ => (count, [&[base, right_step], &settings[..]].concat()),
            };
            plan.passes.push(Pass {
                threads,
                products,
                arguments,
                list: list.clone(),
                left: Some(left.chunks[index].clone()),
                right: Some(right.chunks[index * right_step].clone()),
                output: Some(chunk.clone()),
                ..Pass::default()
            });
        }
        output
    }

    fn on_cpu<'a>(&'a self, cpu: &'a Cpu, inputs: &'a [&[u32]]) -> LocalBoxFuture<'a, Result<Vec<u32>>> {
        let piece = match cpu.prime {
            Prime::Secp256k1 => twin::piece::<Secp256k1>,
            Prime::Stark252 => twin::piece::<Stark252>,
            Prime::Csidh512 => twin::piece::<Csidh512>,
            Prime::Goldilocks => twin::piece::<Goldilocks>,
        };
        let step = if matches!(self, Self::Power(_) | Self::FindRoot) { 8 } else { 2048 };
        let count = inputs[0].len() / cpu.prime.words();
        async move { cpu.fill(count, step, &|first, output| piece(self, cpu, inputs, first, output)).await }
            .boxed_local()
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
