//! Between limbs and the 32-bit words of storage.

use super::body::{Term, Val, add_term};
use super::bounds::{Bounds, Overflow};
use super::carry::{Writer, columns_of};
use super::layout::Digits;

impl Writer<'_> {
    /// The one representative in 0..p, in unsigned digits.
    pub fn canonical(&mut self, limbs: &[Val]) -> Result<Vec<Val>, Overflow> {
        let centred = self.centre(columns_of(limbs), Digits::Unsigned)?;
        let top = centred.last().expect("a number has limbs");
        if top.bounds.magnitude() >= self.layout.top() {
            return Err(Overflow("one addition of the prime may not make the value canonical".into()));
        }
        let negative = self.body.value(format!("{} >> 31u", top.code), Bounds::new(-1, 0))?;
        let mut columns = columns_of(&centred);
        for (place, limb) in self.layout.modulus_limbs().into_iter().enumerate() {
            add_term(&mut columns, place, Term::scaled(&negative, -limb));
        }
        self.normalize(&columns, Digits::Unsigned)
    }

    /// The `Words` that hold `limbs`, which are unsigned digits.
    pub fn pack(&self, limbs: &[Val]) -> String {
        let width = self.layout.width as i32;
        let word = |word: i32| {
            let part = |(at, limb): (usize, &Val)| match at as i32 * width - 32 * word {
                offset @ 0..32 => Some(format!("(u32({}) << {offset}u)", limb.code)),
                offset if offset < 0 && -offset < if at + 1 == limbs.len() { 32 } else { width } => {
                    Some(format!("(u32({}) >> {}u)", limb.code, -offset))
                }
                _ => None,
            };
            limbs.iter().enumerate().filter_map(part).collect::<Vec<_>>().join(" | ")
        };
        format!("Words({})", (0..self.layout.prime.words() as i32).map(word).collect::<Vec<_>>().join(", "))
    }

    /// The unsigned limbs of the `Words` named `name`, which hold a value below the prime.
    pub fn unpack(&mut self, name: &str) -> Result<Vec<Val>, Overflow> {
        let layout = self.layout;
        let digit = layout.digit_bounds(Digits::Unsigned);
        let mut limbs = Vec::new();
        for at in 0..layout.count {
            let (word, offset) = (at * layout.width as usize / 32, at as u32 * layout.width % 32);
            let mut bits = format!("({name}[{word}] >> {offset}u)");
            // The top limb takes all that is left, which may be more than a digit.
            let bounds = if at + 1 == layout.count { Bounds::new(0, layout.top()) } else { digit };
            let mask = (bounds.hi as u32 + 1).next_power_of_two() - 1;
            if offset + mask.count_ones() > 32 && word + 1 < layout.prime.words() {
                bits = format!("({bits} | ({name}[{}] << {}u))", word + 1, 32 - offset);
            }
            limbs.push(self.body.value(format!("i32({bits} & {mask:#x}u)"), bounds)?);
        }
        Ok(limbs)
    }
}
