//! The permutation on the CPU: Tip5 as its paper gives it, on canonical elements.

use std::array::from_fn;

pub const P: u64 = 0xffff_ffff_0000_0001;
pub const DIGEST: usize = 5;
pub const RATE: usize = 10;
pub const LANES: usize = 16;
/// The permutations in one step.
pub const STEP: usize = 256;

/// Canonical elements.
pub type Digest = [u64; DIGEST];
pub type State = [u64; LANES];

/// The lanes that go through the lookup table. The others are raised to the seventh power.
pub const LOOKUP_LANES: usize = 4;

/// The first column of the circulant matrix: SHA-256 of "Tip5", as little-endian `u16`s.
pub const MDS: [u16; LANES] =
    [61402, 1108, 28750, 33823, 7454, 43244, 53865, 12034, 56951, 27521, 41351, 40901, 12021, 59689, 26798, 17845];

#[rustfmt::skip]
pub const ROUND_CONSTANTS: [State; 5] = [
    [
        0xbd2a3deb61ab60de, 0xea7df21ad9547ed2, 0x900b3677a1de063f, 0x1b46887e876c8677,
        0xd364d977889cfb97, 0xdc8dfac843699f02, 0x375c405d7190db58, 0x27924006d2b0d4b1,
        0x78dd1172d483cd38, 0x3346c66244882a56, 0xb0249b279f498aa5, 0x94cd51be79338d4d,
        0xb0e0dc7052c5b218, 0xf8dcc4d248adad95, 0x68e3c635fec868b7, 0xd7d06b3ffb6b0d8c,
    ],
    [
        0xf3500dea20ef032a, 0x4865bf175bba5803, 0xd5f7fe3027287a27, 0xa57333f44e193412,
        0x8726e153a977eae2, 0x3014a98463fc191b, 0xba145461af39b212, 0x03ab70105933202f,
        0x3d90b7eebfcf71e5, 0x386322b1cc520bfd, 0x27c2c8daf774f675, 0x4fcb83f50309bc6a,
        0x5e6d5ce8275f3cb3, 0xecc2f6592c8f905c, 0x837f532461e609b4, 0xb2b1f6b95c92c93c,
    ],
    [
        0xc0027af556411dc1, 0x16e18c885fc2a26c, 0x8880ef183d9f2bf3, 0xb2930bdb5ca88c45,
        0x9c2ec8322e1c1553, 0xe5b05eaf3220a674, 0xa49cc6ae4b861c4e, 0x11708e0aeb86ebd7,
        0xc09de92bbc3902e0, 0x929b3c79516bcbc1, 0xe006e5bf738f27d1, 0x2d9e1ec0eac8ea38,
        0x0984d8d94bf937c5, 0x4959273c220e6747, 0xfe1d934207e796fa, 0x2b9b9298f2f6dd73,
    ],
    [
        0x07a1f5a67d6e3a41, 0x4407593ee73743d9, 0x9f054720ef802e59, 0x78d4b711336e6aa6,
        0xadc638aef3c8b228, 0xa4d6d3e86afb2114, 0x9d4808e725531968, 0x369804df3866d0ef,
        0xe6dbd9a9d2215024, 0x8ed22ca212ee85b2, 0x397bb882fcd23eb6, 0xeb8f8786d7277531,
        0x9999d4cdaff543b5, 0xf382a61217f192d6, 0x49c37260b026adc1, 0x3ff8918ce35c1019,
    ],
    [
        0x2e7df8b76080bd07, 0xf5dbac250b8a28b9, 0x853c3727ae9da4cc, 0xb2f1f5f3d9e5a26d,
        0x3fce22012d337847, 0x6b5a3e6db7eee347, 0x171582cd59dde50d, 0xc0c0b3095ee62a8a,
        0x665b25c6f6a203d2, 0x3099aed93b6ae69f, 0x801df6092be69c38, 0x8066ad0cdfff43cd,
        0x8af9d44a5f4fdc6b, 0xd80219cd97c0d762, 0x10c9ceba14148ebb, 0x539bd4c3f2f24474,
    ],
];

