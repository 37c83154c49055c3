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
    /// One whose first batch has this many `units`.
    pub fn starting_at(units: u64) -> Pace {
        Pace { last_units: units as f64, ..Pace::default() }
    }

    pub fn record(&mut self, units: u64, seconds: f64) {
        (self.last_units, self.last_seconds) = (units as f64, seconds);
        self.units = self.units * MEMORY + self.last_units;
        self.seconds = self.seconds * MEMORY + seconds;
        self.batches = self.batches * MEMORY + 1.0;
    }

    /// The units for the next batch: at least one, and at most eight times what was last seen to work.
    pub fn units(&self) -> u64 {
        if self.batches == 0.0 {
            return self.last_units.max(1.0) as u64;
        }
        let mut units = self.units / self.seconds.max(1e-6) * TARGET_SECONDS;
        // Short batches may be all latency, which hides the true rate. Only a larger one can tell.
        if self.last_seconds.max(self.seconds / self.batches) < 0.88 * TARGET_SECONDS {
            units = units.max(self.last_units * 1.5);
        }
        units.min(self.last_units * 8.0).round().max(1.0) as u64
    }
}

/// The batches of one turn at a reduced load, which are sent together.
///
/// A turn ends with an idle wait for the device's answer. Where that takes as long as a batch or longer, as on Firefox's
/// tick, a turn holds several, so that it is still mostly work and its time still tells their size.
pub struct Burst {
    pub batches: usize,
    round_trip: f64,
    ended: u64,
    units: u64,
    seconds: f64,
}

impl Burst {
    /// With more, the GPU would work and rest for so long that a desktop would show it.
    const MOST: usize = 7;

    pub fn new(round_trip: f64) -> Burst {
        let batches = ((4.0 * round_trip / TARGET_SECONDS).round() as usize).clamp(1, Burst::MOST);
        Burst { batches, round_trip, ended: 0, units: 0, seconds: 0.0 }
    }

    pub fn record(&mut self, units: u64, seconds: f64) {
        (self.ended, self.units, self.seconds) = (self.ended + 1, self.units + units, self.seconds + seconds);
    }

    /// Tells `pace` of its mean batch, and gives the seconds for which the GPU was busy.
    pub fn end(self, pace: &mut Pace) -> f64 {
        // If the wait counted as work, batches would shrink until a whole tick of each turn is idle.
        let busy = self.seconds - self.round_trip.min(self.seconds) / 2.0;
        pace.record(self.units / self.ended, busy / self.ended as f64);
        busy
    }
}
