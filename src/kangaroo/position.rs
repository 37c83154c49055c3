//! Where a walker is, and what it reports.

use bytemuck::{Pod, Zeroable};
use k256::elliptic_curve::PrimeField;
use k256::{FieldBytes, Scalar};

use crate::uniform;
use crate::wgsl::Data;

/// The herd that starts from zero. Herd n starts from key n - 1.
pub const TAME: u16 = 0;
/// The level in the report of a walker that cannot go on.
pub const LOST_LEVEL: u32 = 255;
/// The level in the report of a [meeting](Report::meeting) that the sieve has shown.
pub const MET_LEVEL: u32 = 254;
pub const MAX_DISTINGUISHED_BITS: u32 = 60;
/// The bytes of a distance in a [brief](Position::brief) position.
pub const BRIEF_SIZE: usize = 10;
/// The byte that holds the sign of a distance.
const SIGN_BYTE: usize = 21;

/// The point that lies a signed distance from a herd's key.
///
/// The words hold distance + 2^175 + herd × 2^176, so that adding a jump never disturbs the herd. A range's distances
/// all fit in some `size` bytes, at most 21.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Position(pub [u32; 6]);

impl Position {
    /// `distance` is in two's complement, lowest byte first.
    pub fn new(herd: u16, distance: &[u8]) -> Position {
        let fill = if distance[distance.len() - 1] < 0x80 { 0 } else { 0xff };
        let mut bytes = [fill; 24];
        bytes[..distance.len()].copy_from_slice(distance);
        bytes[SIGN_BYTE] ^= 0x80;
        bytes[SIGN_BYTE + 1..].copy_from_slice(&herd.to_le_bytes());
        bytemuck::cast(bytes)
    }

    /// Uniform within `radius` of the key. Wild herds take even distances only, which doubles their chance to meet.
    pub fn random(herd: u16, radius: f64, size: usize, random: &mut fastrand::Rng) -> Position {
        let low = size.saturating_sub(8);
        let reach = (radius / unit(low)) as i64;
        let mut bytes = [0; 24];
        random.fill(&mut bytes[..low]);
        bytes[low..low + 8].copy_from_slice(&random.i64(-reach..=reach).to_le_bytes());
        bytes[0] &= !u8::from(herd != TAME);
        Position::new(herd, &bytes[..size])
    }

    pub fn herd(&self) -> u16 {
        (self.0[5] >> 16) as u16
    }

    pub fn distance_bytes(&self, size: usize) -> &[u8] {
        &bytemuck::bytes_of(self)[..size]
    }

    pub fn fits(&self, size: usize) -> bool {
        Position::new(self.herd(), self.distance_bytes(size)) == *self
    }

    /// The distance, roughly. It must fit in `size` bytes.
    pub fn roughly(&self, size: usize) -> f64 {
        let low = size.saturating_sub(8);
        let top = bytemuck::pod_read_unaligned::<i64>(&bytemuck::bytes_of(self)[low..low + 8]);
        top as f64 * unit(low)
    }

    pub fn distance(&self) -> Scalar {
        let biased = |position: &Position| {
            let bytes = position.distance_bytes(SIGN_BYTE + 1);
            Scalar::from_repr(FieldBytes::from_fn(|at| *bytes.get(31 - at).unwrap_or(&0))).expect("176 bits fit")
        };
        biased(self) - biased(&Position::new(TAME, &[0]))
    }

    /// Adds a distance in two's complement.
    pub fn add(&mut self, distance: [u32; 6]) {
        let mut carry = false;
        for (word, addend) in self.0.iter_mut().zip(distance) {
            (*word, carry) = word.carrying_add(addend, carry);
        }
    }

    /// Writes the herd and then the distance, which takes the rest of `bytes`.
    pub fn store(&self, bytes: &mut [u8]) {
        let (herd, distance) = bytes.split_at_mut(2);
        herd.copy_from_slice(&self.herd().to_le_bytes());
        distance.copy_from_slice(self.distance_bytes(distance.len()));
    }

    /// The low bytes of the distance, and then the herd.
    pub fn brief(&self) -> [u32; 3] {
        [self.0[0], self.0[1], self.0[2] & 0xffff | self.0[5] & 0xffff_0000]
    }

    pub fn load(bytes: &[u8]) -> Position {
        Position::new(u16::from_le_bytes([bytes[0], bytes[1]]), &bytes[2..])
    }
}

impl Data for Position {
    const ALIGN: usize = 4;

    fn type_name() -> String {
        <[u32; 6]>::type_name()
    }
}

/// 256 to the power `bytes`.
fn unit(bytes: usize) -> f64 {
    f64::from_bits((1023 + 8 * bytes as u64) << 52)
}

uniform! {
    /// An order to put a walker somewhere.
    #[derive(Debug)]
    pub struct Start {
        pub walker: u32,
        pub position: Position,
    }
}

uniform! {
    /// A walker's word that it has reached a distinguished point, has met another, or is lost.
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Report {
        /// Words 4 and 5 of the point's x.
        pub fingerprint: [u32; 2],
        /// The walker in 24 bits, and then the level.
        pub source: u32,
        pub position: Position,
    }
}

impl Report {
    /// The 48 bits of x that a ledger keeps.
    pub fn fingerprint(&self) -> u64 {
        u64::from(self.fingerprint[0]) | u64::from(self.fingerprint[1] & 0xffff) << 32
    }

    /// If its level is [`MET_LEVEL`], its position is two brief ones: its own, and that of the walker that it met.
    pub fn meeting(&self) -> [Position; 2] {
        let halves: [[u8; 12]; 2] = bytemuck::cast(self.position);
        halves.map(|half| Position::new(u16::from_le_bytes([half[10], half[11]]), &half[..BRIEF_SIZE]))
    }

    pub fn walker(&self) -> u32 {
        self.source & 0xff_ffff
    }

    /// The zero bits at the bottom of words 2 and 3 of the point's x, or [`LOST_LEVEL`] or [`MET_LEVEL`].
    pub fn level(&self) -> u32 {
        self.source >> 24
    }
}
