//! A search: its secret bases, and which hits become results.
//!
//! Each column of a tile belongs to a base of its own, drawn at random. A base gives at most one result and is then
//! wiped, because the keys around one base give each other away. Hits on different bases are all kept.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use k256::{AffinePoint, ProjectivePoint, Scalar};

use super::filter::Filter;
use super::grid::{Hit, MAX_ROWS, STRIDE, Symmetry, Tile, small_multiple};
use super::kind::Digest;
use super::odds::{check_difficulty, poisson_tail};
use super::pattern::Pattern;
use super::secret::Secret;
use super::shader::WORKGROUP_SIZE;
use super::split::PartialKey;
use super::sweeper::Tiling;
use crate::error::{Error, Result};
use crate::gpu::Flow;
use crate::run::Control;

pub const MAX_COUNT: u64 = 100_000;
/// Tiles are cut to about this many hits for each base, since the CPU checks them all and keeps one.
const HITS_A_BASE: f64 = 2.0;
/// The most columns that a tile adds to those before it. Each takes a multiplication of a point.
const NEW_COLUMNS: usize = 32;

#[derive(Clone, Copy)]
pub enum Goal {
    /// This many keys, for any of the prefixes.
    Any(usize),
    /// One key for each prefix.
    Each,
}

pub enum Key {
    Private(Secret),
    Partial(PartialKey),
}

pub struct Found {
    pub key: Key,
    pub public_key: AffinePoint,
    /// Which of the pattern's prefixes it is for.
    pub prefix: usize,
    /// The keys that the search has tested so far.
    pub operations: f64,
}

struct Base {
    secret: Secret,
    /// The serial of the first tile that it was in.
    since: u64,
    /// Its centre in the next tile: `secret + STRIDE · (serial - since)` times G, plus the owner's key.
    centre: ProjectivePoint,
}

/// A tile's hits, which the CPU takes a step to check and another to make a result of.
struct Backlog {
    tile: Tile,
    unchecked: Vec<Hit>,
    /// Each with the difficulty of the prefix that it matches, its symmetry and its digest.
    matches: Vec<(f64, Hit, Symmetry, Vec<u8>)>,
}

pub struct Search<'a> {
    pattern: &'a Pattern,
    goal: Goal,
    /// In a split-key search, the public key that it starts from.
    owner: Option<AffinePoint>,
    deliver: &'a mut dyn FnMut(Found),
    difficulty: f64,
    /// The results still to find, and whether each prefix may have one.
    left: usize,
    wanted: Vec<bool>,
    /// For the prefixes that are wanted. It is made again when they change.
    filter: Option<Rc<Filter>>,
    bases: Vec<Base>,
    backlog: Option<Backlog>,
    stride: ProjectivePoint,
    tiles: u64,
    operations: f64,
}

