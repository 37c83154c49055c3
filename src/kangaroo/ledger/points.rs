//! The host's table of distinguished points: a hash table of packed entries in pages of one size.
//!
//! A full page splits in two, so the table grows without a long pause. Once the budget allows no more pages, the
//! table asks one more zero bit of its points, and each page drops those that lack it when it next runs full.

use crate::error::Result;
use crate::kangaroo::position::Position;
use crate::run::memory;

/// A fingerprint of 6 bytes, and a level. The position follows.
const HEAD: usize = 7;
pub const LEVELS: usize = 65;
/// In memory, this bit of the level's byte marks a point from outside.
const OUTSIDE: u8 = 0x80;
const MAX_SLOTS: u64 = 8192;
/// The share of a page's slots that may be used.
const LOAD: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A herd of this engine, whose kernel has passed its test.
    Herd,
    /// A file, or another machine.
    Outside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// 48 bits of the point's x.
    pub fingerprint: u64,
    /// The most distinguished bits under which it is distinguished.
    pub level: u32,
    pub position: Position,
}

impl Point {
    /// The bytes of a point whose distance takes `size`.
    pub const fn bytes(size: usize) -> usize {
        HEAD + 2 + size
    }

    pub fn store(&self, bytes: &mut [u8]) {
        bytes[..6].copy_from_slice(&self.fingerprint.to_le_bytes()[..6]);
        // Zero marks an empty slot.
        bytes[6] = self.level as u8 + 1;
        self.position.store(&mut bytes[HEAD..]);
    }

    /// `None` for an empty slot, or a level that no point has.
    pub fn load(bytes: &[u8]) -> Option<Point> {
        let level = u32::from(bytes[6]).checked_sub(1).filter(|&level| level < LEVELS as u32)?;
        Some(Point { fingerprint: fingerprint(bytes), level, position: Position::load(&bytes[HEAD..]) })
    }
}

fn fingerprint(entry: &[u8]) -> u64 {
    bytemuck::pod_read_unaligned::<u64>(&entry[..8]) & ((1 << 48) - 1)
}

/// The level plus 1, or 0 for an empty slot.
fn rank(entry: &[u8]) -> u32 {
    (entry[6] & !OUTSIDE).into()
}

fn held(entry: &[u8]) -> (Point, Origin) {
    let point =
        Point { fingerprint: fingerprint(entry), level: rank(entry) - 1, position: Position::load(&entry[HEAD..]) };
    (point, if entry[6] & OUTSIDE == 0 { Origin::Herd } else { Origin::Outside })
}

pub enum Insertion {
    Stored,
    /// Its level is too low.
    Thinned,
    /// This point has its fingerprint.
    Taken(Point, Origin),
}

struct Page {
    entries: Vec<u8>,
    used: usize,
    /// The top bits that all its fingerprints share.
    depth: u32,
}

pub struct Points {
    entry_bytes: usize,
    slots: usize,
    max_depth: u32,
    /// Scatters the slots, since points that arrive in another table's order would pile up.
    salt: u32,
    /// The page for each value of a fingerprint's top `max_depth` bits.
    directory: Vec<u32>,
    pages: Vec<Page>,
    least_level: u32,
    /// The points of each level.
    counts: [u32; LEVELS],
}

/// The pages, as a power of two, and the slots in each that fill `budget` bytes.
fn geometry(size: usize, budget: u64) -> (u32, usize) {
    let slots = budget / Point::bytes(size) as u64;
    let depth = slots.div_ceil(MAX_SLOTS).next_power_of_two().ilog2();
    (depth, (slots >> depth) as usize)
}

impl Points {
    /// The points that fit in `budget` bytes, when distances take `size`.
    pub fn capacity(size: usize, budget: u64) -> f64 {
        // The fullest page runs out a little before the mean one.
        0.95 * LOAD * (budget / Point::bytes(size) as u64) as f64
    }

    pub fn new(size: usize, budget: u64, salt: u32) -> Result<Points> {
        let (max_depth, slots) = geometry(size, budget);
        let entry_bytes = Point::bytes(size);
        Ok(Points {
            entry_bytes,
            slots,
            max_depth,
            salt: salt | 1,
            directory: memory::zeros(1 << max_depth)?,
            pages: vec![Page { entries: memory::zeros(slots * entry_bytes)?, used: 0, depth: 0 }],
            least_level: 0,
            counts: [0; LEVELS],
        })
    }

    /// It keeps no point below this level.
    pub fn least_level(&self) -> u32 {
        self.least_level
    }

    /// Forgets the points below `level`.
    pub fn raise(&mut self, level: u32) {
        self.least_level = self.least_level.max(level);
    }

    /// The level of its finest point.
    pub fn finest_level(&self) -> Option<u32> {
        (self.least_level..LEVELS as u32).find(|&level| self.counts[level as usize] > 0)
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().skip(self.least_level as usize).copied().map(u64::from).sum()
    }

    pub fn bytes(&self) -> usize {
        self.pages.len() * self.slots * self.entry_bytes
    }

