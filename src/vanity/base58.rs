//! Which hashes give a Base58Check address with a given start.
//!
//! An address is a number of 200 bits in base 58: a version byte, the hash and a checksum. Each zero byte in front is
//! one `1`. So a prefix is one run of numbers for each length that the address may have.

use std::ops::Range;

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use super::filter::Span;

pub const ALPHABET: &str = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
/// The bits of the hash and the checksum.
const BITS: usize = 192;

/// The digits that `letter` may stand for. None, if Base58 lacks it.
pub fn digits(letter: char, ignore_case: bool) -> Vec<u8> {
    let is_meant = |other: &char| if ignore_case { other.eq_ignore_ascii_case(&letter) } else { *other == letter };
    ALPHABET.chars().zip(0..).filter(|(other, _)| is_meant(other)).map(|(_, digit)| digit).collect()
}

/// The numbers of the addresses that start with exactly `ones` ones, or with at least as many if `is_open`.
fn numbers(version: u8, ones: usize, is_open: bool) -> Range<BigUint> {
    if version != 0 {
        return BigUint::from(version) << BITS..BigUint::from(version + 1) << BITS;
    }
    let end = (BigUint::one() << (BITS + 8)) >> (8 * ones);
    (if is_open { BigUint::ZERO } else { &end >> 8 })..end
}

/// The heads of the hashes whose address may start with one of the `choices` at each place, and the share of all
/// addresses that do.
pub fn spans(version: u8, choices: &[Vec<u8>]) -> (Vec<Span>, f64) {
    let ones = choices.iter().take_while(|digits| digits[..] == [0]).count();
    let rest = &choices[ones..];
    let all = numbers(version, ones, rest.is_empty());
    let (mut spans, mut size) = (Vec::new(), BigUint::ZERO);
    let mut include = |run: Range<BigUint>| {
        let head = |number: &BigUint| number.iter_u64_digits().nth(2).unwrap_or(0);
        if run.start < run.end {
            spans.push(Span { first: head(&run.start), last: head(&(&run.end - 1u8)) });
            size += run.end - run.start;
        }
    };

    if rest.is_empty() {
        include(all);
    } else {
        let spellings = rest.iter().fold(vec![BigUint::ZERO], |starts, digits| {
            starts.iter().flat_map(|start| digits.iter().map(move |&digit| start * 58u8 + digit)).collect()
        });
        let (lowest, highest) = (&spellings[0], &spellings[spellings.len() - 1]);
        let units = std::iter::successors(Some(BigUint::one()), |unit| Some(unit * 58u8));
        for unit in units.take_while(|unit| lowest * unit < all.end).filter(|unit| highest * unit + unit > all.start) {
            for start in spellings.iter().map(|spelling| spelling * &unit) {
                let end = &start + &unit;
                include((&start).max(&all.start).clone()..(&end).min(&all.end).clone());
            }
        }
    }
    (spans, size.to_f64().expect("192 bits fit") / 2f64.powi(BITS as i32))
}
