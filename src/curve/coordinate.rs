//! secp256k1's field for the CPU's searches, in nine signed limbs of 29 bits. It is not constant-time.
//!
//! WebAssembly multiplies 64 bits by 64 into 64, and has no carry flag. With these limbs a column of products fits one
//! such word, and a difference needs no carry at all.

use std::ops::{Mul, MulAssign, Neg, Sub};

use bytemuck::{Pod, Zeroable};

use super::secp256k1::Words;

const BITS: usize = 29;
const MASK: i64 = (1 << BITS) - 1;
/// The bits of the top limb that lie below 2^256.
const TOP_BITS: usize = 24;
const TOP_MASK: i64 = (1 << TOP_BITS) - 1;
/// 2^256 modulo the prime, as two limbs.
const WRAP: [i64; 2] = [977, 8];

/// Repeats a statement with each constant, since a build for size unrolls no loop.
macro_rules! unrolled {
    ($name:ident in $($value:literal)* => $body:expr) => { $({ const $name: usize = $value; $body; })* };
}

/// A product, and a [reduced](Coordinate::reduced) value, have the weight 1, and so has the difference of two such. Each
/// further term adds 1. The weights of two factors may multiply to 3, and 3 is the most for any value.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Coordinate([i32; 9]);

/// Carries every limb into the next, after it has wrapped what the top one has beyond 2^256, and `excess` more.
#[inline(always)]
fn carried(mut limbs: [i64; 9], excess: i64) -> Coordinate {
    let excess = excess + (limbs[8] >> TOP_BITS);
    limbs[0] += excess * WRAP[0];
    limbs[1] += excess * WRAP[1];
    let (mut out, mut carry) = ([0; 9], 0);
    unrolled!(I in 0 1 2 3 4 5 6 7 => (out[I], carry) = (((limbs[I] + carry) & MASK) as i32, (limbs[I] + carry) >> BITS));
    out[8] = ((limbs[8] & TOP_MASK) + carry) as i32;
    Coordinate(out)
}

impl Coordinate {
    pub const ONE: Coordinate = Coordinate([1, 0, 0, 0, 0, 0, 0, 0, 0]);

    pub fn new(words: &Words) -> Coordinate {
        let word = |at: usize| u64::from(words.get(at).copied().unwrap_or(0));
        let limb = |first: usize| (word(first / 32 + 1) << 32 | word(first / 32)) >> (first % 32) & MASK as u64;
        Coordinate(std::array::from_fn(|at| limb(BITS * at) as i32))
    }

    #[inline(always)]
    fn wide(&self) -> [i64; 9] {
        let mut limbs = [0; 9];
        unrolled!(I in 0 1 2 3 4 5 6 7 8 => limbs[I] = self.0[I].into());
        limbs
    }

    /// The same element, from 0 up to the prime.
    #[inline(never)]
    pub fn reduced(&self) -> Coordinate {
        let once = carried(self.wide(), 0);
        if (0..TOP_MASK as i32).contains(&once.0[8]) { once } else { once.settled() }
    }

    /// For the one value in millions that lies near an end of the range, or past it.
    #[cold]
    fn settled(mut self) -> Coordinate {
        if self.0[8] != TOP_MASK as i32 {
            return self.reduced();
        }
        // It has reached the prime if adding 2^256 less the prime carries out.
        let mut less = self;
        let mut carry = 0;
        for (at, limb) in less.0.iter_mut().enumerate() {
            let sum = i64::from(*limb) + WRAP.get(at).unwrap_or(&0) + carry;
            (*limb, carry) = ((sum & MASK) as i32, sum >> BITS);
        }
        if less.0[8] > TOP_MASK as i32 {
            self = less;
            self.0[8] = 0;
        }
        self
    }

    /// The words of a reduced value.
    #[inline(never)]
    pub fn words(&self) -> Words {
        let mut words = [0; 8];
        unrolled!(I in 0 1 2 3 4 5 6 7 => words[I] = (self.0[I] >> (3 * I) | self.0[I + 1] << (BITS - 3 * I)) as u32);
        words
    }

    /// The lowest 29 bits of a reduced value.
    #[inline(always)]
    pub fn low_bits(&self) -> u32 {
        self.0[0] as u32
    }

