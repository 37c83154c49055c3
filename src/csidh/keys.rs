//! Private keys and curves, checked, with the byte formats of the reference implementation and CIRCL.

use std::sync::LazyLock;

use num_bigint::BigUint;

use super::params::{DEGREES, PRIMES, WITNESSES};
use crate::error::{Code, Error, Result};
use crate::field::Prime;
use crate::field::cpu::{Csidh512 as Fp, Field};

/// The most keys in one call.
pub const MAX_KEYS: usize = 1 << 18;

/// A private key: how many isogenies of each degree to take. A negative one has its kernel on the twist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exponents(pub [i8; PRIMES]);

impl Exponents {
    pub const BYTES: usize = PRIMES / 2;
    /// The widest range around zero that fits the byte format.
    pub const MAX_BOUND: u8 = 7;

    /// The orders that validation looks for.
    pub(super) const WITNESS: Exponents = {
        let (mut exponents, mut prime) = ([0; PRIMES], PRIMES - WITNESSES);
        while prime < PRIMES {
            exponents[prime] = 1;
            prime += 1;
        }
        Exponents(exponents)
    };

    /// `exponent` for the primes with these indices, and 0 for the others.
    pub(super) fn sparse(primes: &[usize], exponent: i8) -> Exponents {
        Exponents(std::array::from_fn(|prime| if primes.contains(&prime) { exponent } else { 0 }))
    }

    /// Uniform in `-bound..=bound`, from the platform's cryptographic generator.
    pub fn random(bound: u8) -> Result<Exponents> {
        let choices = 2 * bound + 1;
        let mut exponents = Vec::with_capacity(PRIMES);
        while exponents.len() < PRIMES {
            let mut bytes = [0; 96];
            getrandom::fill(&mut bytes).map_err(|error| {
                Error::new(Code::SelfTest, format!("The platform gave no random bytes ({error}). Use HTTPS."))
            })?;
            let unbiased = bytes.into_iter().filter(|&byte| byte < u8::MAX / choices * choices);
            exponents.extend(unbiased.map(|byte| (byte % choices) as i8 - bound as i8));
        }
        Ok(Exponents(std::array::from_fn(|prime| exponents[prime])))
    }

    /// Each byte holds two signed exponents, the one of the smaller prime in its high half.
    pub fn from_bytes(bytes: &[u8; Self::BYTES]) -> Exponents {
        Exponents(std::array::from_fn(|prime| (bytes[prime / 2] << (prime % 2 * 4)) as i8 >> 4))
    }

    /// `place` names the key if an exponent does not fit.
    pub fn to_bytes(&self, place: &str) -> Result<[u8; Self::BYTES]> {
        if let Some(prime) = self.0.iter().position(|exponent| !(-8..8).contains(exponent)) {
            let problem = format!("is {}, but the byte format holds -8 to 7. Pass the array itself.", self.0[prime]);
            return Err(Error::invalid(format!("{place}[{prime}]"), problem));
        }
        Ok(std::array::from_fn(|at| (self.0[2 * at] << 4 | self.0[2 * at + 1] & 15) as u8))
    }

    pub(super) fn isogenies(&self) -> u32 {
        self.0.iter().map(|exponent| u32::from(exponent.unsigned_abs())).sum()
    }

    /// About how many products the action takes: some for each point that it samples, and some for each isogeny.
    pub(super) fn products(&self) -> u32 {
        let points = |sign: i32| self.0.iter().map(|&exponent| sign * i32::from(exponent)).fold(0, i32::max) as u32;
        let isogenies = |(exponent, degree): (&i8, u32)| u32::from(exponent.unsigned_abs()) * (7 * degree + 250);
        1_000 + 7_000 * (points(1) + points(-1)) + self.0.iter().zip(DEGREES).map(isogenies).sum::<u32>()
    }

    /// Orders actions by the time that the kernel may take. Points often lack a small order, so those who want many of
    /// one take long, and unpredictably so.
    pub(super) fn effort(&self) -> u32 {
        let (mut points, mut isogenies) = ([0.0f32; 2], 0);
        for (&exponent, degree) in self.0.iter().zip(DEGREES).filter(|(exponent, _)| **exponent != 0) {
            let (count, side) = (exponent.unsigned_abs(), usize::from(exponent < 0));
            points[side] = points[side].max((f32::from(count) + 0.3) * degree as f32 / (degree as f32 - 1.3));
            isogenies += u32::from(count) * (4 * degree + 400);
        }
        isogenies + (12_000.0 * (points[0] + points[1])) as u32
    }
}

/// The curve y² = x³ + Ax² + x, which is not singular. It is held as in a public key: A × 2^512 modulo the prime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Curve(pub(super) [u32; 16]);

struct Constants {
    modulus: Vec<u32>,
    radix: Fp,
    inverse_radix: Fp,
    /// A = 2 and A = -2.
    singular: [Curve; 2],
}

static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| {
    let radix = Fp::reduce(&(BigUint::from(1u8) << 512));
    Constants {
        modulus: Prime::Csidh512.modulus().to_u32_digits(),
        radix,
        inverse_radix: radix.invert().expect("the prime is odd"),
        singular: [radix + radix, -radix - radix].map(Curve::holding),
    }
});

impl Curve {
    pub const BYTES: usize = 64;
    /// y² = x³ + x, where public keys start.
    pub const BASE: Curve = Curve([0; 16]);

    fn holding(value: Fp) -> Curve {
        let mut words = [0; 16];
        value.write_words(&mut words);
        Curve(words)
    }

    /// How a public key holds the number 2.
    pub(super) fn two() -> [u32; 16] {
        CONSTANTS.singular[0].0
    }

    pub(super) fn new(coefficient: Fp) -> Curve {
        Curve::holding(coefficient * CONSTANTS.radix)
    }

    pub(super) fn a(&self) -> Fp {
        Fp::from_words(&self.0).expect("a curve is reduced") * CONSTANTS.inverse_radix
    }

    pub fn coefficient(&self) -> BigUint {
        self.a().to_integer()
    }

    fn unless_singular(self, place: &str) -> Result<Curve> {
        if CONSTANTS.singular.contains(&self) {
            return Err(Error::invalid(place, "has A = ±2, which is a singular curve. Ask its owner for a valid key."));
        }
        Ok(self)
    }

    /// `place` names the key in errors.
    pub fn from_bytes(place: &str, bytes: &[u8; Self::BYTES]) -> Result<Curve> {
        let words: [u32; 16] = bytemuck::cast(*bytes);
        if words.iter().rev().ge(CONSTANTS.modulus.iter().rev()) {
            return Err(Error::invalid(place, "is not below the prime. Check that its bytes are little-endian."));
        }
        Curve(words).unless_singular(place)
    }

    pub fn from_coefficient(place: &str, coefficient: &BigUint) -> Result<Curve> {
        let outside = || Error::invalid(place, "is not below the prime. Give A from 0 to csidh.modulus - 1.");
        Curve::new(Fp::from_integer(coefficient).ok_or_else(outside)?).unless_singular(place)
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        bytemuck::cast(self.0)
    }
}
