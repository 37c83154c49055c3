//! The stretches of searching behind a ledger's points, and the share of their steps whose meetings can be seen.

use std::collections::HashMap;

use super::points::{LEVELS, Origin};
use crate::error::Result;
use crate::run::memory;

/// One stretch of searching, on one machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Run {
    pub id: u64,
    pub operations: f64,
    /// The trails that it began and has not finished, or never will.
    pub open_trails: f64,
}

impl Run {
    pub fn is_possible(&self) -> bool {
        [self.operations, self.open_trails].iter().all(|count| (0.0..1e30).contains(count))
    }

    /// The steps that have no point of `level` after them yet. They are most if all trails are of one age.
    fn unsettled(&self, level: usize) -> f64 {
        let most = self.open_trails * f64::from_bits((1023 + level as u64) << 52);
        if self.operations >= 40.0 * most { most } else { -most * (-self.operations / most).exp_m1() }
    }
}

struct Sum {
    operations: f64,
    unsettled: [f64; LEVELS],
}

pub struct Runs {
    list: Vec<Run>,
    places: HashMap<u64, (usize, Origin)>,
    /// For each origin. They are kept up, so that the odds cost the same however many runs there are.
    sums: [Sum; 2],
}

impl Default for Runs {
    fn default() -> Runs {
        let sums = [(); 2].map(|()| Sum { operations: 0.0, unsettled: [0.0; LEVELS] });
        Runs { list: Vec::new(), places: HashMap::new(), sums }
    }
}

impl Runs {
    pub fn list(&self) -> &[Run] {
        &self.list
    }

    pub fn operations(&self) -> f64 {
        self.sums[0].operations + self.sums[1].operations
    }

    /// Adds `run`, or brings it up to date. An older record of a run changes nothing.
    pub fn note(&mut self, run: Run, origin: Origin) -> Result<()> {
        if !self.places.contains_key(&run.id) {
            if self.places.len() == self.places.capacity() {
                memory::expect_room(128 * self.places.len())?;
            }
            memory::grow(&mut self.list, 1)?;
            self.places.insert(run.id, (self.list.len(), origin));
            self.list.push(Run { id: run.id, ..Run::default() });
        }
        let (place, origin) = self.places[&run.id];
        let (known, sum) = (&mut self.list[place], &mut self.sums[origin as usize]);
        if (known.operations, known.open_trails) < (run.operations, run.open_trails) {
            sum.operations += run.operations - known.operations;
            (0..LEVELS).for_each(|level| sum.unsettled[level] += run.unsettled(level) - known.unsettled(level));
            *known = run;
        }
        Ok(())
    }

    /// The share of the steps that lie on trails which end in a point of `level`.
    ///
    /// Nothing can check what a run from outside claims, so those weigh no more than twice the `steps` that the points
    /// show. A false claim then cannot keep a search from ending.
    pub fn settled_share(&self, level: usize, steps: f64) -> f64 {
        let [own, outside] = &self.sums;
        let weight = (2.0 * steps / outside.operations).min(1.0);
        let all = own.operations + weight * outside.operations;
        if all > 0.0 {
            (1.0 - (own.unsettled[level] + weight * outside.unsettled[level]) / all).max(0.0).min(1.0)
        } else {
            0.0
        }
    }
}
