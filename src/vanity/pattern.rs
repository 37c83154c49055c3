//! A checked pattern: what matches it, and how rarely.

use std::collections::{BinaryHeap, HashMap};
use std::ops::ControlFlow::{self, Break, Continue};

use super::filter::{Filter, Span, head};
use super::kind::Kind;
use super::prefix::{self, MAX_SPELLINGS, Prefix, Suffix};
use crate::error::{Error, Result};
use crate::run::{Control, memory};
use crate::text::trim;

pub const MAX_PREFIXES: usize = 100_000;
const DEFAULT_ONES: u32 = 36;

/// A pattern as the caller gave it.
#[derive(Default)]
pub struct Request {
    pub kind: Option<Kind>,
    /// Each with what to call it in an error.
    pub prefixes: Vec<(String, String)>,
    pub suffix: Option<String>,
    pub ignore_case: Option<bool>,
    pub compressed: Option<bool>,
    pub mask: Option<Mask>,
}

/// The bits that the top 64 of x must have.
#[derive(Clone, Copy)]
pub struct Mask {
    /// The argument that it came from.
    pub place: &'static str,
    pub mask: u64,
    pub target: u64,
}

impl Mask {
    pub fn leading(place: &'static str, bits: u32, ones: bool) -> Mask {
        let mask = !u64::MAX.unbounded_shr(bits);
        Mask { place, mask, target: if ones { mask } else { 0 } }
    }

    fn prefix(self) -> Result<Prefix> {
        if self.target & !self.mask != 0 {
            return Err(Error::invalid("target", "has bits outside mask, so nothing can match. Clear them."));
        }
        let spans = vec![Span { first: self.target, last: self.target }];
        Ok(Prefix { text: String::new(), share: 0.5f64.powi(self.mask.count_ones() as i32), spans })
    }
}

/// `kind`, or its uncompressed form if that is asked for.
pub fn with_compression(kind: Kind, compressed: Option<bool>) -> Result<Kind> {
    match compressed {
        Some(false) if kind == Kind::P2pkh => Ok(Kind::P2pkhUncompressed),
        Some(compressed) if compressed != kind.is_compressed() => Err(Error::invalid(
            "compressed",
            format!("cannot be {compressed} for {}: only p2pkh has both forms. Leave it out.", kind.name()),
        )),
        _ => Ok(kind),
    }
}

impl Request {
    fn suffix(&self) -> &str {
        trim(self.suffix.as_deref().unwrap_or_default())
    }

    fn kind(&self) -> Result<Kind> {
        let kind = match (self.kind, self.mask, self.prefixes.first()) {
            (Some(kind), ..) => kind,
            (_, Some(_), _) => Kind::XMask,
            (.., Some((place, text))) => prefix::infer(place, trim(text))?,
            _ if self.suffix().is_empty() => Kind::P2pkh,
            _ => Kind::Ethereum,
        };
        if let Some(mask) = self.mask.filter(|_| kind != Kind::XMask || !self.prefixes.is_empty()) {
            return Err(Error::invalid(mask.place, "is for the kind x-mask, without a prefix. Give one or the other."));
        }
        if !self.suffix().is_empty() && kind != Kind::Ethereum {
            let why = if kind == Kind::XMask { "tests the top of x" } else { "ends in a checksum" };
            let problem = format!("is not supported for {}, which {why}. Only ethereum takes one.", kind.name());
            return Err(Error::invalid("suffix", problem));
        }
        if self.prefixes.is_empty() && self.suffix().is_empty() && kind != Kind::XMask {
            return Err(Error::invalid("prefix", "is missing. Give the start of the address, such as \"1Love\"."));
        }
        with_compression(kind, self.compressed)
    }

    /// As in EIP-55, an Ethereum pattern without capitals says nothing about case.
    fn ignores_case(&self, kind: Kind) -> bool {
        let texts = self.prefixes.iter().map(|(_, text)| text.as_str()).chain([self.suffix()]);
        let has_capitals = || texts.flat_map(str::bytes).any(|letter| (b'A'..=b'F').contains(&letter));
        self.ignore_case.unwrap_or_else(|| kind == Kind::Ethereum && !has_capitals())
    }

    fn check_spellings(&self) -> Result<()> {
        let spellings: u64 = self.prefixes.iter().map(|(_, text)| prefix::spellings(text) as u64).sum();
        if spellings <= MAX_SPELLINGS as u64 {
            return Ok(());
        }
        let problem = format!("gives more than {MAX_SPELLINGS} spellings. Use fewer or shorter prefixes.");
        Err(Error::limit("ignoreCase", problem))
    }
}

pub struct Pattern {
    pub kind: Kind,
    /// What to call each prefix in an error.
    places: Vec<String>,
    /// At least one. A mask, or a suffix by itself, has one that every address starts with.
    prefixes: Vec<Prefix>,
    suffix: Suffix,
    ignore_case: bool,
    mask: Option<Mask>,
    /// The prefixes with each text, which is in lower case if case is ignored.
    by_text: HashMap<String, Vec<usize>>,
    /// Every span with its prefix, from the last to the first, and those that are yet to be put in that order.
    spans: Vec<(Span, usize)>,
    unsorted: BinaryHeap<(Span, usize)>,
    /// The share of all keys that match a prefix.
    share: f64,
}

