//! A pattern as the caller gave it, and the form of address that it is for.

use num_bigint::BigUint;

use super::contract::Terms;
use super::kind::{Form, Kind};
use super::network::Network;
use super::prefix::{self, MAX_SPELLINGS};
use super::stencil::Stencil;
use crate::error::{Error, Result};
use crate::text::trim;

const DEFAULT_ONES: u32 = 36;

#[derive(Default)]
pub struct Request {
    pub kind: Option<Kind>,
    pub network: Option<&'static Network>,
    /// Each with what to call it in an error.
    pub prefixes: Vec<(String, String)>,
    pub suffix: Option<String>,
    pub ignore_case: Option<bool>,
    pub compressed: Option<bool>,
    pub mask: Option<Mask>,
    pub terms: Terms,
    /// Whether addresses are to be scored, so that any will do.
    pub is_scored: bool,
}

/// The bits that the top 64 of x must have, or the 160 of an Ethereum address.
pub struct Mask {
    /// The argument that it came from.
    pub place: &'static str,
    pub mask: BigUint,
    pub target: BigUint,
}

impl Mask {
    pub fn leading(place: &'static str, bits: u32, ones: bool) -> Mask {
        let mask = !u64::MAX.unbounded_shr(bits);
        Mask { place, mask: mask.into(), target: if ones { mask } else { 0 }.into() }
    }

    fn stencil(&self, kind: Kind) -> Result<Stencil> {
        let (bits, what) = if kind.is_evm() { (160, "the address") } else { (64, "the top 64 bits of x") };
        if let Some((place, _)) =
            [("mask", &self.mask), ("target", &self.target)].iter().find(|given| given.1.bits() > bits)
        {
            let problem =
                format!("has more than {bits} bits. It applies to {what}: give at most {} hex digits.", bits / 4);
            return Err(Error::invalid(place, problem));
        }
        let mut stencil = Stencil::default();
        for at in 0..bits {
            match [&self.mask, &self.target].map(|number| number.bit(bits - 1 - at)) {
                [true, bit] => stencil.fix(at as usize, 1, bit.into()),
                [false, true] => {
                    return Err(Error::invalid("target", "has bits outside mask, so nothing can match. Clear them."));
                }
                _ => {}
            }
        }
        Ok(stencil)
    }
}

impl Request {
    pub(super) fn suffix(&self) -> &str {
        trim(self.suffix.as_deref().unwrap_or_default())
    }

    /// The form that is named, or else the one that the first prefix shows.
    fn inferred(&self) -> Result<Form> {
        let first = self.prefixes.first().map(|(place, text)| (place, trim(text)));
        let shown = first.and_then(|(_, text)| prefix::form_of(text, self.kind, self.network));
        let kind = match (self.kind, shown, first) {
            (Some(kind), ..) => kind,
            (.., None) if self.is_scored => Kind::Ethereum,
            _ if self.mask.is_some() && shown.is_none_or(|form| !form.kind.is_evm()) => Kind::XMask,
            (_, Some(form), _) => form.kind,
            // The prefix is then refused for its lead.
            _ if self.network.is_some() => {
                first.and_then(|(_, text)| prefix::form_of(text, None, None)).map_or(Kind::P2pkh, |form| form.kind)
            }
            (.., Some((place, text))) => return Err(prefix::unsupported(place, text)),
            _ if self.suffix().is_empty() => Kind::P2pkh,
            _ => Kind::Ethereum,
        };
        let shown = shown.filter(|_| kind.script().is_some()).map(|form| form.network);
        Form::new(kind.with_compression(self.compressed)?, self.network.or(shown))
    }

    pub(super) fn form(&self) -> Result<Form> {
        let form = self.inferred()?;
        let (kind, has_prefix, has_suffix) = (form.kind, !self.prefixes.is_empty(), !self.suffix().is_empty());
        let takes = |mask: &Mask| kind == Kind::XMask && !has_prefix || kind.is_evm() && mask.place == "mask";
        if let Some(Mask { place, .. }) = self.mask.as_ref().filter(|mask| !takes(mask)) {
            let others = if *place == "mask" { ", and for Ethereum's kinds" } else { "" };
            return Err(Error::invalid(
                place,
                format!("is for the kind x-mask, without a prefix{others}. Leave it out."),
            ));
        }
        if has_suffix && !kind.is_evm() && kind != Kind::Solana {
            let why = if kind == Kind::XMask { "tests the top of x" } else { "ends in a checksum" };
            let problem = format!("is not supported for {}, which {why}. Ethereum and Solana take one.", kind.name());
            return Err(Error::invalid("suffix", problem));
        }
        if self.is_scored && !kind.is_evm() {
            return Err(Error::invalid("kind", "has no score. Use ethereum, create, create2 or create3."));
        }
        if !(has_prefix || has_suffix || self.mask.is_some() || self.is_scored || kind == Kind::XMask) {
            let example = if kind.is_evm() {
                "0xc0de"
            } else if kind == Kind::Solana {
                "Hop"
            } else {
                "1Love"
            };
            return Err(Error::invalid(
                "prefix",
                format!("is missing. Give the start of the address, such as {example:?}."),
            ));
        }
        Ok(form)
    }

    /// What the mask says, if there is one. An x-mask without a prefix always has one.
    pub(super) fn stencil(&self, kind: Kind) -> Result<Option<Stencil>> {
        let default =
            (kind == Kind::XMask && self.prefixes.is_empty()).then(|| Mask::leading("mask", DEFAULT_ONES, true));
        self.mask.as_ref().or(default.as_ref()).map(|mask| mask.stencil(kind)).transpose()
    }

    /// As in EIP-55, an Ethereum pattern without capitals says nothing about case.
    pub(super) fn ignores_case(&self, kind: Kind) -> Result<bool> {
        let texts = || self.prefixes.iter().map(|(_, text)| text.as_str());
        let has_capitals =
            || texts().chain([self.suffix()]).flat_map(str::bytes).any(|letter| (b'A'..=b'F').contains(&letter));
        let ignores_case = self.ignore_case.unwrap_or_else(|| kind.is_evm() && !has_capitals());
        let spellings = || texts().map(|text| prefix::spellings(text) as u64).sum::<u64>();
        if ignores_case && kind.is_base58() && spellings() > MAX_SPELLINGS as u64 {
            let problem = format!("gives more than {MAX_SPELLINGS} spellings. Use fewer or shorter prefixes.");
            return Err(Error::limit("ignoreCase", problem));
        }
        Ok(ignores_case)
    }
}
