//! The arithmetic of primes that are held in whole words: those of one word, and Goldilocks. It has no lazy carries to
//! bound, so it is written by hand, in `shaders/field/{words,one_word,goldilocks}.wgsl`.

use num_bigint::BigUint;

use super::formula::Formula;
use super::layout::{FeType, Layout};
use crate::field::to_words;
use crate::wgsl::{Wgsl, files};

fn word_list(layout: &Layout, value: &BigUint) -> String {
    to_words(value, layout.count).iter().map(|word| format!("{word:#x}u")).collect::<Vec<_>>().join(", ")
}

/// The `Fe` that holds exactly `value`.
pub fn literal(layout: &Layout, value: &BigUint) -> String {
    format!("Fe(fe_held({}))", word_list(layout, value))
}

/// Every type, constant and function.
pub fn source(layout: &Layout) -> String {
    let Layout { modulus, count, .. } = layout;
    let one = layout.encode(&1u8.into());
    let wgsl = Wgsl::default()
        .code(&format!("// {} in whole words.", layout.prime.name()))
        .constant("FE_WORDS", *count)
        .constant("FE_ONE", literal(layout, &one))
        .constant("FE_MODULUS", format!("fe_held({})", word_list(layout, modulus)))
        .constant("FE_LESS_TWO", format!("Words({})", word_list(layout, &(modulus - 2u8))))
        .constant("FE_BITS", modulus.bits() as u32);
    if *count == 2 {
        return wgsl.file(&files::FIELD_GOLDILOCKS).to_string();
    }
    let inverse = modulus.modinv(&(BigUint::from(1u8) << 32)).expect("the modulus is odd");
    let wgsl = wgsl.constant("FE_INVERSE", word_list(layout, &inverse));
    wgsl.constant("FE_SQUARE", literal(layout, &layout.encode(&one))).file(&files::FIELD_ONE_WORD).to_string()
}

/// The expression for a sum of products.
pub fn sum(layout: &Layout, formula: &Formula) -> String {
    let factor = |&at: &usize| match formula.parameters[at] {
        (name, FeType::Fe) => name.to_owned(),
        (name, FeType::Lazy) => format!("fe_reduce({name})"),
    };
    formula.terms.iter().fold("FE_ZERO".into(), |sum, (coefficient, factors)| {
        let scale = (coefficient.abs() != 1).then(|| layout.constant(&coefficient.unsigned_abs().into()));
        let product = factors.iter().map(factor).chain(scale).reduce(|a, b| format!("fe_mul({a}, {b})"));
        let operation = if *coefficient < 0 { "fe_sub" } else { "fe_add" };
        format!("fe_reduce({operation}({sum}, {}))", product.unwrap_or_default())
    })
}
