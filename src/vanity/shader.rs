//! The WGSL of each kernel, and the structs that it reads.

use num_bigint::BigUint;

use super::digest::{Digest, tweak_tag};
use super::filter::Demands;
use super::grid::BETA;
use super::hashes::{keccak_iota, ripemd160, sha256, sha512_constants};
use super::recipe::Recipe;
use super::solana::curve_d;
use super::stencil::Stencil;
pub use super::sums::Sums;
use crate::curve::secp256k1::{Packed, PackedPoint};
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::uniform;
use crate::wgsl::{Vec2, Wgsl, files};

pub const WORKGROUP_SIZE: u32 = 256;
const MAX_COLUMNS: usize = 128;

uniform! {
    pub(super) struct Centre {
        /// Or the bytes of a salt or a seed.
        pub x: Packed,
        /// y and -y.
        pub y: [Packed; 2],
    }
}

uniform! {
    pub(super) struct PackedTile {
        pub first_row: u32,
        pub rows: u32,
        pub columns: u32,
        pub span_count: u32,
        pub stencil_count: u32,
        pub cell_shift: u32,
        /// 1, which the compiler cannot know: see [`Sums::Multiplied`].
        pub one: u32,
        pub window_bits: u32,
        pub demands: Demands,
        pub recipe: Recipe,
        pub centres: [Centre; MAX_COLUMNS],
    }
}

uniform! {
    /// Each head has its high word first.
    pub(super) struct PackedSpan {
        pub first: Vec2,
        pub last: Vec2,
    }
}

pub fn table(layout: &Layout) -> Result<String> {
    Ok(layout.link(&Wgsl::default().uniform::<PackedPoint>().file(&files::VANITY_TABLE))?)
}

pub fn edwards_table(layout: &Layout) -> Result<String> {
    let constant = |name, value: BigUint| format!("const {name} = {};", layout.constant(&value));
    let constants = constant("CURVE_D", curve_d()) + &constant("HALF", (&layout.modulus + 1u8) >> 1);
    Ok(layout.link(&Wgsl::default().uniform::<PackedPoint>().code(&constants).file(&files::VANITY_EDWARDS_TABLE))?)
}

/// What every search has.
fn common(digest: Digest) -> Wgsl {
    (Wgsl::default().uniform::<PackedPoint>().uniform::<PackedTile>().uniform::<PackedSpan>().uniform::<Stencil>())
        .constant("WORKGROUP_SIZE", WORKGROUP_SIZE)
        .constant("COLUMNS", digest.columns())
        .constant("IS_SCORED", matches!(digest, Digest::Keccak | Digest::Contract | Digest::Salt))
        .constant("KECCAK_IOTA", keccak_iota())
}

pub fn salts() -> String {
    common(Digest::Salt).file(&files::VANITY_SALTS).to_string()
}

/// The kernel of any digest but a salt's.
pub fn sweep(layout: &Layout, digest: Digest, sums: Sums) -> Result<String> {
    let (wgsl, key) = (common(digest), || sha256("sha256_key", &[], 33));
    let (code, file) = match digest {
        Digest::Seed | Digest::Salt => {
            let [start, constants] = sha512_constants();
            let wgsl = wgsl.constant("SHA512_START", start).constant("SHA512_ROUNDS", constants);
            return Ok(layout.link(&wgsl.file(&files::VANITY_SEEDS).unrolled())?);
        }
        Digest::X => (String::new(), &files::VANITY_X),
        Digest::KeyHash => (key() + &ripemd160(), &files::VANITY_KEY_HASH),
        Digest::LongKeyHash => (sha256("sha256_long_key", &[], 65) + &ripemd160(), &files::VANITY_LONG_KEY_HASH),
        Digest::ScriptHash => (key() + &sha256("sha256_script", &[], 22) + &ripemd160(), &files::VANITY_SCRIPT_HASH),
        Digest::Keccak | Digest::Contract => (String::new(), &files::VANITY_ETHEREUM),
        Digest::Taproot => (sha256("sha256_tweak", &tweak_tag(), 32), &files::VANITY_TAPROOT),
    };
    let one = if sums == Sums::Multiplied { "tile.one" } else { "1u" };
    let wgsl = (wgsl.code(&code).file(file))
        .constant("FLIPS", digest.flips())
        .constant("NEEDS_Y", digest.needs_y())
        .constant("CREATES", digest == Digest::Contract)
        .constant("BETA", layout.constant(&BigUint::parse_bytes(BETA, 16).expect("beta is hex")))
        .code(&format!("fn hash_one() -> u32 {{ return {one}; }}"));
    Ok(layout.link(&wgsl.file(&files::VANITY_SWEEP))?)
}