    pub fn pages(&self) -> std::ops::Range<usize> {
        0..self.pages.len()
    }

    fn entries(&self, page: usize) -> impl Iterator<Item = &[u8]> {
        self.pages[page].entries.chunks_exact(self.entry_bytes).filter(|entry| rank(entry) > self.least_level)
    }

    pub fn of_page(&self, page: usize) -> impl Iterator<Item = (Point, Origin)> {
        self.entries(page).map(held)
    }

    /// The points of a page, as [`Point::store`] writes them.
    pub fn stored(&self, page: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.pages[page].used * self.entry_bytes);
        self.entries(page).for_each(|entry| bytes.extend_from_slice(entry));
        bytes.chunks_exact_mut(self.entry_bytes).for_each(|entry| entry[6] &= !OUTSIDE);
        bytes
    }

    fn cell(&self, fingerprint: u64) -> usize {
        (fingerprint >> (48 - self.max_depth)) as usize
    }

    /// The page, and the place in it, that holds `wanted` or else is the empty slot for it.
    fn probe(&self, wanted: u64) -> (usize, std::ops::Range<usize>) {
        let page = self.directory[self.cell(wanted)] as usize;
        let entries = &self.pages[page].entries;
        let slot = (u64::from((wanted as u32).wrapping_mul(self.salt)) * self.slots as u64) >> 32;
        let mut at = slot as usize * self.entry_bytes;
        while entries[at + 6] != 0 && fingerprint(&entries[at..]) != wanted {
            at = Some(at + self.entry_bytes).filter(|&next| next < entries.len()).unwrap_or(0);
        }
        (page, at..at + self.entry_bytes)
    }

    pub fn find(&self, fingerprint: u64) -> Option<(Point, Origin)> {
        let (page, place) = self.probe(fingerprint);
        Some(&self.pages[page].entries[place]).filter(|entry| entry[6] != 0).map(held)
    }

    pub fn insert(&mut self, point: &Point, origin: Origin) -> Result<Insertion> {
        while point.level >= self.least_level {
            let (index, place) = self.probe(point.fingerprint);
            let page = &mut self.pages[index];
            let entry = &mut page.entries[place];
            if entry[6] != 0 {
                let (known, origin) = held(entry);
                return Ok(Insertion::Taken(known, origin));
            }
            if (page.used as f64) < LOAD * self.slots as f64 {
                point.store(entry);
                entry[6] |= if origin == Origin::Outside { OUTSIDE } else { 0 };
                page.used += 1;
                self.counts[point.level as usize] += 1;
                return Ok(Insertion::Stored);
            }
            self.make_room(index, point.fingerprint)?;
        }
        Ok(Insertion::Thinned)
    }

    pub fn holds(&self, point: &Point) -> bool {
        self.find(point.fingerprint).is_some_and(|(known, _)| known == *point)
    }

    /// Takes `point` out, and tells whether it was there.
    pub fn remove(&mut self, point: &Point) -> bool {
        if !self.holds(point) {
            return false;
        }
        let (page, place) = self.probe(point.fingerprint);
        self.counts[point.level as usize] -= 1;
        self.pages[page].used -= 1;
        self.pages[page].entries[place.start + 6] = 0;
        // The entries behind it may have been pushed past its slot.
        let mut at = place.start;
        loop {
            let entries = &mut self.pages[page].entries;
            at = (at + self.entry_bytes) % entries.len();
            if entries[at + 6] == 0 {
                return true;
            }
            let entry = entries[at..at + self.entry_bytes].to_vec();
            entries[at + 6] = 0;
            let place = self.probe(fingerprint(&entry)).1;
            self.pages[page].entries[place].copy_from_slice(&entry);
        }
    }

    /// Thins or splits the full page `index`, which `fingerprint` belongs to. If memory runs out, nothing changes.
    fn make_room(&mut self, index: usize, fingerprint: u64) -> Result<()> {
        let is_stale = |entry: &[u8]| (1..=self.least_level).contains(&rank(entry));
        let (mut depth, bytes) = (self.pages[index].depth, self.slots * self.entry_bytes);
        if !self.pages[index].entries.chunks_exact(self.entry_bytes).any(is_stale) {
            if depth == self.max_depth {
                self.least_level += 1;
            } else {
                depth += 1;
                memory::grow(&mut self.pages, 1)?;
                self.pages.push(Page { entries: memory::zeros(bytes)?, used: 0, depth });
                let half = 1 << (self.max_depth - depth);
                let upper = (self.cell(fingerprint) / half * half) | half;
                self.directory[upper..upper + half].fill(self.pages.len() as u32 - 1);
            }
        }
        let old = std::mem::replace(&mut self.pages[index], Page { entries: vec![0; bytes], used: 0, depth });
        for entry in old.entries.chunks_exact(self.entry_bytes) {
            if rank(entry) > self.least_level {
                let (page, place) = self.probe(self::fingerprint(entry));
                self.pages[page].entries[place].copy_from_slice(entry);
                self.pages[page].used += 1;
            }
        }
        Ok(())
    }
}
