//! When a call reports its progress, and at what rate it works.

use std::collections::VecDeque;

/// Seconds between reports.
const REPORT_EVERY: f64 = 0.1;
/// The reports that the rate is averaged over.
const RATE_WINDOW: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub operations: f64,
    /// Operations a second, lately.
    pub rate: f64,
    pub seconds: f64,
    /// For a search, the chance that it would have succeeded by now.
    pub probability: Option<f64>,
}

/// The seconds and operations of the latest reports.
#[derive(Default)]
pub struct Meter(VecDeque<(f64, f64)>);

impl Meter {
    pub fn starting_at(seconds: f64, operations: f64) -> Meter {
        Meter([(seconds, operations)].into())
    }

    pub fn is_due(&self, seconds: f64) -> bool {
        self.0.back().is_none_or(|last| seconds - last.0 >= REPORT_EVERY)
    }

    /// Notes a report, and gives the rate.
    pub fn note(&mut self, seconds: f64, operations: f64) -> f64 {
        let oldest = if self.0.len() == RATE_WINDOW { self.0.pop_front() } else { self.0.front().copied() };
        self.0.push_back((seconds, operations));
        let (then, before) = oldest.unwrap_or_default();
        (operations - before) / (seconds - then).max(1e-3)
    }
}
