//! All that a search has learnt, in memory and in files. `docs/work-files.md` gives the format.

mod format;
mod read;
mod write;

pub use read::{Source, Summary, summary};
pub use write::{Contents, Sink};

use super::keys::Meeting;
use super::odds::Zones;
use super::points::{Point, Points};
use super::position::Position;
use super::range::Range;
use super::walk::distance_size;

/// What is searched, and how. Work merges only with work on the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub range: Range,
    /// Compressed public keys. A table has none.
    pub keys: Vec<[u8; 33]>,
    /// The bits of the walk: the range's own, or those of a table.
    pub bits: u32,
    /// Whether tame points cover the whole width, as a table's do.
    pub wide_tames: bool,
}

impl Subject {
    /// The bytes of a distance.
    pub fn size(&self) -> usize {
        distance_size(self.bits)
    }

    pub fn zones(&self) -> Zones {
        let width = if self.wide_tames { 2f64.powi(self.bits as i32) } else { self.range.width() };
        Zones { width, wide_tames: self.wide_tames }
    }

    /// How this differs from `other`, if it does.
    pub fn difference(&self, other: &Subject) -> Option<&'static str> {
        if self.keys.is_empty() != other.keys.is_empty() {
            Some("one is a table and the other a search")
        } else if self.keys != other.keys {
            Some("the public keys, or their order, differ")
        } else if self.range != other.range {
            Some("the ranges differ")
        } else {
            (self != other).then_some("they do not use a table of the same width")
        }
    }
}

/// One stretch of searching, on one machine.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Run {
    pub id: u64,
    pub operations: f64,
    /// The trails that it began and has not finished, or never will.
    pub open_trails: f64,
}

pub struct Work {
    pub subject: Subject,
    pub runs: Vec<Run>,
    /// The meetings that gave a key, or may yet.
    pub meetings: Vec<Meeting>,
    /// Where walkers were when they were last seen, as [`Position::store`] writes them.
    pub walkers: Vec<u8>,
    pub points: Points,
}

impl Work {
    /// No work yet. Its points may take `budget` bytes.
    pub fn new(subject: Subject, budget: u64) -> Work {
        let points = Points::new(subject.size(), subject.keys.len() + 1, budget, random_seed() as u32);
        Work { subject, runs: Vec::new(), meetings: Vec::new(), walkers: Vec::new(), points }
    }

    pub fn operations(&self) -> f64 {
        self.runs.iter().fold(0.0, |sum, run| sum + run.operations)
    }

    /// The share of the steps that lie on trails which end in a stored point. Only their meetings are seen.
    pub fn settled_share(&self) -> f64 {
        let (trail, total) = (2f64.powi(self.points.least_level() as i32), self.operations());
        let abandoned: f64 = self.runs.iter().map(|run| run.operations.min(run.open_trails * trail)).sum();
        // A run that takes over a herd also takes over its open trails, and makes them longer.
        let inherited = self.runs.iter().map(|run| run.open_trails * trail).fold(0.0, f64::max);
        (1.0 - abandoned.max(inherited) / total.max(1.0)).max(0.0)
    }

    /// The steps behind the points of `herd`. The count is taken two standard deviations low.
    pub fn steps(&self, herd: u16) -> f64 {
        let count = f64::from(self.points.count(herd));
        (count - 2.0 * count.sqrt()).max(0.0) * 2f64.powi(self.points.least_level() as i32)
    }

    /// The bytes of one of [`Work::walkers`].
    pub fn walker_bytes(&self) -> usize {
        2 + self.subject.size()
    }

    /// Notes where walker `index` is, unless it has left all bounds. Walkers come in order, each over its last place.
    pub fn note_walker(&mut self, index: usize, position: Position) {
        if position.fits(self.subject.size()) && usize::from(position.herd()) <= self.subject.keys.len() {
            let at = self.walkers.len().min(index * self.walker_bytes());
            let end = at + self.walker_bytes();
            self.walkers.resize(self.walkers.len().max(end), 0);
            position.store(&mut self.walkers[at..end]);
        }
    }

    /// Adds `point`, and keeps the meeting if it lands on another that could tell something.
    fn merge_point(&mut self, point: &Point) {
        let is_tame = |position: &Position| position.herd() == super::position::TAME;
        let known = self.points.insert(point).filter(|known| *known != point.position);
        self.meetings.extend(known.map(|known| [known, point.position]).filter(|pair| !pair.iter().all(is_tame)));
    }
}

/// A seed from the platform's generator, so that no two runs start their walkers alike.
pub fn random_seed() -> u64 {
    getrandom::u64().expect("the platform has a random generator")
}
