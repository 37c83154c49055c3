//! Writes SHA-256 and RIPEMD-160 as straight-line WGSL for one length of message, with all that is known folded in.
//! It also gives the constants of the hashes that are written by hand.

use std::fmt::{self, Display};

use num_bigint::BigUint;

use crate::wgsl::{Name, Statements};

#[derive(Clone, Copy)]
enum Word {
    Known(u32),
    Named(Name),
}

impl Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Word::Known(value) => write!(out, "{value:#x}u"),
            Word::Named(name) => name.fmt(out),
        }
    }
}

/// A function of three words, bit by bit: on the CPU, and in WGSL.
type Logic = (fn(u32, u32, u32) -> u32, &'static str);

const PARITY: Logic = (|x, y, z| x ^ y ^ z, "X ^ Y ^ Z");
const CHOICE: Logic = (|x, y, z| (x & y) | (!x & z), "Z ^ (X & (Y ^ Z))");
const MAJORITY: Logic = (|x, y, z| (x & y) | (z & (x | y)), "(X & Y) | (Z & (X | Y))");
const OR_NOT: Logic = (|x, y, z| (x | !y) ^ z, "(X | ~Y) ^ Z");

struct Hasher {
    statements: Statements,
    one: Name,
}

impl Hasher {
    fn new() -> Hasher {
        let mut statements = Statements::default();
        Hasher { one: statements.name("hash_one()".into()), statements }
    }

    fn name(&mut self, expression: String) -> Word {
        Word::Named(self.statements.name(expression))
    }

    fn rotate_right(&mut self, word: Word, bits: u32) -> Word {
        match word {
            Word::Known(value) => Word::Known(value.rotate_right(bits)),
            _ => self.name(format!("({word} >> {bits}u) | ({word} << {}u)", 32 - bits)),
        }
    }

    fn shift_right(&mut self, word: Word, bits: u32) -> Word {
        match word {
            Word::Known(value) => Word::Known(value >> bits),
            _ => self.name(format!("{word} >> {bits}u")),
        }
    }

    fn logic(&mut self, (compute, text): Logic, words: [Word; 3]) -> Word {
        if let [Word::Known(x), Word::Known(y), Word::Known(z)] = words {
            return Word::Known(compute(x, y, z));
        }
        let fill = |text: String, (letter, word): (char, Word)| text.replace(letter, &word.to_string());
        self.name("XYZ".chars().zip(words).fold(text.to_owned(), fill))
    }

    /// Adds from left to right, so the terms that are ready last go last. Each is multiplied by `one`: see
    /// `Sums`.
    fn sum(&mut self, terms: &[Word]) -> Word {
        let (one, mut known, mut named) = (self.one, 0u32, Vec::new());
        for &term in terms {
            match term {
                Word::Known(value) => known = known.wrapping_add(value),
                _ => named.push(term),
            }
        }
        let terms = (known != 0 || named.is_empty()).then_some(Word::Known(known)).into_iter().chain(named);
        terms.reduce(|sum, term| self.name(format!("{term} * {one} + {sum}"))).expect("there is a term")
    }

    /// A sum that is left to the adder, which can rotate one of its terms for nothing.
    fn plain_sum(&mut self, a: Word, b: Word) -> Word {
        match (a, b) {
            (Word::Known(a), Word::Known(b)) => Word::Known(a.wrapping_add(b)),
            _ => self.name(format!("{a} + {b}")),
        }
    }

    fn finish(self, name: &str, inputs: usize, outputs: &[Word]) -> String {
        let outputs: Vec<String> = outputs.iter().map(Word::to_string).collect();
        let signature = format!("{name}(message: array<u32, {inputs}>) -> array<u32, {}>", outputs.len());
        self.statements.function(&signature, &format!("array({})", outputs.join(", ")))
    }

    /// SHA-256's big sigma, or its small one, whose third term is a shift.
    fn sigma(&mut self, word: Word, [a, b, c]: [u32; 3], is_small: bool) -> Word {
        let third = if is_small { self.shift_right(word, c) } else { self.rotate_right(word, c) };
        let terms = [self.rotate_right(word, a), self.rotate_right(word, b), third];
        self.logic(PARITY, terms)
    }

    fn sha256_block(&mut self, start: [Word; 8], block: &[Word]) -> [Word; 8] {
        let (mut w, mut state) = (block.to_vec(), start);
        for (at, constant) in sha256_constants().into_iter().map(Word::Known).enumerate() {
            if at >= 16 {
                let (early, late) =
                    (self.sigma(w[at - 15], [7, 18, 3], true), self.sigma(w[at - 2], [17, 19, 10], true));
                w.push(self.sum(&[w[at - 16], w[at - 7], early, late]));
            }
            let [a, b, c, d, e, f, g, h] = state;
            let (choice, sigma_e) = (self.logic(CHOICE, [e, f, g]), self.sigma(e, [6, 11, 25], false));
            let (majority, sigma_a) = (self.logic(MAJORITY, [a, b, c]), self.sigma(a, [2, 13, 22], false));
            let t = self.sum(&[constant, h, w[at], choice, sigma_e]);
            state = [self.sum(&[majority, sigma_a, t]), a, b, c, self.sum(&[d, t]), e, f, g];
        }
        std::array::from_fn(|at| self.sum(&[start[at], state[at]]))
    }

    /// One step of the left or right line of RIPEMD-160.
    fn ripemd_step(
        &mut self,
        [a, b, c, d, e]: [Word; 5],
        round: usize,
        word: Word,
        (shift, constant): (u32, u32),
    ) -> [Word; 5] {
        let mixed = match round {
            0 => self.logic(PARITY, [b, c, d]),
            1 => self.logic(CHOICE, [b, c, d]),
            2 => self.logic(OR_NOT, [b, c, d]),
            3 => self.logic(CHOICE, [d, b, c]),
            _ => self.logic(OR_NOT, [c, d, b]),
        };
        let sum = self.sum(&[Word::Known(constant), word, a, mixed]);
        let rotated = self.rotate_right(sum, 32 - shift);
        [e, self.plain_sum(rotated, e), b, self.rotate_right(c, 22), d]
    }
}

/// By Newton's method, for a number up to 311. The standard one would add a kilobyte to the module.
fn cube_root(number: f64) -> f64 {
    (0..100).fold(7.0, |root: f64, _| (2.0 * root + number / (root * root)) / 3.0)
}

fn primes() -> impl Iterator<Item = u32> {
    (2..).filter(|&number| (2..number).all(|factor| number % factor != 0))
}

/// The first 64 bits after the point of a root of each of the first `count` primes.
fn root_fractions(degree: u32, count: usize) -> Vec<u64> {
    let root = |prime: u32| {
        let scaled = BigUint::from(prime) << (64 * degree);
        let fits = |root: u128| (0..degree).fold(BigUint::from(1u8), |power, _| power * BigUint::from(root)) <= scaled;
        (0..68).rev().fold(0u128, |root, bit| if fits(root | 1 << bit) { root | 1 << bit } else { root }) as u64
    };
    primes().map(root).take(count).collect()
}

/// An array of 64-bit lanes, each with its low word first.
fn lanes(values: impl IntoIterator<Item = u64>) -> String {
    let lane = |value: u64| format!("vec2u({:#x}u, {:#x}u)", value as u32, value >> 32);
    format!("array({})", values.into_iter().map(lane).collect::<Vec<_>>().join(", "))
}

/// SHA-512's first state, and its round constants.
pub fn sha512_constants() -> [String; 2] {
    [root_fractions(2, 8), root_fractions(3, 80)].map(lanes)
}

/// The first 32 bits after the point.
fn fraction(number: f64) -> u32 {
    (number.fract() * 2f64.powi(32)) as u32
}

pub(super) fn sha256_start() -> Vec<u32> {
    primes().map(|prime| fraction(f64::from(prime).sqrt())).take(8).collect()
}

pub(super) fn sha256_constants() -> Vec<u32> {
    primes().map(|prime| fraction(cube_root(prime.into()))).take(64).collect()
}

/// The function `name`, which hashes the whole words of `start` and then `length` bytes. It takes those in big-endian
/// words, with zeros after the last byte.
pub fn sha256(name: &str, start: &[u8], length: usize) -> String {
    let mut hasher = Hasher::new();
    let mut words: Vec<Word> =
        start.as_chunks().0.iter().map(|bytes| Word::Known(u32::from_be_bytes(*bytes))).collect();
    words.extend((0..length / 4).map(|at| hasher.name(format!("message[{at}]"))));
    let marker = Word::Known(0x8000_0000 >> (8 * (length % 4)));
    let is_whole = length.is_multiple_of(4);
    words.push(if is_whole { marker } else { hasher.name(format!("message[{}] | {marker}", length / 4)) });
    words.resize((words.len() + 2).next_multiple_of(16) - 1, Word::Known(0));
    words.push(Word::Known(8 * (start.len() + length) as u32));

    let start = sha256_start();
    let initial = std::array::from_fn(|at| Word::Known(start[at]));
    let digest = words.chunks(16).fold(initial, |state, block| hasher.sha256_block(state, block));
    hasher.finish(name, length.div_ceil(4), &digest)
}

pub(super) const RIPEMD_START: [u32; 5] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476, 0xc3d2_e1f0];

