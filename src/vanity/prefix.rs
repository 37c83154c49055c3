//! Reads one prefix or suffix. No message repeats more than one character of it, since it may be a pasted secret.

use super::base58;
use super::filter::Span;
use super::kind::Kind;
use crate::error::{Error, Result};

const BECH32: &str = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const HEX: &str = "0123456789abcdef";
/// The most Base58 spellings in one search.
pub const MAX_SPELLINGS: usize = 1 << 20;

pub struct Prefix {
    /// As an address shows it.
    pub text: String,
    /// The share of all keys that match.
    pub share: f64,
    /// They hold the head of every digest that matches.
    pub spans: Vec<Span>,
}

fn strip_lead<'a>(text: &'a str, lead: &str) -> Option<&'a str> {
    text.split_at_checked(lead.len()).filter(|(start, _)| start.eq_ignore_ascii_case(lead)).map(|(_, rest)| rest)
}

/// The kind of address that starts like `text`.
pub fn infer(place: &str, text: &str) -> Result<Kind> {
    let starts = |lead: &&str| strip_lead(text, lead).is_some();
    Kind::ALL.into_iter().find(|kind| *kind != Kind::XMask && starts(&kind.lead())).ok_or_else(|| {
        let problem = match text {
            "" => "is empty",
            _ if ["tb1", "bcrt1"].iter().any(starts) => "is for a Bitcoin test network, which is not supported",
            _ if ["ltc1"].iter().any(starts) => "is for Litecoin, which is not supported",
            _ if ["bitcoincash:"].iter().any(starts) => "is for Bitcoin Cash, which is not supported",
            _ if text.starts_with(['^', '/']) => "is a regular expression, which is not supported",
            _ => "starts like no supported address",
        };
        let mend = "Type it as the address shows it, starting with 1, 3, bc1q, bc1p, 0x or npub1.";
        Error::invalid(place, format!("{problem}. {mend}"))
    })
}

fn lacking(place: &str, letter: char, alphabet: &str, mend: &str) -> Error {
    let is_wild = "*?.[]|^$+".contains(letter);
    let mend = if is_wild { "Wildcards and regular expressions are not supported: give a list." } else { mend };
    Error::invalid(place, format!("has {letter:?}, which {alphabet} lacks. {mend}"))
}

/// The digits of `text` in hex or Bech32.
fn digits(place: &str, text: &str, alphabet: &str) -> Result<Vec<u64>> {
    let (name, mend) = match alphabet {
        HEX => ("hex", "Use 0-9 and a-f."),
        _ => ("Bech32", "Use digits and letters other than 1, b, i and o."),
    };
    let digit = |letter: char| alphabet.find(letter.to_ascii_lowercase()).map(|digit| digit as u64);
    text.chars().map(|letter| digit(letter).ok_or_else(|| lacking(place, letter, name, mend))).collect()
}

/// The share of Ethereum addresses with these digits whose checksum gives them this case.
fn case_share(digits: &str, ignore_case: bool) -> f64 {
    if ignore_case { 1.0 } else { 0.5f64.powi(digits.bytes().filter(u8::is_ascii_alphabetic).count() as i32) }
}

fn too_long(place: &str, most: usize) -> Error {
    Error::invalid(place, format!("is longer than the {most} characters that can be chosen. Shorten it."))
}

/// Reads a prefix of an encoding in which each character spells bits of the digest.
fn read_bits(place: &str, kind: Kind, body: &str, ignore_case: bool) -> Result<Prefix> {
    let (alphabet, width) = if matches!(kind, Kind::Ethereum | Kind::XMask) { (HEX, 4) } else { (BECH32, 5) };
    let digest_bits: usize = if matches!(kind, Kind::Ethereum | Kind::P2wpkh) { 160 } else { 256 };
    let digits = digits(place, body, alphabet)?;
    if digits.len() > digest_bits.div_ceil(width) {
        return Err(too_long(place, kind.lead().len() + digest_bits.div_ceil(width)));
    }
    let bits = (digits.len() * width).min(digest_bits);
    if digits.last().is_some_and(|last| last % (1 << (digits.len() * width - bits)) != 0) {
        return Err(Error::invalid(place, "ends in a character that no address has there. Use q or s, or shorten it."));
    }
    let placed = |(&digit, at): (&u64, usize)| u128::from(digit) << (128 - width * at);
    let first = (digits.iter().zip(1..=16).map(placed).sum::<u128>() >> 64) as u64;
    let last = first | u64::MAX.unbounded_shr(bits as u32);
    let is_cased = kind == Kind::Ethereum && !ignore_case;
    Ok(Prefix {
        text: kind.lead().to_owned() + &if is_cased { body.to_owned() } else { body.to_ascii_lowercase() },
        share: 0.5f64.powi(bits as i32) * case_share(body, !is_cased),
        spans: vec![Span { first, last }],
    })
}

