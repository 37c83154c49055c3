//! The host's side of a search, on either backend: takes in reports, finds the keys, and knows when to stop.

use std::rc::Rc;

use super::keys::Keys;
use super::odds::Zones;
use super::outcome::{Observer, Outcomes, Status, Verdict};
use super::points::Point;
use super::position::{LOST_LEVEL, Position, Report, Start, TAME};
use super::roster::Roster;
use super::work::{Run, Work, random_seed};
use crate::error::{Error, Result};
use crate::run::Control;

/// Seconds between the reports that the CPU computes again.
const AUDIT_EVERY: f64 = 0.05;
/// The points in a [`Status`].
const SAMPLE: usize = 48;

/// When a search is over.
#[derive(Clone, Copy)]
pub enum Goal {
    /// Each key is found, or absent with this confidence.
    Keys { confidence: f64 },
    /// The table has this many points.
    Table { points: u64 },
}

pub struct Search<'a> {
    pub work: Work,
    pub outcomes: Outcomes<'a>,
    /// The stored form of the points that are not yet saved, if anybody wants them.
    pub unsaved: Option<Vec<u8>>,
    pub expected_operations: f64,
    pub(super) keys: Keys,
    pub(super) roster: Roster,
    table: Option<Rc<Work>>,
    zones: Zones,
    goal: Goal,
    /// When the last audit was, how many there have been, and how many have failed.
    audits: (f64, u32, u32),
    sample: Vec<(f64, bool)>,
}

/// The tame steps of a table whose meetings can be seen.
pub fn table_steps(table: Option<&Work>) -> f64 {
    table.map_or(0.0, |table| table.steps(TAME) * table.settled_share())
}

