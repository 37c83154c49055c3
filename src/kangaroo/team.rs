//! What a team's host settles before it posts a search.

use super::ledger::points::Points;
use super::plan::most_bits;
use super::position::MAX_DISTINGUISHED_BITS;
use super::subject::Subject;

/// A search that takes this many times its mean still fits in memory with all its points.
const ROOM: f64 = 1.5;
/// A short search has about 2^this points, which is few enough for any line and leaves little on unfinished trails.
const SHORT_POINTS: f64 = 16.0;
/// Beyond these bits, a GPU's points are few enough for any line, and only memory asks for more.
const LIGHT_BITS: f64 = 16.0;

pub struct TeamPlan {
    /// The mean steps, besides those on unfinished trails.
    pub steps: f64,
    pub distinguished_bits: u32,
}

/// The plan for collectors that have `memory` bytes between them.
pub fn plan(subject: &Subject, memory: u64) -> TeamPlan {
    let steps = subject.zones().expected_steps(subject.keys.len(), 0.0);
    let for_memory = (ROOM * steps / Points::capacity(subject.size(), memory)).log2().ceil();
    let for_line = (steps.log2() - SHORT_POINTS).floor().min(LIGHT_BITS);
    let most = most_bits(subject.bits).min(MAX_DISTINGUISHED_BITS);
    TeamPlan { steps, distinguished_bits: (for_memory.max(for_line) as u32).min(most) }
}
