//! Joins a kernel to the permutation and its arithmetic.

use std::ops::ControlFlow;

use super::mds;
use super::permutation::{LANES, LOOKUP, ROUND_CONSTANTS, to_montgomery};
use crate::field::limbs::{Layout, Limbs};
use crate::uniform;
use crate::wgsl::{Data, Vec4, Wgsl, files};

/// Tip5's arithmetic is its own, so other products do not tell which limbs suit it. Long searches race `Limbs::ALL`.
pub const RACE: &str = "Tip5 race";
/// What a permutation costs on the GPU, in Goldilocks products.
pub const PRODUCTS: usize = 256;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Vec2f([f32; 2]);

impl Data for Vec2f {
    const ALIGN: usize = 8;

    fn type_name() -> String {
        "vec2f".into()
    }
}

uniform! {
    /// An element in Montgomery form, with each word also as an `f32`.
    pub struct Constant { words: u64, size: Vec2f }
}

impl From<u64> for Constant {
    fn from(value: u64) -> Constant {
        let words = to_montgomery(value);
        Constant { words, size: Vec2f([words as u32 as f32, (words >> 32) as f32]) }
    }
}

uniform! {
    /// Binding 0 of every kernel.
    pub struct PermutationTables { constants: [[Constant; LANES]; 5], lookup: [Vec4; 64] }
}

pub fn tables() -> [PermutationTables; 1] {
    let constants = ROUND_CONSTANTS.map(|round| round.map(Constant::from));
    [PermutationTables { constants, lookup: bytemuck::cast(LOOKUP.map(u32::from)) }]
}

/// The same for an operation on vectors.
pub fn table(_: &Layout, words: &mut Vec<u32>) -> ControlFlow<()> {
    words.extend_from_slice(bytemuck::cast_slice(&tables()));
    ControlFlow::Break(())
}

/// The whole source of `kernel`.
pub fn link(kernel: Wgsl, limbs: Limbs) -> String {
    let wgsl = kernel.file(&files::TIP5_PERMUTATION).uniform::<PermutationTables>();
    let wgsl = match limbs {
        Limbs::Float => {
            let column = mds::column(mds::CENTRE);
            wgsl.file(&files::TIP5_FLOAT).code(&mds::wrapping(&column)).code(&mds::approximate(&column))
        }
        Limbs::Integer => wgsl.file(&files::TIP5_INTEGER).code(&mds::wrapping(&mds::column(0))),
    };
    wgsl.unrolled().to_string()
}
