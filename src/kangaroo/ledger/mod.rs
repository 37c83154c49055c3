//! The half of a search that takes points from any source at any time, checks them, finds their meetings and keeps the
//! odds. It knows nothing of how they were walked.

#[cfg(feature = "team")]
pub mod collector;
mod keys;
pub mod points;
mod runs;
mod sources;
mod tally;

use std::rc::Rc;

use k256::PublicKey;
pub use keys::{Keys, Meeting};
use points::{Insertion, Points};
pub use points::{Origin, Point};
pub use runs::{Run, Runs};
pub use sources::Source;
use sources::{Culprit, Sources};
pub use tally::{Chances, Odds};
use tally::{Tally, UNSEEN_SHARE};

use super::subject::Subject;
use crate::error::Result;
use crate::run::{Control, memory};

/// An audit computes each of n points that count together again with the chance SAMPLE / n. So if [`UNSEEN_SHARE`] of
/// them are wrong, it finds none with a chance below e^−32, or 1.3e-14, however they were cut into files.
pub const SAMPLE: f64 = 32.0 / UNSEEN_SHARE;
/// The points that are computed again in one step, with one inversion.
const CHECKS: usize = 32;

/// A seed from the platform's generator, so that no two runs start alike and no source can foresee a sample.
pub fn random_seed() -> u64 {
    getrandom::u64().expect("the platform has a random generator")
}

/// One of `count` equal parts of all points, chosen by x. Two points that meet always fall in the same part.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub index: u32,
    pub count: u32,
}

impl Share {
    pub const WHOLE: Share = Share { index: 0, count: 1 };

    pub fn holds(self, point: &Point) -> bool {
        // The top bits choose a page of the table of points, which every share should fill evenly.
        ((point.fingerprint & 0xffff_ffff) * u64::from(self.count)) >> 32 == self.index.into()
    }
}

/// What became of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receipt {
    Stored,
    /// It is of another share, or too fine for the memory.
    Passed,
    /// It is known already, or wrong. Either way, the rest of its trail is of no use.
    Spent,
}

pub struct Ledger {
    /// A random number, by which a copy of its points is known.
    pub id: u64,
    pub subject: Subject,
    pub share: Share,
    pub keys: Keys,
    pub runs: Runs,
    pub points: Points,
    table: Option<Rc<Ledger>>,
    tally: Tally,
    sources: Sources,
    /// The least distinguished bits that a source has named.
    named_bits: Option<u32>,
    /// Stored points that their source's sample has picked, and that [`Ledger::verify`] has yet to compute.
    picked: Vec<(Point, Source)>,
    /// Since the last [`Ledger::audit`]: whether a point was found wrong, and whether one from outside went unchecked.
    is_in_doubt: bool,
    has_strangers: bool,
    /// The points that its herds have given, and how many they had given at the last audit.
    herd_points: (u64, u64),
    random: fastrand::Rng,
}

impl Ledger {
    /// An empty one, whose points may take `budget` bytes. `public` are the subject's keys.
    pub async fn new(
        subject: Subject,
        public: &[PublicKey],
        table: Option<Rc<Ledger>>,
        budget: u64,
        control: &Control,
    ) -> Result<Ledger> {
        let mut random = fastrand::Rng::with_seed(random_seed());
        Ok(Ledger {
            id: random.u64(..),
            keys: Keys::new(&subject, public, control).await?,
            points: Points::new(subject.size(), budget, random.u32(..))?,
            tally: Tally::new(&subject)?,
            subject,
            share: Share::WHOLE,
            runs: Runs::default(),
            table,
            sources: Sources::default(),
            named_bits: None,
            picked: Vec::new(),
            is_in_doubt: false,
            has_strangers: false,
            herd_points: (0, 0),
            random,
        })
    }

    /// Opens an account for a source of about `points` points. About `sample` of them are computed again as they
    /// come. Errors call the source `name`.
    pub fn admit(&mut self, name: &str, origin: Origin, points: u64, sample: u64) -> Result<Source> {
        self.sources.admit(name, origin, points, sample)
    }

    /// Notes the distinguished bits of a source. They describe the points, and decide nothing.
    pub fn name_bits(&mut self, bits: u32) {
        self.named_bits = Some(self.named_bits.map_or(bits, |named| named.min(bits)));
    }

    /// The most distinguished bits that every point has.
    pub fn finest_bits(&self) -> u32 {
        self.named_bits.unwrap_or(0).max(self.points.least_level()).min(self.points.finest_level().unwrap_or(u32::MAX))
    }

