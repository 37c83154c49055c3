//! A search: its secret bases, and which hits become results.
//!
//! Each column of a tile belongs to a base of its own, drawn at random. A base gives at most one result and is then
//! wiped, because the keys around one base give each other away. Hits on different bases are all kept.

use std::rc::Rc;

use k256::{AffinePoint, ProjectivePoint, Scalar};

use super::filter::Filter;
use super::grid::{Hit, MAX_ROWS, STRIDE, Symmetry, Tile, small_multiple};
use super::kind::Digest;
use super::pattern::Pattern;
use super::secret::Secret;
use super::shader::WORKGROUP_SIZE;
use super::split::PartialKey;
use super::sweeper::Plan;
use super::trial;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::gpu::Flow;
use crate::run::Control;

pub const MAX_COUNT: u64 = 100_000;
/// 2^64 keys take the fastest GPUs decades.
const MAX_DIFFICULTY: f64 = 18_446_744_073_709_551_616.0;
/// Tiles are cut to about this many hits for each base, since the CPU checks them all and keeps one.
const HITS_A_BASE: f64 = 2.0;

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
    bases: Vec<Option<Base>>,
    stride: ProjectivePoint,
    tiles: u64,
    operations: f64,
}

fn check_difficulty(place: &str, difficulty: f64) -> Result<()> {
    if difficulty <= MAX_DIFFICULTY {
        return Ok(());
    }
    let (bits, years) = (difficulty.log2(), difficulty / 1e10 / (365.25 * 86400.0));
    let years = if years < 1e6 { format!("{}", years as u32) } else { format!("10^{}", years.log10() as u32) };
    let problem = format!("takes 2^{} keys a hit: {years} years at 10 G keys/s.", (bits * 10.0).round() / 10.0);
    Err(Error::limit(place, problem + " The limit is 2^64. Shorten it."))
}

