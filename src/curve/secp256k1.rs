//! secp256k1 on the CPU, on top of `k256`: what the jobs on that curve share.

use k256::elliptic_curve::hazmat::FieldArithmetic;
use k256::elliptic_curve::point::AffineCoordinates;
use k256::elliptic_curve::sec1::ToSec1Point;
use k256::elliptic_curve::{BatchNormalize, PrimeField};
use k256::{AffinePoint, FieldBytes, ProjectivePoint, PublicKey, Scalar, Secp256k1};
use num_bigint::BigUint;

use crate::error::{Error, Result};
use crate::uniform;
use crate::wgsl::Vec4;

pub type FieldElement = <Secp256k1 as FieldArithmetic>::FieldElement;

/// A coordinate as kernels store it: lowest word first.
pub type Words = [u32; 8];

/// The sum of `point` and the one at `other_x`, whose chord has this `slope`. All coordinates are normalized.
pub fn chord(slope: FieldElement, point: [FieldElement; 2], other_x: FieldElement) -> [FieldElement; 2] {
    super::chord::chord(slope, point, other_x, |value| value.square(), |value| value.normalize())
}

/// The same bytes as [`Words`], as `shaders/curve/packed.wgsl` reads them.
pub type Packed = [Vec4; 2];

uniform! {
    /// The same bytes as an item of [`coordinates`].
    pub struct PackedPoint {
        pub x: Packed,
        pub y: Packed,
    }
}

/// The number of points on the curve.
pub fn order() -> BigUint {
    integer(&-Scalar::ONE) + 1u8
}

pub fn integer(scalar: &Scalar) -> BigUint {
    BigUint::from_bytes_be(&scalar.to_bytes())
}

/// `value` modulo the group order.
pub fn scalar(value: &BigUint) -> Scalar {
    let words = crate::field::to_words(&(value % order()), 8);
    Scalar::from_repr(bytes(&words.try_into().expect("eight words"))).expect("the value is reduced")
}

pub fn words(big_endian: &FieldBytes) -> Words {
    let chunks = big_endian.as_chunks::<4>().0;
    std::array::from_fn(|at| u32::from_be_bytes(chunks[7 - at]))
}

pub fn bytes(words: &Words) -> FieldBytes {
    FieldBytes::from_fn(|at| words[7 - at / 4].to_be_bytes()[at % 4])
}

/// `first`, `first + step`, and so on.
pub fn progression(first: ProjectivePoint, step: ProjectivePoint) -> impl Iterator<Item = ProjectivePoint> {
    std::iter::successors(Some(first), move |point| Some(point + &step))
}

/// The x and y of each point. None may be the point at infinity.
pub fn coordinates(points: &[ProjectivePoint]) -> Vec<[Words; 2]> {
    let affine: Vec<AffinePoint> = ProjectivePoint::batch_normalize(points);
    affine.iter().map(|point| [words(&point.x()), words(&point.y())]).collect()
}

pub fn compressed(key: &PublicKey) -> [u8; 33] {
    key.to_sec1_point(true).as_bytes().try_into().expect("a compressed point has 33 bytes")
}

/// Hex as people paste it, without its spaces and `0x`.
pub fn bare_hex(text: &str) -> String {
    let text: String = text.chars().filter(|c| !c.is_whitespace() && !matches!(c, '\u{feff}' | '\u{200b}')).collect();
    text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(&text).to_owned()
}

/// What `text` is, if it is something that people mistake for a public key. The message never repeats the text,
/// which may be a secret.
fn lookalike(text: &str) -> Option<String> {
    const ADDRESS: &str = "An address is only a hash of the public key, and the search needs the key itself. A \
                           transaction that spends from the address reveals it.";
    const SECRET: &str = "Keep it secret. The search needs the public key: 66 hex digits that start with 02 or 03.";
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.to_ascii_lowercase().starts_with(prefix));
    let is_base58 = !is_hex && bs58::decode(text).into_vec().is_ok();
    let (what, why) = match text.len() {
        64 if is_hex => ("a private key, or an x coordinate without its 02 or 03", SECRET),
        40 if is_hex => ("an Ethereum address or a key hash", ADDRESS),
        51 | 52 if is_base58 && starts(&["5", "k", "l", "9", "c"]) => ("a private key in WIF", SECRET),
        25..=35 if is_base58 && starts(&["1", "3", "m", "n", "2"]) => ("a Bitcoin address", ADDRESS),
        _ if starts(&["bc1", "tb1"]) && !is_hex => ("a Bitcoin address", ADDRESS),
        _ if starts(&["nsec1", "xprv", "yprv", "zprv"]) => ("a private key", SECRET),
        _ if starts(&["npub1", "xpub", "ypub", "zpub"]) => {
            ("an encoded key", "Give it as hex that starts with 02 or 03.")
        }
        _ => return None,
    };
    Some(format!("looks like {what}, not a public key. {why}"))
}

/// Reads a compressed or uncompressed public key in hex. `place` names it in errors.
pub fn parse_public_key(place: &str, text: &str) -> Result<PublicKey> {
    const SHAPE: &str = "A public key has 66 hex digits that start with 02 or 03, or 130 that start with 04.";
    let digits = bare_hex(text);
    let refuse = |problem: String| Err(Error::invalid(place, problem));
    if digits.is_empty() {
        return refuse(format!("is empty. {SHAPE}"));
    }
    if let Some(problem) = Some(&digits).filter(|digits| digits.len() <= 200).and_then(|digits| lookalike(digits)) {
        return refuse(problem);
    }
    if let Some((at, bad)) = digits.chars().enumerate().find(|(_, c)| !c.is_ascii_hexdigit()) {
        return refuse(format!("has {bad:?} as digit {}, which is not hex. {SHAPE}", at + 1));
    }
    let length = digits.len();
    let wanted = if length > 98 { 130 } else { 66 };
    if length != wanted {
        let (gap, side) = (length.abs_diff(wanted), if length < wanted { "short" } else { "too long" });
        return refuse(format!(
            "has {length} digits: it is {gap} digit{} {side}. {SHAPE}",
            if gap == 1 { "" } else { "s" }
        ));
    }
    if !matches!((length, &digits[..2]), (66, "02" | "03") | (130, "04")) {
        return refuse(format!("has {length} digits and starts with {}. {SHAPE}", &digits[..2]));
    }
    let bytes = hex::decode(digits).expect("the digits are hex");
    PublicKey::from_sec1_bytes(&bytes)
        .map_err(|_| Error::invalid(place, "is not on the secp256k1 curve. Check it for a mistyped digit."))
}
