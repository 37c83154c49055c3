//! Counts a ledger's points, and turns the counts into odds. `docs/kangaroo.md` explains the formulas.
//!
//! The odds rest on the points alone, and not on the distinguished bits that their sources name. Each level gives a
//! bound from the points that reach it, and the best bound stands. So fine and coarse work never spoil each other.

use super::points::{LEVELS, Point};
use super::runs::Runs;
use crate::error::Result;
use crate::kangaroo::position::TAME;
use crate::kangaroo::subject::Subject;
use crate::kangaroo::walk::least_jump_bits;
use crate::kangaroo::zones::Zones;
use crate::run::memory;

/// The share of the points that may be wrong and yet pass the ledger's sample. The odds leave that many out.
pub const UNSEEN_SHARE: f64 = 1.0 / 32.0;
/// The parts of a zone that should have equally many points: four bands, and for tame points odd and even distances.
const PARTS: usize = 8;

fn trail(level: usize) -> f64 {
    f64::from_bits((1023 + level as u64) << 52)
}

/// The steps behind `count` points of `level` or more. The count is taken two standard deviations low.
fn steps(count: u64, level: usize) -> f64 {
    (count as f64 - 2.0 * (count as f64).sqrt()).max(0.0) * trail(level) * (1.0 - UNSEEN_SHARE)
}

fn from_level(counts: &[u32; LEVELS], level: usize) -> u64 {
    counts[level..].iter().copied().map(u64::from).sum()
}

pub struct Tally {
    zones: Zones,
    size: usize,
    /// The points of each level that each herd has had, and all herds together. Thinning leaves them as they are.
    herds: Vec<[u32; LEVELS]>,
    all: [u32; LEVELS],
    /// For wild and for tame points.
    parts: [[u64; PARTS]; 2],
    /// For each level, how far a walker may stray from its zone, and [`Zones::clump`].
    drifts: [f64; LEVELS],
    clumps: [(f64, f64); LEVELS],
}

impl Tally {
    pub fn new(subject: &Subject) -> Result<Tally> {
        let (zones, jump) = (subject.zones(), trail(least_jump_bits(subject.bits) as usize + 1));
        let mut herds = memory::reserve(subject.keys.len() + 1)?;
        herds.resize(subject.keys.len() + 1, [0; LEVELS]);
        Ok(Tally {
            zones,
            size: subject.size(),
            herds,
            all: [0; LEVELS],
            parts: [[0; PARTS]; 2],
            drifts: std::array::from_fn(|level| 3.0 * jump * zones.life(trail(level)).sqrt()),
            clumps: std::array::from_fn(|level| zones.clump(trail(level))),
        })
    }

    /// Adds `change` to the counts that `point` belongs to. One that lies outside its herd's zone belongs to none.
    pub fn count(&mut self, point: &Point, change: i32) -> bool {
        let (herd, level) = (point.position.herd(), point.level as usize);
        let (reach, radius) = (point.position.roughly(self.size).abs(), self.zones.radius(herd));
        if reach > radius + self.drifts[level] {
            return false;
        }
        let part =
            2 * ((4.0 * reach / radius) as usize).min(3) + (point.position.0[0] as usize & usize::from(herd == TAME));
        let part = &mut self.parts[usize::from(herd == TAME)][part];
        *part = part.saturating_add_signed(change.into());
        for count in [&mut self.herds[usize::from(herd)][level], &mut self.all[level]] {
            *count = count.saturating_add_signed(change);
        }
        true
    }

    /// The points of the same herd as `point`, and of at least its level: the fewest that it is ever counted among.
    pub fn peers(&self, point: &Point) -> f64 {
        from_level(&self.herds[usize::from(point.position.herd())], point.level as usize) as f64
    }

    /// 1, unless a part of the zone has fewer than half the points that it should. The key may be just there.
    fn evenness(&self, is_tame: bool) -> f64 {
        let parts = self.parts[usize::from(is_tame)].iter().step_by(if is_tame { 1 } else { 2 });
        let (least, mean) =
            (*parts.clone().min().unwrap_or(&0), parts.clone().sum::<u64>() as f64 / parts.count() as f64);
        (2.0 * least as f64 / mean.max(1.0)).min(1.0)
    }

    /// The share of the steps whose meetings the points of `level` show.
    fn seen_share(&self, level: usize, runs: &Runs) -> f64 {
        let all = from_level(&self.all, level) as f64 * trail(level);
        // A walker ends its life at a point of its own level, and so may never reach one of this.
        let (mut finer, mut cut) = (0.0, 0.0);
        for own in 0..level {
            let added = (2.0 * steps(self.all[own].into(), own) - finer).max(0.0);
            let gap = trail(level) - trail(own);
            (finer, cut) = (finer + added, cut + added * gap / (gap + self.zones.life(trail(own))));
        }
        runs.settled_share(level, all) * (1.0 - cut / all.max(finer).max(1.0))
    }

