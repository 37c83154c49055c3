//! Reads one prefix or suffix. No message repeats more than one character of it, since it may be a pasted secret.

use super::base58::{self, TESTED_DIGITS};
use super::filter::Span;
use super::kind::{Form, Kind};
use super::network::{BITCOIN, NETWORKS, Network};
use super::stencil::{CASE_BITS, Stencil};
use crate::error::{Error, Result};

const BECH32: &str = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const HEX: &str = "0123456789abcdef";
/// The most Base58 spellings in one search.
pub const MAX_SPELLINGS: usize = 1 << 20;
const UNSUPPORTED: &str = "starts like no supported address";
const LEADS: &str = "Type it as the address shows it, as in 1, 3, bc1q, bc1p, 0x or npub1, or name its kind.";

#[derive(Default)]
pub struct Prefix {
    /// As an address shows it.
    pub text: String,
    /// The share of all keys that match.
    pub share: f64,
    /// They hold the head of every digest that matches.
    pub spans: Vec<Span>,
    /// In hex and Bech32, just the digests that match fit this.
    pub stencil: Stencil,
}

impl Prefix {
    pub fn new(text: String, stencil: Stencil) -> Prefix {
        Prefix { text, share: stencil.share(), spans: vec![stencil.span()], stencil }
    }
}

fn strip_lead<'a>(text: &'a str, lead: &str) -> Option<&'a str> {
    text.split_at_checked(lead.len()).filter(|(start, _)| start.eq_ignore_ascii_case(lead)).map(|(_, rest)| rest)
}

/// The form of address that starts like `text`, among those of `kind` and `network`.
pub fn form_of(text: &str, kind: Option<Kind>, network: Option<&Network>) -> Option<Form> {
    let networks = NETWORKS.iter().filter(|row| network.is_none_or(|network| network == *row));
    let mut forms = networks.flat_map(|network| Kind::ALL.map(|kind| Form { kind, network }));
    forms.find(|form| {
        let starts = match form.lead() {
            "" => false,
            lead if form.kind.is_base58() => text.starts_with(|letter| lead.contains(letter)),
            lead => strip_lead(text, lead).is_some(),
        };
        starts && kind.is_none_or(|kind| kind == form.kind)
    })
}

/// Why `text` has no form.
pub fn unsupported(place: &str, text: &str) -> Error {
    let problem = match text {
        "" => "is empty",
        _ if strip_lead(text, "bcrt1").is_some() => "is for regtest, which is not supported",
        _ if strip_lead(text, "bitcoincash:").is_some() => "is for Bitcoin Cash, which is not supported",
        _ if text.starts_with(['^', '/']) => "is a regular expression, which is not supported",
        _ => UNSUPPORTED,
    };
    Error::invalid(place, format!("{problem}. {LEADS}"))
}

fn lacking(place: &str, letter: char, alphabet: &str, mend: &str) -> Error {
    let wild = "Wildcards are only ?, for one character of hex or Bech32, and regular expressions are not supported.";
    let mend = if "*?.[]|^$+".contains(letter) { wild } else { mend };
    Error::invalid(place, format!("has {letter:?}, which {alphabet} lacks. {mend}"))
}

fn too_long(place: &str, most: usize) -> Error {
    Error::invalid(place, format!("is longer than the {most} characters that can be chosen. Shorten it."))
}

/// What `text` says of the digits from `first` on, where each spells bits of the digest. Digits past its end are
/// only checked.
fn stencil(place: &str, kind: Kind, text: &str, first: usize, ignore_case: bool) -> Result<Stencil> {
    let (alphabet, width, name, mend) = match kind.is_evm() || kind == Kind::XMask {
        true => (HEX, 4, "hex", "Use 0-9 and a-f."),
        false => (BECH32, 5, "Bech32", "Use digits and letters other than 1, b, i and o."),
    };
    let (mut stencil, bits) = (Stencil::default(), kind.digest().bits());
    for (letter, at) in text.chars().zip(first..).filter(|&(letter, _)| letter != '?') {
        let digit = alphabet.find(letter.to_ascii_lowercase()).ok_or_else(|| lacking(place, letter, name, mend))?;
        let used = width.min(bits.saturating_sub(at * width));
        if used > 0 && digit % (1 << (width - used)) != 0 {
            return Err(Error::invalid(
                place,
                "ends in a character that no address has there. Use q or s, or shorten it.",
            ));
        }
        stencil.fix(at * width, used, digit as u32 >> (width - used));
        if used > 0 && kind.is_evm() && !ignore_case && letter.is_ascii_alphabetic() {
            stencil.fix(CASE_BITS + at, 1, letter.is_ascii_uppercase().into());
        }
    }
    Ok(stencil)
}

fn read_bits(place: &str, form: Form, body: &str, ignore_case: bool) -> Result<Prefix> {
    let (kind, lead) = (form.kind, form.lead());
    let stencil = stencil(place, kind, body, 0, ignore_case)?;
    let most = kind.digest().bits().div_ceil(if lead.len() > 2 { 5 } else { 4 });
    if body.len() > most {
        return Err(too_long(place, lead.len() + most));
    }
    let body = if kind.is_evm() && !ignore_case { body.to_owned() } else { body.to_ascii_lowercase() };
    Ok(Prefix::new(lead.to_owned() + &body, stencil))
}

