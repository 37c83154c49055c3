//! Joins the WGSL of the kernels, and gives the sizes of their buffers.

use super::params::{DEPTH, PRIMES};
use super::points::REGISTERS;
use super::program::assemble;
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::uniform;
use crate::wgsl::{Statements, files};

uniform! {
    /// The walks that run together.
    pub(super) struct Round {
        pub walks: u32,
        pub lanes: u32,
        /// 1 to validate the curves, and 0 to act on them.
        pub validating: u32,
        /// The instructions that each lane runs in this dispatch.
        pub steps: u32,
    }
}

pub(super) const WORKGROUP: usize = 64;
/// The size of the WGSL type `Lane`.
pub(super) const LANE_BYTES: usize = 64 + 4 * (2 * DEPTH + PRIMES);

/// The 16-byte vectors that hold one element's limbs.
fn quads(layout: &Layout) -> usize {
    layout.count.div_ceil(4)
}

/// The size of the x halves of one lane's registers, and of the z halves.
pub(super) fn half_bytes(layout: &Layout) -> usize {
    REGISTERS * 16 * quads(layout)
}

/// `load_x` and `store_x`, or those of z, which move an element's limbs as they are, 16 bytes at a time.
fn accessors(layout: &Layout, half: char) -> String {
    let mut load = Statements::default();
    let loaded: Vec<_> = (0..quads(layout)).map(|quad| load.name(format!("{half}_halves[at + {quad}u]"))).collect();
    let limbs: Vec<String> = (0..layout.count).map(|at| format!("{}[{}]", loaded[at / 4], at % 4)).collect();
    let store = |quad: usize| {
        let limb = |at: usize| if at < layout.count { format!("a.limb[{at}]") } else { "0".into() };
        let limbs: Vec<String> = (4 * quad..4 * quad + 4).map(limb).collect();
        format!("    {half}_halves[at + {quad}u] = vec4i({});\n", limbs.join(", "))
    };
    let stores: String = (0..quads(layout)).map(store).collect();
    load.function(&format!("load_{half}(at: u32) -> Fe"), &format!("Fe(array({}))", limbs.join(", ")))
        + &format!("fn store_{half}(at: u32, a: Fe) {{\n{stores}}}\n")
}

fn zero_test(layout: &Layout) -> String {
    let limbs: Vec<String> = (0..layout.count).map(|at| format!("a.limb[{at}]")).collect();
    format!("fn are_limbs_zero(a: Fe) -> bool {{ return ({}) == 0; }}\n", limbs.join(" | "))
}

pub struct Shaders {
    /// Has the entry point `turn_over`.
    pub border: String,
    /// Has the entry point `advance`.
    pub machine: String,
    /// The table that `advance` runs.
    pub program: Vec<u32>,
}

pub fn shaders(layout: &Layout) -> Result<Shaders> {
    let program = assemble();
    let common = (program.constants.uniform::<Round>().code(&accessors(layout, 'x')).code(&accessors(layout, 'z')))
        .constant("PRIMES", PRIMES)
        .constant("DEPTH", DEPTH)
        .constant("REGISTERS", REGISTERS)
        .constant("QUADS", quads(layout))
        .constant("WORKGROUP", WORKGROUP);
    Ok(Shaders {
        border: layout.link(&common.clone().file(&files::CSIDH_BORDER))?,
        machine: layout.link(&common.code(&zero_test(layout)).file(&files::CSIDH_MACHINE))?,
        program: program.words,
    })
}
