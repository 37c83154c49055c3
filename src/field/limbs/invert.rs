//! Inversion by divsteps (Bernstein and Yang, "Fast constant-time gcd computation and modular inversion").
//!
//! `shaders/field/invert.wgsl` runs the loop. This writes the functions that apply a round's matrix to whole numbers.

use super::body::{Column, Term, Val};
use super::bounds::{Bounds, Overflow};
use super::carry::Writer;
use super::layout::{Digits, Layout};

/// Rounds of `width` divsteps that any inversion ends within. The known bound is about 2.31 steps a bit.
pub fn rounds(layout: &Layout) -> u32 {
    (3 * layout.modulus.bits() as u32).div_ceil(layout.width)
}

impl Writer<'_> {
    /// The limbs of a `Gcd` number. Intervals cannot follow the loop, so the top limb's bound comes from its
    /// invariant: a matrix row has absolute sum at most 2^width, so f and g never grow, and d and e gain at most p/2 a
    /// round.
    pub fn gcd_limbs(&self, name: &str) -> Vec<Val> {
        let layout = self.layout;
        let top = Bounds::within((layout.top() + 1) * i128::from(rounds(layout) / 2 + 2));
        let bounds = |at: usize| if at + 1 == layout.count { top } else { layout.digit_bounds(Digits::Unsigned) };
        (0..layout.count).map(|at| Val::new(format!("{name}[{at}]"), bounds(at))).collect()
    }

    /// `(row.x * a + row.y * b) / 2^width`: exactly, or else modulo the prime.
    pub fn gcd_row(&mut self, exact: bool) -> Result<Vec<Val>, Overflow> {
        let entry = |name: &str| Val::new(name, Bounds::within(1 << self.layout.width));
        let pairs = self.gcd_limbs("a").into_iter().zip(self.gcd_limbs("b"));
        let mut columns: Vec<Column> =
            pairs.map(|(a, b)| vec![Term(a, entry("row.x")), Term(b, entry("row.y"))]).collect();
        if exact {
            columns.push(Column::new());
            return Ok(self.normalize(&columns, Digits::Unsigned)?.split_off(1));
        }
        let quotient = self.divide_by_base(columns, 1)?;
        self.normalize(&quotient, Digits::Unsigned)
    }
}
