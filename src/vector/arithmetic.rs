//! The arithmetic that a field offers, as expressions.

use num_bigint::BigUint;

use super::elements::Vector;
pub use super::elementwise::{Elementwise, SHADERS};
use super::evaluator::Evaluator;
use super::expression::Expression;
use super::{chains, moves};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::{Prime, to_words};
use crate::run::Control;

/// `operation` on each element of `a`. [`Elementwise::Multiply`] squares.
pub fn unary(operation: Elementwise, a: Vector) -> Expression {
    let len = a.len();
    Expression::apply(operation, [a.into()], len)
}

/// `operation` on each element of `a` with its partner in `b`, or with the one element of a `scalar` b.
pub fn binary(operation: Elementwise, a: Vector, b: Vector, scalar: bool) -> Result<Expression> {
    if !scalar && a.len() != b.len() {
        let lengths = format!("has the length {}, but {} has the length {}", b.len(), a.name, a.len());
        return Err(Error::invalid(b.name, format!("{lengths}. Give as many elements, or a single bigint.")));
    }
    let len = a.len();
    Ok(Expression::apply(operation, [a.into(), b.into()], len))
}

pub fn pow(a: Vector, exponent: &BigUint) -> Expression {
    // Exponents repeat with the period p − 1, except that only 0 takes 0 to 1.
    let period = a.prime.modulus() - 1u8;
    let exponent = if *exponent > period { (exponent - 1u8) % period + 1u8 } else { exponent.clone() };
    unary(Elementwise::Power(exponent), a)
}

/// The smaller square root of each element.
pub fn sqrt(a: Vector, or_zero: bool) -> Expression {
    let (modulus, len) = (a.prime.modulus(), a.len());
    let find = if modulus.bit(1) { Elementwise::Power((modulus + 1u8) >> 2) } else { Elementwise::FindRoot };
    Expression::apply(Elementwise::SettleRoot { or_zero }, [a.clone().into(), unary(find, a)], len)
}

/// Runs every kernel of every field, each of which passes its trials first, on numbers whose answers are plain.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    let evaluator = Evaluator::new(engine, control);
    for prime in Prime::OF_JOBS {
        let words = |value: BigUint| to_words(&value, prime.words());
        let (modulus, small) = (prime.modulus(), |value: u8| words(value.into()));
        let four = || Vector::new(prime, "a", small(4));
        let cases = [
            (unary(Elementwise::Negate, four()), words(&modulus - 4u8)),
            (unary(Elementwise::Multiply, four()), small(16)),
            (pow(four(), &3u8.into()), small(64)),
            (
                unary(Elementwise::Invert { or_zero: false }, Vector::new(prime, "a", words((modulus + 1u8) >> 1))),
                small(2),
            ),
            (sqrt(four(), false), small(2)),
        ];
        for (expression, expected) in cases {
            evaluator.expect(expression, &expected).await?;
        }
    }
    for shader in [&moves::SHADER, &chains::SHADER] {
        evaluator.test(Prime::Goldilocks, shader, engine.limbs.into()).await?;
    }
    Ok(())
}
