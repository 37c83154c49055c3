//! Tells primes from composites, and squares from other elements.

use num_bigint::BigUint;
use num_traits::{One, Zero};

/// The Jacobi symbol of `value` over the odd `modulus`. Over a prime it is 1 for a square, 0 for zero, and else −1.
pub fn jacobi(value: &BigUint, modulus: &BigUint) -> i8 {
    let (mut top, mut bottom, mut sign) = (value % modulus, modulus.clone(), 1);
    while let Some(twos) = top.trailing_zeros() {
        top >>= twos;
        if (twos % 2 == 1 && bottom.bit(1) != bottom.bit(2)) != (top.bit(1) && bottom.bit(1)) {
            sign = -sign;
        }
        (top, bottom) = (bottom % &top, top);
    }
    if bottom.is_one() { sign } else { 0 }
}

/// The Baillie–PSW test of an odd `n` above 1. It is exact below 2^64, and no composite is known that passes it.
pub fn is_prime(n: &BigUint) -> bool {
    match (3..1000u32).step_by(2).find(|&divisor| (n % divisor).is_zero()) {
        Some(divisor) => *n == divisor.into(),
        None => passes_strong_fermat(n) && passes_strong_lucas(n),
    }
}

/// `n` as an odd number and a power of two.
fn odd_part(n: BigUint) -> (BigUint, u64) {
    let twos = n.trailing_zeros().unwrap_or(0);
    (n >> twos, twos)
}

fn passes_strong_fermat(n: &BigUint) -> bool {
    let (odd, twos) = odd_part(n - 1u8);
    let first = BigUint::from(2u8).modpow(&odd, n);
    let squares = |first| std::iter::successors(Some(first), |power| Some(power * power % n));
    first.is_one() || squares(first).take(twos as usize).any(|power| power + 1u8 == *n)
}

/// The extra strong test (Grantham, "Frobenius pseudoprimes"), on the sequence V with Q = 1 and Baillie's P.
fn passes_strong_lucas(n: &BigUint) -> bool {
    // A square has no such P. A prime would have to make thousands of small primes squares.
    let Some(p) = (3..20_000u32).find(|p| jacobi(&(p * p - 4).into(), n) == -1) else { return false };
    let (odd, twos) = odd_part(n + 1u8);
    let product_less = |a: &BigUint, b: &BigUint, less: u32| (a * b + n - less) % n;
    let (mut v, mut next) = (BigUint::from(2u8), BigUint::from(p));
    for bit in (0..odd.bits()).rev() {
        let between = product_less(&v, &next, p);
        (v, next) =
            if odd.bit(bit) { (between, product_less(&next, &next, 2)) } else { (product_less(&v, &v, 2), between) };
    }
    // U is 0 exactly where P·V = 2·V', for the next term V'.
    let is_unit = (v == 2u8.into() || &v + 2u8 == *n) && &v * p % n == next * 2u8 % n;
    let doubled = std::iter::successors(Some(v), |v| Some(product_less(v, v, 2)));
    is_unit || doubled.take(twos as usize - 1).any(|v| v.is_zero())
}
