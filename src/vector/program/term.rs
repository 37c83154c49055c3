//! What a program computes for each index, as a tree.

use std::ops::{Add, Mul, Sub};
use std::rc::Rc;

use num_bigint::BigUint;
use num_traits::{One, Zero};

use crate::field::Arithmetic;

/// A series is cut into tables of at most 2^this entries.
const TABLE_BITS: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone)]
pub enum Term {
    /// Any integer, taken modulo the prime.
    Constant(Rc<BigUint>),
    /// The entry that some bits of the index choose.
    Table { entries: Rc<Vec<u32>>, shift: u32, mask: u32 },
    /// Of the elements that the [`Source`](super::Source) with this label has for the index, the one at `lane`.
    Element { label: usize, lane: usize },
    /// One of the program's locals.
    Local(usize),
    /// The last is the number of slots that it needs on the stack.
    Binary(Operator, Rc<[Term; 2]>, usize),
    /// The exponent is 2 or more.
    Power(Rc<(Term, BigUint)>),
}

impl<T: Into<BigUint>> From<T> for Term {
    fn from(value: T) -> Term {
        Term::Constant(Rc::new(value.into()))
    }
}

impl Term {
    /// The first `count` elements of a source.
    pub fn lanes(label: usize, count: usize) -> Vec<Term> {
        (0..count).map(|lane| Term::Element { label, lane }).collect()
    }

    /// `first` × `ratio`^index, for indices below 2^`bits`.
    pub fn series(field: &Arithmetic, first: &BigUint, ratio: &BigUint, bits: u32) -> Term {
        let each = bits.div_ceil(bits.div_ceil(TABLE_BITS).max(1)).max(1);
        let (mut first, mut ratio, mut product) = (field.element(first), field.element(ratio), Term::from(1u8));
        for shift in (0..bits.max(1)).step_by(each as usize) {
            let entries = Rc::new(field.powers(&first, &ratio, 1 << each));
            product = product * Term::Table { entries, shift, mask: (1 << each) - 1 };
            first = field.element(&BigUint::one());
            field.pow(&mut ratio, &(1u32 << each).into());
        }
        product
    }

    /// 0⁰ is 1.
    pub fn pow(self, exponent: BigUint) -> Term {
        match exponent.bits() {
            0 => 1u8.into(),
            1 => self,
            _ => Term::Power(Rc::new((self, exponent))),
        }
    }

    /// The slots that it needs on the stack, counting the accumulator, or 0 if it is a single operand.
    pub fn need(&self) -> usize {
        match self {
            Term::Binary(.., need) => *need,
            Term::Power(power) => power.0.need().max(2),
            _ => 0,
        }
    }

    /// The instructions that it takes, about.
    pub fn size(&self) -> usize {
        match self {
            Term::Binary(_, sides, _) => sides[0].size() + sides[1].size(),
            Term::Power(power) => power.0.size() + (power.1.bits() + power.1.count_ones()) as usize,
            _ => 1,
        }
    }

    fn is(&self, test: fn(&BigUint) -> bool) -> bool {
        matches!(self, Term::Constant(value) if test(value))
    }

    pub fn combine(self, operator: Operator, other: Term) -> Term {
        match operator {
            Operator::Multiply if self.is(Zero::is_zero) || other.is(One::is_one) => self,
            Operator::Multiply if other.is(Zero::is_zero) || self.is(One::is_one) => other,
            Operator::Add | Operator::Subtract if other.is(Zero::is_zero) => self,
            Operator::Add if self.is(Zero::is_zero) => other,
            _ => {
                let (left, right) = (self.need(), other.need());
                Term::Binary(operator, Rc::new([self, other]), left.max(right) + usize::from(left == right))
            }
        }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operator:ident),*) => {$(
        impl $trait for Term {
            type Output = Term;

            fn $method(self, other: Term) -> Term {
                self.combine(Operator::$operator, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply);