    #[inline(never)]
    fn times(&self, other: &Coordinate) -> Coordinate {
        let (a, b) = (self.wide(), other.wide());
        // Columns 9 and up are carried as they come, and 2^261 is 32 times WRAP.
        let (mut low, mut high) = ([0; 9], 0);
        unrolled!(K in 0 1 2 3 4 5 6 7 8 => {
            unrolled!(I in 0 1 2 3 4 5 6 7 8 => {
                let product = a[I] * b[(K + 9 - I) % 9];
                if K + 9 - I >= 9 { low[K] += product } else { high += product }
            });
            let limb = if K < 8 { high & MASK } else { high };
            low[K] += limb * (32 * WRAP[0]);
            if K < 8 {
                low[(K + 1) % 9] += limb * (32 * WRAP[1]);
                high >>= BITS;
            }
        });
        (low[7], low[8]) = (low[7] & MASK, low[8] + (low[7] >> BITS));
        carried(low, high * ((32 * WRAP[1]) << (BITS - TOP_BITS)))
    }

    #[inline(never)]
    fn minus(&self, other: &Coordinate) -> Coordinate {
        let mut limbs = [0; 9];
        unrolled!(I in 0 1 2 3 4 5 6 7 8 => limbs[I] = self.0[I] - other.0[I]);
        Coordinate(limbs)
    }

    /// The power p − 2, which costs about 300 products. Zero gives zero.
    pub fn inverse(&self) -> Coordinate {
        // The exponent is 223 ones, a zero, 22 ones, and 0000101101.
        let append = |power: Coordinate, (zeros, ones): (u32, u32)| &power.squared(zeros + ones) * &self.ones(ones);
        [(1, 22), (4, 1), (1, 2), (1, 1)].into_iter().fold(self.ones(223), append)
    }

    fn squared(self, times: u32) -> Coordinate {
        (0..times).fold(self, |power, _| &power * &power)
    }

    /// The power 2^`count` − 1.
    fn ones(&self, count: u32) -> Coordinate {
        match count {
            1 => *self,
            _ if count % 2 == 1 => &self.ones(count - 1).squared(1) * self,
            _ => {
                let half = self.ones(count / 2);
                &half.squared(count / 2) * &half
            }
        }
    }
}

impl Mul for &Coordinate {
    type Output = Coordinate;

    #[inline(always)]
    fn mul(self, other: &Coordinate) -> Coordinate {
        self.times(other)
    }
}

impl MulAssign<&Coordinate> for Coordinate {
    #[inline(always)]
    fn mul_assign(&mut self, other: &Coordinate) {
        *self = self.times(other);
    }
}

impl Sub for &Coordinate {
    type Output = Coordinate;

    #[inline(always)]
    fn sub(self, other: &Coordinate) -> Coordinate {
        self.minus(other)
    }
}

impl Neg for &Coordinate {
    type Output = Coordinate;

    fn neg(self) -> Coordinate {
        Coordinate::default().minus(self)
    }
}

/// A point of the curve, with reduced coordinates.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub x: Coordinate,
    pub y: Coordinate,
}

impl Affine {
    pub fn new([x, y]: [Words; 2]) -> Affine {
        Affine { x: Coordinate::new(&x), y: Coordinate::new(&y) }
    }

    /// The slope of the chord to `other`, and the x of their sum. `inverse` is that of `other.x - self.x`.
    pub fn chord(&self, other: &Affine, inverse: &Coordinate) -> (Coordinate, Coordinate) {
        let slope = &(&other.y - &self.y) * inverse;
        (slope, (&(&(&slope * &slope) - &self.x) - &other.x).reduced())
    }

    /// The sum, with `inverse` as for [`Affine::chord`].
    pub fn plus(&self, other: &Affine, inverse: &Coordinate) -> Affine {
        let (slope, x) = self.chord(other, inverse);
        Affine { x, y: (&(&slope * &(&self.x - &x)) - &self.y).reduced() }
    }
}

/// The inverses of `values`, for one inversion and three products each. If any is zero, all come out zero.
pub fn inverses(values: &[Coordinate]) -> Vec<Coordinate> {
    let (mut out, mut product) = (Vec::with_capacity(values.len()), Coordinate::ONE);
    for value in values {
        out.push(product);
        product *= value;
    }
    let mut inverse = product.inverse();
    for at in (0..values.len()).rev() {
        out[at] *= &inverse;
        inverse *= &values[at];
    }
    out
}
