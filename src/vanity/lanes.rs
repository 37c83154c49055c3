//! SHA-256 and RIPEMD-160 of four messages at once, in WebAssembly's SIMD. Each message is one lane of the words.

use std::ops::{Add, BitAnd, BitOr, BitXor};
use std::sync::LazyLock;

use super::hashes::{RIPEMD_START, ripemd_line, sha256_constants, sha256_start};

pub const LANES: usize = 4;

/// A word of each message.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lanes(#[cfg(target_arch = "wasm32")] std::arch::wasm32::v128, #[cfg(not(target_arch = "wasm32"))] [u32; 4]);

// SAFETY: It is 16 bytes, of any value.
unsafe impl bytemuck::Zeroable for Lanes {}
unsafe impl bytemuck::Pod for Lanes {}

macro_rules! operator {
    ($operator:ident, $method:ident, $simd:ident, $plain:path) => {
        impl $operator for Lanes {
            type Output = Lanes;

            #[inline(always)]
            fn $method(self, other: Lanes) -> Lanes {
                #[cfg(target_arch = "wasm32")]
                return Lanes(std::arch::wasm32::$simd(self.0, other.0));
                #[cfg(not(target_arch = "wasm32"))]
                Lanes(std::array::from_fn(|lane| $plain(self.0[lane], other.0[lane])))
            }
        }
    };
}

operator!(Add, add, u32x4_add, u32::wrapping_add);
operator!(BitAnd, bitand, v128_and, u32::bitand);
operator!(BitOr, bitor, v128_or, u32::bitor);
operator!(BitXor, bitxor, v128_xor, u32::bitxor);

impl Lanes {
    #[inline(always)]
    pub fn all(word: u32) -> Lanes {
        #[cfg(target_arch = "wasm32")]
        return Lanes(std::arch::wasm32::u32x4_splat(word));
        #[cfg(not(target_arch = "wasm32"))]
        Lanes([word; LANES])
    }

    #[inline(always)]
    pub fn left(self, bits: u32) -> Lanes {
        #[cfg(target_arch = "wasm32")]
        return Lanes(std::arch::wasm32::u32x4_shl(self.0, bits));
        #[cfg(not(target_arch = "wasm32"))]
        Lanes(self.0.map(|word| word << bits))
    }

    #[inline(always)]
    pub fn right(self, bits: u32) -> Lanes {
        #[cfg(target_arch = "wasm32")]
        return Lanes(std::arch::wasm32::u32x4_shr(self.0, bits));
        #[cfg(not(target_arch = "wasm32"))]
        Lanes(self.0.map(|word| word >> bits))
    }

    #[inline(always)]
    fn rotated_right(self, bits: u32) -> Lanes {
        self.right(bits) | self.left(32 - bits)
    }

    #[inline(always)]
    fn byte_swapped(self) -> Lanes {
        self.rotated_right(8) & Lanes::all(0xff00_ff00) | self.rotated_right(24) & Lanes::all(0x00ff_00ff)
    }

    #[inline(always)]
    fn choose(self, set: Lanes, clear: Lanes) -> Lanes {
        clear ^ (self & (set ^ clear))
    }
}

struct Constants {
    sha_start: Vec<u32>,
    sha: Vec<u32>,
    /// The word, the rotation and the constant of each step, for each line.
    ripemd: [Vec<(usize, u32, u32)>; 2],
}

static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| Constants {
    sha_start: sha256_start(),
    sha: sha256_constants(),
    ripemd: [ripemd_line(false), ripemd_line(true)],
});

/// RIPEMD-160 of SHA-256, of messages that are padded to whole blocks. All words are big-endian.
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
pub fn hash160(message: &[Lanes]) -> [Lanes; 5] {
    let (constants, zero) = (&*CONSTANTS, Lanes::all(0));
    let (mut state, mut w) = ([zero; 8], [zero; 64]);
    for (word, &start) in state.iter_mut().zip(&constants.sha_start) {
        *word = Lanes::all(start);
    }
    for block in message.as_chunks::<16>().0 {
        w[..16].copy_from_slice(block);
        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = state;
        let mut at = 0;
        while at < 64 {
            if at >= 16 {
                let (early, late) = (w[at - 15], w[at - 2]);
                let early = early.rotated_right(7) ^ early.rotated_right(18) ^ early.right(3);
                w[at] =
                    w[at - 16] + w[at - 7] + early + (late.rotated_right(17) ^ late.rotated_right(19) ^ late.right(10));
            }
            let sigma_e = e.rotated_right(6) ^ e.rotated_right(11) ^ e.rotated_right(25);
            let sigma_a = a.rotated_right(2) ^ a.rotated_right(13) ^ a.rotated_right(22);
            let sum = Lanes::all(constants.sha[at]) + w[at] + h + e.choose(f, g) + sigma_e;
            (a, b, c, d, e, f, g, h) = ((a ^ b).choose(c, b) + sigma_a + sum, a, b, c, d + sum, e, f, g);
            at += 1;
        }
        for (word, &addend) in state.iter_mut().zip(&[a, b, c, d, e, f, g, h]) {
            *word = *word + addend;
        }
    }

    let mut block = [zero; 16];
    for (word, digest) in block.iter_mut().zip(&state) {
        *word = digest.byte_swapped();
    }
    (block[8], block[14]) = (Lanes::all(0x80), Lanes::all(256));
    let (mut start, ones) = ([zero; 5], Lanes::all(u32::MAX));
    for (word, &value) in start.iter_mut().zip(&RIPEMD_START) {
        *word = Lanes::all(value);
    }
    // The two lines take their steps side by side, since each step waits for the last of its own line.
    let (mut left, mut right, mut at) = (start, start, 0);
    macro_rules! step {
        ($line:ident, $side:literal, $round:expr) => {{
            let ([a, b, c, d, e], (word, rotation, constant)) = ($line, constants.ripemd[$side][at]);
            let mixed = match $round {
                0 => b ^ c ^ d,
                1 => b.choose(c, d),
                2 => (b | (c ^ ones)) ^ d,
                3 => d.choose(b, c),
                _ => b ^ (c | (d ^ ones)),
            };
            let sum = a + block[word] + Lanes::all(constant) + mixed;
            $line = [e, sum.rotated_right(32 - rotation) + e, b, c.rotated_right(22), d];
        }};
    }
    while at < 80 {
        step!(left, 0, at / 16);
        step!(right, 1, 4 - at / 16);
        at += 1;
    }
    let (mut digest, ends) = (start, [left, right]);
    for (at, word) in digest.iter_mut().enumerate() {
        *word = (start[(at + 1) % 5] + ends[0][(at + 2) % 5] + ends[1][(at + 3) % 5]).byte_swapped();
    }
    digest
}
