//! Joins a herd to a ledger: gives the herd its orders, passes its points on, and knows when the search is over.

use super::herd::{Orders, Shepherd, SievePlan};
use super::ledger::{Ledger, Origin, Point, Receipt, Run, Source, random_seed};
use super::outcome::{Observer, Outcomes, Status, Verdict};
use super::plan::HerdPlan;
use super::position::{LOST_LEVEL, MET_LEVEL, Position, Report, Start, TAME};
use super::roster::Roster;
use super::saver::Saver;
use super::scatter::Scatter;
use super::zones::Zones;
use crate::error::{Error, Result};
use crate::gpu::Flow;
use crate::run::Control;

/// Seconds between the reports that the CPU computes again.
const CONFIRM_EVERY: f64 = 0.02;
/// The verdicts that are given in one step.
const VERDICTS: usize = 128;
/// The points in a [`Status`].
const SAMPLE: usize = 48;

/// When a search is over.
#[derive(Clone, Copy)]
pub enum Ending {
    /// Each key is found, or absent with this confidence.
    Keys { confidence: f64 },
    /// The table has this many points.
    Table { points: u64 },
}

pub struct KeySearch<'a> {
    pub ledger: Ledger,
    pub outcomes: Outcomes<'a>,
    pub saver: Saver<'a>,
    /// Where walkers were when they were last seen, as [`Position::store`] writes them.
    pub walkers: Vec<u8>,
    /// Whether a verdict waits for an audit of the ledger.
    pub wants_audit: bool,
    pub control: &'a Control,
    ending: Ending,
    zones: Zones,
    roster: Roster,
    source: Source,
    run: Run,
    /// If the herd halts at a meeting, its steps count only once their batch has ended. These are the steps in flight,
    /// and whether they will be left out.
    ahead: (f64, bool),
    /// `None` until there is a herd.
    plan: Option<HerdPlan>,
    /// Whether a herd with a sieve has been asked for more points.
    is_late: bool,
    confirmed_at: f64,
    /// The points that are still to come before the next review, and the mean probability at the last.
    review: (usize, f64),
    sample: Vec<(f64, bool)>,
}

