//! How one prime's elements are cut into limbs, and what bounds the limbs keep.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive, Zero};

use super::bounds::Bounds;
use crate::field::Prime;

/// How products are formed without a wide multiplication.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limbs {
    /// Wide limbs: integers give a column's low bits and `f32` its high bits.
    Float,
    /// Narrow limbs whose columns fit an `i32`.
    Integer,
}

impl Limbs {
    pub const ALL: [Limbs; 2] = [Limbs::Float, Limbs::Integer];

    pub fn other(self) -> Limbs {
        if self == Limbs::Float { Limbs::Integer } else { Limbs::Float }
    }

    pub fn name(self) -> &'static str {
        match self {
            Limbs::Float => "float",
            Limbs::Integer => "integer",
        }
    }
}

/// The range of a digit of `w` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Digits {
    /// From 0 up to 2^w.
    Unsigned,
    /// From -2^(w-1) up to 2^(w-1).
    Balanced,
}

/// The two WGSL types of field elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeType {
    /// A reduced element.
    Fe,
    /// A sum or difference of two `Fe`.
    Lazy,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub prime: Prime,
    pub limbs: Limbs,
    pub modulus: BigUint,
    /// Bits in a limb.
    pub width: u32,
    /// Limbs in an element.
    pub count: usize,
    /// Whether elements are in Montgomery form. If not, the prime's shape lets products fold.
    pub montgomery: bool,
}

impl Layout {
    pub fn with_width(prime: Prime, limbs: Limbs, width: u32) -> Layout {
        let modulus = prime.modulus();
        let bits = modulus.bits();
        let montgomery = ((BigUint::one() << bits) - &modulus).bits() > bits / 4;
        let layout = Layout { prime, limbs, width, count: bits as usize / width as usize + 1, modulus, montgomery };
        if layout.is_words() { Layout { count: prime.words(), montgomery: bits <= 32, ..layout } } else { layout }
    }

    /// Whether the limbs are whole words, whose arithmetic is written by hand.
    pub fn is_words(&self) -> bool {
        cfg!(feature = "zk") && self.width == 32
    }

    pub fn digits(&self) -> Digits {
        if self.montgomery { Digits::Balanced } else { Digits::Unsigned }
    }

    pub fn digit_bounds(&self, digits: Digits) -> Bounds {
        let half = 1 << (self.width - 1);
        match digits {
            Digits::Unsigned => Bounds::new(0, 2 * half - 1),
            Digits::Balanced => Bounds::new(-half, half - 1),
        }
    }

    /// The weight of the top limb, in bits.
    pub fn top_shift(&self) -> u32 {
        self.width * (self.count as u32 - 1)
    }

    /// The modulus in units of the top limb, rounded down.
    pub fn top(&self) -> i128 {
        (&self.modulus >> self.top_shift()).to_i128().expect("a limb is small")
    }

    /// The bounds that limb `index` of a value of type `kind` keeps.
    pub fn bounds(&self, kind: FeType, index: usize) -> Bounds {
        let top = self.top() + 1;
        let digit = self.digit_bounds(self.digits());
        match (kind, index + 1 == self.count) {
            (FeType::Fe, false) => digit,
            (FeType::Fe, true) => {
                Bounds::new(if self.montgomery { -top } else { -2 }, top + i128::from(!self.montgomery))
            }
            (FeType::Lazy, false) => Bounds::within(if self.montgomery { -2 * digit.lo } else { digit.hi }),
            (FeType::Lazy, true) => Bounds::within(2 * top + 3),
        }
    }

    /// `value` in `count` limbs. The top one takes all that is left.
    pub fn limbs_of(&self, value: &BigUint, digits: Digits) -> Vec<i128> {
        let base = 1i128 << self.width;
        let mut rest = value.clone();
        let mut limbs = Vec::new();
        for _ in 1..self.count {
            let mut digit = (&rest % base as u64).to_i128().expect("a limb is small");
            rest >>= self.width;
            if digit > self.digit_bounds(digits).hi {
                digit -= base;
                rest += 1u8;
            }
            limbs.push(digit);
        }
        limbs.push(rest.to_i128().expect("a limb is small"));
        limbs
    }

    /// The modulus in balanced limbs, many of which are zero for a sparse prime.
    pub fn modulus_limbs(&self) -> Vec<i128> {
        self.limbs_of(&self.modulus, Digits::Balanced)
    }

    /// -1/p modulo the limb base, as a balanced digit.
    pub fn negated_inverse(&self) -> i128 {
        let base = BigUint::one() << self.width;
        let inverse = self.modulus.modinv(&base).expect("the modulus is odd");
        self.limbs_of(&(base - inverse), Digits::Balanced)[0]
    }

    /// The form in which kernels hold `value`: times 2^(width × count) in a Montgomery layout, and otherwise itself.
    pub fn encode(&self, value: &BigUint) -> BigUint {
        let shift = if self.montgomery && !value.is_zero() { self.width as usize * self.count } else { 0 };
        (value << shift) % &self.modulus
    }
}
