//! Reduction by multiples of the prime: Montgomery's from the bottom, and by a small quotient from the top.

use super::body::{Column, Term, Val, add_term};
use super::bounds::{Bounds, Overflow};
use super::carry::{Writer, with_carry};
use super::layout::Digits;

impl Writer<'_> {
    /// Divides by the limb base `places` times, modulo the prime. Each time adds at most p/2 to the quotient.
    pub fn divide_by_base(&mut self, mut columns: Vec<Column>, places: usize) -> Result<Vec<Column>, Overflow> {
        let (modulus, inverse) = (self.layout.modulus_limbs(), self.layout.negated_inverse());
        let mut carry = Val::constant(0);
        for place in 0..places {
            let mut column = with_carry(&columns[place], &carry);
            let word = self.body.low_word(&column);
            let multiple = self.digit(&format!("({word} * {}u)", inverse as u32), Digits::Balanced);
            for (offset, &limb) in modulus.iter().enumerate().skip(1) {
                add_term(&mut columns, place + offset, Term::scaled(&multiple, limb));
            }
            column.push(Term::scaled(&multiple, modulus[0]));
            let cleared = format!("{word} + {} * {}u", self.body.word(&multiple), modulus[0] as u32);
            let cleared = self.body.name(cleared);
            carry = self.carry(&column, &cleared, Digits::Unsigned)?;
        }
        let mut quotient = columns.split_off(places);
        quotient.resize(self.layout.count, Column::new());
        quotient[0] = with_carry(&quotient[0], &carry);
        Ok(quotient)
    }

    /// Subtracts the multiple of the prime that the top column points to, which leaves about p/2 of either sign.
    pub fn centre(&mut self, mut columns: Vec<Column>, digits: Digits) -> Result<Vec<Val>, Overflow> {
        let modulus = self.layout.modulus_limbs();
        let (&unit, low) = modulus.split_last().expect("the modulus has limbs");
        let top = self.body.sum(&columns.pop().expect("a number has columns"))?;
        let magnitude = top.bounds.magnitude();

        // The quotient is top / unit to the nearest, by a reciprocal with as many bits as the product has room for.
        let reciprocal = |shift: u32| ((1 << shift) + unit / 2) / unit;
        let fits = |shift: &u32| magnitude * reciprocal(*shift) + (1 << shift) <= Bounds::I32.hi;
        let shift = (1..31).rev().find(fits).ok_or_else(|| Overflow("the top limb is too large to divide".into()))?;
        let (factor, half) = (reciprocal(shift), 1 << (shift - 1));
        let scaled = top.bounds.times(Bounds::new(factor, factor)).plus(Bounds::new(half, half));
        let quotient = format!("({} * {factor} + {half}) >> {shift}u", top.code);
        let quotient = self.body.value(quotient, scaled.shifted_right(shift))?;

        let drift = (magnitude * (factor * unit - (1 << shift)).abs()) >> shift;
        let rest = format!("i32({})", self.body.low_word(&[Term::of(&top), Term::scaled(&quotient, -unit)]));
        columns.push(vec![Term::of(&self.body.value(rest, Bounds::within(unit / 2 + drift + 1))?)]);
        for (place, &limb) in low.iter().enumerate() {
            add_term(&mut columns, place, Term::scaled(&quotient, -limb));
        }
        self.normalize(&columns, digits)
    }
}
