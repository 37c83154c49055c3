//! Which digests give a Base58 address with a given start or end.
//!
//! An address is a number in base 58. Bitcoin's has 200 bits: a version byte, the hash and a checksum. Solana's is just
//! the digest. Each zero byte in front is one `1`. So a prefix is one run of numbers for each length that the address may
//! have.

use std::ops::Range;

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use super::filter::Span;

pub const ALPHABET: &str = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
/// The last digits that a filter tests. Their number fits 30 bits.
pub const TESTED_DIGITS: usize = 5;

/// The digits that `letter` may stand for. None, if Base58 lacks it.
pub fn digits(letter: char, ignore_case: bool) -> Vec<u8> {
    let is_meant = |other: &char| if ignore_case { other.eq_ignore_ascii_case(&letter) } else { *other == letter };
    ALPHABET.chars().zip(0..).filter(|(other, _)| is_meant(other)).map(|(_, digit)| digit).collect()
}

/// The bits after the version byte, if there is one.
fn bits(version: Option<u8>) -> usize {
    if version.is_some() { 192 } else { 256 }
}

/// The numbers of the addresses that start with exactly `ones` ones, or with at least as many if `is_open`.
fn numbers(version: Option<u8>, ones: usize, is_open: bool) -> Range<BigUint> {
    let bits = match version {
        Some(0) => 200,
        Some(byte) => return BigUint::from(byte) << 192..BigUint::from(byte + 1) << 192,
        None => 256,
    };
    let end = (BigUint::one() << bits) >> (8 * ones);
    (if is_open { BigUint::ZERO } else { &end >> 8 })..end
}

/// Every number that has one of the `choices` for each digit, in order.
pub fn spellings(choices: &[Vec<u8>]) -> Vec<BigUint> {
    choices.iter().fold(vec![BigUint::ZERO], |starts, digits| {
        starts.iter().flat_map(|start| digits.iter().map(move |&digit| start * 58u8 + digit)).collect()
    })
}

/// The heads of the digests whose address may start with one of the `choices` at each place, and the share of all
/// addresses that do.
pub fn spans(version: Option<u8>, choices: &[Vec<u8>]) -> (Vec<Span>, f64) {
    let ones = choices.iter().take_while(|digits| digits[..] == [0]).count();
    let rest = &choices[ones..];
    let all = numbers(version, ones, rest.is_empty());
    let (mut spans, mut size) = (Vec::new(), BigUint::ZERO);
    let mut include = |run: Range<BigUint>| {
        let head = |number: &BigUint| number.iter_u64_digits().nth(bits(version) / 64 - 1).unwrap_or(0);
        if run.start < run.end {
            spans.push(Span { first: head(&run.start), last: head(&(&run.end - 1u8)) });
            size += run.end - run.start;
        }
    };

    if rest.is_empty() {
        include(all);
    } else {
        let spellings = spellings(rest);
        let (lowest, highest) = (&spellings[0], &spellings[spellings.len() - 1]);
        let units = std::iter::successors(Some(BigUint::one()), |unit| Some(unit * 58u8));
        for unit in units.take_while(|unit| lowest * unit < all.end).filter(|unit| highest * unit + unit > all.start) {
            for start in spellings.iter().map(|spelling| spelling * &unit) {
                let end = &start + &unit;
                include((&start).max(&all.start).clone()..(&end).min(&all.end).clone());
            }
        }
    }
    (spans, size.to_f64().expect("256 bits fit") / 2f64.powi(bits(version) as i32))
}
