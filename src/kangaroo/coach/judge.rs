//! Decides from the rates of a search whether to change anything. It reads no clock and knows no device.

/// A search that is this far below its forecast, twice in a row, is looked into.
const BEHIND: f64 = 0.85;
/// A host that spends this share of its time on points may well be what holds a herd up.
const BUSY: f64 = 0.5;
/// Each further bit doubles the steps on unfinished trails, so a search takes no more than these.
pub const MOST_COARSENINGS: u32 = 2;
/// A challenger must be this much quicker than the holder.
const MARGIN: f64 = 1.03;

/// About a second of a search.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    /// Steps for each second that it had the GPU.
    pub rate: f64,
    /// The share of the time that went on taking in points.
    pub host_share: f64,
    /// Whether it had the GPU to itself, at full load.
    pub is_alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Give the host half as many points.
    Coarsen,
    /// Go on with this kernel for a lap. Kernel 0 is the one that held the place when the race began.
    Try(usize),
    /// The race is over, and this kernel has won.
    Keep(usize),
}

pub struct Judge {
    /// The rate to expect, or 0 if that is unknown.
    forecast: f64,
    kernels: usize,
    coarsenings_left: u32,
    was_behind: bool,
    /// In a race: the rate of each kernel so far. The holder runs first and last.
    rates: Vec<f64>,
}

impl Judge {
    pub fn new(forecast: f64, kernels: usize, coarsenings_left: u32) -> Judge {
        Judge { forecast, kernels, coarsenings_left, was_behind: false, rates: Vec::new() }
    }

    /// With `is_race_due`, a race begins even if nothing is amiss.
    pub fn judge(&mut self, lap: Lap, is_race_due: bool) -> Option<Advice> {
        if !self.rates.is_empty() {
            return Some(self.next(lap.rate));
        }
        let is_behind = lap.is_alone && lap.rate < BEHIND * self.forecast;
        let is_amiss = std::mem::replace(&mut self.was_behind, is_behind) && is_behind;
        if is_amiss && lap.host_share > BUSY && self.coarsenings_left > 0 {
            (self.coarsenings_left, self.was_behind) = (self.coarsenings_left - 1, false);
            return Some(Advice::Coarsen);
        }
        (self.kernels > 1 && (is_amiss || is_race_due)).then(|| self.next(lap.rate))
    }

    /// Notes the `rate` of the kernel that was to be tried, which is 0 if it cannot run.
    pub fn next(&mut self, rate: f64) -> Advice {
        self.rates.push(rate);
        if self.rates.len() <= self.kernels {
            return Advice::Try(self.rates.len() % self.kernels);
        }
        // Whatever else slows the machine may have come or gone during the race.
        let holder = self.rates[0].max(rate);
        let mut best = (0, MARGIN * holder);
        for (kernel, &rate) in self.rates.iter().enumerate() {
            best = if rate > best.1 { (kernel, rate) } else { best };
        }
        // What a race cannot mend is expected from now on.
        (self.forecast, self.was_behind) = (if best.0 == 0 { rate } else { best.1 }, false);
        self.rates.clear();
        Advice::Keep(best.0)
    }
}
