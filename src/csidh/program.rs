//! The curve formulas, as routines for the machine in `shaders/csidh/machine.wgsl`.
//!
//! Every register holds a pair (x, z) of field elements, and the only instruction multiplies two pairs half by half.
//! `cpu.rs` has the same formulas in ordinary notation.

use super::params::{DEGREES, DEPTH, PRIMES, chain};
use crate::field::Prime;
use crate::wgsl::Wgsl;

/// A register, and how an instruction reads or writes it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pair {
    register: u32,
    flags: u32,
}

const fn register(register: u32) -> Pair {
    Pair { register, flags: 0 }
}

/// The result of the last instruction, which stays in the GPU's own registers.
const LAST: Pair = register(0);
/// (A + 2 : A - 2).
const CURVE: Pair = register(1);
/// The latest sampled point.
const SEED: Pair = register(2);
/// 1, and the base of a power.
const POWER: Pair = register(3);
/// The number 2 as a public key holds it, which turns A/2 into a key.
const SCALE: Pair = register(4);
/// The point that is being multiplied, or the kernel.
const POINT: Pair = register(5);
/// Multiples of `POINT`.
const EVEN: Pair = register(6);
const ODD: Pair = register(7);
const SCRATCH: Pair = register(8);
/// The products of x + z and of x - z over half the kernel.
const PRODUCTS: Pair = register(9);
pub const REGISTERS: usize = 10 + 2 * DEPTH;

/// A point that waits for its turn.
fn waiting(level: usize) -> Pair {
    register(10 + 2 * level as u32)
}

/// The factors that an isogeny has gathered for a waiting point.
fn factors(level: usize) -> Pair {
    register(11 + 2 * level as u32)
}

// An instruction has three 4-bit register numbers (left, right, target), and then these flags.
const MIX_LEFT: u32 = 1 << 12;
const MIX_RIGHT: u32 = 1 << 13;
const X_FROM_Z: u32 = 1 << 14;
const Z_FROM_X: u32 = 1 << 15;
const STORE_X: u32 = 1 << 16;
const STORE_Z: u32 = 1 << 17;
const TEST: u32 = 1 << 18;
const RETURN: u32 = 1 << 19;
const _: () = assert!(REGISTERS <= 16);

const ONES: Pair = POWER.xx();

impl Pair {
    const fn with(self, flags: u32) -> Pair {
        Pair { flags: self.flags | flags, ..self }
    }

    /// (x + z, x - z).
    const fn mixed(self) -> Pair {
        self.with(MIX_RIGHT)
    }

    /// (z, x). This and the next two are for the right operand only, and come after mixing.
    const fn swapped(self) -> Pair {
        self.with(X_FROM_Z | Z_FROM_X)
    }

    const fn xx(self) -> Pair {
        self.with(Z_FROM_X)
    }

    const fn zz(self) -> Pair {
        self.with(X_FROM_Z)
    }
}

/// The table that the kernel reads, and the WGSL constants that index it.
pub struct Program {
    /// The degrees, then the address of each routine, then the instructions.
    pub words: Vec<u32>,
    pub constants: Wgsl,
}

#[derive(Default)]
struct Assembler {
    code: Vec<u32>,
    entries: Vec<usize>,
    constants: Wgsl,
}

impl Assembler {
    /// `LAST = left × right`.
    fn mul(&mut self, left: Pair, right: Pair) -> &mut Self {
        debug_assert!(left.flags & !MIX_RIGHT == 0 && (right.register != 0 || left.register == 0));
        let mix = if left.flags == 0 { 0 } else { MIX_LEFT };
        self.code.push(left.register | right.register << 4 | mix | right.flags);
        self
    }

    fn square(&mut self, pair: Pair) -> &mut Self {
        self.mul(pair, pair)
    }

    /// Adds `bits` to the latest instruction.
    fn flag(&mut self, bits: u32) {
        *self.code.last_mut().expect("a routine starts with a product") |= bits;
    }

