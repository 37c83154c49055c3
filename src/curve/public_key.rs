//! Reads public keys of secp256k1, and tells what was given in place of one.

use k256::PublicKey;

use crate::error::{Error, Result};
use crate::text::{bare_hex, without_0x};

/// What `text` is, if it is something that people mistake for a public key. The message never repeats the text,
/// which may be a secret.
pub fn lookalike(text: &str) -> Option<String> {
    const ADDRESS: &str = "An address is only a hash of the public key, and the search needs the key itself. A \
                           transaction that spends from the address reveals it.";
    const SECRET: &str = "Keep it secret. The search needs the public key: 66 hex digits that start with 02 or 03.";
    let text = Some(without_0x(text).unwrap_or(text)).filter(|text| text.len() <= 200)?;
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

/// The key that `digits` spell in one of its forms. No two forms have one length, so none is taken for another.
fn decode(digits: &str) -> Option<PublicKey> {
    let digits = match (digits.len(), digits.to_ascii_lowercase()) {
        (66 | 130, digits) => digits,
        // A spreadsheet has dropped the leading zero.
        (65 | 129, digits) => format!("0{digits}"),
        // As Ethereum writes it.
        (128, digits) => format!("04{digits}"),
        // A pay-to-public-key script.
        (70, script) => script.strip_prefix("21")?.strip_suffix("ac")?.into(),
        (134, script) => script.strip_prefix("41")?.strip_suffix("ac")?.into(),
        _ => return None,
    };
    let bytes = hex::decode(digits).ok().filter(|bytes| (2..=4).contains(&bytes[0]))?;
    PublicKey::from_sec1_bytes(&bytes).ok()
}

/// Whether `word` is as long as a public key, and too long for any other number.
pub fn is_key_sized(word: &str) -> bool {
    let digits = without_0x(word).unwrap_or(word);
    digits.len() > 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `word` has the shape of a private key: 64 hex digits, a WIF or an nsec.
pub fn is_secret_shaped(word: &str) -> bool {
    lookalike(word).is_some_and(|problem| problem.starts_with("looks like a private key"))
}

/// Reads a compressed or uncompressed public key in hex. `place` names it in errors.
pub fn parse_public_key(place: &str, text: &str) -> Result<PublicKey> {
    const SHAPE: &str = "A public key has 66 hex digits that start with 02 or 03, or 130 that start with 04.";
    const OFF_CURVE: &str = "is not on the secp256k1 curve. Check it for a mistyped digit.";
    let digits = bare_hex(text);
    if let Some(key) = decode(&digits) {
        return Ok(key);
    }
    let refuse = |problem: String| Err(Error::invalid(place, problem));
    if digits.is_empty() {
        return refuse(format!("is empty. {SHAPE}"));
    }
    if let Some(problem) = lookalike(&digits) {
        return refuse(problem);
    }
    if let Some((at, bad)) = digits.chars().enumerate().find(|(_, c)| !c.is_ascii_hexdigit()) {
        return refuse(format!("has {bad:?} as digit {}, which is not hex. {SHAPE}", at + 1));
    }
    let length = digits.len();
    let wanted = if length > 98 { 130 } else { 66 };
    if length == 128 && !digits.starts_with("04") {
        return refuse(OFF_CURVE.into());
    }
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
    refuse(OFF_CURVE.into())
}
