//! The time that the CPU may spend on computing samples of the GPU's batch results again.

use std::cell::Cell;

use web_time::Instant;

/// Of the time since the engine was opened.
const SHARE: f64 = 0.01;
/// The most seconds that are saved up, so that a call after a long rest does not pay for that rest.
const MOST_SAVED: f64 = 0.005;

/// A sample may begin while some is left. One that takes more leaves a debt, which later samples wait out.
pub struct Allowance {
    /// The seconds that were left, and when.
    balance: Cell<(f64, Instant)>,
}

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance { balance: Cell::new((MOST_SAVED, Instant::now())) }
    }
}

impl Allowance {
    /// What is left: 1 when full, and 0 or less when no sample may begin.
    pub fn left(&self) -> f64 {
        let (seconds, since) = self.balance.get();
        ((seconds + SHARE * since.elapsed().as_secs_f64()) / MOST_SAVED).min(1.0)
    }

    pub fn spend(&self, seconds: f64) {
        self.balance.set((self.left() * MOST_SAVED - seconds, Instant::now()));
    }
}
