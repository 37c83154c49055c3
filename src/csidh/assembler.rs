//! The instructions of the machine in `shaders/csidh/machine.wgsl`, and a writer of them.
//!
//! Every register holds a pair (x, z) of field elements, and the only instruction multiplies two pairs half by half.

use crate::wgsl::Wgsl;

/// What one half of an operand is. The values are those that the machine reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    X,
    Z,
    Sum,
    Difference,
}

/// A register, and how an instruction reads it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    pub register: u32,
    halves: [Half; 2],
    /// For a left operand: the halves that come from the register. Any other is that of [`LAST`].
    loaded: Halves,
}

/// A set of the halves of a register.
pub type Halves = u32;
pub const ONLY_X: Halves = 1;
pub const ONLY_Z: Halves = 2;
pub const BOTH: Halves = 3;

pub const fn register(register: usize) -> Pair {
    Pair { register: register as u32, halves: [Half::X, Half::Z], loaded: if register == 0 { 0 } else { BOTH } }
}

/// The result of the last instruction, which stays in the GPU's own registers.
pub const LAST: Pair = register(0);

/// An instruction has three register numbers of this many bits: left, right and target.
pub const REGISTER_BITS: u32 = 5;
/// Then come the four halves of the operands, of two bits each, and these flags.
pub const HALVES_SHIFT: u32 = 3 * REGISTER_BITS;
pub const LOAD_X: u32 = 1 << (HALVES_SHIFT + 8);
pub const LOAD_Z: u32 = LOAD_X << 1;
pub const STORE_X: u32 = LOAD_X << 2;
pub const STORE_Z: u32 = LOAD_X << 3;
/// Both halves of the result become x - z, before it is stored.
pub const SUBTRACT: u32 = LOAD_X << 4;
/// The walk is told which halves of the result are zero.
pub const TEST: u32 = LOAD_X << 5;
pub const RETURN: u32 = LOAD_X << 6;

impl Pair {
    pub const fn read(self, first: Half, second: Half) -> Pair {
        Pair { halves: [first, second], ..self }
    }

    pub const fn twice(self, half: Half) -> Pair {
        self.read(half, half)
    }

    /// (x + z, x - z).
    pub const fn mixed(self) -> Pair {
        self.read(Half::Sum, Half::Difference)
    }

    pub const fn swapped(self) -> Pair {
        self.read(self.halves[1], self.halves[0])
    }

    /// One half of this register, beside the other half of [`LAST`].
    pub const fn beside_last(self, loaded: Halves) -> Pair {
        Pair { loaded, ..self }
    }
}

#[derive(Default)]
pub struct Assembler {
    pub code: Vec<u32>,
    /// Where each routine starts.
    pub entries: Vec<usize>,
    pub constants: Wgsl,
}

impl Assembler {
    /// `LAST = left × right`.
    pub fn mul(&mut self, left: Pair, right: Pair) -> &mut Self {
        let [[a, b], [c, d]] = [left.halves, right.halves];
        let halves = a as u32 | (b as u32) << 2 | (c as u32) << 4 | (d as u32) << 6;
        let registers = left.register | right.register << REGISTER_BITS;
        self.code.push(registers | halves << HALVES_SHIFT | (left.loaded * LOAD_X));
        self
    }

    pub fn square(&mut self, pair: Pair) -> &mut Self {
        self.mul(pair, pair)
    }

    /// Adds `bits` to the latest instruction.
    pub fn flag(&mut self, bits: u32) -> &mut Self {
        *self.code.last_mut().expect("a routine starts with a product") |= bits;
        self
    }

    pub fn store(&mut self, halves: Halves, target: Pair) -> &mut Self {
        self.flag((halves * STORE_X) | target.register << (2 * REGISTER_BITS))
    }

    pub fn keep_in(&mut self, target: Pair) -> &mut Self {
        self.store(BOTH, target)
    }

    pub fn constant(&mut self, name: &str, value: u32) {
        self.constants = std::mem::take(&mut self.constants).constant(name, value);
    }

    /// Writes `count` routines. The kernel calls them as `name`, `name + 1` and so on.
    pub fn routines(&mut self, name: &str, count: usize, write: fn(&mut Assembler, usize)) {
        self.constant(name, self.entries.len() as u32);
        for index in 0..count {
            self.entries.push(self.code.len());
            write(self, index);
            self.flag(RETURN);
        }
    }
}
