//! The machine's registers, and its arithmetic of points. `cpu.rs` has the same formulas in ordinary notation.

use super::assembler::Half::{Difference, Sum, X, Z};
use super::assembler::{Assembler, LAST, Pair, REGISTER_BITS, register};
use super::params::{DEPTH, chain};

/// (a : -d), where (a : d) is (A + 2 : A - 2).
pub const CURVE: Pair = register(1);
/// The latest sampled point.
pub const SEED: Pair = register(2);
/// 1, and the number 2 as a public key holds it, which turns A/2 into a key.
pub const CONSTANTS: Pair = register(3);
pub const ONES: Pair = CONSTANTS.twice(X);
/// The point that is being multiplied, or the kernel.
pub const POINT: Pair = register(4);
/// Multiples of `POINT`.
pub const EVEN: Pair = register(5);
pub const ODD: Pair = register(6);
pub const SCRATCH: Pair = register(7);

/// A point that waits for its turn.
pub const fn waiting(level: usize) -> Pair {
    register(8 + level)
}

/// The registers from here on are an isogeny's own.
pub const SPARE: usize = 8 + DEPTH;
pub const REGISTERS: usize = SPARE + super::isogeny::REGISTERS;
const _: () = assert!(REGISTERS <= 1 << REGISTER_BITS);

impl Assembler {
    pub(super) fn copy(&mut self, source: Pair, target: Pair) {
        self.mul(source, ONES).keep_in(target);
    }

    /// Leaves a pair that, mixed, is `XPoint::cross` of the two.
    pub(super) fn cross(&mut self, left: Pair, right: Pair) -> &mut Self {
        self.mul(left.mixed(), right.mixed().swapped())
    }

    pub(super) fn add(&mut self, left: Pair, right: Pair, difference: Pair) -> &mut Self {
        self.cross(left, right).square(LAST.mixed()).mul(LAST, difference.swapped())
    }

    /// Leaves (U, V) = ((x + z)², (x - z)²) in `SCRATCH`, and gives ((a - d)U, -d(U - V)).
    pub(super) fn square_on_curve(&mut self, point: Pair) -> &mut Self {
        self.square(point.mixed()).keep_in(SCRATCH).mul(LAST.read(X, Difference), CURVE.read(Sum, Z))
    }

    pub(super) fn double(&mut self, point: Pair) -> &mut Self {
        self.square_on_curve(point).mul(LAST.read(X, Difference), SCRATCH.read(Z, Difference))
    }

    /// `POINT` times one degree.
    pub(super) fn multiply(&mut self, prime: usize) {
        let links = chain(prime);
        let (mut a, mut b, mut sum) = (POINT, EVEN, ODD);
        self.double(a).keep_in(b);
        self.add(LAST, a, a).keep_in(if links.is_empty() { POINT } else { sum });
        for (at, &keep_b) in links.iter().enumerate() {
            let (kept, dropped) = if keep_b { (b, a) } else { (a, b) };
            self.add(LAST, kept, dropped).keep_in(if at + 1 == links.len() { POINT } else { dropped });
            (a, b, sum) = (kept, sum, dropped);
        }
    }
}