/// The word, the rotation and the constant of each step in the left or the right line of RIPEMD-160.
pub(super) fn ripemd_line(is_right: bool) -> Vec<(usize, u32, u32)> {
    /// Each round takes the words in the order of the last, permuted by this.
    const RHO: [usize; 16] = [7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8];
    /// The rotation for each round and word.
    const SHIFTS: [[u8; 16]; 5] = [
        [11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8],
        [12, 13, 11, 15, 6, 9, 9, 7, 12, 15, 11, 13, 7, 8, 7, 7],
        [13, 15, 14, 11, 7, 7, 6, 8, 13, 14, 13, 12, 5, 5, 6, 9],
        [14, 11, 12, 14, 8, 6, 5, 5, 15, 12, 15, 14, 9, 9, 8, 6],
        [15, 12, 13, 13, 9, 5, 8, 6, 14, 11, 12, 11, 8, 6, 5, 5],
    ];
    let step = |at: usize| {
        let (round, first) = (at / 16, if is_right { 9 * at + 5 } else { at } % 16);
        let word = (0..round).fold(first, |index, _| RHO[index]);
        let root = if is_right {
            cube_root([2.0, 3.0, 5.0, 7.0, 0.0][round])
        } else {
            f64::sqrt([0.0, 2.0, 3.0, 5.0, 7.0][round])
        };
        (word, SHIFTS[round][word].into(), (root * 2f64.powi(30)) as u32)
    };
    (0..80).map(step).collect()
}

