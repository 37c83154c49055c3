//! A checked pattern: what matches it, and how rarely.

use std::collections::{BinaryHeap, HashMap};
use std::ops::ControlFlow::{self, Break, Continue};

use super::contract::Contract;
use super::filter::{Filter, Span};
use super::kind::Form;
use super::prefix::{self, Prefix, Suffix};
use super::request::Request;
use super::stencil::{CASE_BITS, MAX_STENCILS, Stencil, union_share, words};
use crate::error::{Error, Result};
use crate::run::{Control, memory};
use crate::sorted::sorted;
use crate::text::trim;

pub const MAX_PREFIXES: usize = 100_000;

pub struct Pattern {
    pub form: Form,
    pub contract: Contract,
    /// What to call each prefix in an error.
    places: Vec<String>,
    /// At least one. A mask, or a suffix by itself, has one that every address starts with.
    prefixes: Vec<Prefix>,
    suffix: Suffix,
    ignore_case: bool,
    /// With wildcards or a mask, each prefix is matched by its stencil, which then holds the mask and the suffix too.
    is_stencilled: bool,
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
        let form = request.form()?;
        let (ignore_case, mask) = (request.ignores_case(form.kind)?, request.stencil(form.kind)?);
        let is_wild = !form.kind.is_base58() && request.prefixes.iter().any(|(_, text)| text.contains('?'));
        let is_stencilled = is_wild || mask.is_some();
        if is_stencilled && request.prefixes.len() > MAX_STENCILS {
            let problem =
                format!("has more than the {MAX_STENCILS} items that wildcards and a mask allow. Give fewer.");
            return Err(Error::limit("prefix", problem));
        }
        let mut reading = Some(Pattern {
            form,
            contract: request.terms.check(form.kind)?,
            places: Vec::new(),
            prefixes: Vec::new(),
            suffix: Suffix::default(),
            ignore_case,
            is_stencilled,
            by_text: HashMap::with_capacity(request.prefixes.len()),
            spans: Vec::new(),
            unsorted: BinaryHeap::new(),
            share: 0.0,
        });
        let is_named = request.kind.is_some() || request.network.is_some();
        let read = move |place: &str, text| prefix::read(place, form, is_named, trim(text), ignore_case);
        let mut weighed = 0;
        Ok(move || {
            let pattern = reading.as_mut().expect("no step follows the last");
            match request.prefixes.get(pattern.prefixes.len()) {
                Some((place, text)) => pattern.add(place, read(place, text)?)?,
                _ if pattern.prefixes.is_empty() => {
                    let place = request.mask.as_ref().map_or("suffix", |mask| mask.place);
                    pattern.add(place, read("prefix", form.lead())?)?;
                }
                _ if weighed < pattern.prefixes.len() => {
                    // A prefix that repeats or extends another adds nothing.
                    let prefix = &pattern.prefixes[weighed];
                    pattern.share +=
                        if pattern.starts(&prefix.text).next() == Some(weighed) { prefix.share } else { 0.0 };
                    weighed += 1;
                }
                _ if pattern.suffix.stencils.is_empty() => pattern.end(request.suffix(), mask)?,
                _ if !pattern.unsorted.is_empty() => {
                    pattern.spans.extend(std::iter::from_fn(|| pattern.unsorted.pop()).take(1024));
                }
                _ => return Ok(reading.take().map_or(Continue(()), Break)),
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

    /// Adds what all the prefixes have in common.
    fn end(&mut self, suffix: &str, mask: Option<Stencil>) -> Result<()> {
        let longest = self.prefixes.iter().map(|prefix| prefix.text.len()).max().unwrap_or(0);
        self.suffix = Suffix::read(self.form.kind, suffix, longest, self.ignore_case)?;
        if !self.is_stencilled {
            return Ok(());
        }
        let clash =
            |place: &str| Error::invalid(place, "clashes with mask and target, so nothing can match. Change one.");
        let common = std::mem::take(&mut self.suffix.stencils[0]).and(&mask.unwrap_or_default());
        let common = common.ok_or_else(|| clash("suffix"))?;
        (self.suffix.share, self.unsorted) = (1.0, BinaryHeap::new());
        for (index, prefix) in self.prefixes.iter_mut().enumerate() {
            *prefix =
                Prefix::new(String::new(), prefix.stencil.and(&common).ok_or_else(|| clash(&self.places[index]))?);
            self.unsorted.push((prefix.stencil.span(), index));
        }
        let stencils: Vec<Stencil> = self.prefixes.iter().map(|prefix| prefix.stencil).collect();
        let tangled = || Error::limit("prefix", "has wildcards that overlap in too many ways to count. Give fewer.");
        self.share = union_share(&stencils).ok_or_else(tangled)?;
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

    /// The prefixes that the address of `digest` matches, the commonest first.
    pub fn matches(&self, digest: &[u8]) -> Vec<usize> {
        let (address, mut own) = (self.form.address(digest), Stencil { bits: words(digest), ..Stencil::default() });
        for (at, digit) in address.bytes().skip(2).enumerate().filter(|_| self.form.kind.is_evm()) {
            own.fix(CASE_BITS + at, 1, digit.is_ascii_uppercase().into());
        }
        if self.is_stencilled {
            let fitting = self.prefixes.iter().zip(0..).filter(|(prefix, _)| prefix.stencil.fits(&own.bits));
            let ranks = fitting.map(|(prefix, index)| u64::from(prefix.stencil.fixed_bits()) << 32 | index);
            return sorted(ranks).into_iter().map(|rank| rank as u32 as usize).collect();
        }
        let fits_suffix = match &self.suffix.text[..] {
            "" => self.suffix.stencils[0].fits(&own.bits),
            text => fold(&address, self.ignore_case).ends_with(&fold(text, self.ignore_case)),
        };
        if fits_suffix { self.starts(&address).collect() } else { Vec::new() }
    }

    /// A filter that passes every digest that matches a prefix that `is_wanted`.
    pub fn filter(&self, is_wanted: &dyn Fn(usize) -> bool) -> Filter {
        let spans = self.spans.iter().rev().filter(|(_, prefix)| is_wanted(*prefix)).map(|(span, _)| *span);
        let own = (0..self.prefixes.len()).filter(|&prefix| is_wanted(prefix)).map(|at| self.prefixes[at].stencil);
        let mut filter =
            Filter::new(spans, if self.is_stencilled { own.collect() } else { self.suffix.stencils.clone() });
        filter.stencils.iter_mut().for_each(|stencil| *stencil = stencil.cut(self.form.kind.digest().bits()));
        filter.demands.modulus = self.suffix.modulus;
        let fitting = match self.suffix.modulus {
            0 => filter.stencils.iter().map(Stencil::share).sum(),
            modulus => filter.stencils.len() as f64 / f64::from(modulus),
        };
        filter.share = if self.is_stencilled { fitting } else { fitting * filter.share };
        filter
    }
}

fn fold(text: &str, ignore_case: bool) -> String {
    if ignore_case { text.to_ascii_lowercase() } else { text.to_owned() }
}

/// From a million up it is in whole keys, rounded down as vanitygen does.
fn difficulty(share: f64) -> f64 {
    if share > 1e-6 { share.recip() } else { share.recip().floor() }
}
