//! The first starts of a whole herd, as a function of a seed. So a GPU draws millions of them with no help from the
//! host. This is the twin of `drawn` in `shaders/kangaroo/start.wgsl`.

use super::position::{Position, Start, TAME};
use crate::uniform;
use crate::wgsl::Vec2;

uniform! {
    #[derive(Debug)]
    pub struct Scatter {
        seed: u64,
        /// How far from its key a walker starts, at most: a number from 1 to 2^16, and a power of two to multiply it by.
        tame_radius: Vec2,
        wild_radius: Vec2,
        tames_in_six: u32,
        keys: u32,
    }
}

fn mixed(word: u32) -> u32 {
    let a = (word ^ word >> 16).wrapping_mul(0x21f0_aaad);
    let b = (a ^ a >> 15).wrapping_mul(0x735a_2d97);
    b ^ b >> 15
}

impl Scatter {
    /// The wild walkers go to each of `keys` keys in turn. The `radii` are those of tame and of wild walkers.
    pub fn new(seed: u64, radii: [f64; 2], tames_in_six: u32, keys: usize) -> Scatter {
        let [tame_radius, wild_radius] = radii.map(|radius| {
            let power = (radius.log2() - 15.0) as u32;
            Vec2([((radius / 2f64.powi(power as i32)) as u32).max(1), power])
        });
        Scatter { seed, tame_radius, wild_radius, tames_in_six, keys: keys as u32 }
    }

    /// Each word of each walker has an index of its own, so two seeds that agree on a word share nothing more.
    fn random(&self, index: u32) -> u32 {
        mixed(mixed(mixed(index) ^ self.seed as u32).wrapping_add((self.seed >> 32) as u32))
    }

    pub fn herd(&self, walker: u32) -> u16 {
        let tames = self.tames_in_six;
        if walker % 6 < tames { TAME } else { (1 + (walker - (walker / 6 + 1) * tames) % self.keys) as u16 }
    }

    /// Like [`Position::random`], it is uniform within the radius, and even if it is wild.
    pub fn start(&self, walker: u32) -> Start {
        let herd = self.herd(walker);
        let Vec2([reach, power]) = if herd == TAME { self.tame_radius } else { self.wild_radius };
        let top = (self.random(8 * walker + 6) % (2 * reach + 1)) as i32 - reach as i32;
        let mut words: [u32; 6] = std::array::from_fn(|at| {
            let random = self.random(8 * walker + at as u32);
            match power as i32 - 32 * at as i32 {
                shift @ ..=0 => (top >> (-shift).min(31)) as u32,
                shift @ 1..32 => random >> (32 - shift) | (top as u32) << shift,
                _ => random,
            }
        });
        words[0] &= !u32::from(herd != TAME);
        Start { walker, position: Position::new(herd, &bytemuck::bytes_of(&words)[..22]) }
    }
}
