//! The kinds of address, and how each follows from a public key.

use bech32::{Bech32, Hrp, hrp, segwit};
use k256::elliptic_curve::ops::Reduce;
use k256::elliptic_curve::point::AffineCoordinates;
use k256::elliptic_curve::sec1::ToSec1Point;
use k256::{AffinePoint, FieldBytes, ProjectivePoint, Scalar};
use ripemd::{Digest as _, Ripemd160};
use sha2::{Digest as _, Sha256};
use sha3::Keccak256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    // Partial keys hold these numbers.
    P2pkh = 0,
    P2pkhUncompressed = 1,
    P2shP2wpkh = 2,
    P2wpkh = 3,
    P2tr = 4,
    Ethereum = 5,
    Npub = 6,
    XMask = 7,
}

/// The bytes that an address spells out. Each has its own kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Digest {
    X,
    KeyHash,
    LongKeyHash,
    ScriptHash,
    Keccak,
    Taproot,
}

impl Kind {
    pub const ALL: [Kind; 8] = [
        Kind::P2pkh,
        Kind::P2pkhUncompressed,
        Kind::P2shP2wpkh,
        Kind::P2wpkh,
        Kind::P2tr,
        Kind::Ethereum,
        Kind::Npub,
        Kind::XMask,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Kind::P2pkh | Kind::P2pkhUncompressed => "p2pkh",
            Kind::P2shP2wpkh => "p2sh-p2wpkh",
            Kind::P2wpkh => "p2wpkh",
            Kind::P2tr => "p2tr",
            Kind::Ethereum => "ethereum",
            Kind::Npub => "npub",
            Kind::XMask => "x-mask",
        }
    }

    /// What every address of this kind starts with.
    pub fn lead(self) -> &'static str {
        match self {
            Kind::P2pkh | Kind::P2pkhUncompressed => "1",
            Kind::P2shP2wpkh => "3",
            Kind::P2wpkh => "bc1q",
            Kind::P2tr => "bc1p",
            Kind::Ethereum => "0x",
            Kind::Npub => "npub1",
            Kind::XMask => "",
        }
    }

    pub fn digest(self) -> Digest {
        match self {
            Kind::P2pkh | Kind::P2wpkh => Digest::KeyHash,
            Kind::P2pkhUncompressed => Digest::LongKeyHash,
            Kind::P2shP2wpkh => Digest::ScriptHash,
            Kind::P2tr => Digest::Taproot,
            Kind::Ethereum => Digest::Keccak,
            Kind::Npub | Kind::XMask => Digest::X,
        }
    }

    pub fn is_compressed(self) -> bool {
        !matches!(self, Kind::P2pkhUncompressed | Kind::Ethereum)
    }

    /// `key` in hex, in the form that this kind hashes.
    pub fn public_key(self, key: &AffinePoint) -> String {
        hex::encode(key.to_sec1_point(self.is_compressed()))
    }

    /// The address that spells `digest`. For an x-mask that is x in hex.
    pub fn address(self, digest: &[u8]) -> String {
        const FITS: &str = "a digest has a length that its encoding takes";
        let base58 = |version| bs58::encode(digest).with_check_version(version).into_string();
        match self {
            Kind::P2pkh | Kind::P2pkhUncompressed => base58(0),
            Kind::P2shP2wpkh => base58(5),
            Kind::P2wpkh => segwit::encode_v0(hrp::BC, digest).expect(FITS),
            Kind::P2tr => segwit::encode_v1(hrp::BC, digest).expect(FITS),
            Kind::Ethereum => eip55(digest),
            Kind::Npub => bech32::encode::<Bech32>(Hrp::parse_unchecked("npub"), digest).expect(FITS),
            Kind::XMask => hex::encode(digest),
        }
    }
}

fn eip55(digest: &[u8]) -> String {
    let digits = hex::encode(digest);
    let check = hex::encode(Keccak256::digest(&digits));
    let cased = |(digit, check): (char, char)| if check >= '8' { digit.to_ascii_uppercase() } else { digit };
    "0x".chars().chain(digits.chars().zip(check.chars()).map(cased)).collect()
}

fn hash160(bytes: &[u8]) -> Vec<u8> {
    Ripemd160::digest(Sha256::digest(bytes)).to_vec()
}

/// The block that BIP-340 puts in front of what it hashes for a tweak.
pub(super) fn tweak_tag() -> Vec<u8> {
    Sha256::digest("TapTweak").repeat(2)
}

impl Digest {
    pub const ALL: [Digest; 6] =
        [Digest::X, Digest::KeyHash, Digest::LongKeyHash, Digest::ScriptHash, Digest::Keccak, Digest::Taproot];

    pub fn of(self, key: &AffinePoint) -> Vec<u8> {
        match self {
            Digest::X => key.x().to_vec(),
            Digest::KeyHash => hash160(key.to_sec1_point(true).as_bytes()),
            Digest::LongKeyHash => hash160(key.to_sec1_point(false).as_bytes()),
            Digest::ScriptHash => hash160(&[&[0, 20], &Digest::KeyHash.of(key)[..]].concat()),
            Digest::Keccak => Keccak256::digest(&key.to_sec1_point(false).as_bytes()[1..])[12..].to_vec(),
            Digest::Taproot => {
                let even = if key.y_is_odd().into() { -*key } else { *key };
                let hash = Sha256::new_with_prefix(tweak_tag()).chain_update(key.x()).finalize();
                let tweak = Scalar::reduce(&FieldBytes::from(<[u8; 32]>::from(hash)));
                (ProjectivePoint::GENERATOR * tweak + even).to_affine().x().to_vec()
            }
        }
    }

    /// 2 if a key and its negative have different digests, and else 1.
    pub fn flips(self) -> u32 {
        if matches!(self, Digest::X | Digest::Taproot) { 1 } else { 2 }
    }

    pub fn needs_y(self) -> bool {
        matches!(self, Digest::LongKeyHash | Digest::Keccak | Digest::Taproot)
    }

    /// The keys that one row and one centre give.
    pub fn keys_per_pair(self) -> u32 {
        6 * self.flips()
    }

    /// Roughly what one key takes on one core.
    pub fn cpu_seconds(self) -> f64 {
        match self {
            Digest::X => 1.5e-7,
            Digest::KeyHash => 3e-7,
            Digest::LongKeyHash | Digest::ScriptHash | Digest::Keccak => 8e-7,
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
            Digest::KeyHash | Digest::LongKeyHash | Digest::ScriptHash | Digest::Keccak => 32,
            Digest::Taproot => 4,
        }
    }
}