fn base58_choices(place: &str, text: &str, ignore_case: bool) -> Result<Vec<Vec<u8>>> {
    let mend = "It has every digit and letter but 0, O, I and l.";
    let choices = |letter| Some(base58::digits(letter, ignore_case)).filter(|digits| !digits.is_empty());
    text.chars().map(|letter| choices(letter).ok_or_else(|| lacking(place, letter, "Base58", mend))).collect()
}

/// How many ways there are to write `text` in Base58, ignoring case.
pub fn spellings(text: &str) -> usize {
    let has_two = |letter: &u8| letter.is_ascii_alphabetic() && !b"ilo".contains(&letter.to_ascii_lowercase());
    1 << text.bytes().filter(has_two).count().min(30)
}

fn read_base58(place: &str, version: u8, text: &str, ignore_case: bool) -> Result<Prefix> {
    if text.chars().count() > 34 {
        return Err(too_long(place, 34));
    }
    let (spans, share) = base58::spans(version, &base58_choices(place, text, ignore_case)?);
    if spans.is_empty() {
        let mend = if version == 5 { "They run from 31h1 to 3R2c." } else { "Shorten it." };
        return Err(Error::invalid(place, format!("is a start that no address can have. {mend}")));
    }
    if share < 0.5f64.powi(160) {
        return Err(Error::limit(place, "fixes the whole hash and some of its checksum. Shorten it."));
    }
    Ok(Prefix { text: text.to_owned(), share, spans })
}

/// Whether `text` is what follows the lead of `kind`, and neither that lead cut short nor the start of another kind.
/// Both hex and Bech32 have a 3, and hex has all of `bc1`.
fn is_bare(kind: Kind, text: &str) -> bool {
    let is_cut_lead = strip_lead(kind.lead(), text).is_some() && text.len() > 1 || text.is_empty();
    let is_other_kind = kind != Kind::Ethereum && infer("", text).is_ok_and(|other| other != Kind::P2shP2wpkh);
    kind.lead().len() > 1 && !is_cut_lead && !is_other_kind
}

/// If the kind `is_named`, and not inferred, the prefix may lack the lead that all its addresses share.
pub fn read(place: &str, kind: Kind, is_named: bool, text: &str, ignore_case: bool) -> Result<Prefix> {
    let body =
        strip_lead(text, kind.lead()).or((is_named && is_bare(kind, text)).then_some(text)).ok_or_else(|| {
            let (name, lead) = (kind.name(), kind.lead());
            Error::invalid(
                place,
                format!("must start with {lead}, as every {name} address does. One search has one kind."),
            )
        })?;
    match kind {
        Kind::P2pkh | Kind::P2pkhUncompressed => read_base58(place, 0, text, ignore_case),
        Kind::P2shP2wpkh => read_base58(place, 5, text, ignore_case),
        Kind::XMask => read_bits(place, kind, strip_lead(body, "0x").unwrap_or(body), true),
        _ => read_bits(place, kind, body, ignore_case),
    }
}

/// The end of an Ethereum address.
#[derive(Default)]
pub struct Suffix {
    pub text: String,
    pub share: f64,
    /// The last word of a digest that matches has the bits of `word` under `mask`.
    pub word: u32,
    pub mask: u32,
}

impl Suffix {
    /// `room` is the number of digits that the prefixes leave.
    pub fn read(text: &str, room: usize, ignore_case: bool) -> Result<Suffix> {
        let digits = digits("suffix", text, HEX)?;
        if digits.len() > room {
            return Err(too_long("suffix", room));
        }
        let bits = 4 * digits.len() as u32;
        Ok(Suffix {
            text: text.to_owned(),
            share: 0.5f64.powi(bits as i32) * case_share(text, ignore_case),
            word: digits.iter().fold(0, |word, &digit| word << 4 | digit as u32),
            mask: !u32::MAX.unbounded_shl(bits),
        })
    }
}
