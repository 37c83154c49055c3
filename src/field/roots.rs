//! A field's roots of unity, which follow from its generator.

use std::cell::OnceCell;

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::Prime;
use super::primality::jacobi;
use crate::error::{Error, Result};

/// No vector has more than 2^this elements.
const MOST_BITS: u32 = 28;

pub struct Roots {
    pub prime: Prime,
    /// It is no square, so its powers include every root whose order is a power of two.
    pub generator: BigUint,
    /// The root of order 2^`table_bits`, and its logarithm to the base of [`Roots::least`]'s.
    top: OnceCell<(BigUint, u32)>,
}

impl Roots {
    /// With the least element that is no square.
    pub fn least(prime: Prime) -> Roots {
        let modulus = prime.modulus();
        let generator = (2..u32::MAX).map(BigUint::from).find(|value| jacobi(value, &modulus) == -1);
        Roots { prime, generator: generator.expect("half the elements are no squares"), top: OnceCell::new() }
    }

    /// With the generator that goes with the prime's name.
    pub fn usual(prime: Prime) -> Roots {
        match Prime::NAMED.iter().find(|named| named.0 == prime).and_then(|named| named.1) {
            Some(generator) => Roots { prime, generator: generator.into(), top: OnceCell::new() },
            None => Roots::least(prime),
        }
    }

    pub fn new(prime: Prime, generator: BigUint) -> Result<Roots> {
        let problem = match prime.modulus() {
            _ if generator.is_zero() => "is zero, which generates nothing",
            modulus if generator >= modulus => "is not below the modulus",
            modulus if jacobi(&generator, &modulus) == 1 => "is a square, so its roots of unity have too low an order",
            _ => return Ok(Roots { prime, generator, top: OnceCell::new() }),
        };
        let mend = format!("Give a non-square, such as {}, or leave it out.", Roots::least(prime).generator);
        Err(Error::invalid("generator", format!("{problem}. {mend}")))
    }

    /// The factors of two in p − 1.
    pub fn two_adicity(&self) -> u32 {
        (self.prime.modulus() - 1u8).trailing_zeros().unwrap_or(0) as u32
    }

    /// The order of the roots that the longest transform needs is 2^this.
    pub fn table_bits(&self) -> u32 {
        self.two_adicity().min(MOST_BITS)
    }

    /// Refuses the argument at `place`, unless there is a root of order 2^`bits`.
    pub fn check(&self, place: &str, bits: u32) -> Result<()> {
        let (most, name) = (self.two_adicity(), self.prime.name());
        if bits <= most {
            return Ok(());
        }
        let cause = format!("needs a root of unity of order 2^{bits}, which does not divide p − 1");
        Err(Error::invalid(place, format!("{cause}. The field {name} allows at most 2^{most} points.")))
    }

    fn power_of_generator(&self, bits: u32) -> BigUint {
        let modulus = self.prime.modulus();
        self.generator.modpow(&(&modulus >> bits), &modulus)
    }

    /// generator^((p − 1)/2^`bits`), for `bits` up to the two-adicity.
    pub fn root(&self, bits: u32) -> BigUint {
        match self.table_bits().checked_sub(bits) {
            Some(squarings) => squared(&self.top().0, squarings, &self.prime.modulus()),
            None => self.power_of_generator(bits),
        }
    }

    /// The odd power that turns the roots of [`Roots::least`] into these, up to the order 2^`table_bits`. So one table
    /// serves every generator.
    pub fn turn(&self) -> u32 {
        self.top().1
    }

    fn top(&self) -> &(BigUint, u32) {
        self.top.get_or_init(|| {
            let (modulus, bits) = (self.prime.modulus(), self.table_bits());
            let (root, base) = (self.power_of_generator(bits), Roots::least(self.prime).power_of_generator(bits));
            // Each bit that is found clears the lowest one that is left in the logarithm of `rest`.
            let (mut rest, mut step, mut negated) = (root.clone(), base, 0u32);
            for bit in 0..bits {
                if !squared(&rest, bits - 1 - bit, &modulus).is_one() {
                    (rest, negated) = (rest * &step % &modulus, negated | 1 << bit);
                }
                step = squared(&step, 1, &modulus);
            }
            (root, negated.wrapping_neg())
        })
    }
}

fn squared(value: &BigUint, times: u32, modulus: &BigUint) -> BigUint {
    (0..times).fold(value.clone(), |value, _| &value * &value % modulus)
}
