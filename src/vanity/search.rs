//! A search: the size of its tiles, and which hits become results.

use std::collections::HashMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use k256::AffinePoint;

use super::bases::Bases;
pub use super::bases::Key;
use super::digest::Digest;
use super::filter::{Filter, Score};
use super::grid::MAX_ROWS;
use super::odds::{check_difficulty, poisson_tail};
use super::pattern::Pattern;
use super::recipe::Recipe;
use super::shader::WORKGROUP_SIZE;
use super::stencil::words;
use super::sweeper::Tiling;
use super::tile::{Hit, Tile};
use crate::error::{Error, Result, power_of_two};
use crate::gpu::Flow;
use crate::run::Control;

pub const MAX_COUNT: u64 = 100_000;
/// Tiles are cut to about this many hits for each base, since the CPU checks them all and keeps one.
const HITS_A_BASE: f64 = 2.0;
/// A search needs this many times the salts that it expects to test, so that it cannot run out.
const SPARE_SALTS: f64 = 32.0;

#[derive(Clone, Copy)]
pub enum Goal {
    /// This many keys, for any of the prefixes.
    Any(usize),
    /// One key for each prefix.
    Each,
    /// Every key that scores more than those before it, for these seconds.
    Best(Score, f64),
}

pub struct Found {
    pub key: Key,
    /// Which of the pattern's prefixes it is for.
    pub prefix: usize,
    /// The keys that the search has tested so far.
    pub operations: f64,
    pub score: Option<u32>,
}

/// A tile's hits, which the CPU takes a step to check and another to make a result of.
struct Backlog {
    tile: Tile,
    unchecked: Vec<Hit>,
    /// Each with its score or else the difficulty of the prefix that it matches, and with its digest.
    matches: Vec<(f64, Hit, Vec<u8>)>,
}

pub struct Search<'a> {
    pattern: &'a Pattern,
    recipe: Rc<Recipe>,
    goal: Goal,
    deliver: &'a mut dyn FnMut(Found),
    difficulty: f64,
    /// The results still to find, and whether each prefix may have one.
    left: usize,
    wanted: Vec<bool>,
    /// The score that the next result needs, and the call's seconds at which a scored search ends.
    least_score: u32,
    deadline: Option<f64>,
    /// The digests of the salts so far. A long `saltPrefix` leaves few enough salts for one to come up twice.
    salted: HashMap<String, Vec<usize>>,
    /// For what is wanted. It is made again when that changes.
    filter: Option<Rc<Filter>>,
    bases: Bases<'a>,
    backlog: Option<Backlog>,
    operations: f64,
}

impl<'a> Search<'a> {
    /// `deliver` gets each result as soon as it has been checked. A split-key search starts from its `owner`'s key.
    pub fn new(
        pattern: &'a Pattern,
        goal: Goal,
        owner: Option<AffinePoint>,
        deliver: &'a mut dyn FnMut(Found),
    ) -> Result<Search<'a>> {
        let (prefixes, difficulty, kind) = (pattern.prefix_count(), pattern.difficulty(), pattern.form.kind);
        let left = match goal {
            Goal::Each => (0..prefixes)
                .try_for_each(|prefix| check_difficulty(pattern.place(prefix), pattern.difficulty_of(prefix)))
                .map(|()| prefixes)?,
            Goal::Any(count) => check_difficulty(pattern.place(0), difficulty).map(|()| count)?,
            Goal::Best(..) => check_difficulty(pattern.place(0), difficulty).map(|()| usize::MAX)?,
        };
        if owner.is_some() && kind.digest().is_counted() {
            let why = if kind.digest() == Digest::Seed { "whose keys cannot be split" } else { "which has no key" };
            return Err(Error::invalid("publicKey", format!("is not for {}, {why}. Leave it out.", kind.name())));
        }
        if owner.is_some() && left > 1 {
            let problem = "gives one result, since keys from one public key are related. Use a new one for each.";
            return Err(Error::invalid("publicKey", problem));
        }
        let search = Search {
            pattern,
            recipe: Rc::new(pattern.contract.recipe),
            goal,
            deliver,
            difficulty,
            left,
            wanted: vec![true; prefixes],
            least_score: 0,
            deadline: None,
            salted: HashMap::new(),
            filter: None,
            bases: Bases::new(pattern, owner),
            backlog: None,
            operations: 0.0,
        };
        let salts = 256f64.powi(32 - pattern.contract.salt_prefix.len() as i32);
        let hardest = if let Goal::Each = goal { search.keys_left().unwrap_or(0.0) } else { difficulty };
        let results = if let Goal::Best(..) = goal { 0 } else { left };
        if hardest * (2.0 * results as f64 + SPARE_SALTS) > salts {
            let problem =
                format!("leaves {} salts, which may hold no match. Shorten it, or the pattern.", power_of_two(salts));
            return Err(Error::limit("saltPrefix", problem));
        }
        Ok(search)
    }

    pub(super) fn digest(&self) -> Digest {
        self.pattern.form.kind.digest()
    }

    pub(super) fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub(super) fn operations(&self) -> f64 {
        self.operations
    }

    pub(super) fn results_left(&self) -> usize {
        self.left
    }

    /// About how many keys are still to test, unless the search is done.
    pub(super) fn keys_left(&self) -> Option<f64> {
        let wanted = (0..self.wanted.len()).filter(|&prefix| self.wanted[prefix]);
        (self.left > 0).then(|| match self.goal {
            Goal::Each => wanted.map(|prefix| self.pattern.difficulty_of(prefix)).fold(0.0, f64::max),
            _ => self.left as f64 * self.difficulty,
        })
    }

    pub(super) fn report(&self, control: &Control) {
        if !control.is_due() {
            return;
        }
        let chance_of = |prefix| poisson_tail(self.operations / self.pattern.difficulty_of(prefix), 1);
        let probability = match self.goal {
            Goal::Any(count) => poisson_tail(self.operations / self.difficulty, count),
            Goal::Each => (0..self.wanted.len()).map(chance_of).product(),
            Goal::Best(..) => poisson_tail(self.operations / self.difficulty, 1),
        };
        control.report(self.operations, Some(probability));
    }

    pub(super) fn filter(&mut self) -> Rc<Filter> {
        let make = || {
            let mut filter = self.pattern.filter(&|prefix| self.wanted[prefix]);
            if let Goal::Best(score, _) = self.goal {
                filter.demand(score, self.least_score);
            }
            Rc::new(filter)
        };
        self.filter.get_or_insert_with(make).clone()
    }

    /// The rows that give each base enough hits.
    fn most_rows(&mut self) -> u64 {
        let mut keys = HITS_A_BASE / self.filter().share;
        if let Goal::Best(..) = self.goal {
            // A better score comes about once in as many keys as have been tested.
            keys = keys.max(self.operations / 4.0);
        }
        ((keys / f64::from(self.digest().keys_per_pair())) as u64).clamp(1, MAX_ROWS.into())
    }

    /// The next tile, with `rows` unless that would give too many hits.
    pub(super) fn tile(&mut self, columns: usize, rows: u64) -> Result<Tile> {
        let (digest, filter, rows) = (self.digest(), self.filter(), 0..rows.min(self.most_rows()) as u32);
        let (centres, serial, first_base) = self.bases.next(columns)?;
        Ok(Tile { digest, recipe: self.recipe.clone(), filter, centres, rows, serial, first_base })
    }

    /// The rarest wanted prefix that `digest` matches, and its score, if it would be a result.
    fn judge(&self, digest: &[u8]) -> Option<(usize, Option<u32>)> {
        let score = if let Goal::Best(score, _) = self.goal { Some(score.of(&words(digest))) } else { None };
        let is_news = score.unwrap_or(0) >= self.least_score && !self.salted.contains_key(&hex::encode(digest));
        let prefix = self.pattern.matches(digest).into_iter().rfind(|&prefix| self.wanted[prefix]);
        prefix.filter(|_| is_news).map(|prefix| (prefix, score))
    }

    fn count(&mut self, prefix: usize, score: Option<u32>, digest: &[u8]) {
        if self.digest() == Digest::Salt {
            self.salted.entry(hex::encode(digest)).or_default();
        }
        match (self.goal, score) {
            (_, Some(score)) => (self.least_score, self.filter) = (score + 1, None),
            (Goal::Each, _) => (self.wanted[prefix], self.filter, self.left) = (false, None, self.left - 1),
            _ => self.left -= 1,
        }
    }
}

