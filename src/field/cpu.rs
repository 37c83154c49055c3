//! Arithmetic modulo the primes of Starknet's hashes and of CSIDH, with a type for each, on top of `crypto-bigint`. None of it is constant-time.

use std::fmt::{self, Debug};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};
use crypto_bigint::{U256, U512, Uint, const_monty_params};
use num_bigint::BigUint;

use super::Prime;

/// An element of a prime field. Words are little-endian, and hold the true value, never its Montgomery form.
pub trait Field:
    Copy
    + Eq
    + Debug
    + From<u32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + 'static
{
    const PRIME: Prime;
    const ZERO: Self;
    const ONE: Self;

    /// Takes any number of words. `None` unless their value is below the modulus.
    fn from_words(words: &[u32]) -> Option<Self>;

    /// Fills `words`, of which there must be `PRIME.words()`.
    fn write_words(self, words: &mut [u32]);

    fn to_words(self) -> Vec<u32> {
        let mut words = vec![0; Self::PRIME.words()];
        self.write_words(&mut words);
        words
    }

    /// `None` unless `value` is below the modulus.
    fn from_integer(value: &BigUint) -> Option<Self> {
        Self::from_words(&value.to_u32_digits())
    }

    /// `value` modulo the prime.
    fn reduce(value: &BigUint) -> Self {
        Self::from_integer(&(value % Self::PRIME.modulus())).expect("the value is reduced")
    }

    fn to_integer(self) -> BigUint {
        BigUint::new(self.to_words())
    }

    fn square(self) -> Self {
        self * self
    }

    /// 0⁰ is 1.
    fn pow(self, exponent: &BigUint) -> Self {
        let step = |power: Self, bit| if exponent.bit(bit) { power.square() * self } else { power.square() };
        (0..exponent.bits()).rev().fold(Self::ONE, step)
    }

    /// `None` for zero. It costs a full power, so prefer [`invert_all`] for several elements.
    fn invert(self) -> Option<Self> {
        (self != Self::ZERO).then(|| self.pow(&(Self::PRIME.modulus() - 2u8)))
    }
}

/// Inverts every element, for one inversion and three products each (Montgomery's trick). Zeros stay zero.
pub fn invert_all<F: Field>(elements: &mut [F]) {
    let mut product = F::ONE;
    let mut before = Vec::with_capacity(elements.len());
    for &element in elements.iter().filter(|element| **element != F::ZERO) {
        before.push(product);
        product *= element;
    }
    let mut inverse = product.invert().expect("no factor is zero");
    for (element, before) in elements.iter_mut().rev().filter(|element| **element != F::ZERO).zip(before.iter().rev()) {
        (*element, inverse) = (inverse * *before, inverse * *element);
    }
}

pub trait Modulus<const LIMBS: usize>: ConstMontyParams<LIMBS> {
    const PRIME: Prime;
}

/// The one implementation of [`Field`]. Its operations are never inlined, which keeps the WASM small.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element<M: Modulus<LIMBS>, const LIMBS: usize>(ConstMontyForm<M, LIMBS>);

macro_rules! field {
    ($name:ident, $modulus:ident, $uint:ty) => {
        const_monty_params!($modulus, $uint, Prime::$name.hex());

        impl Modulus<{ <$uint>::LIMBS }> for $modulus {
            const PRIME: Prime = Prime::$name;
        }

        pub type $name = Element<$modulus, { <$uint>::LIMBS }>;
    };
}

field!(Stark252, Stark252Modulus, U256);
field!(Csidh512, Csidh512Modulus, U512);

impl<M: Modulus<LIMBS>, const LIMBS: usize> Field for Element<M, LIMBS> {
    const PRIME: Prime = M::PRIME;
    const ZERO: Self = Element(ConstMontyForm::ZERO);
    const ONE: Self = Element(ConstMontyForm::ONE);

    #[inline(never)]
    fn from_words(words: &[u32]) -> Option<Self> {
        let (words, excess) = words.split_at(words.len().min(M::PRIME.words()));
        let mut value = Uint::<LIMBS>::ZERO;
        bytemuck::cast_slice_mut(value.as_mut_words())[..words.len()].copy_from_slice(words);
        let fits = excess.iter().all(|&word| word == 0) && value.cmp_vartime(M::PARAMS.modulus()).is_lt();
        fits.then(|| Element(ConstMontyForm::new(&value)))
    }

    #[inline(never)]
    fn write_words(self, words: &mut [u32]) {
        words.copy_from_slice(bytemuck::cast_slice(self.0.retrieve().as_words()));
    }
}

impl<M: Modulus<LIMBS>, const LIMBS: usize> From<u32> for Element<M, LIMBS> {
    fn from(value: u32) -> Self {
        Self::from_words(&[value]).expect("every modulus has more than 32 bits")
    }
}

impl<M: Modulus<LIMBS>, const LIMBS: usize> Debug for Element<M, LIMBS> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:#x}", self.to_integer())
    }
}

impl<M: Modulus<LIMBS>, const LIMBS: usize> Neg for Element<M, LIMBS> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $assign:ident, $assign_method:ident) => {
        impl<M: Modulus<LIMBS>, const LIMBS: usize> $operator for Element<M, LIMBS> {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: Self) -> Self {
                Element(ConstMontyForm::$method(&self.0, &other.0))
            }
        }

        impl<M: Modulus<LIMBS>, const LIMBS: usize> $assign for Element<M, LIMBS> {
            fn $assign_method(&mut self, other: Self) {
                *self = $operator::$method(*self, other);
            }
        }
    };
}

operator!(Add, add, AddAssign, add_assign);
operator!(Sub, sub, SubAssign, sub_assign);
operator!(Mul, mul, MulAssign, mul_assign);
