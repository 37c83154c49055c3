//! A ledger for a team of strangers. It holds each worker to account for what it gives, and never fails for that.

use std::collections::HashMap;

use super::tally::Tally;
use super::{CHECKS, Chances, Ledger, Meeting, Origin, Point, Receipt, Run, Runs, Source};
use crate::error::{Code, Error, Result};
use crate::kangaroo::position::Position;
use crate::run::memory;

/// All of a worker's first points are computed again, and about this many of each delivery.
const FIRST_CHECKS: u64 = 64;
const DELIVERY_CHECKS: f64 = 16.0;
/// So is one in this many of the least level. Each level above doubles the chance, as it does the point's weight.
const ONE_IN: f64 = 1024.0;
/// A worker may have one wrong point for this many that were found true, since even a good GPU may flip a bit.
const STRAY_ONE_IN: u64 = 10_000;
/// The most meetings in a worker's delivery. Each takes two multiplications of a point.
const MOST_MEETINGS: usize = 64;

/// Records, each as a work file holds them.
pub struct Delivery {
    pub runs: Vec<u8>,
    pub meetings: Vec<u8>,
    pub points: Vec<u8>,
}

/// Why a worker is to be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Malformed,
    WrongPoints,
    /// It keeps sending points that are stored already.
    Flood,
}

struct Records {
    runs: Vec<Run>,
    meetings: Vec<Meeting>,
    points: Vec<Point>,
}

struct Giver {
    source: Source,
    /// Its one run. The id is ours, so that no worker can overwrite another's.
    run: Run,
    stored: u64,
    repeated: u64,
    checked: u64,
    wrong: u64,
}

pub struct Collector {
    pub ledger: Ledger,
    /// The distinguished bits of the whole team.
    bits: u32,
    givers: HashMap<u64, Giver>,
    /// What the host has brought in from files.
    files: Source,
    runs_of_files: Vec<Run>,
}

impl Collector {
    pub fn new(mut ledger: Ledger, bits: u32) -> Result<Collector> {
        // The ledger's own allowance for wrong points is shared by all, so one worker could use it up. It is endless.
        let files = ledger.admit("resume", Origin::Outside, u64::MAX / 2, 0)?;
        ledger.name_bits(bits);
        Ok(Collector { ledger, bits, givers: HashMap::new(), files, runs_of_files: Vec::new() })
    }

    fn read(&self, Delivery { runs, meetings, points }: &Delivery) -> Option<Records> {
        fn all<T>(bytes: &[u8], size: usize, read: impl Fn(&[u8]) -> Option<T>) -> Option<Vec<T>> {
            bytes.chunks(size).map(|record| (record.len() == size).then(|| read(record)).flatten()).collect()
        }
        let (subject, stored) = (&self.ledger.subject, self.ledger.subject.position_bytes());
        let is_known = |position: &Position| usize::from(position.herd()) <= subject.keys.len();
        let meeting = |pair: &[u8]| [Position::load(&pair[..stored]), Position::load(&pair[stored..])];
        Some(Records {
            runs: all(runs, size_of::<Run>(), |run| Some(bytemuck::pod_read_unaligned(run)).filter(Run::is_possible))?,
            meetings: all(meetings, 2 * stored, |pair| Some(meeting(pair)).filter(|pair| pair.iter().all(is_known)))?,
            points: all(points, Point::bytes(subject.size()), |entry| {
                Point::load(entry).filter(|point| is_known(&point.position))
            })?,
        })
    }

    /// Tells whether `meeting` is true, or else of no interest.
    fn meet(&mut self, meeting: Meeting) -> bool {
        !self.ledger.keys.is_news(meeting) || self.ledger.keys.meet(meeting)
    }

