//! Private keys of secp256k1. All arithmetic on them is here, and leaves no copy in memory.
//!
//! A key lives in one box, which is zeroed when it is dropped. The libraries leave their temporaries on the stack, so
//! that is zeroed after each use.

use bech32::primitives::decode::CheckedHrpstring;
use bech32::{Bech32, Hrp};
use k256::elliptic_curve::PrimeField;
use k256::{FieldBytes, ProjectivePoint, Scalar};
use zeroize::{Zeroize, Zeroizing};

use super::kind::{Form, Kind};
use super::network::{NETWORKS, Network};
use crate::error::{Error, Result};
use crate::text::{trim, without_0x};

/// Far more than the deepest call below takes.
const STACK_WORDS: usize = 64 * 1024 / 8;
/// More than any text of a key, so that no string moves as it grows.
const TEXT_BYTES: usize = 96;
const NSEC: Hrp = Hrp::parse_unchecked("nsec");
/// What the text of a partial key starts with.
pub const PARTIAL_LABEL: &str = "partialkey";

pub type SecretText = Zeroizing<String>;

/// Runs `work`, and then zeroes the stack that it used. Its result must hold secrets on the heap only.
pub(super) fn scrubbed<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    #[inline(never)]
    fn scrub() {
        std::hint::black_box(&mut [0u64; STACK_WORDS]).zeroize();
    }
    let result = below(work);
    scrub();
    result
}

pub(super) fn no_randomness() -> Error {
    let message = "The platform's random generator failed, so no safe key can be made. Try another browser.";
    Error::new(crate::error::Code::SelfTest, message)
}

/// A scalar other than zero.
pub struct Secret(Box<Zeroizing<Scalar>>);

impl Secret {
    fn new(scalar: Scalar) -> Option<Secret> {
        (!bool::from(scalar.is_zero())).then(|| Secret(Box::new(Zeroizing::new(scalar))))
    }

    fn from_bytes(bytes: FieldBytes) -> Option<Secret> {
        Scalar::from_repr(bytes).into_option().and_then(Secret::new)
    }

    /// From 256 bits of the platform's cryptographic generator.
    pub fn random() -> Result<Secret> {
        let draw = || {
            let mut bytes = FieldBytes::default();
            getrandom::fill(&mut bytes).ok().and_then(|()| Secret::from_bytes(bytes))
        };
        // A working generator gives zero, or a number past the order, one time in 2^127.
        scrubbed(draw).ok_or_else(no_randomness)
    }

    /// Reads hex, WIF or nsec. No message repeats any of `text`.
    pub fn parse(place: &str, text: &str) -> Result<Secret> {
        let text = trim(text);
        if text.starts_with(PARTIAL_LABEL) {
            return Err(Error::invalid(place, "is a partial key, which is no private key. Give it as partialKey."));
        }
        let secret = scrubbed(|| {
            read_hex(text)
                .or_else(|| read_wif(text).map(|wif| wif.0))
                .or_else(|| read_nsec(text))
                .map(Secret::from_bytes)
        });
        let mend = "Give at most 64 hex digits, a WIF or an nsec, and check it for a mistyped character.";
        secret.ok_or_else(|| Error::invalid(place, format!("is not a private key. {mend}")))?.ok_or_else(|| {
            Error::invalid(place, "is zero or not below the group order. Check that it is the right key.")
        })
    }

    pub fn public_key(&self) -> ProjectivePoint {
        scrubbed(|| ProjectivePoint::GENERATOR * **self.0)
    }

    /// `factor · (self + offset)`, unless that is zero.
    pub fn moved(&self, offset: &Scalar, factor: &Scalar) -> Option<Secret> {
        scrubbed(|| Secret::new((**self.0 + offset) * factor))
    }

    /// For the offset of a partial key, which is made like a secret but is none.
    pub(super) fn reveal(&self) -> Scalar {
        **self.0
    }

    fn text(&self, write: impl FnOnce(&[u8], &mut String)) -> SecretText {
        let mut text = Zeroizing::new(String::with_capacity(TEXT_BYTES));
        scrubbed(|| write(&self.0.to_bytes(), &mut text));
        text
    }

    /// All 64 digits.
    pub fn hex(&self) -> SecretText {
        self.text(|key, text| {
            let mut digits = [0; 64];
            hex::encode_to_slice(key, &mut digits).expect("a key has 32 bytes");
            text.extend(digits.map(char::from));
        })
    }

    /// What wallets import it as, unless that is hex: a WIF or an nsec.
    pub fn import_form(&self, Form { kind, network }: Form) -> Option<SecretText> {
        let wif = |key: &[u8], text: &mut String| {
            let mut payload = [1; 33];
            payload[..32].copy_from_slice(key);
            let payload = &payload[..32 + usize::from(kind.is_compressed())];
            bs58::encode(payload).with_check_version(network.wif).onto(text).expect("a string takes any length");
        };
        let nsec = |key: &[u8], text: &mut String| {
            bech32::encode_lower_to_fmt::<Bech32, _>(text, NSEC, key).expect("a key is short enough");
        };
        match kind {
            Kind::Npub => Some(self.text(nsec)),
            _ => kind.script().map(|_| self.text(wif)),
        }
    }
}

fn read_hex(text: &str) -> Option<FieldBytes> {
    let digits = without_0x(text).unwrap_or(text);
    let (mut padded, mut key) = ([b'0'; 64], FieldBytes::default());
    padded[64usize.checked_sub(digits.len()).filter(|&zeros| zeros < 64)?..].copy_from_slice(digits.as_bytes());
    hex::decode_to_slice(padded, &mut key).ok().map(|()| key)
}

/// What a WIF says besides its key.
#[derive(Clone, Copy)]
pub struct Wif {
    pub network: &'static Network,
    pub is_compressed: bool,
}

impl Wif {
    pub fn of(text: &str) -> Option<Wif> {
        scrubbed(|| read_wif(trim(text)).map(|wif| wif.1))
    }
}

fn read_wif(text: &str) -> Option<(FieldBytes, Wif)> {
    let mut payload = [0; 40];
    let length = bs58::decode(text).with_check(None).onto(&mut payload[..]).ok()?;
    let wif = Wif { network: NETWORKS.iter().find(|network| network.wif == payload[0])?, is_compressed: length == 34 };
    matches!(payload[..length].get(33..)?, [] | [1]).then(|| (FieldBytes::from_fn(|at| payload[1 + at]), wif))
}

fn read_nsec(text: &str) -> Option<FieldBytes> {
    let checked = CheckedHrpstring::new::<Bech32>(text).ok().filter(|checked| checked.hrp() == NSEC)?;
    let mut bytes = checked.byte_iter();
    (bytes.len() == 32).then(|| FieldBytes::from_fn(|_| bytes.next().unwrap_or_default()))
}