impl Pattern {
    pub fn new(request: &Request) -> Result<Pattern> {
        let mut step = Pattern::reader(request)?;
        loop {
            if let Break(pattern) = step()? {
                return Ok(pattern);
            }
        }
    }

    /// The same in steps, since a long list takes seconds.
    pub async fn read(request: &Request, control: &Control) -> Result<Pattern> {
        control.steps(Pattern::reader(request)?).await
    }

    /// The step that reads each prefix, then weighs each, and then sorts their spans.
    fn reader(request: &Request) -> Result<impl FnMut() -> Result<ControlFlow<Pattern>>> {
        let kind = request.kind()?;
        let ignore_case = request.ignores_case(kind);
        if ignore_case && matches!(kind.lead(), "1" | "3") {
            request.check_spellings()?;
        }
        let is_masked = request.prefixes.is_empty() && kind == Kind::XMask;
        let mask = is_masked.then(|| request.mask.unwrap_or(Mask::leading("mask", DEFAULT_ONES, true)));
        let empty = move || Pattern {
            kind,
            places: Vec::new(),
            prefixes: Vec::new(),
            suffix: Suffix::default(),
            ignore_case,
            mask,
            by_text: HashMap::with_capacity(request.prefixes.len()),
            spans: Vec::new(),
            unsorted: BinaryHeap::new(),
            share: 0.0,
        };
        let read = move |place: &str, text| prefix::read(place, kind, request.kind.is_some(), trim(text), ignore_case);
        let (mut reading, mut weighed) = (None, 0);
        Ok(move || {
            let pattern = reading.get_or_insert_with(empty);
            match (request.prefixes.get(pattern.prefixes.len()), mask) {
                (Some((place, text)), _) => pattern.add(place, read(place, text)?)?,
                (_, Some(mask)) if pattern.prefixes.is_empty() => pattern.add(mask.place, mask.prefix()?)?,
                _ if pattern.prefixes.is_empty() => pattern.add("suffix", read("prefix", kind.lead())?)?,
                _ if weighed < pattern.prefixes.len() => {
                    // A prefix that repeats or extends another adds nothing.
                    let prefix = &pattern.prefixes[weighed];
                    pattern.share +=
                        if pattern.starts(&prefix.text).next() == Some(weighed) { prefix.share } else { 0.0 };
                    weighed += 1;
                }
                _ if !pattern.unsorted.is_empty() => {
                    pattern.spans.extend(std::iter::from_fn(|| pattern.unsorted.pop()).take(1024));
                }
                _ => {
                    let longest = pattern.prefixes.iter().map(|prefix| prefix.text.len()).max().unwrap_or(0);
                    pattern.suffix = Suffix::read(request.suffix(), 42usize.saturating_sub(longest), ignore_case)?;
                    return Ok(reading.take().map_or(Continue(()), Break));
                }
            }
            Ok(Continue(()))
        })
    }

    fn add(&mut self, place: &str, mut prefix: Prefix) -> Result<()> {
        memory::expect_room(0)?;
        let index = self.prefixes.len();
        self.by_text.entry(fold(&prefix.text, self.ignore_case)).or_default().push(index);
        self.unsorted.extend(std::mem::take(&mut prefix.spans).into_iter().map(|span| (span, index)));
        self.places.push(place.into());
        self.prefixes.push(prefix);
        Ok(())
    }

    pub fn prefix_count(&self) -> usize {
        self.prefixes.len()
    }

    pub fn place(&self, prefix: usize) -> &str {
        &self.places[prefix]
    }

    /// The mean number of keys for each hit on one prefix.
    pub fn difficulty_of(&self, prefix: usize) -> f64 {
        difficulty(self.prefixes[prefix].share * self.suffix.share)
    }

    /// The mean number of keys for each hit on any prefix.
    pub fn difficulty(&self) -> f64 {
        difficulty(self.share * self.suffix.share)
    }

    /// The prefixes that `text` starts with, shortest first.
    fn starts(&self, text: &str) -> impl Iterator<Item = usize> {
        let text = fold(text, self.ignore_case);
        (0..=text.len()).filter_map(move |length| self.by_text.get(&text[..length])).flatten().copied()
    }

    /// The prefixes that the address of `digest` matches, shortest first.
    pub fn matches(&self, digest: &[u8]) -> Vec<usize> {
        let address = self.kind.address(digest);
        let fits_mask = self.mask.is_none_or(|mask| head(digest) & mask.mask == mask.target);
        let fits_suffix = fold(&address, self.ignore_case).ends_with(&fold(&self.suffix.text, self.ignore_case));
        if fits_mask && fits_suffix { self.starts(&address).collect() } else { Vec::new() }
    }

    /// A filter that passes every digest that matches a prefix that `is_wanted`.
    pub fn filter(&self, is_wanted: impl Fn(usize) -> bool) -> Filter {
        let spans = self.spans.iter().rev().filter(|(_, prefix)| is_wanted(*prefix)).map(|(span, _)| *span);
        Filter::new(spans, self.mask.map_or(u64::MAX, |mask| mask.mask), self.suffix.word, self.suffix.mask)
    }
}

fn fold(text: &str, ignore_case: bool) -> String {
    if ignore_case { text.to_ascii_lowercase() } else { text.to_owned() }
}

/// From a million up it is in whole keys, rounded down as vanitygen does.
fn difficulty(share: f64) -> f64 {
    if share > 1e-6 { share.recip() } else { share.recip().floor() }
}