    fn store(&mut self, halves: u32, target: Pair) {
        self.flag(halves | target.register << 8);
    }

    fn keep_in(&mut self, target: Pair) {
        self.store(STORE_X | STORE_Z, target);
    }

    fn copy(&mut self, source: Pair, target: Pair) {
        self.mul(source, ONES).keep_in(target);
    }

    /// Leaves a pair that, mixed, is `XPoint::cross` of the two.
    fn cross(&mut self, left: Pair, right: Pair) -> &mut Self {
        self.mul(left.mixed(), right.mixed().swapped())
    }

    fn add(&mut self, left: Pair, right: Pair, difference: Pair, target: Pair) {
        self.cross(left, right).square(LAST.mixed()).mul(LAST, difference.swapped()).keep_in(target);
    }

    /// Does not leave its result in `LAST`.
    fn double(&mut self, point: Pair, target: Pair) {
        self.square(point.mixed()).keep_in(SCRATCH);
        self.mul(LAST, CURVE).mul(LAST.mixed(), SCRATCH.mixed()).store(STORE_Z, target);
        self.mul(SCRATCH, SCRATCH.swapped()).mul(LAST, CURVE.mixed().swapped()).store(STORE_X, target);
    }

    /// `POINT` times one degree.
    fn multiply(&mut self, prime: usize) {
        let links = chain(prime);
        let (mut a, mut b, mut sum) = (POINT, EVEN, ODD);
        self.double(a, b);
        self.add(b, a, a, if links.is_empty() { POINT } else { sum });
        for (at, &keep_b) in links.iter().enumerate() {
            let (kept, dropped) = if keep_b { (b, a) } else { (a, b) };
            self.add(LAST, kept, dropped, if at + 1 == links.len() { POINT } else { dropped });
            (a, b, sum) = (kept, sum, dropped);
        }
    }

    /// With (1, w) in `POWER`, a Montgomery ladder that leaves w^((p - 3)/2) and the Legendre symbol of w. Their
    /// product is 1/w.
    fn power(&mut self) -> &mut Self {
        let exponent = (Prime::Csidh512.modulus() - 3u8) >> 1u8;
        let mut pair = POWER;
        for bit in (0..exponent.bits()).rev() {
            self.mul(pair, if exponent.bit(bit) { pair.zz() } else { pair.xx() });
            pair = LAST;
        }
        self
    }

    /// Takes one multiple of the kernel into the running products. `at_hand` holds it too, and may be `LAST`.
    fn gather(&mut self, at_hand: Pair, multiple: Pair, depth: usize) {
        let so_far = |products| if multiple == POINT { ONES } else { products };
        self.mul(at_hand.mixed(), so_far(PRODUCTS)).keep_in(PRODUCTS);
        for level in 0..depth {
            self.cross(multiple, waiting(level)).mul(LAST.mixed(), so_far(factors(level))).keep_in(factors(level));
        }
    }

    /// Maps the waiting points, and raises `PRODUCTS` to the eighth power.
    fn map(&mut self, depth: usize) {
        for level in 0..depth {
            self.square(factors(level)).mul(LAST, waiting(level)).keep_in(waiting(level));
        }
        self.square(PRODUCTS).square(LAST).square(LAST).keep_in(PRODUCTS);
    }

    fn codomain(&mut self, prime: usize) {
        let (degree, mut pair) = (DEGREES[prime], CURVE);
        for bit in (0..degree.ilog2()).rev() {
            self.square(std::mem::replace(&mut pair, LAST));
            if degree >> bit & 1 == 1 {
                self.mul(LAST, CURVE);
            }
        }
        self.mul(LAST, PRODUCTS).keep_in(CURVE);
    }

    fn constant(&mut self, name: &str, value: u32) {
        self.constants = std::mem::take(&mut self.constants).constant(name, value);
    }