impl<'a> KeySearch<'a> {
    pub fn new(
        mut ledger: Ledger,
        walkers: Vec<u8>,
        ending: Ending,
        saver: Saver<'a>,
        observer: &'a dyn Observer,
        control: &'a Control,
    ) -> Result<KeySearch<'a>> {
        let (zones, keys) = (ledger.subject.zones(), ledger.subject.keys.len());
        let tames = zones.tames_in_six(keys, ledger.table().map_or(0.0, |table| table.tame_steps(0)));
        Ok(KeySearch {
            roster: Roster::new(zones, ledger.subject.size(), keys, tames, random_seed()),
            source: ledger.admit("", Origin::Herd, 0, 0)?,
            ledger,
            outcomes: Outcomes::new(keys, observer),
            saver,
            walkers,
            wants_audit: false,
            control,
            ending,
            zones,
            run: Run { id: random_seed(), ..Run::default() },
            ahead: (0.0, false),
            plan: None,
            is_late: false,
            confirmed_at: f64::MIN,
            review: (0, 0.0),
            sample: Vec::new(),
        })
    }

    /// The mean steps from one distinguished point to the next.
    fn trail(&self) -> f64 {
        (1u64 << self.distinguished_bits()) as f64
    }

    pub fn is_over(&self) -> bool {
        match self.ending {
            Ending::Keys { .. } => self.roster.open_herds().is_empty(),
            Ending::Table { points } => self.ledger.points.total() >= points,
        }
    }

    fn sieve(&self) -> Option<SievePlan> {
        self.plan?.sieve
    }

    fn halts(&self) -> bool {
        self.sieve().is_some_and(|sieve| sieve.halts)
    }

    /// Forgets the herd, and gives the starts of a new one that follows `plan`.
    pub fn begin(&mut self, plan: &HerdPlan) -> Result<Scatter> {
        self.plan = Some(*plan);
        self.ledger.name_bits(plan.distinguished_bits);
        self.run.open_trails += plan.shape.size() as f64;
        self.roster.reset(plan.shape.size(), plan.sieve.is_some())
    }

    /// The starts of those of `walkers` that are not to stay where `scatter` has put them: saved walkers go on from
    /// where they were, and none is spent on a key that needs no more.
    pub fn first_starts(&mut self, scatter: &Scatter, walkers: std::ops::Range<usize>) -> Vec<Start> {
        if self.walkers.is_empty() && self.roster.open_herds().len() == self.outcomes.list.len() {
            return Vec::new();
        }
        let stored = self.ledger.subject.position_bytes();
        // The run that began a trail counts it as open, but only for the steps that it took itself.
        let age = self.ledger.runs.operations() / (self.walkers.len() / stored).max(1) as f64;
        let ended = 1.0 - (-age / self.trail()).exp();
        let start = |walker: usize| match self.walkers.get(walker * stored..(walker + 1) * stored) {
            Some(saved) => {
                self.run.open_trails = (self.run.open_trails - ended).max(0.0);
                Some(self.roster.inherit(walker as u32, Position::load(saved)))
            }
            None => (!self.roster.is_open(scatter.herd(walker as u32))).then(|| self.roster.fresh(walker as u32)),
        };
        walkers.filter_map(start).collect()
    }

    /// Counts the steps of the batches that will never be heard of.
    pub fn count_in_flight(&mut self) {
        let (steps, is_halted) = std::mem::take(&mut self.ahead);
        self.run.operations += if is_halted { 0.0 } else { steps };
    }

    /// Brings the ledger's record of this run up to date.
    pub fn note_run(&mut self) -> Result<()> {
        if self.run.operations > 0.0 { self.ledger.runs.note(self.run, Origin::Herd) } else { Ok(()) }
    }

    fn take(&mut self, report: &Report, is_checked: bool, mortality: f64) -> Result<()> {
        let (walker, position, size) = (report.walker(), report.position, self.ledger.subject.size());
        let is_level = report.level() <= 64 || report.level() == LOST_LEVEL;
        if walker as usize >= self.roster.herd_size() {
            return self.ledger.blame(self.source);
        }
        let is_known = |position: &Position| usize::from(position.herd()) <= self.outcomes.list.len();
        if report.level() == MET_LEVEL && report.meeting().iter().all(is_known) {
            if self.ledger.take_hint(self.source, report.meeting(), report.fingerprint())? {
                self.roster.cut_short(walker);
            }
            return Ok(());
        }
        if !is_known(&position) || !is_level {
            self.roster.restart(walker);
            return self.ledger.blame(self.source);
        }
        let point = Point { fingerprint: report.fingerprint(), level: report.level(), position };
        if point.level == LOST_LEVEL
            || (is_checked && !self.ledger.confirms(self.source, &point)?)
            || !position.fits(size)
        {
            self.roster.restart(walker);
            return Ok(());
        }
        self.roster.hear(walker, mortality);
        if self.sample.len() < SAMPLE {
            self.sample.push((position.roughly(size) / self.zones.width + 0.5, position.herd() == TAME));
        }
        let receipt = self.ledger.take(self.source, &point)?;
        if receipt == Receipt::Stored {
            self.saver.note(&point, size);
        }
        if receipt == Receipt::Spent || !self.roster.is_open(position.herd()) {
            self.roster.restart(walker);
        }
        Ok(())
    }

    /// Gives their outcomes to some of the keys that have been found, and tells the caller of some. Gives whether there
    /// may be more.
    pub fn announce(&mut self) -> Result<bool> {
        for _ in 0..VERDICTS {
            let Some(index) = self.ledger.keys.next_solved() else { break };
            self.note_run()?;
            let key = self.ledger.keys.private_key(index).expect("the key is solved");
            self.roster.close_herd(index as u16 + 1);
            let verdict = Verdict::of(key, &self.ledger.subject.range);
            self.outcomes.decide(index, verdict, self.ledger.runs.operations(), self.control);
        }
        Ok(self.outcomes.tell(VERDICTS))
    }

    /// Gives their outcomes to the keys that would have been found by now.
    ///
    /// Thinning may leave such a key short of its confidence again. Its herd then walks on, so that the saved work of
    /// a search that is over bears out every verdict.
    pub fn review(&mut self) -> Result<()> {
        self.note_run()?;
        let Ending::Keys { confidence } = self.ending else { return Ok(()) };
        let (keys, odds, is_audited) = (self.outcomes.list.len(), self.ledger.odds(), !self.ledger.needs_audit());
        let (mut open, mut absent, mut probability, mut saturation) = (Vec::new(), Vec::new(), keys as f64, 0.0);
        let is_moot = |herd| self.outcomes.observer.is_moot(usize::from(herd) - 1);
        for herd in (1..=keys as u16).filter(|&herd| !self.ledger.keys.is_solved(herd) && !is_moot(herd)) {
            let (chances, is_decided) = (odds.of(herd), self.outcomes.list[usize::from(herd) - 1].is_some());
            if chances.confidence >= confidence && (is_audited || is_decided) {
                absent.push((usize::from(herd) - 1, chances.confidence));
            } else {
                open.push(herd);
                self.wants_audit |= chances.confidence >= confidence;
                probability -= if is_decided { 0.0 } else { 1.0 - chances.probability };
                saturation = chances.saturation.max(saturation);
            }
        }
        // A search that the sieve has not ended by now will probably end on the odds, which need more of its points.
        if let Some(plan) =
            self.plan.as_mut().filter(|plan| !self.is_late && self.run.operations > 3.0 * plan.operations)
            && let Some(sieve) = plan.sieve
        {
            (plan.distinguished_bits, self.is_late) = (plan.distinguished_bits.saturating_sub(2).max(sieve.bits), true);
            self.ledger.name_bits(plan.distinguished_bits);
        }
        // Wild points of found keys serve as tame ones all over the range. Only keys that are overdue need true ones.
        let is_early = self.plan.is_some_and(|plan| self.run.operations < 1.5 * plan.operations);
        let is_served = is_early && !self.zones.wide_tames && self.outcomes.decided >= 32;
        self.roster.share_out(if is_served {
            16.0 * saturation + self.sieve().map_or(0.0, |_| 16.0)
        } else {
            saturation
        });
        self.roster.open_only(open);
        for (index, reached) in absent {
            self.outcomes.decide(index, Verdict::Absent(reached), self.ledger.runs.operations(), self.control);
        }
        // A review looks at every key, so it waits for as many points.
        self.review = ((2 * keys).max(64).max(self.ledger.points.total() as usize / 256), probability / keys as f64);
        Ok(())
    }

    /// Once trails are much longer than walkers should live, more steps only replace points by coarser ones.
    fn check_memory(&self) -> Result<()> {
        let thinned_trail = (1u64 << self.ledger.points.least_level().min(63)) as f64;
        let is_overdue = self.plan.is_some_and(|plan| self.run.operations > 10.0 * plan.operations);
        if matches!(self.ending, Ending::Keys { .. }) && is_overdue && thinned_trail > 4.0 * self.zones.longest_life() {
            let problem = "holds too few points to settle these keys. Resume with more, or search fewer keys at once.";
            return Err(Error::limit("memory", problem));
        }
        Ok(())
    }

    fn report(&mut self) {
        let points = self.ledger.points.total();
        self.outcomes.observer.status(Status {
            expected_operations: self.plan.map_or(0.0, |plan| plan.operations),
            points,
            host_bytes: self.ledger.points.bytes(),
            solved: self.outcomes.decided,
            sample: std::mem::take(&mut self.sample),
        });
        let probability = match self.ending {
            // The host's points of a herd with a sieve show only a few of its meetings.
            Ending::Keys { .. } if self.halts() => {
                let spent = self.run.operations / self.plan.map_or(1.0, |plan| plan.operations);
                1.0 - (-if self.zones.wide_tames { spent } else { std::f64::consts::FRAC_PI_4 * spent * spent }).exp()
            }
            Ending::Keys { .. } => self.review.1,
            Ending::Table { points: wanted } => (points as f64 / wanted as f64).min(1.0),
        };
        self.control.report(self.ledger.runs.operations(), Some(probability));
    }
}

