//! Products modulo two primes whose shape makes a reduction a few shifts.

use seq_macro::seq;

use super::barrett::{join, split, wide};
use super::{add_words, is_below, subtract_words};

/// Here 2^64 is 2^32 − 1, and 2^96 is −1.
#[inline(always)]
pub fn goldilocks(a: u64, b: u64) -> u64 {
    const LOW: u64 = 0xffff_ffff;
    let bottom = (a & LOW) * (b & LOW);
    let left = (a >> 32) * (b & LOW) + (bottom >> 32);
    let right = (a & LOW) * (b >> 32) + (left & LOW);
    let (low, high) = (right << 32 | bottom & LOW, (a >> 32) * (b >> 32) + (left >> 32) + (right >> 32));
    let (rest, borrow) = low.overflowing_sub(high >> 32);
    let (sum, carry) = (rest - LOW * u64::from(borrow)).overflowing_add((high & LOW) * LOW);
    if carry || sum > !LOW { sum.wrapping_add(LOW) } else { sum }
}

/// In limbs of 28 bits, where 2^251 is −1 − 17 × 2^24 × (the seventh limb's weight).
pub fn stark252(a: &mut [u32], b: &[u32], modulus: &[u32]) {
    const MASK: i64 = (1 << 28) - 1;
    let product = wide(split::<28>(a), split::<28>(b));
    let mut columns = seq!(AT in 0..17 { [#(product[AT] as i64,)*] });
    // Each column is below 9 × 2^56, and passes a little over twice itself down. None reaches 2^63.
    seq!(STEP in 0..8 {
        let high = columns[16 - STEP];
        columns[14 - STEP] -= 2 * high + (high >> 3);
        columns[13 - STEP] -= (high & 7) << 25;
        columns[7 - STEP] -= 2 * high;
    });
    let top = columns[8] + (columns[7] >> 28);
    let over = top >> 27;
    columns[8] = top & (MASK >> 1);
    columns[7] = (columns[7] & MASK) - over - (over >> 4);
    columns[6] -= (over & 15) << 24;
    columns[0] -= over;
    seq!(AT in 0..8 { (columns[AT], columns[AT + 1]) = (columns[AT] & MASK, columns[AT + 1] + (columns[AT] >> 28)); });

    let words = join::<28>(seq!(AT in 0..9 { [#(columns[AT] as u64,)*] }));
    seq!(AT in 0..8 { a[AT] = words[AT]; });
    // The result is within 2^234 of 0..2^251.
    if columns[8] < 0 {
        add_words(a, modulus);
    } else if columns[8] >> 27 != 0 && !is_below(a, modulus) {
        subtract_words(a, modulus);
    }
}
