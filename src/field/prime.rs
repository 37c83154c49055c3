//! The four primes, and the little-endian words that their elements travel in.

use num_bigint::BigUint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prime {
    Secp256k1,
    Stark252,
    Csidh512,
    Goldilocks,
}

impl Prime {
    pub const ALL: [Prime; 4] = [Prime::Secp256k1, Prime::Stark252, Prime::Csidh512, Prime::Goldilocks];

    pub const fn name(self) -> &'static str {
        match self {
            Prime::Secp256k1 => "secp256k1",
            Prime::Stark252 => "stark252",
            Prime::Csidh512 => "csidh512",
            Prime::Goldilocks => "goldilocks",
        }
    }

    /// The modulus in big-endian hex, padded to whole 64-bit words.
    pub const fn hex(self) -> &'static str {
        match self {
            Prime::Secp256k1 => "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f",
            Prime::Stark252 => "0800000000000011000000000000000000000000000000000000000000000001",
            Prime::Csidh512 => concat!(
                "65b48e8f740f89bffc8ab0d15e3e4c4ab42d083aedc88c425afbfcc69322c9cd",
                "a7aac6c567f35507516730cc1f0b4f25c2721bf457aca8351b81b90533c6c87b"
            ),
            Prime::Goldilocks => "ffffffff00000001",
        }
    }

    pub fn modulus(self) -> BigUint {
        BigUint::parse_bytes(self.hex().as_bytes(), 16).expect("the moduli are hex")
    }

    /// The 32-bit words in one packed element.
    pub const fn words(self) -> usize {
        self.hex().len() / 8
    }
}

/// `value` as exactly `count` little-endian words.
///
/// # Panics
/// If it does not fit.
pub fn to_words(value: &BigUint, count: usize) -> Vec<u32> {
    let mut words = value.to_u32_digits();
    assert!(words.len() <= count, "the value does not fit in {count} words");
    words.resize(count, 0);
    words
}