/// (x + 1)³ − 1 modulo 257.
pub static LOOKUP: [u8; 256] = {
    let mut table = [0; 256];
    let mut x = 0;
    while x < 256 {
        table[x] = (((x + 1).pow(3) - 1) % 257) as u8;
        x += 1;
    }
    table
};

/// 2^64 modulo p.
const R: u64 = P.wrapping_neg();

/// By 2^64 = 2^32 − 1 and 2^96 = −1, since WebAssembly has no 128-bit division.
fn reduce(value: u128) -> u64 {
    let (low, high) = (value as u64, (value >> 64) as u64);
    let (rest, borrowed) = low.overflowing_sub(high >> 32);
    let (sum, carried) = (rest - R * u64::from(borrowed)).overflowing_add((high & R) * R);
    let sum = sum + R * u64::from(carried);
    if sum >= P { sum - P } else { sum }
}

fn mul(a: u64, b: u64) -> u64 {
    reduce(u128::from(a) * u128::from(b))
}

pub fn to_montgomery(value: u64) -> u64 {
    reduce(u128::from(value) << 64)
}

/// 2^-64 = −2^32.
pub fn from_montgomery(word: u64) -> u64 {
    reduce(u128::from(P - word) << 32)
}

pub fn sbox(lane: usize, x: u64) -> u64 {
    if lane < LOOKUP_LANES {
        let bytes = to_montgomery(x).to_le_bytes().map(|byte| LOOKUP[usize::from(byte)]);
        return from_montgomery(u64::from_le_bytes(bytes));
    }
    let square = mul(x, x);
    mul(mul(square, square), mul(square, x))
}

pub fn mds_entry(row: usize, column: usize) -> u16 {
    MDS[(LANES + row - column) % LANES]
}

/// The MDS matrix times `terms`, plus the constants of `round`.
pub fn diffuse(terms: &State, round: usize) -> State {
    from_fn(|row| {
        let (mut low, mut high) = (0u64, 0u64);
        for (column, term) in terms.iter().enumerate() {
            let entry = u64::from(mds_entry(row, column));
            low += entry * (term & 0xffff_ffff);
            high += entry * (term >> 32);
        }
        reduce(u128::from(low) + (u128::from(high) << 32) + u128::from(ROUND_CONSTANTS[round][row]))
    })
}

pub fn permute(state: &mut State) {
    for round in 0..ROUND_CONSTANTS.len() {
        *state = diffuse(&from_fn(|lane| sbox(lane, state[lane])), round);
    }
}

pub fn digest_of(state: &State) -> Digest {
    from_fn(|lane| state[lane])
}

/// Writes a full block over the rate, and permutes.
pub fn absorb(state: &mut State, block: &[u64; RATE]) {
    state[..RATE].copy_from_slice(block);
    permute(state);
}

/// The last block of a message: fewer than ten elements, a one, and zeros.
pub fn pad(rest: &[u64]) -> [u64; RATE] {
    from_fn(|at| rest.get(at).copied().unwrap_or((at == rest.len()).into()))
}

pub fn hash10(input: &[u64; RATE]) -> Digest {
    let mut state = [1; LANES];
    absorb(&mut state, input);
    digest_of(&state)
}

pub fn hash_pair(left: &Digest, right: &Digest) -> Digest {
    hash10(&from_fn(|at| if at < DIGEST { left[at] } else { right[at - DIGEST] }))
}

pub fn hash_varlen(message: &[u64]) -> Digest {
    let (blocks, rest) = message.as_chunks();
    let mut state = [0; LANES];
    for block in blocks.iter().chain([&pad(rest)]) {
        absorb(&mut state, block);
    }
    digest_of(&state)
}
