//! Joins the WGSL of the kernels, and gives the sizes of their buffers.

use super::params::{DEPTH, PRIMES, SPLIT_WEIGHT};
use super::program::{REGISTERS, assemble};
use crate::error::Result;
use crate::field::limbs::Layout;

const STATE: &str = include_str!("../../shaders/csidh/state.wgsl");
const BORDER: &str = include_str!("../../shaders/csidh/border.wgsl");
const WALK: &str = include_str!("../../shaders/csidh/walk.wgsl");
const MACHINE: &str = include_str!("../../shaders/csidh/machine.wgsl");

pub(super) const WORKGROUP: usize = 64;
/// The size of the WGSL type `Lane`.
pub(super) const LANE_BYTES: usize = 64 + 4 * (2 * DEPTH + PRIMES);

/// The 16-byte vectors that hold one element's limbs.
fn quads(layout: &Layout) -> usize {
    layout.count.div_ceil(4)
}

/// The size of one lane's registers.
pub(super) fn register_bytes(layout: &Layout) -> usize {
    REGISTERS * 2 * 16 * quads(layout)
}

/// `load` and `store`, which move an element's limbs as they are, 16 bytes at a time.
fn accessors(layout: &Layout) -> String {
    let (mut loads, mut stores) = (String::new(), String::new());
    for quad in 0..quads(layout) {
        let limb = |at: usize| if at < layout.count { format!("a.limb[{at}]") } else { "0".into() };
        let limbs: Vec<String> = (4 * quad..4 * quad + 4).map(limb).collect();
        loads += &format!("    let q{quad} = registers[at + {quad}u];\n");
        stores += &format!("    registers[at + {quad}u] = vec4i({});\n", limbs.join(", "));
    }
    let limbs: Vec<String> = (0..layout.count).map(|at| format!("q{}[{}]", at / 4, at % 4)).collect();
    let limbs = limbs.join(", ");
    format!(
        "fn load(at: u32) -> Fe {{\n{loads}    return Fe(array({limbs}));\n}}\n\nfn store(at: u32, a: Fe) {{\n{stores}}}\n"
    )
}

pub struct Shaders {
    /// Has the entry points `start` and `finish`.
    pub border: String,
    /// Has the entry point `advance`.
    pub machine: String,
    /// The table that `advance` runs.
    pub program: Vec<u32>,
}

pub fn shaders(layout: &Layout) -> Result<Shaders> {
    let program = assemble();
    let sizes = [
        ("PRIMES", PRIMES),
        ("DEPTH", DEPTH),
        ("SPLIT_WEIGHT", SPLIT_WEIGHT as usize),
        ("REGISTERS", REGISTERS),
        ("QUADS", quads(layout)),
        ("WORKGROUP", WORKGROUP),
    ];
    let sizes = sizes.map(|(name, value)| format!("const {name} = {value}u;\n")).concat();
    let common = [&sizes, &program.constants, &accessors(layout), STATE].join("\n");
    Ok(Shaders {
        border: layout.link(&[&common, BORDER].join("\n"))?,
        machine: layout.link(&[&common, WALK, MACHINE].join("\n"))?,
        program: program.words,
    })
}
