//! Where the herds live, and how often they meet.

use super::position::TAME;

/// One of the two kinds of herd is narrow, and the other covers it wherever in the range the key is.
#[derive(Clone, Copy, Debug)]
pub struct Zones {
    /// The number of candidates that the zones are drawn for.
    pub width: f64,
    /// Whether the tame herd is the wide one, as in a table.
    pub wide_tames: bool,
    /// How far from its key a walker of each kind starts, at most.
    pub narrow_radius: f64,
    pub wide_radius: f64,
}

impl Zones {
    pub fn new(width: f64, wide_tames: bool) -> Zones {
        // A narrow zone wastes least at the ends of the range, but a small search has too few walkers to find it.
        let narrow_radius = width / 2.0 * (16384.0 / width).sqrt().sqrt().max(1.0 / 64.0);
        Zones { width, wide_tames, narrow_radius, wide_radius: width / 2.0 + 1.25 * narrow_radius }
    }

    pub fn radius(&self, herd: u16) -> f64 {
        if (herd == TAME) == self.wide_tames { self.wide_radius } else { self.narrow_radius }
    }

    /// The most steps that a walker should take from one start.
    ///
    /// A walker stays near its start, and only a few of the wide herd's start within the narrow zone. Fresh starts
    /// keep the search from hanging on the luck of those few.
    pub fn longest_life(&self) -> f64 {
        0.25 * self.narrow_radius / self.width.sqrt()
    }

    /// The mean steps after which a walker starts again, at most, when it takes `trail` steps to a distinguished point.
    pub fn life(&self, trail: f64) -> f64 {
        self.longest_life().min((64.0 * trail).max(4096.0)).max(trail)
    }

    /// Meetings come in clumps: a walker that has had one is likely to have more. After n steps of the narrow herd, a
    /// clump has the first of these plus n times the second.
    pub fn clump(&self, trail: f64) -> (f64, f64) {
        // A new start takes a few batches to reach a walker, which adds up to half to its life.
        let life = 1.5 * self.life(trail);
        // This is life^(3/2) / width^(5/8). A general power would add 1.5 kB to the module.
        let crowding = life * (life / self.width / self.width.sqrt().sqrt()).sqrt();
        (1.0 + 4.0 * crowding, life / self.narrow_radius)
    }

    /// Of every six walkers, those that should be tame when `table` tame steps are at hand already.
    pub fn tames_in_six(&self, keys: usize, table: f64) -> u32 {
        match (keys, self.wide_tames) {
            (0, _) => 6,
            (_, false) => 2,
            (_, true) if table * table >= keys as f64 * self.wide_radius => 0,
            (_, true) => 3,
        }
    }

    /// The mean steps to find `keys` keys, besides those that starting and unfinished trails take.
    pub fn expected_steps(&self, keys: usize, table: f64) -> f64 {
        let meetings = keys as f64 * self.wide_radius;
        match self.tames_in_six(keys, table) {
            0 => meetings / table,
            3 => 2.0 * ((table * table / 4.0 + meetings).sqrt() - table / 2.0),
            // With many keys, the wild points of each also serve the others, but the last key is the unluckiest.
            // Each also loses a part of a walker's life to a start where there is nobody to meet.
            _ => (1.95 - 0.4 / keys as f64) * meetings.sqrt() + 0.3 * (keys - 1) as f64 * self.longest_life(),
        }
    }
}
