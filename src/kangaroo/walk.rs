//! The jumps of the walk. They depend on the bits of the range's width and nothing else, so the points of separate
//! runs can meet. Saved work depends on every constant here.

use bytemuck::{Pod, Zeroable};
use k256::ProjectivePoint;
use num_bigint::BigUint;
use sha2::{Digest, Sha256};

use crate::curve::secp256k1::{Words, coordinates, progression, scalar};
use crate::field::to_words;

/// A walker falls into a cycle of two about once in twice this many steps.
pub const JUMPS: u32 = 1024;
/// The jumps that lead out of cycles.
pub const ESCAPES: u32 = 4096;
/// Each jump above is followed by its negative. Then come 256 jumps for each byte of a starting distance, and then
/// the base point of each herd.
pub const FIRST_START_JUMP: u32 = 2 * (JUMPS + ESCAPES);
/// A walker that escapes eight times within this many steps is trapped, and gives up.
pub const COOLING_STEPS: u32 = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Jump {
    pub x: Words,
    pub y: Words,
    /// The low two words of the distance, and then the carry out of them that leaves the high words as they are.
    low: [u32; 4],
    high: [u32; 4],
}

impl Jump {
    fn new([x, y]: [Words; 2], distance: &[u32]) -> Jump {
        let high = [distance[2], distance[3], distance[4], distance[5]];
        let idle_carry = [[0; 4], [u32::MAX; 4]].iter().position(|idle| *idle == high).unwrap_or(2);
        Jump { x, y, low: [distance[0], distance[1], idle_carry as u32, 0], high }
    }

    pub fn distance(&self) -> [u32; 6] {
        [self.low[0], self.low[1], self.high[0], self.high[1], self.high[2], self.high[3]]
    }
}

/// The bytes that hold any distance in a range of up to 2^`bits` candidates, with its sign.
pub fn distance_size(bits: u32) -> usize {
    bits as usize / 8 + 1
}

fn hash(bits: u32, index: u32) -> BigUint {
    let seed = [b"Fieldhop kangaroo".as_slice(), &bits.to_le_bytes(), &index.to_le_bytes()].concat();
    BigUint::from_bytes_le(&Sha256::digest(seed))
}

pub struct Walk {
    pub bits: u32,
    jumps: Vec<Jump>,
    /// What the start jumps add besides the distance. It keeps them away from the point at infinity.
    start_offset: ProjectivePoint,
}

impl Walk {
    pub fn new(bits: u32) -> Walk {
        let size = distance_size(bits);
        let mut multiples = Vec::new();
        let mut unit = ProjectivePoint::GENERATOR;
        for _ in 0..size {
            multiples.extend(progression(ProjectivePoint::IDENTITY, unit).take(256));
            unit += multiples[multiples.len() - 1];
        }

        // Signs are random, so a walker drifts by about the jump times the root of its steps. Jumps near the width
        // to the power 5/8 keep it from crossing its own trail, and keep it near where it started.
        let least = BigUint::from(1u8) << (5 * bits / 8 - 2);
        let draw = |index: u32| {
            let distance = (&least + hash(bits, index) % &least) >> 1u8 << 1u8;
            let bytes = BigUint::to_bytes_le(&distance).into_iter().enumerate();
            (bytes.map(|(at, byte)| multiples[256 * at + usize::from(byte)]).sum::<ProjectivePoint>(), distance)
        };
        let mut hops: Vec<(ProjectivePoint, BigUint)> = (0..JUMPS).map(draw).collect();
        for (point, distance) in (JUMPS..JUMPS + ESCAPES / JUMPS).map(draw) {
            for at in 0..JUMPS as usize {
                hops.push((hops[at].0 + point, &hops[at].1 + &distance));
            }
        }
        let (points, distances): (Vec<_>, Vec<_>) = hops.into_iter().unzip();
        let (wrap, prime) = (BigUint::from(1u8) << 192, crate::field::Prime::Secp256k1.modulus());
        let mut jumps = Vec::new();
        for ([x, y], distance) in coordinates(&points).into_iter().zip(distances) {
            let minus_y = to_words(&(&prime - BigUint::from_slice(&y)), 8).try_into().expect("eight words");
            jumps.push(Jump::new([x, y], &to_words(&distance, 6)));
            jumps.push(Jump::new([x, minus_y], &to_words(&(&wrap - distance), 6)));
        }

        let offset = ProjectivePoint::GENERATOR * scalar(&hash(bits, u32::MAX));
        let negative = multiples.len() - 128;
        let shift =
            |(at, point): (usize, &ProjectivePoint)| point + &if at < negative { offset } else { offset - unit };
        let starts: Vec<ProjectivePoint> = multiples.iter().enumerate().map(shift).collect();
        jumps.extend(coordinates(&starts).into_iter().map(|point| Jump::new(point, &[0; 6])));
        Walk { bits, jumps, start_offset: std::iter::repeat_n(offset, size).sum() }
    }

    /// The jumps, followed by the base points of herds whose keys are `herds`.
    pub fn course(&self, herds: &[ProjectivePoint]) -> Course {
        let bases: Vec<ProjectivePoint> = herds.iter().map(|key| key - &self.start_offset).collect();
        let bases = coordinates(&bases).into_iter().map(|point| Jump::new(point, &[0; 6]));
        Course { size: distance_size(self.bits), jumps: self.jumps.iter().copied().chain(bases).collect() }
    }
}

/// All that a herd needs to walk.
pub struct Course {
    /// The bytes of a distance. Starting takes a step for each.
    pub size: usize,
    pub jumps: Vec<Jump>,
}

impl Course {
    pub fn base(&self, herd: u16) -> &Jump {
        &self.jumps[FIRST_START_JUMP as usize + 256 * self.size + usize::from(herd)]
    }
}
