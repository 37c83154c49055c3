//! Goldilocks elements as `u64`s, and as the words of vectors.

use super::permutation::{P, from_montgomery};
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::vector::ElementSource;

pub const PRIME: Prime = Prime::Goldilocks;
/// Words in an element.
pub const WIDTH: usize = PRIME.words();

pub fn not_canonical(place: &str) -> Error {
    Error::invalid(place, "is not below p = 2^64 - 2^32 + 1. Give a canonical Goldilocks element.")
}

/// The first `N` elements of `words`, with zeros past their end.
pub fn elements<const N: usize>(words: &[u32]) -> [u64; N] {
    let (mut elements, count) = ([0; N], words.len().min(N * WIDTH));
    bytemuck::cast_slice_mut(&mut elements)[..count].copy_from_slice(&words[..count]);
    elements
}

/// Elements that are known to be canonical.
impl ElementSource for Vec<u64> {
    fn count(&self) -> usize {
        self.len()
    }

    fn read(&self, first: usize, words: &mut [u32]) -> Result<()> {
        words.copy_from_slice(&bytemuck::cast_slice(&self[first..])[..words.len()]);
        Ok(())
    }
}

/// Inputs for a known-answer test. Half of them have a Montgomery form whose limbs are at their edges.
pub fn samples(count: usize) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(5);
    let sample = |_| {
        let edges = (0..4).fold(0, |word, _| word << 16 | [0, 1, 0x7fff, 0x8000, 0xffff][random.usize(..5)]);
        if random.bool() { from_montgomery(edges % P) } else { random.u64(..P) }
    };
    (0..count).map(sample).collect()
}

pub fn sample_words(count: usize) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&samples(count))
}
