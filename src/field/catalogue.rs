//! The fields that have a name, and those that a caller gives by their modulus.

use std::cell::RefCell;

use num_bigint::BigUint;

use super::primality::is_prime;
use super::prime::{Facts, Prime};
use crate::error::{Error, Result};

/// The most words in an element.
pub const MOST_WORDS: usize = 24;

macro_rules! prime {
    ($name:literal, $hex:expr) => {
        Prime(&Facts { name: $name, hex: $hex, widths: None })
    };
}

thread_local! {
    /// Each takes a few hundred bytes, for as long as the module lives.
    static UNNAMED: RefCell<Vec<Prime>> = RefCell::default();
}

#[allow(non_upper_case_globals)]
impl Prime {
    pub const BabyBear: Prime = prime!("babybear", "78000001");
    pub const KoalaBear: Prime = prime!("koalabear", "7f000001");

    /// Each with the generator that its users agree on, if they have one.
    pub const NAMED: [(Prime, Option<u8>); 13] = [
        (Prime::Stark252, Some(3)),
        (Prime::Csidh512, None),
        (Prime::Goldilocks, Some(7)),
        (Prime::Secp256k1, None),
        (prime!("bn254-fr", "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001"), Some(5)),
        (prime!("bn254-fq", "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47"), None),
        (prime!("bls12-381-fr", "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001"), Some(7)),
        (
            prime!(
                "bls12-381-fq",
                "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab"
            ),
            None,
        ),
        (prime!("pallas", "40000000000000000000000000000000224698fc094cf91b992d30ed00000001"), Some(5)),
        (prime!("vesta", "40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001"), Some(5)),
        (Prime::BabyBear, Some(31)),
        (Prime::KoalaBear, Some(3)),
        (prime!("mersenne31", "7fffffff"), Some(7)),
    ];

    /// The prime `modulus`, under its name if it has one.
    pub fn new(modulus: &BigUint) -> Result<Prime> {
        let (bits, most) = (modulus.bits() as usize, 32 * MOST_WORDS);
        if bits > most {
            return Err(Error::limit("modulus", format!("has {bits} bits. Give a prime of at most {most}.")));
        }
        let hex = format!("{modulus:0digits$x}", digits = 8 * bits.div_ceil(32));
        UNNAMED.with_borrow_mut(|unnamed| {
            let mut known = Prime::NAMED.iter().map(|named| &named.0).chain(&*unnamed);
            if let Some(&prime) = known.find(|prime| prime.hex() == hex) {
                return Ok(prime);
            }
            let problem = match bits {
                0 | 1 => "is below 2, so it is not prime",
                _ if *modulus == 2u8.into() => "is 2, which is even",
                _ if !modulus.bit(0) => "is even, so it is composite, not prime",
                _ if !is_prime(modulus) => "is composite, not prime",
                _ => {
                    let facts = Facts { name: format!("{modulus:#x}").leak(), hex: hex.leak(), widths: None };
                    unnamed.push(Prime(Box::leak(Box::new(facts))));
                    return Ok(unnamed[unnamed.len() - 1]);
                }
            };
            Err(Error::invalid("modulus", format!("{problem}. Give an odd prime.")))
        })
    }
}
