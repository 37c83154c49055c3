//! The WGSL of each kernel, and the structs that it reads.

use num_bigint::BigUint;

use super::grid::BETA;
use super::hashes::{keccak_iota, ripemd160, sha256};
use super::kind::{Digest, tweak_tag};
use crate::curve::secp256k1::{Packed, PackedPoint};
use crate::curve::with_xyzz;
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::uniform;
use crate::wgsl::{Vec2, Wgsl, files};

pub const WORKGROUP_SIZE: u32 = 256;
/// Taproot adds a tweak in windows of this many bits.
pub const WINDOW_BITS: u32 = 12;
pub const WINDOWS: u32 = 256u32.div_ceil(WINDOW_BITS);
const MAX_COLUMNS: usize = 128;

uniform! {
    pub(super) struct Centre {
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
        /// Applies to the first 64 bits of a digest, high word first.
        pub head_mask: Vec2,
        /// These apply to its last 32 bits.
        pub tail_mask: u32,
        pub tail: u32,
        pub cell_shift: u32,
        /// 1, which the compiler cannot know: see [`Sums::Multiplied`].
        pub one: u32,
        pub padding: Vec2,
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

/// How SHA-256 and RIPEMD-160 add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sums {
    Added,
    /// As `a * 1 + b`. Where the multiplier is fast and apart from the adder, it then takes a share of the work.
    Multiplied,
}

impl Sums {
    /// The ways that make a difference to the kernel of `digest`.
    pub fn of(digest: Digest) -> &'static [Sums] {
        match digest {
            Digest::KeyHash | Digest::LongKeyHash | Digest::ScriptHash => &[Sums::Added, Sums::Multiplied],
            _ => &[Sums::Added],
        }
    }
}

pub fn table(layout: &Layout) -> Result<String> {
    Ok(layout.link(&Wgsl::default().uniform::<PackedPoint>().file(&files::VANITY_TABLE))?)
}

/// The function `digest`, and what it calls.
fn digest_source(layout: &Layout, digest: Digest) -> Wgsl {
    let (wgsl, key) = (Wgsl::default(), || sha256("sha256_key", &[], 33));
    let bitcoin = |sha256: String, file| Wgsl::default().code(&sha256).code(&ripemd160()).file(file);
    match digest {
        Digest::X => wgsl.file(&files::VANITY_X),
        Digest::KeyHash => bitcoin(key(), &files::VANITY_KEY_HASH),
        Digest::LongKeyHash => bitcoin(sha256("sha256_long_key", &[], 65), &files::VANITY_LONG_KEY_HASH),
        Digest::ScriptHash => bitcoin(key() + &sha256("sha256_script", &[], 22), &files::VANITY_SCRIPT_HASH),
        Digest::Keccak => wgsl.constant("KECCAK_IOTA", keccak_iota()).file(&files::VANITY_ETHEREUM),
        Digest::Taproot => with_xyzz(wgsl, layout)
            .constant("WINDOWS", WINDOWS)
            .constant("WINDOW_BITS", WINDOW_BITS)
            .code(&sha256("sha256_tweak", &tweak_tag(), 32))
            .file(&files::VANITY_TAPROOT),
    }
}

pub fn sweep(layout: &Layout, digest: Digest, sums: Sums) -> Result<String> {
    let one = if sums == Sums::Multiplied { "tile.one" } else { "1u" };
    let wgsl = (digest_source(layout, digest).uniform::<PackedPoint>().uniform::<PackedTile>().uniform::<PackedSpan>())
        .constant("WORKGROUP_SIZE", WORKGROUP_SIZE)
        .constant("COLUMNS", digest.columns())
        .constant("FLIPS", digest.flips())
        .constant("NEEDS_Y", digest.needs_y())
        .constant("BETA", layout.constant(&BigUint::parse_bytes(BETA, 16).expect("beta is hex")))
        .code(&format!("fn hash_one() -> u32 {{ return {one}; }}"));
    Ok(layout.link(&wgsl.file(&files::VANITY_SWEEP))?)
}