    /// Takes what the worker `id` has sent, and gives the number of its points that were new. After a fault, some of
    /// them may have been stored.
    pub fn take(&mut self, id: u64, delivery: &Delivery) -> Result<Result<u64, Fault>> {
        let is_ours = |point: &Point| point.level >= self.bits && self.ledger.share.holds(point);
        let is_sound = |Records { runs, meetings, points }: &Records| {
            runs.len() <= 1 && meetings.len() <= MOST_MEETINGS && points.iter().all(is_ours)
        };
        let Some(records) = self.read(delivery).filter(is_sound) else { return Ok(Err(Fault::Malformed)) };
        let mut giver = match self.givers.remove(&id) {
            Some(giver) => giver,
            None => {
                let source = self.ledger.admit("", Origin::Outside, 0, 0)?;
                Giver { source, run: Run { id, ..Run::default() }, stored: 0, repeated: 0, checked: 0, wrong: 0 }
            }
        };
        let before = giver.stored;
        let is_true = self.take_from(&mut giver, records);
        let (stored, is_flood) = (giver.stored - before, giver.repeated > 4096 + 9 * giver.stored);
        self.givers.insert(id, giver);
        match is_true {
            Ok(true) if is_flood => Ok(Err(Fault::Flood)),
            Ok(true) => Ok(Ok(stored)),
            // The ledger refuses points that lie where no walker goes.
            Ok(false) => Ok(Err(Fault::WrongPoints)),
            Err(error) if error.code == Code::InvalidInput => Ok(Err(Fault::WrongPoints)),
            Err(error) => Err(error),
        }
    }

    /// Computes `points` again, and gives the wrong ones, unless they are too many.
    fn check(&self, giver: &mut Giver, points: &[Point]) -> Option<Vec<Point>> {
        let mut wrong = Vec::new();
        for chunk in points.chunks(CHECKS) {
            let truth = self.ledger.keys.recompute(&chunk.iter().map(|point| point.position).collect::<Vec<_>>());
            wrong.extend(chunk.iter().zip(truth).filter(|(point, truth)| *point != truth).map(|(point, _)| *point));
            giver.checked += chunk.len() as u64;
            if giver.wrong + wrong.len() as u64 > giver.checked / STRAY_ONE_IN {
                return None;
            }
        }
        giver.wrong += wrong.len() as u64;
        Some(wrong)
    }

    /// Tells whether the records are true, as far as a sample shows.
    fn take_from(&mut self, giver: &mut Giver, Records { runs, meetings, points }: Records) -> Result<bool> {
        let (first, least) = (FIRST_CHECKS.saturating_sub(giver.checked), DELIVERY_CHECKS / points.len() as f64);
        let chance = |point: &Point| least.max(2f64.powi((point.level - self.bits) as i32) / ONE_IN);
        let is_picked = |(at, point): &(u64, &Point)| *at < first || self.ledger.random.f64() < chance(point);
        let picked: Vec<Point> = (0..).zip(&points).filter(is_picked).map(|(_, point)| *point).collect();
        let Some(wrong) = self.check(giver, &picked) else { return Ok(false) };
        if !meetings.into_iter().all(|meeting| self.meet(meeting)) {
            return Ok(false);
        }
        for point in points.iter().filter(|point| !wrong.contains(point)) {
            match self.ledger.take(giver.source, point)? {
                Receipt::Stored => giver.stored += 1,
                Receipt::Spent if self.ledger.points.holds(point) => giver.repeated += 1,
                // It has hit another point, and made us compute both. A true one seldom does.
                Receipt::Spent => match self.check(giver, &[*point]) {
                    Some(_) => giver.repeated += 1,
                    None => return Ok(false),
                },
                Receipt::Passed => {}
            }
        }
        if let [claimed] = runs[..] {
            // A claim weighs little more than the points that bear it out, so that it cannot hold up a verdict.
            let shown = (giver.stored + 16) as f64 * 2f64.powi(self.bits as i32) * f64::from(self.ledger.share.count);
            giver.run = Run { operations: claimed.operations.min(4.0 * shown), id: giver.run.id, ..claimed };
            self.ledger.runs.note(giver.run, Origin::Outside)?;
        }
        Ok(true)
    }

