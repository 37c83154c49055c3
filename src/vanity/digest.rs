//! The bytes that an address spells out. Each way to compute them has its own kernel.

use k256::elliptic_curve::ops::Reduce;
use k256::elliptic_curve::point::AffineCoordinates;
use k256::elliptic_curve::sec1::ToSec1Point;
use k256::{AffinePoint, FieldBytes, ProjectivePoint, Scalar};
use ripemd::{Digest as _, Ripemd160};
use sha2::{Digest as _, Sha256};

use super::recipe::{Recipe, keccak};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Digest {
    X,
    KeyHash,
    LongKeyHash,
    ScriptHash,
    Keccak,
    Taproot,
    /// The contract that a key's account deploys.
    Contract,
    /// The contract that a factory deploys with a salt.
    Salt,
    /// The Ed25519 public key of a seed.
    Seed,
}

fn hash160(bytes: &[u8]) -> Vec<u8> {
    Ripemd160::digest(Sha256::digest(bytes)).to_vec()
}

/// The block that BIP-340 puts in front of what it hashes for a tweak.
pub(super) fn tweak_tag() -> Vec<u8> {
    Sha256::digest("TapTweak").repeat(2)
}

impl Digest {
    pub const ALL: [Digest; 9] = [
        Digest::X,
        Digest::KeyHash,
        Digest::LongKeyHash,
        Digest::ScriptHash,
        Digest::Keccak,
        Digest::Taproot,
        Digest::Contract,
        Digest::Salt,
        Digest::Seed,
    ];

    /// Whether it comes from 32 bytes that end in a counter, and not from a point of secp256k1.
    pub fn is_counted(self) -> bool {
        matches!(self, Digest::Salt | Digest::Seed)
    }

    pub fn bits(self) -> usize {
        if matches!(self, Digest::X | Digest::Taproot | Digest::Seed) { 256 } else { 160 }
    }

    /// The digest of a point. Only a contract has a use for `recipe`.
    pub fn of(self, key: &AffinePoint, recipe: &Recipe) -> Vec<u8> {
        match self {
            Digest::X => key.x().to_vec(),
            Digest::KeyHash => hash160(key.to_sec1_point(true).as_bytes()),
            Digest::LongKeyHash => hash160(key.to_sec1_point(false).as_bytes()),
            Digest::ScriptHash => hash160(&[&[0, 20], &Digest::KeyHash.of(key, recipe)[..]].concat()),
            Digest::Keccak => keccak(&key.to_sec1_point(false).as_bytes()[1..])[12..].to_vec(),
            Digest::Contract => recipe.created(&keccak(&key.to_sec1_point(false).as_bytes()[1..]))[12..].to_vec(),
            Digest::Taproot => {
                let even = if key.y_is_odd().into() { -*key } else { *key };
                let hash = Sha256::new_with_prefix(tweak_tag()).chain_update(key.x()).finalize();
                let tweak = Scalar::reduce(&FieldBytes::from(<[u8; 32]>::from(hash)));
                (ProjectivePoint::GENERATOR * tweak + even).to_affine().x().to_vec()
            }
            Digest::Salt | Digest::Seed => unreachable!(),
        }
    }

    /// 2 if a key and its negative have different digests, and else 1.
    pub fn flips(self) -> u32 {
        if matches!(self, Digest::X | Digest::Taproot) { 1 } else { 2 }
    }

    pub fn needs_y(self) -> bool {
        matches!(self, Digest::LongKeyHash | Digest::Keccak | Digest::Contract | Digest::Taproot)
    }

    /// The keys that one row and one centre give.
    pub fn keys_per_pair(self) -> u32 {
        if self.is_counted() { 16 } else { 6 * self.flips() }
    }

    /// Roughly what one key takes on one core.
    pub fn cpu_seconds(self) -> f64 {
        match self {
            Digest::X => 1.5e-7,
            Digest::KeyHash => 3e-7,
            Digest::LongKeyHash | Digest::ScriptHash | Digest::Keccak => 8e-7,
            Digest::Contract | Digest::Salt => 1.5e-6,
            Digest::Seed => 4e-5,
            Digest::Taproot => 1e-3,
        }
    }

    /// The rows of one column that make a step of the CPU.
    pub fn cpu_rows(self) -> u64 {
        (4e-3 / self.cpu_seconds() / f64::from(self.keys_per_pair())).max(1.0) as u64
    }

    /// The most centres in a tile. More share an inversion better, but make each thread run longer.
    pub fn columns(self) -> usize {
        match self {
            Digest::X => 128,
            Digest::Taproot | Digest::Seed => 8,
            _ => 32,
        }
    }
}
