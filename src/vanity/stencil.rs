//! Bits that a digest must have, anywhere in it: what wildcards, suffixes and masks come to.

use bytemuck::Zeroable;

use super::filter::Span;
use crate::uniform;

/// A digest in big-endian words, with zeros after a short one.
pub type Words = [u32; 8];

/// The most stencils whose [`union_share`] can be taken.
pub const MAX_STENCILS: usize = 128;
/// After an Ethereum address comes a bit for each digit: whether EIP-55 makes it a capital.
pub const CASE_BITS: usize = 160;
const MAX_STATES: usize = 2048;

pub fn words(digest: &[u8]) -> Words {
    let mut words = [0; 8];
    for (word, bytes) in words.iter_mut().zip(digest.as_chunks().0) {
        *word = u32::from_be_bytes(*bytes);
    }
    words
}

uniform! {
    pub struct Stencil {
        pub mask: [u32; 8],
        /// None lies outside the mask.
        pub bits: [u32; 8],
    }
}

impl Default for Stencil {
    /// It fits every digest.
    fn default() -> Stencil {
        Stencil::zeroed()
    }
}

impl Stencil {
    /// Sets `width` bits that were free, from bit `first` on, to `value`.
    pub fn fix(&mut self, first: usize, width: usize, value: u32) {
        for at in first..first + width {
            self.mask[at / 32] |= 1 << 31 >> (at % 32);
            self.bits[at / 32] |= value >> (first + width - 1 - at) << 31 >> (at % 32);
        }
    }

    pub fn fits(&self, digest: &Words) -> bool {
        (0..8).all(|at| digest[at] & self.mask[at] == self.bits[at])
    }

    /// What fits both, unless nothing does.
    pub fn and(mut self, other: &Stencil) -> Option<Stencil> {
        for at in 0..8 {
            if (self.bits[at] ^ other.bits[at]) & self.mask[at] & other.mask[at] != 0 {
                return None;
            }
            (self.mask[at], self.bits[at]) = (self.mask[at] | other.mask[at], self.bits[at] | other.bits[at]);
        }
        Some(self)
    }

    /// Without what lies past a digest of `bits`.
    pub fn cut(mut self, bits: usize) -> Stencil {
        self.mask[bits / 32..].fill(0);
        self.bits[bits / 32..].fill(0);
        self
    }

    pub fn fixed_bits(&self) -> u32 {
        self.mask.iter().map(|word| word.count_ones()).sum()
    }

    pub fn share(&self) -> f64 {
        0.5f64.powi(self.fixed_bits() as i32)
    }

    /// It holds the head of every digest that fits.
    pub fn span(&self) -> Span {
        let head = |words: &Words| u64::from(words[0]) << 32 | u64::from(words[1]);
        Span { first: head(&self.bits), last: head(&self.bits) | !head(&self.mask) }
    }
}

/// The share of all digests that fit any of `stencils`, unless they overlap in too many ways to count.
///
/// It goes through the bits, and keeps the share of digests for each set of stencils that they still fit.
pub fn union_share(stencils: &[Stencil]) -> Option<f64> {
    let set_of = |is_in: &dyn Fn(&Stencil) -> bool| {
        stencils.iter().enumerate().fold(0u128, |set, (at, stencil)| set | u128::from(is_in(stencil)) << at)
    };
    let (mut states, mut sum) = (vec![(set_of(&|_| true), 1.0)], 0.0);
    for at in 0..256 {
        let (word, bit) = (at / 32, 1 << 31 >> (at % 32));
        let allow =
            [0, bit].map(|value| set_of(&|stencil| (stencil.bits[word] ^ value) & stencil.mask[word] & bit == 0));
        let ended = set_of(&|stencil| {
            stencil.mask[word] & (bit - 1) == 0 && stencil.mask[word + 1..].iter().all(|&rest| rest == 0)
        });
        let mut next: Vec<(u128, f64)> = Vec::new();
        for (set, share) in states.iter().flat_map(|&(set, share)| allow.map(|allowed| (set & allowed, share / 2.0))) {
            match next.binary_search_by_key(&set, |state| state.0) {
                _ if set & ended != 0 => sum += share,
                _ if set == 0 => {}
                Ok(known) => next[known].1 += share,
                Err(_) if next.len() == MAX_STATES => return None,
                Err(place) => next.insert(place, (set, share)),
            }
        }
        states = next;
    }
    Some(sum)
}