/// The chance of at least `count` events when `mean` are expected.
fn poisson_tail(mean: f64, count: usize) -> f64 {
    let (mut log_term, mut tail) = (-mean, -(-mean).exp_m1());
    for events in 1..count {
        log_term += (mean / events as f64).ln();
        tail -= log_term.exp();
    }
    tail.max(0.0)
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
            stride: small_multiple(STRIDE),
            tiles: 0,
            operations: 0.0,
        })
    }

    pub async fn run(mut self, engine: &Engine, control: &Control) -> Result<()> {
        if self.left == 0 {
            return Ok(());
        }
        self.report(control);
        let Some(gpu) = &engine.gpu else {
            loop {
                control.breathe().await?;
                let tile = self.tile(1, if self.digest() == Digest::Taproot { 2 } else { 128 })?;
                if self.take_hits(&tile, tile.sweep(), control)? == Flow::Stop {
                    return Ok(());
                }
            }
        };
        gpu.run(control, async |device| trial::drive(&mut self, engine, device, control).await).await
    }

    pub(super) fn digest(&self) -> Digest {
        self.pattern.kind.digest()
    }

    pub(super) fn operations(&self) -> f64 {
        self.operations
    }

    /// About how many keys are still to test, unless the search is done.
    pub(super) fn keys_left(&self) -> Option<f64> {
        let wanted = (0..self.wanted.len()).filter(|&prefix| self.wanted[prefix]);
        (self.left > 0).then(|| match self.goal {
            Goal::Any(_) => self.left as f64 * self.difficulty,
            Goal::Each => wanted.map(|prefix| self.pattern.difficulty_of(prefix)).fold(0.0, f64::max),
        })
    }

    fn report(&self, control: &Control) {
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

    fn filter(&mut self) -> Rc<Filter> {
        self.filter.get_or_insert_with(|| Rc::new(self.pattern.filter(|prefix| self.wanted[prefix]))).clone()
    }

    /// The rows that give each base enough hits.
    fn most_rows(&mut self) -> u64 {
        let rows = HITS_A_BASE / self.filter().share() / f64::from(self.digest().keys_per_pair());
        (rows as u64).clamp(1, MAX_ROWS.into())
    }

    /// The next tile, with `rows` unless that would give too many hits.
    fn tile(&mut self, columns: usize, rows: u64) -> Result<Tile> {
        let (digest, filter, rows) = (self.digest(), self.filter(), rows.min(self.most_rows()) as u32);
        self.bases.resize_with(self.bases.len().max(columns), || None);
        let mut centres = Vec::new();
        for column in 0..columns {
            let base = self.bases[column].take().map_or_else(|| self.new_base(), Ok)?;
            centres.push(self.bases[column].insert(base).centre);
        }
        for base in self.bases.iter_mut().flatten() {
            base.centre += self.stride;
        }
        self.tiles += 1;
        Ok(Tile { digest, filter, centres, rows: 0..rows, serial: self.tiles - 1 })
    }

    /// Whether the base that `hit` came from has yet to give a result.
    fn is_fresh(&self, tile: &Tile, hit: &Hit) -> bool {
        self.bases[hit.column].as_ref().is_some_and(|base| base.since <= tile.serial)
    }

    /// The rarest wanted prefix that `digest` matches.
    fn best_prefix(&self, digest: &[u8]) -> Option<usize> {
        self.pattern.matches(digest).into_iter().rfind(|&prefix| self.wanted[prefix])
    }

    /// Uses up the base of `hit` to make its key, and derives the address again from that key alone.
    fn redeem(&mut self, tile: &Tile, hit: &Hit, symmetry: Symmetry, digest: &[u8]) -> Result<(Key, AffinePoint)> {
        let wrong = || Error::self_test("a key does not give the address that was found for it");
        let base = self.bases[hit.column].take().expect("the base is fresh");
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

impl Plan for Search<'_> {
    /// Columns grow with the tile, so that a quick search draws few bases. Where hits are so common that rows are few,
    /// there is a column for each result.
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>> {
        let least = if self.most_rows() < WORKGROUP_SIZE.into() { units.min(self.left as u64) } else { 1 };
        let columns = units.isqrt().max(least).min(self.digest().columns() as u64);
        self.tile(columns as usize, units / columns * u64::from(WORKGROUP_SIZE)).map(Some)
    }

    fn take_hits(&mut self, tile: &Tile, hits: Vec<Hit>, control: &Control) -> Result<Flow> {
        self.operations += (tile.pairs() * u64::from(tile.digest.keys_per_pair())) as f64;
        let mut matches = Vec::new();
        for hit in hits.into_iter().filter(|hit| self.is_fresh(tile, hit)) {
            let (key, symmetry) = tile.key(&hit);
            let digest = tile.digest.of(&key);
            if !tile.filter.passes(&digest) {
                return Err(Error::self_test("the GPU reported a key that does not match"));
            }
            if let Some(prefix) = self.best_prefix(&digest) {
                matches.push((self.pattern.difficulty_of(prefix), hit, symmetry, digest));
            }
        }

        // The rarest goes first, so that no base is spent on an easy prefix when it has a hard one too.
        while let Some(rarest) = (0..matches.len()).max_by(|&a, &b| matches[a].0.total_cmp(&matches[b].0)) {
            let (_, hit, symmetry, digest) = matches.swap_remove(rarest);
            let Some(prefix) = self.best_prefix(&digest).filter(|_| self.is_fresh(tile, &hit)) else { continue };
            let (key, public_key) = self.redeem(tile, &hit, symmetry, &digest)?;
            (self.deliver)(Found { key, public_key, prefix, operations: self.operations });
            control.check()?;
            self.left -= 1;
            if self.left == 0 {
                return Ok(Flow::Stop);
            }
            if matches!(self.goal, Goal::Each) {
                self.wanted[prefix] = false;
                self.filter = None;
            }
        }
        self.report(control);
        Ok(Flow::Continue)
    }
}
