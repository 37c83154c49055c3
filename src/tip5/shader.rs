//! Joins a kernel to the permutation and its arithmetic.

use super::cpu::{LOOKUP, ROUND_CONSTANTS, to_montgomery};
use super::mds;
use crate::field::limbs::Limbs;

pub const LAYER: &str = include_str!("../../shaders/tip5/layer.wgsl");
pub const SPONGE: &str = include_str!("../../shaders/tip5/sponge.wgsl");
pub const SEARCH: &str = include_str!("../../shaders/tip5/search.wgsl");
const WORDS: &str = include_str!("../../shaders/tip5/words.wgsl");
const FLOAT: &str = include_str!("../../shaders/tip5/float.wgsl");
const INTEGER: &str = include_str!("../../shaders/tip5/integer.wgsl");
const PERMUTATION: &str = include_str!("../../shaders/tip5/permutation.wgsl");

/// As in `permutation.wgsl`.
pub const THREADS: usize = 128;

/// The blocks of a line such as `for (var i = 0u; i < 4u; i++) { … }`, one for each `i`.
fn unroll(line: &str) -> Option<String> {
    let (from, rest) = line.trim().strip_prefix("for (var i = ")?.split_once("u; i < ")?;
    let (to, body) = rest.split_once("u; i++) {")?;
    let range = from.parse::<u32>().ok()?..to.parse().ok()?;
    body.ends_with('}').then(|| range.map(|i| format!("  {{ const i = {i}u;{body}\n")).collect())
}

/// The whole source of a kernel. Its binding 0 is [`tables`].
pub fn link(kernel: &str, limbs: Limbs) -> String {
    let (arithmetic, convolutions) = match limbs {
        Limbs::Float => {
            let column = mds::column(mds::CENTRE);
            (FLOAT, mds::wrapping(&column) + &mds::approximate(&column))
        }
        Limbs::Integer => (INTEGER, mds::wrapping(&mds::column(0))),
    };
    let lines = [WORDS, arithmetic, &convolutions, PERMUTATION, kernel].into_iter().flat_map(str::lines);
    lines.map(|line| unroll(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}

pub fn words(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// `value` as a `Constant`.
pub fn constant(value: u64) -> [u32; 4] {
    let [low, high] = words(to_montgomery(value));
    [low, high, (low as f32).to_bits(), (high as f32).to_bits()]
}

/// The `Tables` of `permutation.wgsl`.
pub fn tables() -> Vec<u32> {
    let constants = ROUND_CONSTANTS.as_flattened().iter().flat_map(|&value| constant(value));
    constants.chain(LOOKUP.iter().map(|&byte| byte.into())).collect()
}
