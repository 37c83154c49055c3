//! Arithmetic on the CPU modulo any prime, in place on runs of packed elements. None of it is constant-time.
//!
//! Elements are true values, as in a vector. A second operand that is shorter than the first is repeated.

#![allow(clippy::eq_op, clippy::erasing_op, clippy::identity_op, reason = "`seq!` writes out each index of a loop")]

mod barrett;
mod special;

use num_bigint::BigUint;

use self::barrett::{Barrett, NineLimbs};
use super::{Prime, to_words};

enum Product {
    Word,
    Goldilocks,
    Stark252,
    NineLimbs(NineLimbs),
    Any(Barrett),
}

pub struct Arithmetic {
    pub modulus: BigUint,
    /// Words in an element.
    pub width: usize,
    modulus_words: Vec<u32>,
    product: Product,
}

/// Adds `b` to `a`, and gives the carry.
fn add_words(a: &mut [u32], b: &[u32]) -> bool {
    let mut carry = 0;
    for (a, &b) in a.iter_mut().zip(b) {
        carry += u64::from(*a) + u64::from(b);
        (*a, carry) = (carry as u32, carry >> 32);
    }
    carry != 0
}

/// Takes `b` from `a`, and gives the borrow.
fn subtract_words(a: &mut [u32], b: &[u32]) -> bool {
    let mut borrow = 0;
    for (a, &b) in a.iter_mut().zip(b) {
        borrow += i64::from(*a) - i64::from(b);
        (*a, borrow) = (borrow as u32, borrow >> 32);
    }
    borrow != 0
}

fn is_below(a: &[u32], b: &[u32]) -> bool {
    a.iter().rev().lt(b.iter().rev())
}

/// Calls `operation` on each element of `a`, with its partner in `b`.
#[inline(always)]
fn each(width: usize, a: &mut [u32], b: &[u32], mut operation: impl FnMut(&mut [u32], &[u32])) {
    let (mut at, mut partner) = (0, 0);
    while at < a.len() {
        operation(&mut a[at..at + width], &b[partner..partner + width]);
        at += width;
        partner = if partner + width == b.len() { 0 } else { partner + width };
    }
}

/// The same for elements of two words.
#[inline(always)]
fn each_pair(a: &mut [u32], b: &[u32], operation: impl Fn(u64, u64) -> u64) {
    each(2, a, b, |a, b| {
        let result = operation(pair(a), pair(b));
        (a[0], a[1]) = (result as u32, (result >> 32) as u32);
    });
}

#[inline(always)]
fn pair(words: &[u32]) -> u64 {
    u64::from(words[0]) | u64::from(words[1]) << 32
}

#[inline(always)]
fn difference(a: u64, b: u64, modulus: u64) -> u64 {
    a.wrapping_sub(b).wrapping_add(if a < b { modulus } else { 0 })
}

impl Arithmetic {
    pub fn new(prime: Prime) -> Arithmetic {
        let (modulus, width) = (prime.modulus(), prime.words());
        let product = match prime {
            _ if width == 1 => Product::Word,
            Prime::Goldilocks => Product::Goldilocks,
            Prime::Stark252 => Product::Stark252,
            _ if NineLimbs::BITS.contains(&modulus.bits()) => Product::NineLimbs(NineLimbs::new(&modulus)),
            _ => Product::Any(Barrett::new(&modulus, width)),
        };
        Arithmetic { modulus_words: to_words(&modulus, width), modulus, width, product }
    }

    /// The words of `value` modulo the prime.
    pub fn element(&self, value: &BigUint) -> Vec<u32> {
        to_words(&(value % &self.modulus), self.width)
    }

    /// The elements that one step can take through `products` products each.
    pub fn step(&self, products: usize) -> usize {
        ((1 << 20) / (self.width * self.width + 4) / (products + 1)).clamp(1, 1 << 14)
    }

    pub fn add(&self, a: &mut [u32], b: &[u32]) {
        let p = &self.modulus_words[..];
        match self.width {
            1 => each(1, a, b, |a, b| a[0] = difference(a[0].into(), (p[0] - b[0]).into(), p[0].into()) as u32),
            2 => each_pair(a, b, |a, b| difference(a, pair(p) - b, pair(p))),
            width => each(width, a, b, |a, b| _ = (add_words(a, b) || !is_below(a, p)) && subtract_words(a, p)),
        }
    }

    pub fn sub(&self, a: &mut [u32], b: &[u32]) {
        let p = &self.modulus_words[..];
        match self.width {
            1 => each(1, a, b, |a, b| a[0] = difference(a[0].into(), b[0].into(), p[0].into()) as u32),
            2 => each_pair(a, b, |a, b| difference(a, b, pair(p))),
            width => each(width, a, b, |a, b| _ = subtract_words(a, b) && add_words(a, p)),
        }
    }

    pub fn neg(&self, a: &mut [u32]) {
        let positive = a.to_vec();
        a.fill(0);
        self.sub(a, &positive);
    }

    pub fn mul(&self, a: &mut [u32], b: &[u32]) {
        let p = &self.modulus_words[..];
        match &self.product {
            Product::Word => each(1, a, b, |a, b| a[0] = (u64::from(a[0]) * u64::from(b[0]) % u64::from(p[0])) as u32),
            Product::Goldilocks => each_pair(a, b, special::goldilocks),
            Product::Stark252 => each(8, a, b, |a, b| special::stark252(a, b, p)),
            Product::NineLimbs(nine) => each(8, a, b, |a, b| nine.multiply(a, b)),
            Product::Any(barrett) => each(self.width, a, b, |a, b| barrett.multiply(a, b)),
        }
    }

    /// 0⁰ is 1.
    pub fn pow(&self, a: &mut [u32], exponent: &BigUint) {
        let (base, mut copy) = (a.to_vec(), a.to_vec());
        let Some(top) = exponent.bits().checked_sub(1) else {
            return a.iter_mut().enumerate().for_each(|(at, word)| *word = at.is_multiple_of(self.width).into());
        };
        for bit in (0..top).rev() {
            copy.copy_from_slice(a);
            self.mul(a, &copy);
            if exponent.bit(bit) {
                self.mul(a, &base);
            }
        }
    }

    /// Inverts every element, for one inversion and three products each (Montgomery's trick). Zeros stay zero.
    pub fn invert(&self, a: &mut [u32]) {
        let is_unit = |element: &&mut [u32]| element.iter().any(|&word| word != 0);
        let (mut product, mut before) = (self.element(&1u8.into()), Vec::with_capacity(a.len()));
        for element in a.chunks_exact_mut(self.width).filter(is_unit) {
            before.extend_from_slice(&product);
            self.mul(&mut product, element);
        }
        self.pow(&mut product, &(&self.modulus - 2u8));
        let units = a.rchunks_exact_mut(self.width).filter(is_unit);
        for (element, inverse) in units.zip(before.rchunks_exact_mut(self.width)) {
            self.mul(inverse, &product);
            self.mul(&mut product, element);
            element.copy_from_slice(inverse);
        }
    }

    /// `first` × `ratio`^i, for each i below `count`.
    pub fn powers(&self, first: &[u32], ratio: &[u32], count: usize) -> Vec<u32> {
        let (mut terms, mut leap, size) = (first.to_vec(), ratio.to_vec(), count * self.width);
        while terms.len() < size {
            let known = terms.len();
            terms.extend_from_within(..known.min(size - known));
            self.mul(&mut terms[known..], &leap);
            self.pow(&mut leap, &2u8.into());
        }
        terms.truncate(size);
        terms
    }
}