impl Shepherd for KeySearch<'_> {
    fn distinguished_bits(&self) -> u32 {
        self.plan.map_or(0, |plan| plan.distinguished_bits).max(self.ledger.points.least_level())
    }

    fn orders(&mut self, most_starts: usize, most_steps: u64) -> Option<Orders> {
        if self.wants_audit || self.saver.wants_herd(self.control) {
            return None;
        }
        // The four batches before a new start takes effect add only half to a walker's life.
        let steps = most_steps.min(self.plan?.batch_steps).min((self.zones.life(self.trail()) / 8.0).ceil() as u64);
        let starts = self.roster.take_starts(most_starts);
        // A walker is stopped a few batches after a point, which cuts a trail short if trails are that short.
        self.run.open_trails += starts.len() as f64 * (4.0 * steps as f64 / self.trail()).min(1.0);
        self.run.open_trails += f64::from(std::mem::take(&mut self.roster.cuts));
        *if self.halts() { &mut self.ahead.0 } else { &mut self.run.operations } +=
            steps as f64 * self.roster.herd_size() as f64;
        Some(Orders { starts, steps, untaken: None })
    }

    fn coarsen(&mut self) {
        let bits = self.distinguished_bits();
        self.plan.iter_mut().for_each(|plan| plan.distinguished_bits = bits + 1);
    }

    fn hear(&mut self, reports: &[Report]) -> Result<()> {
        if reports.is_empty() {
            return Ok(());
        }
        let (now, mut checked) = (self.control.seconds(), usize::MAX);
        if now >= self.confirmed_at + CONFIRM_EVERY {
            (self.confirmed_at, checked) = (now, self.roster.draw(reports.len()));
        }
        self.saver.expect(reports.len(), self.ledger.subject.size())?;
        let mortality = self.trail() / self.zones.life(self.trail());
        for (index, report) in reports.iter().enumerate() {
            if matches!(self.ending, Ending::Table { .. }) && self.is_over() {
                break;
            }
            self.take(report, index == checked, mortality)?;
        }
        self.review.0 = self.review.0.saturating_sub(reports.len());
        Ok(())
    }

    fn end_batch(&mut self, orders: &Orders) -> Result<Flow> {
        if self.halts() {
            let steps = orders.steps as f64 * self.roster.herd_size() as f64;
            self.run.operations += (steps - orders.untaken.map_or(0.0, f64::from)).max(0.0);
            self.ahead = (self.ahead.0 - steps, orders.untaken.is_some());
        }
        self.announce()?;
        self.roster.advance(&orders.starts, orders.steps, 1 << self.distinguished_bits());
        let is_due = self.control.is_due();
        if is_due || self.review.0 == 0 || self.is_over() {
            self.review()?;
        }
        if is_due {
            self.report();
        }
        if self.is_over() {
            return Ok(Flow::Stop);
        }
        self.check_memory()?;
        self.saver.tick(&self.ledger, is_due, self.control).map(|()| Flow::Continue)
    }
}