    /// The distinguished bits of the bulk of its work. A herd with fewer would add little to the odds.
    pub fn working_bits(&self) -> u32 {
        self.tally.best_level(self.finest_bits() as usize, &self.runs) as u32
    }

    /// The tame steps whose meetings its points show, for a herd with at least `bits` distinguished bits.
    pub fn tame_steps(&self, bits: u32) -> f64 {
        self.tally.tame_steps(self.working_bits().max(bits) as usize, &self.runs).1
    }

    pub fn table(&self) -> Option<&Ledger> {
        self.table.as_deref()
    }

    /// Takes a point of one of the subject's herds. After the last for now, call [`Ledger::verify`].
    pub fn take(&mut self, source: Source, point: &Point) -> Result<Receipt> {
        if !self.share.holds(point) {
            return Ok(Receipt::Passed);
        }
        if let Some(table) = &self.table
            && let Some((known, _)) = table.points.find(point.fingerprint)
        {
            let culprit = Culprit::Table(table.points.total());
            return self.settle(source, point, &known, culprit).map(|_| Receipt::Spent);
        }
        match self.points.insert(point, source.origin)? {
            Insertion::Stored => {}
            Insertion::Thinned => return Ok(Receipt::Passed),
            Insertion::Taken(known, origin) => {
                let is_vacant = self.settle(source, point, &known, Culprit::Earlier(origin))?;
                return if is_vacant { self.take(source, point) } else { Ok(Receipt::Spent) };
            }
        }
        let is_in_zone = self.tally.count(point, 1);
        match source.origin {
            Origin::Herd => self.herd_points.0 += 1,
            Origin::Outside if self.random.f64() < source.chance => self.picked.push((*point, source)),
            Origin::Outside => self.has_strangers = true,
        }
        if self.picked.len() >= CHECKS {
            self.verify()?;
        }
        self.sources.note(source, is_in_zone).map(|()| Receipt::Stored)
    }

    /// Deals with two points of one fingerprint. Tells whether the `known` one was wrong, and has made way.
    fn settle(&mut self, source: Source, point: &Point, known: &Point, culprit: Culprit) -> Result<bool> {
        if point == known || (point.level == known.level && self.keys.meet([known.position, point.position])) {
            return Ok(false);
        }
        // Both may be true: among 30 million points, two are likely to share their 48 bits.
        let truth = self.keys.recompute(&[known.position, point.position]);
        let is_vacant = truth[0] != *known && self.strike(known);
        if truth[0] != *known {
            let giver = self.picked.extract_if(.., |(picked, _)| picked == known).last();
            self.sources.blame(giver.map_or(culprit, |(_, source)| Culprit::Giver(source)))?;
        }
        if truth[1] != *point {
            return self.sources.blame(Culprit::Giver(source)).map(|()| false);
        }
        Ok(is_vacant)
    }

    /// Takes a meeting that a source has found.
    pub fn take_meeting(&mut self, source: Source, meeting: Meeting) -> Result<()> {
        if !self.keys.is_news(meeting) || self.keys.meet(meeting) {
            return Ok(());
        }
        let truth = self.keys.recompute(&meeting);
        if truth[0].fingerprint == truth[1].fingerprint { Ok(()) } else { self.sources.blame(Culprit::Giver(source)) }
    }

    /// Takes a meeting that a sieve has shown at `fingerprint`, and tells whether it is true or known.
    ///
    /// A sieve tells points apart by fewer bits, so the second position may be wrong by nobody's fault.
    pub fn take_hint(&mut self, source: Source, meeting: Meeting, fingerprint: u64) -> Result<bool> {
        if !self.keys.is_news(meeting) || self.keys.meet(meeting) {
            return Ok(true);
        }
        let is_true = self.keys.recompute(&meeting[..1])[0].fingerprint == fingerprint;
        if is_true { Ok(false) } else { self.blame(source).map(|()| false) }
    }

    /// Removes a wrong point, if it is stored.
    fn strike(&mut self, point: &Point) -> bool {
        let was_stored = self.points.remove(point);
        if was_stored {
            self.tally.count(point, -1);
            self.is_in_doubt = true;
        }
        was_stored
    }