fn base58_choices(place: &str, text: &str, most: usize, ignore_case: bool) -> Result<Vec<Vec<u8>>> {
    if text.chars().count() > most {
        return Err(too_long(place, most));
    }
    let mend = "It has every digit and letter but 0, O, I and l.";
    let choices = |letter| Some(base58::digits(letter, ignore_case)).filter(|digits| !digits.is_empty());
    text.chars().map(|letter| choices(letter).ok_or_else(|| lacking(place, letter, "Base58", mend))).collect()
}

/// How many ways there are to write `text` in Base58, ignoring case.
pub fn spellings(text: &str) -> usize {
    let has_two = |letter: &u8| letter.is_ascii_alphabetic() && !b"ilo".contains(&letter.to_ascii_lowercase());
    1 << text.bytes().filter(has_two).count().min(30)
}

fn read_base58(place: &str, form: Form, is_named: bool, text: &str, ignore_case: bool) -> Result<Prefix> {
    let version = form.version();
    let most = version.map_or(44, |version| if version < 0x90 { 34 } else { 35 });
    let (spans, share) = base58::spans(version, &base58_choices(place, text, most, ignore_case)?);
    if spans.is_empty() {
        let [low, high] = [0, 255].map(|byte| form.address(&[byte; 20]));
        let (name, low, high) = (form.network.name, &low[..4], &high[..4]);
        let problem = match version {
            None | Some(0) => "is a start that no address can have. Shorten it.".into(),
            // A word that only happens to start with the letter of another network.
            _ if !is_named && form.network != BITCOIN => {
                format!("{UNSUPPORTED}: on {name} they run from {low} to {high}. {LEADS}")
            }
            _ => format!("is a start that no address can have. They run from {low} to {high}."),
        };
        return Err(Error::invalid(place, problem));
    }
    if version.is_some() && share < 0.5f64.powi(160) {
        return Err(Error::limit(place, "fixes the whole hash and some of its checksum. Shorten it."));
    }
    Ok(Prefix { text: text.to_owned(), share, spans, ..Prefix::default() })
}

/// Whether `text` is what follows the lead of `form`, and neither that lead cut short nor the start of another form.
/// Bech32 has most of the letters that Base58 addresses start with, and hex has all of `bc1`.
fn is_bare(form: Form, text: &str) -> bool {
    let is_cut_lead = strip_lead(form.lead(), text).is_some() && text.len() > 1 || text.is_empty();
    let is_other = |other: Form| !other.kind.is_base58() || other.lead() == "1";
    !is_cut_lead && (form.kind.is_evm() || !form_of(text, None, None).is_some_and(is_other))
}

/// If the kind or the network `is_named`, and not inferred, the prefix may lack the lead that all its addresses share.
pub fn read(place: &str, form: Form, is_named: bool, text: &str, ignore_case: bool) -> Result<Prefix> {
    let (kind, lead) = (form.kind, form.lead());
    let misled = || {
        let (name, lead) = (kind.name(), if lead == "mn" { "m or n" } else { lead });
        let on = if form.network == BITCOIN { String::new() } else { format!(" on {}", form.network.name) };
        Error::invalid(
            place,
            format!("must start with {lead}, as every {name} address{on} does. One search has one kind."),
        )
    };
    if kind.is_base58() {
        let is_lead =
            |first: char| lead.chars().any(|own| own == first || ignore_case && own.eq_ignore_ascii_case(&first));
        return if lead.is_empty() || text.starts_with(is_lead) {
            read_base58(place, form, is_named, text, ignore_case)
        } else {
            Err(misled())
        };
    }
    let body = strip_lead(text, lead).or((is_named && is_bare(form, text)).then_some(text)).ok_or_else(misled)?;
    let body = if kind == Kind::XMask { strip_lead(body, "0x").unwrap_or(body) } else { body };
    read_bits(place, form, body, ignore_case)
}

/// The end of an address that has no checksum there.
#[derive(Default)]
pub struct Suffix {
    /// Empty in hex, where the stencil says all.
    pub text: String,
    pub share: f64,
    /// Every digest that matches fits one of these, once its remainder by `modulus` has taken its last word's place.
    pub stencils: Vec<Stencil>,
    pub modulus: u32,
}

impl Suffix {
    /// `taken` is the length of the longest prefix.
    pub fn read(kind: Kind, text: &str, taken: usize, ignore_case: bool) -> Result<Suffix> {
        if kind != Kind::Solana || text.is_empty() {
            let stencil = stencil("suffix", kind, text, 40usize.saturating_sub(text.len()), ignore_case)?;
            let room = 42usize.saturating_sub(taken);
            let suffix = Suffix { share: stencil.share(), stencils: vec![stencil], ..Suffix::default() };
            return if text.len() > room { Err(too_long("suffix", room)) } else { Ok(suffix) };
        }
        // The shortest address has 32 characters.
        let choices = base58_choices("suffix", text, 32usize.saturating_sub(taken), ignore_case)?;
        let tested = &choices[choices.len().saturating_sub(TESTED_DIGITS)..];
        let ending = |number: num_bigint::BigUint| {
            let mut stencil = Stencil::default();
            stencil.fix(224, 32, number.iter_u32_digits().next().unwrap_or(0));
            stencil
        };
        Ok(Suffix {
            text: text.to_owned(),
            share: choices.iter().map(|digits| digits.len() as f64 / 58.0).product(),
            stencils: base58::spellings(tested).into_iter().map(ending).collect(),
            modulus: 58u32.pow(tested.len() as u32),
        })
    }
}
