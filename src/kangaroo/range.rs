//! The candidates for a key: start, start + stride, … up to end.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use crate::curve::secp256k1::order;
use crate::error::{Error, Result, power_of_two};

/// A range holds at most 2^this candidates.
pub const MAX_BITS: u32 = 160;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyRange {
    pub start: BigUint,
    /// The last candidate.
    pub end: BigUint,
    pub stride: BigUint,
}

/// Why `count` candidates are too many, if they are.
pub(super) fn too_wide(count: &BigUint) -> Option<String> {
    let candidates = count.to_f64().unwrap_or(f64::MAX);
    let years = 1.15 * candidates.sqrt() / 5e9 / (365.25 * 86400.0);
    (*count > BigUint::one() << MAX_BITS).then(|| {
        let exponent = ((years / 0.95).log2() * std::f64::consts::LOG10_2) as i32;
        let (count, digit) = (power_of_two(candidates), (years / 10f64.powi(exponent)).round() as u32);
        format!(
            "{count} candidates would take about {digit}e{exponent} years at 5 billion steps a second. The limit is \
             2^{MAX_BITS}: narrow the range."
        )
    })
}

impl KeyRange {
    pub fn new(start: BigUint, end: BigUint, stride: BigUint) -> Result<KeyRange> {
        if stride.is_zero() {
            return Err(Error::invalid("stride", "is 0. Give 1 or more."));
        }
        let count = if start <= end { (&end - &start) / &stride + 1u8 } else { BigUint::ZERO };
        for (name, bound) in [("start", &start), ("end", &end), ("stride", &stride)] {
            if *bound >= order() {
                let width = too_wide(&count).map(|why| format!(" Besides, {why}")).unwrap_or_default();
                let problem = format!("is at or above the group order. The most is {:x}.{width}", order() - 1u8);
                return Err(Error::invalid(name, problem));
            }
        }
        if start > end {
            // A long number may be a private key.
            let problem =
                if start.bits() > 64 { "is above end".into() } else { format!("({start:x}) is above end ({end:x})") };
            return Err(Error::invalid("start", problem + ". Swap them."));
        }
        if let Some(why) = too_wide(&count) {
            return Err(Error::limit("end", format!("is too far from start: {why}")));
        }
        Ok(KeyRange { end: &start + (count - 1u8) * &stride, start, stride })
    }

    /// The keys of exactly `bits` bits, from 2^(bits - 1) to 2^bits - 1, as in the public puzzles.
    pub fn of_bits(bits: u32) -> Result<KeyRange> {
        let start = BigUint::one() << (bits - 1);
        if let Some(why) = too_wide(&start) {
            return Err(Error::limit("bits", format!("is {bits}: {why}")));
        }
        KeyRange::new(start.clone(), start * 2u8 - 1u8, BigUint::one())
    }

    pub fn count(&self) -> BigUint {
        (&self.end - &self.start) / &self.stride + 1u8
    }

    /// The count, roughly.
    pub fn width(&self) -> f64 {
        self.count().to_f64().expect("every integer has a nearest float")
    }

    /// The least number of bits that can number the candidates.
    pub fn bits(&self) -> u32 {
        (self.count() - 1u8).bits() as u32
    }

    /// The candidate that the search counts from, in both directions.
    pub fn middle(&self) -> BigUint {
        &self.start + (self.count() >> 1) * &self.stride
    }

    pub fn contains(&self, key: &BigUint) -> bool {
        (&self.start..=&self.end).contains(&key) && (key - &self.start).is_multiple_of(&self.stride)
    }
}
