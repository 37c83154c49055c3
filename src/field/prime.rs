//! A prime as data, and the little-endian words that its elements travel in.

use std::fmt;

use num_bigint::BigUint;

/// An odd prime. It is as cheap to copy as a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Prime(pub(super) &'static Facts);

#[derive(PartialEq, Eq)]
pub(super) struct Facts {
    pub name: &'static str,
    /// The modulus in big-endian hex, padded to whole 32-bit words.
    pub hex: &'static str,
    /// The widths of float and of integer limbs, where a job's kernels were tuned for them.
    pub widths: Option<[u32; 2]>,
}

#[allow(non_upper_case_globals, reason = "each shares its name with the type of its elements")]
impl Prime {
    pub const Secp256k1: Prime = Prime(&Facts {
        name: "secp256k1",
        hex: "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f",
        widths: Some([24, 13]),
    });
    pub const Curve25519: Prime = Prime(&Facts {
        name: "curve25519",
        hex: "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed",
        widths: Some([24, 13]),
    });
    pub const Stark252: Prime = Prime(&Facts {
        name: "stark252",
        hex: "0800000000000011000000000000000000000000000000000000000000000001",
        widths: Some([24, 13]),
    });
    pub const Csidh512: Prime = Prime(&Facts {
        name: "csidh512",
        hex: concat!(
            "65b48e8f740f89bffc8ab0d15e3e4c4ab42d083aedc88c425afbfcc69322c9cd",
            "a7aac6c567f35507516730cc1f0b4f25c2721bf457aca8351b81b90533c6c87b"
        ),
        widths: Some([23, 12]),
    });
    pub const Goldilocks: Prime = Prime(&Facts { name: "goldilocks", hex: "ffffffff00000001", widths: Some([24, 32]) });

    /// The primes that the jobs compute in.
    pub const OF_JOBS: [Prime; 4] = [Prime::Secp256k1, Prime::Stark252, Prime::Csidh512, Prime::Goldilocks];

    /// A prime that has no name goes by `0x` and its digits.
    pub const fn name(self) -> &'static str {
        self.0.name
    }

    /// The modulus in big-endian hex, padded to whole 32-bit words.
    pub const fn hex(self) -> &'static str {
        self.0.hex
    }

    pub fn modulus(self) -> BigUint {
        BigUint::parse_bytes(self.hex().as_bytes(), 16).expect("the moduli are hex")
    }

    /// The 32-bit words in one packed element.
    pub const fn words(self) -> usize {
        self.hex().len() / 8
    }
}

impl fmt::Debug for Prime {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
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