impl<'a> Search<'a> {
    /// `deliver` gets each result as soon as it has been checked.
    pub fn new(
        pattern: &'a Pattern,
        goal: Goal,
        owner: Option<AffinePoint>,
        deliver: &'a mut dyn FnMut(Found),
    ) -> Result<Search<'a>> {
        let (prefixes, difficulty) = (pattern.prefix_count(), pattern.difficulty());
        let left = match goal {
            Goal::Any(count) => check_difficulty(pattern.place(0), difficulty).map(|()| count)?,
            Goal::Each => (0..prefixes)
                .try_for_each(|prefix| check_difficulty(pattern.place(prefix), pattern.difficulty_of(prefix)))
                .map(|()| prefixes)?,
        };
        if owner.is_some() && left > 1 {
            let problem = "gives one result, since keys from one public key are related. Use a new one for each.";
            return Err(Error::invalid("publicKey", problem));
        }
        Ok(Search {
            pattern,
            goal,
            owner,
            deliver,
            difficulty,
            left,
            wanted: vec![true; prefixes],
            filter: None,
            bases: Vec::new(),
            backlog: None,
            stride: small_multiple(STRIDE),
            tiles: 0,
            operations: 0.0,
        })
    }

    pub(super) fn digest(&self) -> Digest {
        self.pattern.kind.digest()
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
            Goal::Any(_) => self.left as f64 * self.difficulty,
            Goal::Each => wanted.map(|prefix| self.pattern.difficulty_of(prefix)).fold(0.0, f64::max),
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
        };
        control.report(self.operations, Some(probability));
    }

    fn new_base(&self) -> Result<Base> {
        let secret = Secret::random()?;
        let centre = secret.public_key() + self.owner.unwrap_or(AffinePoint::IDENTITY);
        Ok(Base { secret, since: self.tiles, centre })
    }

    pub(super) fn filter(&mut self) -> Rc<Filter> {
        self.filter.get_or_insert_with(|| Rc::new(self.pattern.filter(|prefix| self.wanted[prefix]))).clone()
    }

    /// The rows that give each base enough hits.
    fn most_rows(&mut self) -> u64 {
        let rows = HITS_A_BASE / self.filter().share() / f64::from(self.digest().keys_per_pair());
        (rows as u64).clamp(1, MAX_ROWS.into())
    }

    /// The next tile, with `rows` unless that would give too many hits.
    pub(super) fn tile(&mut self, columns: usize, rows: u64) -> Result<Tile> {
        let (digest, filter, rows) = (self.digest(), self.filter(), rows.min(self.most_rows()) as u32);
        while self.bases.len() < columns {
            self.bases.push(self.new_base()?);
        }
        let centres = self.bases[..columns].iter().map(|base| base.centre).collect();
        self.bases.iter_mut().for_each(|base| base.centre += self.stride);
        self.tiles += 1;
        Ok(Tile { digest, filter, centres, rows: 0..rows, serial: self.tiles - 1 })
    }

    /// Whether the base that `hit` came from has yet to give a result.
    fn is_fresh(&self, tile: &Tile, hit: &Hit) -> bool {
        self.bases[hit.column].since <= tile.serial
    }

    /// The rarest wanted prefix that `digest` matches.
    fn best_prefix(&self, digest: &[u8]) -> Option<usize> {
        self.pattern.matches(digest).into_iter().rfind(|&prefix| self.wanted[prefix])
    }

    /// Uses up the base of `hit` to make its key, and derives the address again from that key alone.
    fn redeem(&mut self, tile: &Tile, hit: &Hit, symmetry: Symmetry, digest: &[u8]) -> Result<(Key, AffinePoint)> {
        let wrong = || Error::self_test("a key does not give the address that was found for it");
        let next = self.new_base()?;
        let base = std::mem::replace(&mut self.bases[hit.column], next);
        let offset = Scalar::from(STRIDE) * Scalar::from(tile.serial - base.since) + hit.offset();
        let factor = if self.owner.is_some() { Scalar::ONE } else { symmetry.factor() };
        let secret = base.secret.moved(&offset, &factor).ok_or_else(wrong)?;
        let (public_key, key) = match &self.owner {
            Some(owner) => (
                (secret.public_key() + owner) * symmetry.factor(),
                Key::Partial(PartialKey::new(self.pattern.kind, owner, symmetry, secret.reveal())),
            ),
            None => (secret.public_key(), Key::Private(secret)),
        };
        let public_key = public_key.to_affine();
        if tile.digest.of(&public_key) == digest { Ok((key, public_key)) } else { Err(wrong()) }
    }
}

impl Tiling for Search<'_> {
    /// Columns grow with the tile, so that a quick search draws few bases. Where hits are so common that rows are few,
    /// there is a column for each result.
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>> {
        let least = if self.most_rows() < WORKGROUP_SIZE.into() { units.min(self.left as u64) } else { 1 };
        let columns = units.isqrt().max(least).min(self.digest().columns().min(self.bases.len() + NEW_COLUMNS) as u64);
        self.tile(columns as usize, units / columns * u64::from(WORKGROUP_SIZE)).map(Some)
    }

    fn take_hits(&mut self, tile: Tile, hits: Vec<Hit>) {
        self.operations += (tile.pairs() * u64::from(tile.digest.keys_per_pair())) as f64;
        let unchecked = hits.into_iter().filter(|hit| self.is_fresh(&tile, hit)).collect();
        self.backlog = Some(Backlog { tile, unchecked, matches: Vec::new() });
    }

    fn check_hit(&mut self, control: &Control) -> Result<ControlFlow<Flow>> {
        let Some(mut backlog) = self.backlog.take() else { return Ok(Break(Flow::Continue)) };
        let Backlog { tile, unchecked, matches } = &mut backlog;
        if let Some(hit) = unchecked.pop() {
            let (key, symmetry) = tile.key(&hit);
            let digest = tile.digest.of(&key);
            if !tile.filter.passes(&digest) {
                return Err(Error::self_test("the GPU reported a key that does not match"));
            }
            let difficulty = self.best_prefix(&digest).map(|prefix| self.pattern.difficulty_of(prefix));
            matches.extend(difficulty.map(|difficulty| (difficulty, hit, symmetry, digest)));
        } else if let Some(rarest) = (0..matches.len()).max_by(|&a, &b| matches[a].0.total_cmp(&matches[b].0)) {
            // The rarest goes first, so that no base is spent on an easy prefix when it has a hard one too.
            let (_, hit, symmetry, digest) = matches.swap_remove(rarest);
            if let Some(prefix) = self.best_prefix(&digest).filter(|_| self.is_fresh(tile, &hit)) {
                let (key, public_key) = self.redeem(tile, &hit, symmetry, &digest)?;
                (self.deliver)(Found { key, public_key, prefix, operations: self.operations });
                control.check()?;
                self.left -= 1;
                if matches!(self.goal, Goal::Each) {
                    (self.wanted[prefix], self.filter) = (false, None);
                }
            }
        } else {
            self.report(control);
            return Ok(Break(Flow::Continue));
        }
        self.backlog = Some(backlog);
        Ok(if self.left == 0 { Break(Flow::Stop) } else { Continue(()) })
    }
}
