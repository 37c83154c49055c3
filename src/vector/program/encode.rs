//! Turns a program into the instructions of `program.wgsl`.
//!
//! Vectors hold true values, and each Montgomery product divides by R. So a value on the GPU is the true one times
//! R^(1 − debt), where an input's debt is 1 and a product's is the sum of its factors'. A constant can be stored with any
//! debt, which mostly saves the products that would convert to the held form and back.

use num_bigint::BigUint;

use super::Program;
use super::term::{Operator, Term};
use crate::field::Arithmetic;
use crate::field::limbs::Layout;
use crate::wgsl::Wgsl;

/// The values that a thread can keep. No expression within the limits needs more.
const STACK: usize = 12;

/// Where an operand comes from, if not from one of the four bindings.
const FROM_TABLE: u32 = 4;
const FROM_STACK: u32 = 5;
const FROM_ACCUMULATOR: u32 = 6;

const REPLACE: u32 = 0;
const ADD: u32 = 1;
const SUBTRACT: u32 = 2;
const SUBTRACT_FROM: u32 = 3;
const MULTIPLY: u32 = 4;

pub fn constants(wgsl: Wgsl) -> Wgsl {
    let origins = [("FROM_TABLE", FROM_TABLE), ("FROM_STACK", FROM_STACK), ("FROM_ACCUMULATOR", FROM_ACCUMULATOR)];
    let actions = [("REPLACE", REPLACE), ("ADD", ADD), ("SUBTRACT_FROM", SUBTRACT_FROM), ("MULTIPLY", MULTIPLY)];
    origins.iter().chain(&actions).fold(wgsl.constant("STACK", STACK), |wgsl, &(name, code)| wgsl.constant(name, code))
}

pub struct Encoder<'a> {
    program: &'a Program,
    /// Those of the inputs.
    lengths: &'a [usize],
    field: Arithmetic,
    /// R and 1/R. Without them, the debt of everything is 0.
    factors: Option<[Vec<u32>; 2]>,
    /// Those of the locals.
    debts: Vec<i32>,
    pub instructions: Vec<[u32; 4]>,
    pub tables: Vec<u32>,
}

