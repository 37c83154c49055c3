//! The parameters of CSIDH-512, and the choices that the kernel and its CPU twin share.

use std::sync::LazyLock;

pub const PRIMES: usize = 74;

/// The degrees of the isogenies: the first 73 odd primes, and 587. The modulus is 4 times their product, less 1.
pub const DEGREES: [u32; PRIMES] = [
    3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109,
    113, 127, 131, 137, 139, 149, 151, 157, 163, 167, 173, 179, 181, 191, 193, 197, 199, 211, 223, 227, 229, 233, 239,
    241, 251, 257, 263, 269, 271, 277, 281, 283, 293, 307, 311, 313, 317, 331, 337, 347, 349, 353, 359, 367, 373, 587,
];

/// The product of this many of the largest degrees is above 4√p. By Hasse's bound, a curve is supersingular if it or
/// its twist has a point of each of these orders.
pub const WITNESSES: usize = 32;

/// The most points that wait while an isogeny is computed. Each has to be mapped through it.
pub const DEPTH: usize = 3;

/// The shortest chain of its kind to the degree with index `prime`.
///
/// A chain starts from (a, b, a + b) = (1, 2, 3). Each link keeps b (`true`) or a (`false`) as the next a, and takes
/// a + b as the next b. The one that it drops is the difference that an x-only addition needs.
pub fn chain(prime: usize) -> &'static [bool] {
    static CHAINS: LazyLock<Vec<Vec<bool>>> = LazyLock::new(|| DEGREES.iter().copied().map(shortest_chain).collect());
    &CHAINS[prime]
}

fn shortest_chain(degree: u32) -> Vec<bool> {
    // Euclid's algorithm runs a chain backwards. The degree is prime, so every start ends at (1, 2).
    let ending_with = |mut a: u32| {
        let (mut b, mut links) = (degree - a, Vec::new());
        while b > 2 {
            links.push(b - a < a);
            (a, b) = (a.min(b - a), a.max(b - a));
        }
        links.reverse();
        links
    };
    (degree / 3..=degree / 2).map(ending_with).min_by_key(Vec::len).expect("the degree is at least 3")
}