impl Tiling for Search<'_> {
    /// Columns grow with the tile, so that a quick search draws few bases. Where hits are so common that rows are few,
    /// there is a column for each result.
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>> {
        let least = if self.most_rows() < WORKGROUP_SIZE.into() { units.min(self.left as u64) } else { 1 };
        let columns = units.isqrt().max(least).min(self.bases.most_columns() as u64);
        self.tile(columns as usize, units / columns * u64::from(WORKGROUP_SIZE)).map(Some)
    }

    fn take_hits(&mut self, tile: Tile, hits: Vec<Hit>) {
        self.operations += tile.keys();
        let unchecked = hits.into_iter().filter(|hit| self.bases.is_fresh(&tile, hit)).collect();
        self.backlog = Some(Backlog { tile, unchecked, matches: Vec::new() });
    }

    fn check_hit(&mut self, control: &Control) -> Result<ControlFlow<Flow>> {
        let Some(mut backlog) = self.backlog.take() else { return Ok(Break(Flow::Continue)) };
        let Backlog { tile, unchecked, matches } = &mut backlog;
        if let Some(hit) = unchecked.pop() {
            let digest = tile.digest_of(&hit);
            if !tile.filter.passes(&digest) {
                return Err(Error::self_test("the GPU reported a key that does not match"));
            }
            let worth =
                |(prefix, score): (usize, Option<u32>)| score.map_or(self.pattern.difficulty_of(prefix), f64::from);
            matches.extend(self.judge(&digest).map(|verdict| (worth(verdict), hit, digest)));
        } else if let Some(rarest) = (0..matches.len()).max_by(|&a, &b| matches[a].0.total_cmp(&matches[b].0)) {
            // The rarest goes first, so that no base is spent on an easy prefix when it has a hard one too.
            let (_, hit, digest) = matches.swap_remove(rarest);
            if let Some((prefix, score)) = self.judge(&digest).filter(|_| self.bases.is_fresh(tile, &hit)) {
                let key = self.bases.redeem(tile, &hit, &digest)?;
                (self.deliver)(Found { key, prefix, operations: self.operations, score });
                control.check()?;
                self.count(prefix, score, &digest);
            }
        } else {
            self.report(control);
            // The time runs from the first tile's end, so compiling takes none of it.
            if matches!(self.goal, Goal::Best(_, seconds) if *self.deadline.get_or_insert(control.seconds() + seconds) <= control.seconds())
            {
                self.left = 0;
            }
            return Ok(Break(if self.left == 0 { Flow::Stop } else { Flow::Continue }));
        }
        self.backlog = Some(backlog);
        Ok(if self.left == 0 { Break(Flow::Stop) } else { Continue(()) })
    }
}