    /// Takes what the host itself vouches for: work from files, and the meetings of other collectors.
    pub fn keep(&mut self, delivery: &Delivery) -> Result<()> {
        let records = self.read(delivery).ok_or_else(|| Error::invalid("link", "leads to a hub with damaged work."))?;
        for run in records.runs {
            memory::grow(&mut self.runs_of_files, 1)?;
            self.runs_of_files.push(run);
            self.ledger.runs.note(run, Origin::Outside)?;
        }
        records.meetings.into_iter().for_each(|meeting| _ = self.meet(meeting));
        records.points.iter().try_for_each(|point| self.ledger.take(self.files, point).map(drop))
    }

    /// Forgets the run of the worker `id`.
    pub fn dismiss(&mut self, id: u64) -> Result<()> {
        if self.givers.remove(&id).is_some_and(|giver| giver.run.operations > 0.0) {
            self.ledger.runs = Runs::default();
            let runs = self.runs_of_files.iter().chain(self.givers.values().map(|giver| &giver.run));
            runs.filter(|run| run.operations > 0.0).try_for_each(|run| self.ledger.runs.note(*run, Origin::Outside))?;
        }
        Ok(())
    }

    /// Takes out these stored points, which a dismissed worker has sent.
    pub fn retract(&mut self, points: &[u8]) {
        let entries = points.chunks_exact(Point::bytes(self.ledger.subject.size()));
        entries.filter_map(Point::load).for_each(|point| _ = self.ledger.strike(&point));
    }

    /// The runs and meetings of `other` that are news here.
    pub fn news_of(&mut self, other: &Ledger) -> Delivery {
        let known: HashMap<_, _> = self.ledger.runs.list().iter().map(|run| (run.id, run.operations)).collect();
        let runs = other.runs.list().iter().filter(|run| known.get(&run.id).is_none_or(|&own| own < run.operations));
        let meetings = other.keys.meetings().iter().filter(|&&meeting| self.ledger.keys.is_news(meeting));
        Delivery {
            runs: runs.flat_map(bytemuck::bytes_of).copied().collect(),
            meetings: other.subject.stored_meetings(&meetings.copied().collect::<Vec<_>>()),
            points: Vec::new(),
        }
    }

    /// The stored form of the points on a page of `other` that are news here.
    pub fn new_points(&self, other: &Ledger, page: usize) -> Vec<u8> {
        let (own, stored) = (&self.ledger.points, other.points.stored(page));
        let is_new = |point: Point| point.level >= own.least_level() && !own.holds(&point);
        let entries = stored.chunks(Point::bytes(other.subject.size()));
        entries.filter(|entry| Point::load(entry).is_some_and(is_new)).flatten().copied().collect()
    }

    /// The counts of its points, for [`Collector::chances`].
    pub fn tally(&self) -> Vec<u8> {
        let words = [vec![self.ledger.points.least_level().into()], self.ledger.tally.counts()].concat();
        bytemuck::cast_slice::<u64, u8>(&words).to_vec()
    }

    /// Each key's odds, from the tallies of all the shares. Only the first share hears of every run.
    pub fn chances(&self, tallies: &[Vec<u8>]) -> Result<Vec<Chances>> {
        let (mut sum, mut least) = (Tally::new(&self.ledger.subject)?, 0);
        for words in tallies.iter().map(|tally| bytemuck::pod_collect_to_vec::<u8, u64>(tally)) {
            let added = words.split_first().and_then(|(level, counts)| sum.add(counts).map(|()| *level as usize));
            least = least.max(added.ok_or_else(|| Error::invalid("link", "leads to a hub with damaged counts."))?);
        }
        let odds = sum.odds(least, &self.ledger.runs, |_| (0.0, 0.0));
        Ok((1..=self.ledger.subject.keys.len() as u16).map(|herd| odds.of(herd)).collect())
    }
}
