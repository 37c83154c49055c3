//! Decides where each walker starts, and when it starts again.

use super::position::{Position, Start, TAME};
use super::scatter::Scatter;
use super::zones::Zones;
use crate::error::Result;
use crate::run::memory;

/// A walker is taken for trapped if it reports nothing for this many mean trails. One in 10^14 is just unlucky.
const SILENT_TRAILS: u64 = 32;

// The bits of a walker's status.
/// A new start for it is on its way to the herd.
const RESTARTING: u8 = 1;
/// It has reported since the last roll call.
const HEARD: u8 = 2;
/// It comes from saved work. It starts afresh after its next point, so that copies of one file part ways.
const INHERITED: u8 = 4;

pub struct Roster {
    zones: Zones,
    /// The bytes of a distance.
    size: usize,
    tames_in_six: u32,
    random: fastrand::Rng,
    status: Vec<u8>,
    waiting: Vec<u32>,
    /// Each walker's herd, if walkers are to leave a herd as soon as it closes, and how many herds were open last time.
    herds: Vec<u16>,
    were_open: usize,
    /// The walkers that have been taken off a trail at no particular point, since this was last reset.
    pub cuts: u32,
    /// The wild herds that still need walkers, in order, and a count that deals them out in turn.
    open_herds: Vec<u16>,
    dealt: usize,
    is_open: Vec<bool>,
    steps_since_roll_call: u64,
}

impl Roster {
    pub fn new(zones: Zones, size: usize, keys: usize, tames_in_six: u32, seed: u64) -> Roster {
        Roster {
            zones,
            size,
            tames_in_six,
            random: fastrand::Rng::with_seed(seed),
            status: Vec::new(),
            waiting: Vec::new(),
            herds: Vec::new(),
            were_open: 0,
            cuts: 0,
            open_herds: (1..=keys as u16).collect(),
            dealt: 0,
            is_open: vec![true; keys + 1],
            steps_since_roll_call: 0,
        }
    }

    /// Forgets the herd, and gives the starts of a new one of `size` walkers. If it `is_seldom_heard`, its walkers do
    /// not wait for their next point to leave a herd that has closed.
    pub fn reset(&mut self, size: usize, is_seldom_heard: bool) -> Result<Scatter> {
        let (keys, radii) = (self.is_open.len() - 1, [TAME, 1].map(|herd| self.zones.radius(herd)));
        let scatter = Scatter::new(self.random.u64(..), radii, self.tames_in_six, keys);
        (self.status, self.waiting, self.steps_since_roll_call) = (memory::zeros(size)?, memory::reserve(size)?, 0);
        self.herds = memory::zeros(if is_seldom_heard && keys > 1 { size } else { 0 })?;
        self.herds.iter_mut().zip(0..).for_each(|(herd, walker)| *herd = scatter.herd(walker));
        // New starts go on from the key that the scatter ends with.
        (self.dealt, self.were_open) = (size * (6 - self.tames_in_six as usize) / 6, keys);
        Ok(scatter)
    }

    pub fn herd_size(&self) -> usize {
        self.status.len()
    }

    pub fn open_herds(&self) -> &[u16] {
        &self.open_herds
    }

    pub fn is_open(&self, herd: u16) -> bool {
        self.is_open[usize::from(herd)]
    }

    /// Gives the tame herd and `herds` all the new starts from now on.
    pub fn open_only(&mut self, herds: Vec<u16>) {
        self.is_open[1..].fill(false);
        herds.iter().for_each(|&herd| self.is_open[usize::from(herd)] = true);
        self.open_herds = herds;
    }

    pub fn close_herd(&mut self, herd: u16) {
        self.is_open[usize::from(herd)] = false;
        if let Ok(at) = self.open_herds.binary_search(&herd) {
            self.open_herds.remove(at);
        }
    }

    /// Moves walkers to the wide herd as the narrow one fills its zone, `saturation` times over.
    pub fn share_out(&mut self, saturation: f64) {
        if !self.zones.wide_tames {
            self.tames_in_six = (6.0 / (2.0 + saturation)).round().min(2.0) as u32;
        } else if saturation > 1.0 {
            // The table is too weak, or too few of its points are coarse enough.
            self.tames_in_six = 3;
        }
    }

    pub fn fresh(&mut self, walker: u32) -> Start {
        let herd = if walker % 6 < self.tames_in_six || self.open_herds.is_empty() {
            TAME
        } else {
            self.dealt += 1;
            self.open_herds[self.dealt % self.open_herds.len()]
        };
        self.herds.get_mut(walker as usize).into_iter().for_each(|own| *own = herd);
        Start { walker, position: Position::random(herd, self.zones.radius(herd), self.size, &mut self.random) }
    }

    /// A random number below `count`.
    pub fn draw(&mut self, count: usize) -> usize {
        self.random.usize(..count)
    }

    pub fn inherit(&mut self, walker: u32, position: Position) -> Start {
        self.status[walker as usize] = INHERITED;
        Start { walker, position }
    }

    /// Notes a point of `walker`, which ends its life with the chance `mortality`, or for sure if it was inherited.
    pub fn hear(&mut self, walker: u32, mortality: f64) {
        self.status[walker as usize] |= HEARD;
        if self.random.f64() < mortality || self.status[walker as usize] & INHERITED != 0 {
            self.restart(walker);
        }
    }

    pub fn restart(&mut self, walker: u32) {
        let status = &mut self.status[walker as usize];
        if *status & RESTARTING == 0 {
            *status = RESTARTING | HEARD;
            self.waiting.push(walker);
        }
    }

    /// Takes `walker` off its trail, wherever on it it is.
    pub fn cut_short(&mut self, walker: u32) {
        self.cuts += u32::from(self.status[walker as usize] & RESTARTING == 0);
        self.restart(walker);
    }

    /// New starts for up to `most` of the walkers that need one.
    pub fn take_starts(&mut self, most: usize) -> Vec<Start> {
        let walkers = self.waiting.split_off(self.waiting.len().saturating_sub(most));
        walkers.into_iter().map(|walker| self.fresh(walker)).collect()
    }

    /// Notes that the herd has made `starts`, and then `steps` steps on trails of a mean length of `trail`.
    pub fn advance(&mut self, starts: &[Start], steps: u64, trail: u64) {
        for start in starts {
            self.status[start.walker as usize] = HEARD;
            // Its herd may have closed while the start was on its way.
            if !self.herds.is_empty() && !self.is_open(start.position.herd()) {
                self.cut_short(start.walker);
            }
        }
        if std::mem::replace(&mut self.were_open, self.open_herds.len()) != self.were_open {
            for walker in 0..self.herds.len() {
                if !self.is_open(self.herds[walker]) {
                    self.cut_short(walker as u32);
                }
            }
        }
        if self.steps_since_roll_call / SILENT_TRAILS > trail + self.size as u64 {
            self.steps_since_roll_call = 0;
            for walker in 0..self.status.len() {
                if self.status[walker] & HEARD == 0 {
                    self.restart(walker as u32);
                }
                self.status[walker] &= !HEARD;
            }
        }
        self.steps_since_roll_call += steps;
    }
}