impl<'a> Search<'a> {
    pub fn new(
        mut work: Work,
        mut keys: Keys,
        table: Option<Rc<Work>>,
        goal: Goal,
        observer: &'a dyn Observer,
    ) -> Search<'a> {
        work.meetings.retain(|&meeting| keys.meet(meeting));
        work.runs.push(Run { id: random_seed(), operations: 0.0, open_trails: 0.0 });
        let (zones, count) = (work.subject.zones(), work.subject.keys.len());
        let tames = zones.tames_in_six(count, table_steps(table.as_deref()));
        let roster = Roster::new(zones, work.subject.size(), count, tames, random_seed());
        let (outcomes, sample) = (Outcomes::new(count, observer), Vec::new());
        let audits = (f64::MIN, 0, 0);
        Search {
            work,
            outcomes,
            unsaved: None,
            expected_operations: 0.0,
            keys,
            roster,
            table,
            zones,
            goal,
            audits,
            sample,
        }
    }

    fn run(&mut self) -> &mut Run {
        self.work.runs.last_mut().expect("a search has its own run")
    }

    pub fn distinguished_bits(&self) -> u32 {
        self.work.points.least_level()
    }

    /// The mean steps from one distinguished point to the next.
    fn trail(&self) -> f64 {
        2f64.powi(self.distinguished_bits() as i32)
    }

    /// The most steps in a batch, so that the four before a new start takes effect add only half to a walker's life.
    pub fn step_limit(&self) -> u64 {
        (self.zones.life(self.trail()) / 8.0).ceil() as u64
    }

    pub fn is_over(&self) -> bool {
        match self.goal {
            Goal::Keys { .. } => self.roster.open_herds().is_empty(),
            Goal::Table { points } => u64::from(self.work.points.count(TAME)) >= points,
        }
    }

    /// The starts of `walkers` in a new herd: where saved walkers were, for as long as those last, and then afresh.
    pub fn first_starts(&mut self, walkers: std::ops::Range<usize>) -> Vec<Start> {
        let stored = self.work.walker_bytes();
        let start = |walker: usize| match self.work.walkers.get(walker * stored..(walker + 1) * stored) {
            Some(saved) => self.roster.inherit(walker as u32, Position::load(saved)),
            None => {
                self.run().open_trails += 1.0;
                self.roster.fresh(walker as u32)
            }
        };
        walkers.map(start).collect()
    }

    /// Counts a batch of `steps` steps of every walker, and gives the new starts that go before it.
    pub fn begin_batch(&mut self, steps: u64, most_starts: usize) -> Vec<Start> {
        let starts = self.roster.take_starts(most_starts);
        // A walker is stopped a few batches after a point, which cuts a trail short if trails are that short.
        let cut_trails = (4.0 * steps as f64 / self.trail()).min(1.0);
        self.run().open_trails += starts.len() as f64 * cut_trails;
        self.run().operations += steps as f64 * self.roster.herd_size() as f64;
        starts
    }

    /// Takes in what the batch that began with `starts` reports.
    pub fn end_batch(&mut self, starts: &[Start], steps: u64, reports: &[Report], control: &Control) -> Result<()> {
        self.roster.advance(starts, steps, 1 << self.distinguished_bits());
        let mut reports = reports;
        if let Some((last, rest)) = reports.split_last().filter(|_| control.seconds() >= self.audits.0 + AUDIT_EVERY) {
            self.audits = (control.seconds(), self.audits.1 + 1, self.audits.2);
            if last.level() != LOST_LEVEL && !self.keys.confirms(last) {
                self.reject(last)?;
                reports = rest;
            }
        }
        let mortality = self.trail() / self.zones.life(self.trail());
        for report in reports {
            if matches!(self.goal, Goal::Table { .. }) && self.is_over() {
                break;
            }
            self.take(report, mortality)?;
        }
        self.decide(control);
        if control.is_due() {
            self.report(control);
        }
        Ok(())
    }

    /// A stray fault costs one walker its trail. Faults that keep coming end the search.
    fn reject(&mut self, report: &Report) -> Result<()> {
        if (report.walker() as usize) < self.roster.herd_size() {
            self.roster.restart(report.walker());
        }
        self.audits.2 += 1;
        if self.audits.2 > 2 + self.audits.1 / 100 {
            return Err(Error::self_test("this GPU reports kangaroo points that the CPU does not confirm"));
        }
        Ok(())
    }

    fn take(&mut self, report: &Report, mortality: f64) -> Result<()> {
        let (walker, position, size) = (report.walker(), report.position, self.work.subject.size());
        let herd = usize::from(position.herd());
        let is_level = report.level() <= 64 || report.level() == LOST_LEVEL;
        if walker as usize >= self.roster.herd_size() || herd > self.outcomes.list.len() || !is_level {
            return self.reject(report);
        }
        if report.level() == LOST_LEVEL || !position.fits(size) {
            self.roster.restart(walker);
            return Ok(());
        }
        self.roster.hear(walker, mortality);
        if self.sample.len() < SAMPLE {
            self.sample.push((position.roughly(size) / self.zones.width + 0.5, position.herd() == TAME));
        }

        let fingerprint = u64::from(report.fingerprint[0]) | u64::from(report.fingerprint[1] & 0xffff) << 32;
        let point = Point { fingerprint, level: report.level(), position };
        let in_table = self.table.as_ref().and_then(|table| table.points.find(fingerprint));
        match in_table.or_else(|| self.work.points.insert(&point)) {
            // From here on the walker would only follow the other.
            Some(known) => {
                self.roster.restart(walker);
                if self.keys.meet([known, position]) {
                    self.work.meetings.push([known, position]);
                }
            }
            None => {
                if let Some(unsaved) = &mut self.unsaved {
                    let at = unsaved.len();
                    unsaved.resize(at + Point::bytes(size), 0);
                    point.store(&mut unsaved[at..]);
                }
            }
        }
        if herd > 0 && self.outcomes.list[herd - 1].is_some() {
            self.roster.restart(walker);
        }
        Ok(())
    }

    /// Gives `odds` the tame and wild steps whose meetings would have been seen, for each open key.
    fn open_odds(&self, odds: fn(&Zones, f64, f64, f64) -> f64) -> impl Iterator<Item = (u16, f64)> {
        let share = self.work.settled_share();
        // Points that are coarser than the table's see its meetings only where the table has such points too.
        let table = self.table.as_deref().filter(|table| table.points.least_level() >= self.distinguished_bits());
        let tame = share * self.work.steps(TAME) + table_steps(table);
        self.roster
            .open_herds()
            .iter()
            .map(move |&herd| (herd, odds(&self.zones, tame, share * self.work.steps(herd), self.trail())))
    }

    /// Gives their outcomes to the keys that are found, and to those that would have been by now.
    pub fn decide(&mut self, control: &Control) {
        let Goal::Keys { confidence } = self.goal else { return };
        let mut verdicts = Vec::new();
        for index in self.keys.take_solved() {
            let key = self.keys.private_key(index).expect("the key is solved");
            verdicts.push((index, Verdict::of(key, &self.work.subject.range)));
        }
        let absent = self.open_odds(Zones::confidence).filter(|&(_, reached)| reached >= confidence);
        // Only knowing the key makes it certain.
        verdicts
            .extend(absent.map(|(herd, reached)| (usize::from(herd) - 1, Verdict::Absent(reached.min(1.0 - 1e-15)))));
        for (index, verdict) in verdicts {
            self.roster.close_herd(index as u16 + 1);
            self.outcomes.decide(index, verdict, self.work.operations(), control);
        }
    }

    pub fn report(&mut self, control: &Control) {
        let (keys, points) = (self.outcomes.list.len(), self.work.points.total());
        let solved = keys - self.roster.open_herds().len();
        let probability = match self.goal {
            Goal::Keys { .. } => {
                (solved as f64 + self.open_odds(Zones::probability).map(|odds| odds.1).sum::<f64>()) / keys as f64
            }
            Goal::Table { points: wanted } => points as f64 / wanted as f64,
        };
        self.outcomes.observer.status(Status {
            expected_operations: self.expected_operations,
            points,
            host_bytes: self.work.points.bytes(),
            solved,
            sample: std::mem::take(&mut self.sample),
        });
        control.report(self.work.operations(), Some(probability));
    }
}