/// The function `ripemd160`, which hashes 32 bytes. Its words are little-endian.
pub fn ripemd160() -> String {
    let mut hasher = Hasher::new();
    let mut block: Vec<Word> = (0..8).map(|at| hasher.name(format!("message[{at}]"))).collect();
    block.extend([0x80, 0, 0, 0, 0, 0, 256, 0].map(Word::Known));
    let (start, lines) = (RIPEMD_START.map(Word::Known), [ripemd_line(false), ripemd_line(true)]);
    let mut states = [start; 2];
    for at in 0..80 {
        for (side, (line, round)) in lines.iter().zip([at / 16, 4 - at / 16]).enumerate() {
            let (word, shift, constant) = line[at];
            states[side] = hasher.ripemd_step(states[side], round, block[word], (shift, constant));
        }
    }
    let [left, right] = states;
    let digest = [1, 2, 3, 4, 5].map(|at| hasher.sum(&[start[at % 5], left[(at + 1) % 5], right[(at + 2) % 5]]));
    hasher.finish("ripemd160", 8, &digest)
}

/// Keccak's round constants, from their shift register.
pub fn keccak_iota() -> String {
    let mut register = 1u8;
    let mut round = |_| {
        let mut lane = 0u64;
        for bit in 0..7 {
            lane |= u64::from(register & 1) << ((1 << bit) - 1);
            register = (register << 1) ^ ((register >> 7) * 0x71);
        }
        lane
    };
    lanes((0..24).map(&mut round).collect::<Vec<_>>())
}
