//! Sizes batches so that each keeps the GPU busy for about 40 ms.

/// Far below the 2 s after which Windows resets a GPU, and long enough to hide the cost of a submission.
const TARGET_SECONDS: f64 = 0.04;
/// The weight that earlier batches keep when another ends.
const MEMORY: f64 = 0.7;

/// Averages over recent batches. One round trip says little, since Firefox reports them on a 100 ms tick.
#[derive(Default)]
pub struct Pace {
    units: f64,
    seconds: f64,
    batches: f64,
    last_units: f64,
    last_seconds: f64,
}

impl Pace {
    pub fn record(&mut self, units: u64, seconds: f64) {
        (self.last_units, self.last_seconds) = (units as f64, seconds);
        self.units = self.units * MEMORY + self.last_units;
        self.seconds = self.seconds * MEMORY + seconds;
        self.batches = self.batches * MEMORY + 1.0;
    }

    /// The units for the next batch: one at first, and then at most eight times what was last seen to work.
    pub fn units(&self) -> u64 {
        if self.batches == 0.0 {
            return 1;
        }
        let mut units = self.units / self.seconds.max(1e-6) * TARGET_SECONDS;
        // Short batches may be all latency, which hides the true rate. Only a larger one can tell.
        if self.last_seconds.max(self.seconds / self.batches) < 0.88 * TARGET_SECONDS {
            units = units.max(self.last_units * 1.5);
        }
        units.min(self.last_units * 8.0).round().max(1.0) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds of GPU work in each batch, when three are in flight and their ends are seen every `tick` seconds.
    fn simulate(seconds_a_unit: f64, tick: f64) -> Vec<f64> {
        let mut pace = Pace::default();
        let mut flying = std::collections::VecDeque::new();
        let (mut now, mut free_at) = (0.0f64, 0.0f64);
        let mut sizes = Vec::new();
        while sizes.len() < 300 {
            while flying.len() < 3 {
                let work = pace.units() as f64 * seconds_a_unit;
                free_at = free_at.max(now) + work;
                flying.push_back((pace.units(), free_at));
                sizes.push(work);
            }
            let (units, end) = flying.pop_front().unwrap();
            let seen = ((end / tick).ceil() * tick).max(now);
            pace.record(units, seen - now);
            now = seen;
        }
        sizes
    }

    #[test]
    fn batches_settle_near_the_target_and_never_near_a_reset() {
        for (seconds_a_unit, tick) in [(1e-6, 1e-4), (1e-3, 1e-3), (1e-6, 0.1), (1e-3, 0.1)] {
            let sizes = simulate(seconds_a_unit, tick);
            let mean = sizes[200..].iter().sum::<f64>() / sizes[200..].len() as f64;
            assert!((0.02..=0.055).contains(&mean), "mean {mean} with a tick of {tick}");
            let most = if tick < 0.1 { 0.06 } else { 0.2 };
            assert!(sizes.iter().all(|&size| size < most), "{sizes:?}");
        }
    }
}