    /// Writes `count` routines. The kernel calls them as `name`, `name + 1` and so on.
    fn routines(&mut self, name: &str, count: usize, write: fn(&mut Assembler, usize)) {
        self.constant(name, (PRIMES + self.entries.len()) as u32);
        for index in 0..count {
            self.entries.push(self.code.len());
            write(self, index);
            self.flag(RETURN);
        }
    }

    fn walk_routines(&mut self) {
        // `CURVE` starts as (A, 2).
        self.routines("DO_START", 1, |code, _| code.copy(CURVE.mixed(), CURVE));
        // Iterating x -> ((x + 1)/(x - 1))² gives points that are as good as random.
        self.routines("DO_SAMPLE", 1, |code, _| {
            code.square(SEED.mixed()).keep_in(SEED);
            code.double(SEED, POINT);
            code.double(POINT, POINT);
        });
        // Twice a point has a square x just if it is on the curve. This tests (1 + symbol, 1 - symbol).
        self.routines("DO_SIDE", 1, |code, _| {
            code.mul(POINT, POINT.swapped()).store(STORE_Z, POWER);
            code.power().store(STORE_Z, POWER);
            code.square(POWER.mixed()).flag(TEST);
        });
        self.routines("DO_TEST", 1, |code, _| code.square(POINT).flag(TEST));
        self.routines("DO_PUSH", DEPTH, |code, level| code.copy(POINT, waiting(level)));
        self.routines("DO_POP", DEPTH, |code, level| code.copy(waiting(level), POINT));
        self.routines("DO_MULTIPLY", PRIMES, Assembler::multiply);
        // Leaves the public key in the x of `POINT`.
        self.routines("DO_FINISH", 1, |code, _| {
            code.copy(CURVE.mixed(), SCRATCH);
            code.mul(LAST, ONES).store(STORE_Z, POWER);
            code.power().mul(LAST, LAST.swapped()).mul(LAST, SCRATCH).mul(LAST, SCALE).keep_in(POINT);
        });
    }

    /// Those that are indexed by depth have a version for each number of waiting points.
    fn isogeny_routines(&mut self) {
        self.routines("DO_FIRST", DEPTH + 1, |code, depth| {
            code.copy(POINT, ODD);
            code.gather(LAST, POINT, depth);
        });
        self.routines("DO_SECOND", DEPTH + 1, |code, depth| {
            code.double(POINT, EVEN);
            code.gather(EVEN, EVEN, depth);
        });
        self.routines("DO_ODD", DEPTH + 1, |code, depth| {
            code.add(EVEN, POINT, ODD, ODD);
            code.gather(LAST, ODD, depth);
        });
        self.routines("DO_EVEN", DEPTH + 1, |code, depth| {
            code.add(ODD, POINT, EVEN, EVEN);
            code.gather(LAST, EVEN, depth);
        });
        self.routines("DO_MAP", DEPTH + 1, Assembler::map);
        self.routines("DO_CODOMAIN", PRIMES, Assembler::codomain);
    }
}

pub fn assemble() -> Program {
    let mut code = Assembler::default();
    let registers =
        [("LAST", LAST), ("CURVE", CURVE), ("SEED", SEED), ("POWER", POWER), ("SCALE", SCALE), ("POINT", POINT)];
    let flags = [
        ("MIX_LEFT", MIX_LEFT),
        ("MIX_RIGHT", MIX_RIGHT),
        ("X_FROM_Z", X_FROM_Z),
        ("Z_FROM_X", Z_FROM_X),
        ("STORE_X", STORE_X),
        ("STORE_Z", STORE_Z),
        ("TEST", TEST),
        ("RETURN", RETURN),
    ];
    for (name, value) in registers.map(|(name, pair)| (name, pair.register)).into_iter().chain(flags) {
        code.constant(name, value);
    }
    code.walk_routines();
    code.isogeny_routines();

    let addresses = code.entries.iter().map(|entry| (PRIMES + code.entries.len() + entry) as u32);
    Program { words: DEGREES.into_iter().chain(addresses).chain(code.code).collect(), constants: code.constants }
}
