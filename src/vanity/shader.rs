//! Joins the WGSL of each kernel.

use num_bigint::BigUint;

use super::grid::BETA;
use super::hashes::{keccak_iota, ripemd160, sha256};
use super::kind::{Digest, tweak_tag};
use super::tables::{WINDOW_BITS, WINDOWS};
use crate::error::Result;
use crate::field::limbs::Layout;

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../../shaders/vanity/", $name, ".wgsl"))
    };
}

pub const WORKGROUP_SIZE: u32 = 256;

/// How SHA-256 and RIPEMD-160 add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sums {
    Added,
    /// As `a * 1 + b`. Where the multiplier is fast and apart from the adder, it then takes a share of the work.
    Multiplied,
}

pub fn table(layout: &Layout) -> Result<String> {
    Ok(layout.link(&[wgsl!("point"), wgsl!("table")].concat())?)
}

/// The function `digest`, and what it calls.
fn digest_source(digest: Digest) -> String {
    let bitcoin = |sha256: String, own: &str| sha256 + &ripemd160() + wgsl!("hash160") + own;
    let key = || sha256("sha256_key", &[], 33);
    match digest {
        Digest::X => wgsl!("x").into(),
        Digest::KeyHash => bitcoin(key(), wgsl!("key_hash")),
        Digest::LongKeyHash => bitcoin(sha256("sha256_long_key", &[], 65), wgsl!("long_key_hash")),
        Digest::ScriptHash => bitcoin(key() + &sha256("sha256_script", &[], 22), wgsl!("script_hash")),
        Digest::Keccak => keccak_iota() + wgsl!("ethereum"),
        Digest::Taproot => {
            let sizes = format!("const WINDOWS = {WINDOWS}u;\nconst WINDOW_BITS = {WINDOW_BITS}u;\n");
            sizes + &sha256("sha256_tweak", &tweak_tag(), 32) + wgsl!("taproot")
        }
    }
}

pub fn sweep(layout: &Layout, digest: Digest, sums: Sums) -> Result<String> {
    let beta = layout.constant(&BigUint::parse_bytes(BETA, 16).expect("beta is hex"));
    let (columns, flips, needs_y) = (digest.columns(), digest.flips(), digest.needs_y());
    let one = if sums == Sums::Multiplied { "tile.one" } else { "1u" };
    let constants = format!(
        "const WORKGROUP_SIZE = {WORKGROUP_SIZE}u;\nconst COLUMNS = {columns}u;\nconst FLIPS = {flips}u;\n\
         const NEEDS_Y = {needs_y};\nconst BETA = {beta};\nfn hash_one() -> u32 {{ return {one}; }}\n\n"
    );
    Ok(layout.link(&(constants + wgsl!("point") + wgsl!("sweep") + &digest_source(digest)))?)
}
