//! How long a search takes, and which are too long to begin.

use std::f64::consts::{LN_2, LOG10_2};

use crate::error::{Error, Result, power_of_two};

/// 2^64 keys take the fastest GPUs decades.
const MAX_DIFFICULTY: f64 = 18_446_744_073_709_551_616.0;

pub fn check_difficulty(place: &str, difficulty: f64) -> Result<()> {
    if difficulty <= MAX_DIFFICULTY {
        return Ok(());
    }
    let years = difficulty / 1e10 / (365.25 * 86400.0);
    let years =
        if years < 1e6 { format!("{}", years as u32) } else { format!("10^{}", (years.log2() * LOG10_2) as u32) };
    let problem = format!("takes {} keys a hit: {years} years at 10 G keys/s.", power_of_two(difficulty));
    Err(Error::limit(place, problem + " The limit is 2^64. Shorten it."))
}

/// The chance of at least `count` events when `mean` are expected.
pub fn poisson_tail(mean: f64, count: usize) -> f64 {
    let (mut log_term, mut tail) = (-mean, -(-mean).exp_m1());
    for events in 1..count {
        log_term += (mean / events as f64).log2() * LN_2;
        tail -= log_term.exp();
    }
    tail.max(0.0)
}
