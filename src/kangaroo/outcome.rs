//! What a search tells its caller: how it is going, and the verdict on each key.

use std::collections::VecDeque;

use num_bigint::BigUint;

use super::range::KeyRange;
use crate::run::Control;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Found(BigUint),
    /// The key is known, and is not among the candidates.
    Outside(BigUint),
    /// With this confidence, the key is not among the candidates.
    Absent(f64),
}

impl Verdict {
    pub fn of(key: BigUint, range: &KeyRange) -> Verdict {
        if range.contains(&key) { Verdict::Found(key) } else { Verdict::Outside(key) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The steps since the outcome before it, so that those of a search add up to its total.
    pub operations: f64,
    pub seconds: f64,
}

/// What a search adds to a report of progress.
pub struct Status {
    pub expected_operations: f64,
    pub points: u64,
    pub host_bytes: usize,
    pub solved: usize,
    /// Recent points: each one's distance, with the range from 0 to 1, and whether it is tame.
    pub sample: Vec<(f64, bool)>,
}

/// The caller's side of a search.
pub trait Observer {
    fn outcome(&self, _index: usize, _outcome: &Outcome) {}
    fn status(&self, _status: Status) {}

    /// Whether this key needs no outcome any more.
    fn is_moot(&self, _index: usize) -> bool {
        false
    }
}

impl Observer for () {}

/// The outcome for each key, as it comes.
pub struct Outcomes<'a> {
    pub list: Vec<Option<Outcome>>,
    pub(super) observer: &'a dyn Observer,
    counted: f64,
    /// The keys that have their outcome.
    pub decided: usize,
    untold: VecDeque<usize>,
}

impl<'a> Outcomes<'a> {
    pub fn new(keys: usize, observer: &'a dyn Observer) -> Outcomes<'a> {
        Outcomes { list: vec![None; keys], observer, counted: 0.0, decided: 0, untold: VecDeque::new() }
    }

    /// `operations` is the total so far. A key's first verdict stands, unless the key turns up after all.
    pub fn decide(&mut self, index: usize, verdict: Verdict, operations: f64, control: &Control) {
        if let Some(known) = &mut self.list[index] {
            if !matches!(verdict, Verdict::Absent(_)) {
                known.verdict = verdict;
                self.untold.push_back(index);
            }
        } else {
            let outcome = Outcome { verdict, operations: operations - self.counted, seconds: control.seconds() };
            (self.counted, self.decided) = (operations, self.decided + 1);
            self.list[index] = Some(outcome);
            self.untold.push_back(index);
        }
    }

    /// One outcome for each key, once all have theirs. `operations` is the total, whose rest goes to the last key.
    pub fn into_list(self, operations: f64) -> Vec<Outcome> {
        let mut list: Vec<Outcome> = self.list.into_iter().flatten().collect();
        list.last_mut().into_iter().for_each(|last| last.operations += operations - self.counted);
        list
    }

    /// Tells the observer of up to `most` new outcomes, and gives whether there were any.
    pub fn tell(&mut self, most: usize) -> bool {
        let count = self.untold.len().min(most);
        for index in self.untold.drain(..count) {
            self.observer.outcome(index, self.list[index].as_ref().expect("it is decided"));
        }
        count > 0
    }

    /// Reports on a search that stores no points.
    pub fn report_small(&self, operations: f64, expected_operations: f64, control: &Control) {
        if control.is_due() {
            let solved = self.decided;
            self.observer.status(Status { expected_operations, points: 0, host_bytes: 0, solved, sample: Vec::new() });
            control.report(operations, Some(solved as f64 / self.list.len() as f64));
        }
    }
}
