//! Where the herds live, and the chance that they have met. `docs/kangaroo.md` derives the formulas.

use super::position::TAME;

/// One of the two kinds of herd is narrow, and the other covers it wherever in the range the key is.
#[derive(Clone, Copy, Debug)]
pub struct Zones {
    /// The number of candidates that the zones are drawn for.
    pub width: f64,
    /// Whether the tame herd is the wide one, as in a table.
    pub wide_tames: bool,
}

impl Zones {
    /// A narrow zone wastes least at the ends of the range, but a small search has too few walkers to find it.
    fn narrow_radius(&self) -> f64 {
        self.width / 2.0 * (self.width / 16384.0).powf(-0.25).max(1.0 / 64.0)
    }

    fn wide_radius(&self) -> f64 {
        self.width / 2.0 + 1.25 * self.narrow_radius()
    }

    /// How far from its key a walker of `herd` starts, at most.
    pub fn radius(&self, herd: u16) -> f64 {
        if (herd == TAME) == self.wide_tames { self.wide_radius() } else { self.narrow_radius() }
    }

    /// The mean steps after which a walker starts again, when it takes `trail` steps to a distinguished point.
    ///
    /// A walker stays near its start, and only a few of the wide herd's start within the narrow zone. Fresh starts
    /// keep the search from hanging on the luck of those few.
    pub fn life(&self, trail: f64) -> f64 {
        (0.25 * self.narrow_radius() / self.width.sqrt()).min((64.0 * trail).max(4096.0)).max(trail)
    }

    /// The chance that `tame` and `wild` steps have met, for the least lucky key in the range.
    pub fn confidence(&self, tame: f64, wild: f64, trail: f64) -> f64 {
        // Meetings come in clumps: a walker that has had one is likely to have more. A new start takes a few batches
        // to reach a walker, which adds up to half to its life.
        let life = 1.5 * self.life(trail);
        let narrow = if self.wide_tames { wild } else { tame };
        let clump = 1.0 + narrow * life / self.narrow_radius() + 4.0 * life.powf(1.5) / self.width.powf(0.625);
        -(-tame * wild / self.wide_radius() / clump).exp_m1()
    }

    /// The chance for a random key in the range. It counts wild walkers that meet each other's mirror images.
    pub fn probability(&self, tame: f64, wild: f64, trail: f64) -> f64 {
        let mirrored = if self.wide_tames { 0.0 } else { wild * wild / (2.0 * self.wide_radius()) };
        let unmirrored = if mirrored > 1e-9 { -(-mirrored).exp_m1() / mirrored } else { 1.0 };
        1.0 - (1.0 - self.confidence(tame, wild, trail)) * unmirrored
    }

    /// Of every six walkers, those that should be tame when `table` tame steps are at hand already.
    pub fn tames_in_six(&self, keys: usize, table: f64) -> u32 {
        match (keys, self.wide_tames) {
            (0, _) => 6,
            (_, false) => 2,
            (_, true) if table * table >= keys as f64 * self.wide_radius() => 0,
            (_, true) => 3,
        }
    }

    /// The mean steps to find `keys` keys, besides those that starting and unfinished trails take.
    pub fn expected_steps(&self, keys: usize, table: f64) -> f64 {
        let meetings = keys as f64 * self.wide_radius();
        match self.tames_in_six(keys, table) {
            0 => meetings / table,
            3 => 2.0 * ((table * table / 4.0 + meetings).sqrt() - table / 2.0),
            // With many keys, the wild points of each also serve the others, but the last key is the unluckiest.
            _ => (1.95 - 0.4 / keys as f64) * meetings.sqrt(),
        }
    }
}
