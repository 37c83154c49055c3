//! All the routines that a walk calls on the machine in `shaders/csidh/machine.wgsl`.

use super::assembler::Half::{Difference, Sum, X, Z};
use super::assembler::*;
use super::params::{DEGREES, DEPTH, PRIMES};
use super::points::{CONSTANTS, CURVE, ONES, POINT, SEED, waiting};
use crate::field::Prime;
use crate::wgsl::Wgsl;

/// The table that the kernel reads, and the WGSL constants that index it.
pub struct Program {
    /// The degrees, then the address of each routine, then the instructions.
    pub words: Vec<u32>,
    pub constants: Wgsl,
}

impl Assembler {
    /// From w in the z of `LAST`, a Montgomery ladder that leaves w^((p - 3)/2) and the Legendre symbol of w. Their
    /// product is 1/w.
    fn power(&mut self) -> &mut Self {
        let exponent = (Prime::Csidh512.modulus() - 3u8) >> 1u8;
        self.mul(CONSTANTS.beside_last(ONLY_X), LAST.twice(Z));
        for bit in (0..exponent.bits() - 1).rev() {
            self.mul(LAST, LAST.twice(if exponent.bit(bit) { Z } else { X }));
        }
        self
    }
}

pub fn assemble() -> Program {
    let mut code = Assembler::default();
    // The isogenies come first, for each prime with each number of waiting points.
    code.routines("DO_ISOGENY", PRIMES * (DEPTH + 1), |code, at| code.isogeny(at / (DEPTH + 1), at % (DEPTH + 1)));
    // `CURVE` starts as (2, A).
    code.routines("DO_START", 1, |code, _| code.copy(CURVE.mixed(), CURVE));
    // Iterating x -> ((x + 1)/(x - 1))² gives points that are as good as random.
    code.routines("DO_SAMPLE", 1, |code, _| {
        code.square(SEED.mixed()).keep_in(SEED).double(LAST).double(LAST).keep_in(POINT);
    });
    // Twice a point has a square x just if it is on the curve. This tests (1 + symbol, 1 - symbol).
    code.routines("DO_SIDE", 1, |code, _| {
        code.mul(POINT, POINT.swapped()).power().mul(CONSTANTS.beside_last(ONLY_X).mixed(), ONES).flag(TEST);
    });
    code.routines("DO_TEST", 1, |code, _| _ = code.mul(POINT, ONES).flag(TEST));
    code.routines("DO_PUSH", DEPTH, |code, level| code.copy(POINT, waiting(level)));
    code.routines("DO_POP", DEPTH, |code, level| code.copy(waiting(level), POINT));
    code.routines("DO_MULTIPLY", PRIMES, Assembler::multiply);
    // Leaves the public key in the x of `POINT`.
    code.routines("DO_FINISH", 1, |code, _| {
        code.mul(CURVE.twice(Sum), ONES).power().mul(LAST, LAST.swapped());
        code.mul(LAST, CURVE.twice(Difference)).mul(LAST, CONSTANTS.twice(Z)).keep_in(POINT);
    });

    for (name, value) in [
        ("LAST", LAST.register),
        ("CURVE", CURVE.register),
        ("SEED", SEED.register),
        ("CONSTANTS", CONSTANTS.register),
        ("POINT", POINT.register),
        ("REGISTER_BITS", REGISTER_BITS),
        ("HALVES_SHIFT", HALVES_SHIFT),
        ("LOAD_X", LOAD_X),
        ("LOAD_Z", LOAD_Z),
        ("STORE_X", STORE_X),
        ("STORE_Z", STORE_Z),
        ("SUBTRACT", SUBTRACT),
        ("TEST", TEST),
        ("RETURN", RETURN),
    ] {
        code.constant(name, value);
    }
    let addresses = code.entries.iter().map(|entry| (PRIMES + code.entries.len() + entry) as u32);
    Program { words: DEGREES.into_iter().chain(addresses).chain(code.code).collect(), constants: code.constants }
}
