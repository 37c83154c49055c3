//! Starknet's field element.

use num_bigint::BigUint;

use crate::field::Prime;
use crate::field::cpu::Field;
pub use crate::field::cpu::Stark252 as Felt;

pub const PRIME: Prime = Prime::Stark252;
/// Words in an element.
pub const WIDTH: usize = PRIME.words();

pub fn from_hex(digits: &str) -> Felt {
    Felt::reduce(&BigUint::parse_bytes(digits.as_bytes(), 16).expect("the constants are hex"))
}

/// Element `index` of a vector's words.
pub fn element(words: &[u32], index: usize) -> Felt {
    Felt::from_words(&words[index * WIDTH..][..WIDTH]).expect("a vector's elements are checked")
}

/// 1 if the second element of `pair` is the smaller, and else 0.
pub fn swap_of(pair: &[u32]) -> usize {
    pair[WIDTH..].iter().rev().lt(pair[..WIDTH].iter().rev()).into()
}