    /// The tame steps behind the points of `level`, and how many of those have meetings that they show.
    pub fn tame_steps(&self, level: usize, runs: &Runs) -> (f64, f64) {
        let steps = steps(from_level(&self.herds[0], level), level) * self.evenness(true);
        (steps, steps * self.seen_share(level, runs))
    }

    /// The level from `finest` up whose points show the most steps, by a clear margin.
    pub fn best_level(&self, finest: usize, runs: &Runs) -> usize {
        let seen = |level| steps(from_level(&self.all, level), level) * self.seen_share(level, runs);
        let levels = (finest..LEVELS).take_while(|&level| from_level(&self.all, level) >= 64);
        levels.fold(finest, |best, level| if seen(level) > 1.1 * seen(best) { level } else { best })
    }

    /// The odds from the points of level `least` and more. `table` gives [`Tally::tame_steps`] of a table.
    pub fn odds(&self, least: usize, runs: &Runs, table: impl Fn(usize) -> (f64, f64)) -> Odds<'_> {
        let view = |level: usize| {
            let ((own, own_seen), (table, table_seen)) = (self.tame_steps(level, runs), table(level));
            let share = self.seen_share(level, runs) * (own_seen + table_seen + 1.0) / (own + table + 1.0);
            View { level, tame: own + table, share }
        };
        let levels = (least..LEVELS).filter(|&level| self.all[level] > 0 && from_level(&self.all, level) > 4);
        Odds { tally: self, views: levels.map(view).collect(), wild_evenness: self.evenness(false) }
    }
}

/// The shares of a team add up their counts.
#[cfg(feature = "team")]
impl Tally {
    /// The parts, and then a word for each herd and level that has points: its place, and below that the count.
    pub fn counts(&self) -> Vec<u64> {
        let counts = (0..).zip(self.herds.as_flattened()).filter(|(_, count)| **count > 0);
        let words = counts.map(|(place, &count): (u64, _)| place << 32 | u64::from(count));
        self.parts.as_flattened().iter().copied().chain(words).collect()
    }

    /// `None` if these are not the [`Tally::counts`] of this subject.
    pub fn add(&mut self, counts: &[u64]) -> Option<()> {
        let (parts, words) = counts.split_at_checked(2 * PARTS)?;
        self.parts.as_flattened_mut().iter_mut().zip(parts).for_each(|(own, more)| *own = own.saturating_add(*more));
        for (place, count) in words.iter().map(|&word| ((word >> 32) as usize, word as u32)) {
            for own in [self.herds.as_flattened_mut().get_mut(place)?, &mut self.all[place % LEVELS]] {
                *own = own.saturating_add(count);
            }
        }
        Some(())
    }
}

/// What the points of one level show.
struct View {
    level: usize,
    tame: f64,
    /// The share of the meetings that they show: both walkers must have gone on to such a point.
    share: f64,
}

/// What is known of a key that has not been found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chances {
    /// That it would have been found by now, wherever in the range it is.
    pub confidence: f64,
    /// The same for a random key. It counts wild walkers that meet each other's mirror images.
    pub probability: f64,
    /// How many times over the narrow herd has filled its zone. Beyond 1, mostly steps of the wide one help.
    pub saturation: f64,
}

pub struct Odds<'a> {
    tally: &'a Tally,
    /// From the finest level to the coarsest.
    views: Vec<View>,
    wild_evenness: f64,
}

impl Odds<'_> {
    pub fn of(&self, herd: u16) -> Chances {
        let (zones, counts) = (&self.tally.zones, &self.tally.herds[usize::from(herd)]);
        // The mean number of clumps of meetings, the wild steps that were seen, and the saturation.
        let mut best = (0.0, 0.0, 0.0);
        let mut count = self.views.first().map_or(0, |view| from_level(counts, view.level));
        for &View { level, tame, share } in &self.views {
            let (wild, (least, growth)) = (steps(count, level) * self.wild_evenness, self.tally.clumps[level]);
            let filled = share * growth * if zones.wide_tames { wild } else { tame };
            let clumps = share * tame * wild / zones.wide_radius / (least + filled);
            if clumps > best.0 || best.2 == 0.0 {
                best = (clumps, share * wild * wild, filled / least);
            }
            count -= u64::from(counts[level]);
        }
        let mirrored = if zones.wide_tames { 0.0 } else { best.1 / (2.0 * zones.wide_radius) };
        let unmirrored = if mirrored > 1e-9 { -(-mirrored).exp_m1() / mirrored } else { 1.0 };
        // Only knowing the key makes it certain.
        let confidence = (-(-best.0).exp_m1()).min(1.0 - 1e-15);
        Chances { confidence, probability: 1.0 - (1.0 - confidence) * unmirrored, saturation: best.2 }
    }
}
