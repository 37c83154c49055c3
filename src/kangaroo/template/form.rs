//! Reads a template, and tells which keys match it. It is as secret as a key, so no message repeats any of it.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use crate::curve::secp256k1::order;
use crate::error::{Error, Result};
use crate::text::bare_hex;

const BASE58: &str = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
pub(super) const CHECKSUM_BITS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Hex,
    Wif { is_compressed: bool },
}

/// Adds 0, `step`, 2 × `step` and so on: `count` values in all.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub step: BigUint,
    pub count: u64,
}

/// The most that `axes` add.
pub(super) fn span(axes: &[Axis]) -> BigUint {
    axes.iter().map(|axis| &axis.step * (axis.count - 1)).sum()
}

/// The number of sums of `axes`, roughly if it is huge.
pub(super) fn size(axes: &[Axis]) -> f64 {
    axes.iter().map(|axis| axis.count as f64).product()
}

/// The sum with this `index`, in which the first axis runs fastest.
pub(super) fn sum_at(axes: &[Axis], mut index: u64) -> BigUint {
    let term = |axis: &Axis| {
        let digit = index % axis.count;
        index /= axis.count;
        &axis.step * digit
    };
    axes.iter().map(term).sum()
}

pub struct Template {
    pub form: Form,
    text: String,
    /// The number that it spells if every unknown character is the least.
    pub(super) base: BigUint,
    /// From the lowest up.
    pub(super) axes: Vec<Axis>,
    /// Whether the first axis counts keys in place of the last characters, which spell mostly the checksum.
    pub(super) is_merged: bool,
}

fn refuse<T>(problem: impl AsRef<str>) -> Result<T> {
    Err(Error::invalid("template", problem))
}

fn form_of(text: &str) -> Result<Form> {
    let (length, past_hex) = (text.chars().count(), || text.chars().filter(|&c| !c.is_ascii_hexdigit() && c != '?'));
    // A letter or two are slips in hex, unless most of a WIF is lost.
    let is_slip = past_hex().count() < 3 && text.matches('?').count() < 28;
    match (past_hex().count(), length) {
        (0, 1..=64) => Ok(Form::Hex),
        (0, _) => refuse(format!("has {length} digits. A key has 1 to 64.")),
        (_, 51 | 52) if !is_slip => match text.chars().position(|c| c != '?' && !BASE58.contains(c)) {
            Some(at) => refuse(format!(
                "has a character at place {} that no WIF has, such as 0, O, I or l. Put ? there.",
                at + 1
            )),
            None => Ok(Form::Wif { is_compressed: length == 52 }),
        },
        (8.., 30..) => {
            refuse(format!("has {length} characters, and a WIF has 51 or 52. Put one ? for each that is unknown."))
        }
        _ => refuse(format!(
            "has {:?}. Use hex digits, and ? for each unknown one.",
            past_hex().next().unwrap_or_default()
        )),
    }
}

impl Template {
    pub fn parse(text: &str) -> Result<Template> {
        let text = bare_hex(text);
        let form = form_of(&text)?;
        let mut template = Template { form, text, base: BigUint::ZERO, axes: Vec::new(), is_merged: false };
        let (radix, mut step) = (template.radix(), BigUint::one());
        let limit = if form == Form::Hex { order() } else { BigUint::one() << (template.low_bits() + 264) };
        for c in template.text.chars().rev() {
            match if form == Form::Hex { c.to_digit(16) } else { BASE58.find(c).map(|digit| digit as u32) } {
                Some(digit) => template.base += &step * digit,
                None => {
                    let count = ((&limit - 1u8) / &step + 1u8).min(radix.into()).to_u64().expect("it is small");
                    template.axes.push(Axis { step: step.clone(), count });
                }
            }
            step *= radix;
        }
        if template.base >= limit {
            return refuse(match form {
                Form::Hex => "matches only numbers at or above the group order. Check its first digits.",
                _ => "starts like no WIF of its length. Check its first character, and that none is missing.",
            });
        }
        template.merge_low_axes();
        Ok(template)
    }

    /// Replaces the lowest axes by the keys that they reach, as far as those are fewer than their sums.
    fn merge_low_axes(&mut self) {
        let step = BigUint::one() << self.low_bits();
        let keys = |end: usize| ((span(&self.axes[..end]) + &step - 1u8) / &step + 1u8).to_u64();
        let merges = (1..=self.axes.len()).filter_map(|end| Some((end, keys(end)?)));
        let gain = |&(end, count): &(usize, u64)| size(&self.axes[..end]) / count as f64;
        if let Some((end, count)) = merges.filter(|merge| gain(merge) > 1.01).max_by(|a, b| gain(a).total_cmp(&gain(b)))
        {
            self.axes.splice(..end, [Axis { step, count }]);
            self.is_merged = true;
        }
    }

    fn radix(&self) -> u32 {
        if self.form == Form::Hex { 16 } else { 58 }
    }

    /// The bits below the key.
    pub(super) fn low_bits(&self) -> u32 {
        match self.form {
            Form::Hex => 0,
            Form::Wif { is_compressed } => CHECKSUM_BITS + 8 * u32::from(is_compressed),
        }
    }

    /// The versions of the numbers from `least` to `most`.
    pub(super) fn versions(&self, least: &BigUint, most: &BigUint) -> RangeInclusive<u32> {
        let version = |number: &BigUint| (number >> (self.low_bits() + 256)).to_u32().unwrap_or(u32::MAX);
        version(least)..=version(most).min(if self.form == Form::Hex { 0 } else { 255 })
    }

    pub fn unknown(&self) -> usize {
        self.text.matches('?').count()
    }

    /// The ways to fill it in.
    pub fn candidates(&self) -> BigUint {
        BigUint::from(self.radix()).pow(self.unknown() as u32)
    }

    pub(super) fn has_separate_runs(&self) -> bool {
        self.text.trim_matches(|c| c != '?').contains(|c| c != '?')
    }

    /// The template filled in for `key`, if that matches it.
    pub fn complete(&self, key: &BigUint) -> Option<String> {
        let fits = |text: &String| {
            let known = if self.form == Form::Hex { self.text.to_ascii_lowercase() } else { self.text.clone() };
            text.len() == known.len() && text.chars().zip(known.chars()).all(|(c, known)| known == '?' || c == known)
        };
        let Form::Wif { is_compressed } = self.form else {
            return Some(format!("{key:00$x}", self.text.len())).filter(fits);
        };
        let mut payload = hex::decode(format!("{key:064x}")).ok()?;
        payload.extend(is_compressed.then_some(1));
        let wif = |version| bs58::encode(&payload).with_check_version(version as u8).into_string();
        // Where the first characters are lost, the checksum tells the network. Failing that, it is Bitcoin's.
        let versions = self.versions(&self.base, &(&self.base + span(&self.axes)));
        [0x80].into_iter().chain(versions).map(wif).find(fits)
    }
}
