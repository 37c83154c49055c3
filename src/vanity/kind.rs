//! The kinds of address, and how each is written.

use bech32::{Bech32, Fe32, Hrp, segwit};
use k256::AffinePoint;
use k256::elliptic_curve::sec1::ToSec1Point;

use super::digest::Digest;
use super::network::{BITCOIN, Network};
use super::recipe::eip55;
use crate::error::{Error, Result};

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
    Create = 8,
    Create2 = 9,
    Create3 = 10,
    Solana = 11,
}

impl Kind {
    pub const ALL: [Kind; 12] = [
        Kind::P2pkh,
        Kind::P2pkhUncompressed,
        Kind::P2shP2wpkh,
        Kind::P2wpkh,
        Kind::P2tr,
        Kind::Ethereum,
        Kind::Npub,
        Kind::XMask,
        Kind::Create,
        Kind::Create2,
        Kind::Create3,
        Kind::Solana,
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
            Kind::Create => "create",
            Kind::Create2 => "create2",
            Kind::Create3 => "create3",
            Kind::Solana => "solana",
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
            Kind::Create => Digest::Contract,
            Kind::Create2 | Kind::Create3 => Digest::Salt,
            Kind::Solana => Digest::Seed,
        }
    }

    /// Its place in [`Network::leads`], if it is one of Bitcoin's.
    pub fn script(self) -> Option<usize> {
        (self as usize <= Kind::P2tr as usize).then(|| (self as usize).saturating_sub(1))
    }

    /// Whether its addresses are Ethereum's.
    pub fn is_evm(self) -> bool {
        matches!(self, Kind::Ethereum | Kind::Create | Kind::Create2 | Kind::Create3)
    }

    pub fn is_base58(self) -> bool {
        matches!(self, Kind::P2pkh | Kind::P2pkhUncompressed | Kind::P2shP2wpkh | Kind::Solana)
    }

    pub fn is_compressed(self) -> bool {
        self != Kind::P2pkhUncompressed && !self.is_evm()
    }

    /// This kind, or its uncompressed form if that is asked for.
    pub fn with_compression(self, compressed: Option<bool>) -> Result<Kind> {
        match compressed {
            Some(false) if self == Kind::P2pkh => Ok(Kind::P2pkhUncompressed),
            Some(compressed) if compressed != self.is_compressed() => Err(Error::invalid(
                "compressed",
                format!("cannot be {compressed} for {}: only p2pkh has both forms. Leave it out.", self.name()),
            )),
            _ => Ok(self),
        }
    }

    /// `key` in hex, in the form that this kind hashes.
    pub fn public_key(self, key: &AffinePoint) -> String {
        hex::encode(key.to_sec1_point(self.is_compressed()))
    }
}

/// A kind of address on a network. A kind that is not Bitcoin's has [`BITCOIN`] there, which then means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub kind: Kind,
    pub network: &'static Network,
}

impl From<Kind> for Form {
    fn from(kind: Kind) -> Form {
        Form { kind, network: BITCOIN }
    }
}

impl Form {
    pub fn new(kind: Kind, network: Option<&'static Network>) -> Result<Form> {
        let Some(network) = network else { return Ok(kind.into()) };
        let (name, form) = (kind.name(), Form { kind, network });
        let problem = match kind.script() {
            None => format!("is for Bitcoin's kinds of address, and not for {name}. Leave it out."),
            _ if form.lead().is_empty() => format!("is {}, which has no {name} addresses. Use p2pkh.", network.name),
            _ => return Ok(form),
        };
        Err(Error::invalid("network", problem))
    }

    /// What every address starts with. In Base58, it starts with any one of these letters.
    pub fn lead(self) -> &'static str {
        match self.kind {
            Kind::Npub => "npub1",
            Kind::XMask | Kind::Solana => "",
            kind => kind.script().map_or("0x", |script| self.network.leads[script]),
        }
    }

    /// The byte in front of the digest, in Base58Check.
    pub fn version(self) -> Option<u8> {
        self.network.versions.get(self.kind.script()?).copied()
    }

    /// The address that spells `digest`. For an x-mask that is x in hex.
    pub fn address(self, digest: &[u8]) -> String {
        const FITS: &str = "a digest has a length that its encoding takes";
        let label = || Hrp::parse_unchecked(self.lead().split('1').next().unwrap_or_default());
        match (self.kind, self.version()) {
            (_, Some(version)) => bs58::encode(digest).with_check_version(version).into_string(),
            (Kind::Solana, _) => bs58::encode(digest).into_string(),
            (Kind::P2wpkh, _) => segwit::encode(label(), Fe32::Q, digest).expect(FITS),
            (Kind::P2tr, _) => segwit::encode(label(), Fe32::P, digest).expect(FITS),
            (Kind::Npub, _) => bech32::encode::<Bech32>(label(), digest).expect(FITS),
            (Kind::XMask, _) => hex::encode(digest),
            _ => eip55(digest),
        }
    }
}