    /// Computes `points` again, removes the wrong ones, and gives what came with each of those.
    fn sift<T: Copy>(&mut self, points: &[(Point, T)]) -> Vec<T> {
        let truth = self.keys.recompute(&points.iter().map(|(point, _)| point.position).collect::<Vec<_>>());
        let wrong = points.iter().zip(truth).filter(|((point, _), truth)| point != truth);
        wrong.map(|((point, tag), _)| (self.strike(point), *tag).1).collect()
    }

    /// Computes again the points that the sample has picked.
    pub fn verify(&mut self) -> Result<()> {
        let picked = std::mem::take(&mut self.picked);
        self.sift(&picked).into_iter().try_for_each(|source| self.sources.blame(Culprit::Giver(source)))
    }

    /// Computes a point of a herd again before it is taken, and tells whether it is true.
    pub fn confirms(&mut self, source: Source, point: &Point) -> Result<bool> {
        self.sources.herd_checks += 1;
        let is_true = self.keys.recompute(&[point.position])[0] == *point;
        if is_true { Ok(true) } else { self.blame(source).map(|()| false) }
    }

    /// Holds an impossible report against `source`.
    pub fn blame(&mut self, source: Source) -> Result<()> {
        self.sources.blame(Culprit::Giver(source))
    }

    /// Computes each stored point again with its `chance`, and removes the wrong ones. Gives the origin of each.
    async fn sweep(
        &mut self,
        chance: impl Fn(&Tally, &Point, Origin) -> f64,
        control: &Control,
    ) -> Result<Vec<Origin>> {
        let (mut pages, mut picked, mut wrong) = (self.points.pages(), Vec::new(), Vec::new());
        let step = || {
            if picked.len() < CHECKS
                && let Some(page) = pages.next()
            {
                let is_picked =
                    |(point, origin): &(Point, Origin)| self.random.f64() < chance(&self.tally, point, *origin);
                picked.extend(self.points.of_page(page).filter(is_picked));
            } else if picked.is_empty() {
                return Ok(std::ops::ControlFlow::Break(()));
            } else {
                let chunk = picked.split_off(picked.len().saturating_sub(CHECKS));
                self.sources.herd_checks += chunk.iter().filter(|(_, origin)| *origin == Origin::Herd).count() as u64;
                memory::grow(&mut wrong, CHECKS)?;
                wrong.extend(self.sift(&chunk));
            }
            Ok(std::ops::ControlFlow::Continue(()))
        };
        control.steps(step).await.map(|()| wrong)
    }

    /// A herd is also checked as it goes, so its points call for an audit only when they have doubled.
    pub fn needs_audit(&self) -> bool {
        self.is_in_doubt || self.has_strangers || !self.picked.is_empty() || self.herd_points.0 > 2 * self.herd_points.1
    }

    /// Computes a sample of its points again, until one is clean or a source has too many wrong points.
    ///
    /// Points from outside are sampled for each herd and level, since they could be wrong in just one. Those of the
    /// engine's own herds are sampled as one, until any point has been found wrong.
    pub async fn audit(&mut self, control: &Control) -> Result<()> {
        self.verify()?;
        while self.needs_audit() {
            let (is_in_doubt, has_strangers, total) = (self.is_in_doubt, self.has_strangers, self.points.total());
            let among = |tally: &Tally, point: &Point, origin| match origin {
                Origin::Herd if !is_in_doubt => total as f64,
                Origin::Outside if !is_in_doubt && !has_strangers => f64::INFINITY,
                _ => tally.peers(point),
            };
            let wrong = self.sweep(|tally, point, origin| SAMPLE / among(tally, point, origin), control).await?;
            (self.is_in_doubt, self.has_strangers, self.herd_points.1) = (!wrong.is_empty(), false, self.herd_points.0);
            wrong.into_iter().try_for_each(|origin| self.sources.blame(Culprit::Earlier(origin)))?;
        }
        Ok(())
    }

    /// Computes every point from `suspect` again, and keeps the true ones: what is left when a source has gone bad.
    pub async fn salvage(&mut self, suspect: Origin, control: &Control) -> Result<()> {
        self.sweep(|_, _, origin| f64::from(origin == suspect), control).await.map(drop)
    }

    /// The odds of the keys that have not been found, at a cost that does not grow with the points or the runs. They
    /// hold only if the ledger [needs no audit](Ledger::needs_audit).
    pub fn odds(&self) -> Odds<'_> {
        let table = |level| self.table().map_or((0.0, 0.0), |table| table.tally.tame_steps(level, &table.runs));
        self.tally.odds(self.points.least_level() as usize, &self.runs, table)
    }
}
