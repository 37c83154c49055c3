//! Turns columns of products into digits.

use super::body::{Body, Column, Term, Val, bounds_of};
use super::bounds::{Bounds, Overflow};
use super::estimate::Estimate;
use super::layout::{Digits, Layout, Limbs};

/// Writes one function for one layout.
pub struct Writer<'a> {
    pub layout: &'a Layout,
    pub body: Body,
}

impl Writer<'_> {
    /// The digit at the bottom of `word`, which is a `u32`.
    pub fn digit(&mut self, word: &str, digits: Digits) -> Val {
        let width = self.layout.width;
        let code = match digits {
            Digits::Unsigned => format!("i32({word} & {:#x}u)", (1 << width) - 1),
            Digits::Balanced => format!("i32({word} << {0}u) >> {0}u", 32 - width),
        };
        Val::new(self.body.name(code), self.layout.digit_bounds(digits))
    }

    /// What `column`, whose low 32 bits are `word`, carries once its digit is taken off.
    pub fn carry(&mut self, column: &[Term], word: &str, digits: Digits) -> Result<Val, Overflow> {
        let width = self.layout.width;
        let half = -self.layout.digit_bounds(digits).lo;
        let shifted = |word: &str| match half {
            0 => format!("i32({word}) >> {width}u"),
            _ => format!("i32({word} + {half:#x}u) >> {width}u"),
        };
        let room = Bounds::new(Bounds::I32.lo, Bounds::I32.hi - half);
        let bounds = bounds_of(column).plus(Bounds::new(half, half)).shifted_right(width);
        if room.contains(bounds_of(column)) {
            return self.body.value(shifted(word), bounds);
        }
        if self.layout.limbs != Limbs::Float {
            return Err(Overflow(format!("a column of {} terms does not fit an i32", column.len())));
        }
        let Estimate { bits, offset, shift } = self.body.estimate(column, width, room)?;
        let rest = shifted(&format!("{word} - ({bits} << {shift}u)"));
        let correction = (-offset << (shift - width)) as u32;
        if self.body.overlaps {
            return Val::late(correction, format!("{bits} * {}u + u32({rest})", 1 << (shift - width)), bounds);
        }
        self.body.value(format!("i32(({bits} << {}u) + (u32({rest}) + {correction}u))", shift - width), bounds)
    }

    /// Carries through `columns`: one digit for each, and the last carry.
    pub fn chain(&mut self, columns: &[Column], digits: Digits) -> Result<(Vec<Val>, Val), Overflow> {
        let mut limbs = Vec::new();
        let mut carry = Val::constant(0);
        for column in columns {
            let column = with_carry(column, &carry);
            let word = self.body.low_word(&column);
            limbs.push(self.digit(&word, digits));
            carry = self.carry(&column, &word, digits)?;
        }
        Ok((limbs, carry))
    }

    /// The same number with a digit for each column but the last, which keeps all that reaches it.
    pub fn normalize(&mut self, columns: &[Column], digits: Digits) -> Result<Vec<Val>, Overflow> {
        let (top, low) = columns.split_last().expect("a number has columns");
        let (mut limbs, carry) = self.chain(low, digits)?;
        limbs.push(self.body.sum(&with_carry(top, &carry))?);
        Ok(limbs)
    }
}

pub fn with_carry(column: &[Term], carry: &Val) -> Column {
    let carry = (carry.as_constant() != Some(0)).then(|| Term::of(carry));
    carry.into_iter().chain(column.iter().cloned()).collect()
}

pub fn columns_of(limbs: &[Val]) -> Vec<Column> {
    limbs.iter().map(|limb| vec![Term::of(limb)]).collect()
}
