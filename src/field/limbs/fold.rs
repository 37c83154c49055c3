//! Reduction modulo a prime just below a power of two: what overflows comes back in at the bottom.

use num_bigint::BigUint;
use num_traits::One;

use super::body::{Column, Term, Val, add_term, bounds_of};
use super::bounds::{Bounds, Overflow};
use super::carry::{Writer, columns_of, with_carry};
use super::layout::{Digits, Limbs};

/// The top bits of a result, which are summed before the rest. A carry from below, of at most 2^30, can push the
/// result out of 0..p only if it passes through all of them: one time in 2^58.
const EARLY_BITS: u32 = 88;

impl Writer<'_> {
    /// The non-zero digits of 2^`bits` modulo the prime, with their places.
    fn wrapped_power(&self, bits: u32) -> Vec<(usize, i128)> {
        let power = (BigUint::one() << bits) % &self.layout.modulus;
        self.layout.limbs_of(&power, Digits::Unsigned).into_iter().enumerate().filter(|digit| digit.1 != 0).collect()
    }

    /// Whether a value may be a factor in a column without being cut into digits first.
    fn is_factor(&self, bounds: Bounds) -> bool {
        bounds.magnitude() <= 1 << if self.layout.limbs == Limbs::Float { 29 } else { self.layout.width }
    }

    /// Adds `high`, the limbs from place `count` upwards, to `columns` at the places that they wrap around to.
    fn wrap(&mut self, columns: &mut Vec<Column>, mut high: Vec<Val>) -> Result<(), Overflow> {
        let count = self.layout.count;
        while let Some(last) = high.pop_if(|last| !self.is_factor(last.bounds)) {
            let (digit, carry) = self.chain(&columns_of(&[last]), Digits::Unsigned)?;
            high.extend(digit.into_iter().chain([carry]));
        }
        let power = self.wrapped_power(self.layout.width * count as u32);
        while let Some(limb) = high.pop() {
            for &(offset, factor) in &power {
                let (place, term) = (high.len() + offset, Term::scaled(&limb, factor));
                // What lands past the top again joins a limb that is still waiting, if that has room.
                let joined = place.checked_sub(count).map(|at| (at, [Term::of(&high[at]), term.clone()]));
                match joined.filter(|(_, sum)| self.is_factor(bounds_of(sum))) {
                    Some((at, sum)) => high[at] = self.body.sum(&sum)?,
                    None => add_term(columns, place, term),
                }
            }
        }
        Ok(())
    }

    /// Reduces any number of columns to an `Fe`.
    pub fn fold(&mut self, mut columns: Vec<Column>) -> Result<Vec<Val>, Overflow> {
        let (count, width) = (self.layout.count, self.layout.width);
        while columns.len() > count {
            let (mut high, carry) = self.chain(&columns.split_off(count), Digits::Unsigned)?;
            high.push(carry);
            self.wrap(&mut columns, high)?;
        }

        // The top goes first, so that its overflow joins the low columns before they are summed.
        let bits = self.layout.modulus.bits() as u32;
        let top_bits = bits - self.layout.top_shift();
        let mut early = columns.split_off(((bits - EARLY_BITS) / width) as usize);
        let top = early.pop().expect("the early columns end with the top one");
        let (mut limbs, carry) = self.chain(&early, Digits::Unsigned)?;
        let mut top = with_carry(&top, &carry);
        if !self.is_factor(bounds_of(&top).shifted_right(top_bits)) || !Bounds::I32.contains(bounds_of(&top)) {
            let (digit, carry) = self.chain(&[top], Digits::Unsigned)?;
            self.wrap(&mut columns, vec![carry])?;
            top = vec![Term::of(&digit[0])];
        }
        let top = self.body.sum(&top)?;
        let mask = (1 << top_bits) - 1;
        limbs.push(self.body.value(format!("{} & {mask:#x}", top.code), Bounds::new(0, mask))?);
        let over = self.body.value(format!("{} >> {top_bits}u", top.code), top.bounds.shifted_right(top_bits))?;
        for (place, factor) in self.wrapped_power(bits) {
            add_term(&mut columns, place, Term::scaled(&over, factor));
        }

        columns.extend(columns_of(&limbs));
        self.normalize(&columns, Digits::Unsigned)
    }
}
