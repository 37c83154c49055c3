//! The intervals that the generator's proof is made of.

use crate::error::Error;

/// Why the generator refused.
#[derive(Debug, thiserror::Error)]
#[error("the limb generator refused {0}")]
pub struct Overflow(pub(super) String);

impl From<Overflow> for Error {
    fn from(overflow: Overflow) -> Error {
        Error::self_test(overflow.to_string())
    }
}

/// An inclusive interval of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub lo: i128,
    pub hi: i128,
}

impl Bounds {
    pub const I32: Bounds = Bounds::new(i32::MIN as i128, i32::MAX as i128);

    pub const fn new(lo: i128, hi: i128) -> Bounds {
        Bounds { lo, hi }
    }

    pub const fn within(magnitude: i128) -> Bounds {
        Bounds::new(-magnitude, magnitude)
    }

    pub fn magnitude(self) -> i128 {
        self.lo.abs().max(self.hi.abs())
    }

    pub fn contains(self, other: Bounds) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    pub fn of_i32(self) -> Result<Bounds, Overflow> {
        if Bounds::I32.contains(self) {
            return Ok(self);
        }
        Err(Overflow(format!("a value in {}..={} does not fit an i32", self.lo, self.hi)))
    }

    pub fn plus(self, other: Bounds) -> Bounds {
        Bounds::new(self.lo + other.lo, self.hi + other.hi)
    }

    pub fn times(self, other: Bounds) -> Bounds {
        let corners = [self.lo * other.lo, self.lo * other.hi, self.hi * other.lo, self.hi * other.hi];
        Bounds::new(corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
    }

    pub fn shifted_right(self, bits: u32) -> Bounds {
        Bounds::new(self.lo >> bits, self.hi >> bits)
    }
}