impl<'a> Encoder<'a> {
    pub fn encode(program: &'a Program, layout: &Layout, lengths: &'a [usize]) -> Encoder<'a> {
        let (field, factor) = (Arithmetic::new(layout.prime), layout.encode(&1u8.into()));
        let inverse = |factor: &BigUint| field.element(&factor.modinv(&layout.modulus).expect("R is a power of two"));
        let factors = layout.montgomery.then(|| [field.element(&factor), inverse(&factor)]);
        let (debts, instructions, tables) = Default::default();
        let mut encoder = Encoder { program, lengths, field, factors, debts, instructions, tables };
        for (slot, local) in program.locals.iter().enumerate() {
            let debt = encoder.compute(local, 0, slot);
            encoder.debts.push(debt);
            encoder.save(slot);
        }
        for (lane, output) in program.outputs.iter().enumerate() {
            let wanted = layout.montgomery.into();
            let debt = encoder.compute(output, wanted, program.locals.len());
            encoder.settle(debt, wanted);
            encoder.mark((lane + 1) << 16);
        }
        encoder
    }

    fn push(&mut self, action: u32, origin: u32, [a, b, c]: [usize; 3]) {
        self.instructions.push([origin | action << 4, a as u32, b as u32, c as u32]);
    }

    /// Adds to what the last instruction does with its result.
    fn mark(&mut self, flags: usize) {
        self.instructions.last_mut().expect("a term has an instruction")[0] |= flags as u32;
    }

    fn save(&mut self, slot: usize) {
        assert!(slot < STACK, "the stack is too small");
        self.mark((slot + 1) << 8);
    }

    /// The debt of an operand, unless it can take any.
    fn debt(&self, operand: &Term) -> Option<i32> {
        match *operand {
            Term::Element { .. } => Some(self.factors.is_some().into()),
            Term::Local(slot) => Some(self.debts[slot]),
            _ => None,
        }
    }

    /// One instruction. Gives the operand's debt, which is `wanted` if it can be.
    fn apply(&mut self, action: u32, operand: &Term, wanted: i32) -> i32 {
        let from = self.tables.len();
        match operand {
            Term::Constant(value) => {
                self.tables.extend(self.field.element(value));
                self.push(action, FROM_TABLE, [0, 0, from]);
            }
            Term::Table { entries, shift, mask } => {
                self.tables.extend_from_slice(entries);
                self.push(action, FROM_TABLE, [*shift as usize, *mask as usize, from]);
            }
            &Term::Element { label, lane } => {
                let (at, source) = self.program.source(label);
                let binding = (at << self.program.paired()) as u32;
                self.push(action, binding, [source.stride, source.start + lane, self.lengths[source.input]]);
            }
            &Term::Local(slot) => self.push(action, FROM_STACK, [slot, 0, 0]),
            _ => unreachable!("it is no single operand"),
        }
        if let Some(factors) = self.factors.as_ref().filter(|_| self.tables.len() > from) {
            let mut factor = factors[usize::from(wanted > 1)].clone();
            self.field.pow(&mut factor, &wanted.abs_diff(1).into());
            self.field.mul(&mut self.tables[from..], &factor);
        }
        self.debt(operand).unwrap_or(wanted)
    }

    /// Changes the accumulator's debt.
    fn settle(&mut self, debt: i32, wanted: i32) -> i32 {
        if debt != wanted {
            self.apply(MULTIPLY, &1u8.into(), wanted - debt);
        }
        wanted
    }

    /// Leaves `term` in the accumulator, using the stack from the slot `free` up. Gives its debt, which is `wanted` where
    /// that costs nothing.
    fn compute(&mut self, term: &Term, wanted: i32, free: usize) -> i32 {
        match term {
            Term::Binary(operator, sides, _) => self.binary(*operator, sides, wanted, free),
            Term::Power(power) => {
                let (base, exponent) = &**power;
                let mut debt = self.compute(base, 0, free);
                if *exponent != 2u8.into() || debt.abs() > 4 {
                    debt = self.settle(debt, 0);
                    self.save(free);
                }
                for bit in (0..exponent.bits() - 1).rev() {
                    self.push(MULTIPLY, FROM_ACCUMULATOR, [0; 3]);
                    if exponent.bit(bit) {
                        self.push(MULTIPLY, FROM_STACK, [free, 0, 0]);
                    }
                }
                2 * debt
            }
            operand => self.apply(REPLACE, operand, wanted),
        }
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Term; 2], wanted: i32, free: usize) -> i32 {
        // The side that needs more of the stack goes first, and a constant last.
        let rank = |side: &Term| (side.need(), self.debt(side).is_some());
        let is_swapped = rank(right) > rank(left);
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        let is_product = operator == Operator::Multiply;
        let mut debt = self.compute(first, if is_product { 0 } else { wanted }, free);
        let action = |is_swapped| match operator {
            Operator::Multiply => MULTIPLY,
            Operator::Add => ADD,
            Operator::Subtract if is_swapped => SUBTRACT_FROM,
            Operator::Subtract => SUBTRACT,
        };
        if second.need() == 0 {
            if is_product {
                return debt + self.apply(MULTIPLY, second, wanted - debt);
            }
            debt = self.settle(debt, self.debt(second).unwrap_or(debt));
            return self.apply(action(is_swapped), second, debt);
        }
        self.save(free);
        let other = self.compute(second, if is_product { wanted - debt } else { debt }, free + 1);
        debt = if is_product { debt + other } else { self.settle(other, debt) };
        self.push(action(!is_swapped), FROM_STACK, [free, 0, 0]);
        debt
    }
}
