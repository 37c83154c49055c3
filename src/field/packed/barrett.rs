//! Products modulo any prime by Barrett's reduction, which needs no conversion of true values.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use seq_macro::seq;

use super::{is_below, subtract_words};
use crate::field::{MOST_WORDS, to_words};

/// For a prime of any width, a word at a time.
pub struct Barrett {
    /// Each has one word more than an element. The reciprocal is 2^(64 × words)/p.
    modulus: Vec<u32>,
    reciprocal: Vec<u32>,
}

/// Fills `product` with the words of a × b from `first` on, less what the lower columns would carry.
fn columns(a: &[u32], b: &[u32], first: usize, product: &mut [u32]) {
    let mut low = 0u64;
    for (word, column) in product.iter_mut().zip(first..) {
        let (mut high, mut at, end) = (0, (column + 1).saturating_sub(b.len()), a.len().min(column + 1));
        while at < end {
            let term = u64::from(a[at]) * u64::from(b[column - at]);
            (low, high, at) = (low + u64::from(term as u32), high + (term >> 32), at + 1);
        }
        (*word, low) = (low as u32, (low >> 32) + high);
    }
}

/// Takes `modulus` from `rest` until it is below it, which is a few times at most.
fn settle(rest: &mut [u32], modulus: &[u32]) {
    while !is_below(rest, modulus) {
        subtract_words(rest, modulus);
    }
}

impl Barrett {
    pub fn new(modulus: &BigUint, width: usize) -> Barrett {
        let reciprocal = (BigUint::from(1u8) << (64 * width)) / modulus;
        Barrett { modulus: to_words(modulus, width + 1), reciprocal: to_words(&reciprocal, width + 1) }
    }

    pub fn multiply(&self, a: &mut [u32], b: &[u32]) {
        let width = a.len();
        let (mut product, mut quotient, mut multiple) = ([0; 2 * MOST_WORDS], [0; MOST_WORDS + 2], [0; MOST_WORDS + 1]);
        columns(a, b, 0, &mut product[..2 * width]);
        columns(&product[width - 1..2 * width], &self.reciprocal, width - 1, &mut quotient[..width + 2]);
        columns(&quotient[2..width + 2], &self.modulus, 0, &mut multiple[..=width]);
        subtract_words(&mut product[..=width], &multiple);
        settle(&mut product[..=width], &self.modulus);
        a.copy_from_slice(&product[..width]);
    }
}

/// The nine limbs, of `WIDTH` bits, of an element of eight words.
#[inline(always)]
pub fn split<const WIDTH: usize>(words: &[u32]) -> [u64; 9] {
    let words: &[u32; 8] = words.try_into().expect("an element has eight words");
    seq!(AT in 0..9 { [#({
        let (word, offset) = (AT * WIDTH / 32, AT * WIDTH % 32);
        let above = if offset + WIDTH > 32 && word < 7 { u64::from(words[(word + 1) % 8]) << 32 } else { 0 };
        (above | u64::from(words[word])) >> offset & ((1 << WIDTH) - 1)
    },)*] })
}

/// The words of such limbs. The top limb may have any size.
#[inline(always)]
pub fn join<const WIDTH: usize>(limbs: [u64; 9]) -> [u32; 9] {
    seq!(WORD in 0..9 { [#({
        let (at, offset) = (const { if 32 * WORD / WIDTH < 8 { 32 * WORD / WIDTH } else { 8 } }, 32 * WORD);
        let above = if at < 8 { limbs[(at + 1) % 9] << WIDTH } else { 0 };
        ((above | limbs[at]) >> (offset - at * WIDTH)) as u32
    },)*] })
}

/// The columns of a product of such limbs, which need no carries. The compiler drops those that are not used.
#[inline(always)]
#[allow(clippy::nonminimal_bool, clippy::redundant_comparisons, reason = "`seq!` makes the indices literals")]
pub fn wide<const N: usize>(a: [u64; N], b: [u64; N]) -> [u64; 19] {
    let mut columns = [0; 19];
    seq!(I in 0..10 { seq!(J in 0..10 {
        if I < N && J < N {
            columns[I + J] += a[I % N] * b[J % N];
        }
    }); });
    columns
}

const WIDTH: usize = 29;
const MASK: u64 = (1 << WIDTH) - 1;

/// The same method without loops, for the primes of about 256 bits that most proofs use.
pub struct NineLimbs {
    words: Vec<u32>,
    modulus: [u64; 9],
    /// 2^(18 × 29)/p.
    reciprocal: [u64; 10],
}

impl NineLimbs {
    pub const BITS: RangeInclusive<u64> = 233..=256;

    pub fn new(modulus: &BigUint) -> NineLimbs {
        let (words, reciprocal) = (to_words(modulus, 9), (BigUint::from(1u8) << (18 * WIDTH)) / modulus);
        let limb = |at: usize| (&reciprocal >> (at * WIDTH)).iter_u64_digits().next().unwrap_or(0) & MASK;
        NineLimbs { modulus: split::<WIDTH>(&words[..8]), words, reciprocal: std::array::from_fn(limb) }
    }

    #[allow(unused_assignments, reason = "the last carry of each chain is not needed")]
    pub fn multiply(&self, a: &mut [u32], b: &[u32]) {
        let (mut product, mut carry) = (wide(split::<WIDTH>(a), split::<WIDTH>(b)), 0);
        seq!(AT in 0..18 { (product[AT], carry) = ((product[AT] + carry) & MASK, (product[AT] + carry) >> WIDTH); });

        let mut quotient = wide(seq!(AT in 8..18 { [#(product[AT],)*] }), self.reciprocal);
        carry = 0;
        seq!(AT in 8..19 { (quotient[AT], carry) = ((quotient[AT] + carry) & MASK, (quotient[AT] + carry) >> WIDTH); });

        let (multiple, mut borrow) = (wide(seq!(AT in 10..19 { [#(quotient[AT],)*] }), self.modulus), 0i64);
        let mut rest = join::<WIDTH>(seq!(AT in 0..9 { [#({
            let column = borrow + product[AT] as i64 - multiple[AT] as i64;
            borrow = column >> WIDTH;
            column as u64 & MASK
        },)*] }));
        settle(&mut rest, &self.words);
        a.copy_from_slice(&rest[..8]);
    }
}
