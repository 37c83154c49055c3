//! The arithmetic that a field offers, as expressions.

use num_bigint::BigUint;

use super::custom::{self, Custom};
use super::elements::Vector;
pub use super::elementwise::{Elementwise, SHADERS};
use super::evaluator::Evaluator;
use super::expression::Expression;
use super::{Shader, chains, moves, ntt, program};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::{Prime, to_words};
use crate::run::{Control, Together};

/// The shaders that every field has beside the elementwise ones.
pub static TOOLKIT: [&Shader; 4] = [&moves::SHADER, &chains::SHADER, &ntt::SHADER, &program::SHADER];

/// `operation` on each element of `a`. [`Elementwise::Multiply`] squares.
pub fn unary(operation: Elementwise, a: Vector) -> Expression {
    let len = a.len();
    Expression::apply(operation, [a.into()], len)
}

/// Refuses the second of two named vectors unless it is as long as the first. `or` adds what else it could be.
pub fn as_long((first, a): (&str, &Vector), (second, b): (&str, &Vector), or: &str) -> Result<()> {
    if a.len() == b.len() {
        return Ok(());
    }
    let lengths = format!("has the length {}, but {first} has the length {}", b.len(), a.len());
    Err(Error::invalid(second, format!("{lengths}. Give as many elements{or}.")))
}

/// `operation` on each element of `a` with its partner in `b`, or with the one element of a `scalar` b.
pub fn binary(operation: Elementwise, a: Vector, b: Vector, scalar: bool) -> Result<Expression> {
    if !scalar {
        as_long((a.name, &a), (b.name, &b), ", or a single bigint")?;
    }
    let len = a.len();
    Ok(Expression::apply(operation, [a.into(), b.into()], len))
}

/// Exponents repeat with the period p − 1, except that only 0 takes 0 to 1.
pub fn reduced_exponent(prime: Prime, exponent: &BigUint) -> BigUint {
    let period = prime.modulus() - 1u8;
    if *exponent > period { (exponent - 1u8) % period + 1u8 } else { exponent.clone() }
}

pub fn pow(a: Vector, exponent: &BigUint) -> Expression {
    unary(Elementwise::Power(reduced_exponent(a.prime, exponent)), a)
}

/// The smaller square root of each element.
pub fn sqrt(a: Vector, or_zero: bool) -> Expression {
    let (modulus, len) = (a.prime.modulus(), a.len());
    let find = if modulus.bit(1) { Elementwise::Power((modulus + 1u8) >> 2) } else { Elementwise::FindRoot };
    Expression::apply(Elementwise::SettleRoot { or_zero }, [a.clone().into(), unary(find, a)], len)
}

/// Runs the kernels of the jobs' fields and of those that the caller has asked for. Each passes its trials first, and the
/// elementwise ones then get numbers whose answers are plain.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    let opened = &engine.fields.borrow().clone();
    let (evaluator, custom) = (Evaluator::new(engine, control), Custom::new("fn each(a: Fe) -> Fe { return a; }")?);
    let mut together = Together::default();
    for &prime in Prime::OF_JOBS.iter().chain(opened) {
        let modulus = prime.modulus();
        let words = |value: BigUint| to_words(&(value % &modulus), prime.words());
        let (small, vector) = (|value: u8| words(value.into()), |words| Vector::new(prime, "a", words));
        let cases = [
            (unary(Elementwise::Negate, vector(small(1))), words(&modulus - 1u8)),
            (unary(Elementwise::Multiply, vector(small(4))), small(16)),
            (pow(vector(small(4)), &3u8.into()), small(64)),
            (unary(Elementwise::Invert { or_zero: false }, vector(words((&modulus + 1u8) >> 1))), small(2)),
            (sqrt(vector(small(4)), false), words((&modulus - 2u8).min(2u8.into()))),
        ];
        for (expression, expected) in cases {
            let evaluator = &evaluator;
            together.add(async move { evaluator.expect(expression, &expected).await });
        }
    }
    for &prime in [Prime::Goldilocks].iter().chain(opened) {
        for shader in TOOLKIT {
            together.add(evaluator.test(prime, shader, engine.limbs.into()));
        }
    }
    together.add(evaluator.compile(Prime::BabyBear, &custom::SHADER, Some(&custom), engine.limbs.into()));
    together.all().await
}
