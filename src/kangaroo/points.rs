//! The host's table of distinguished points: a hash table of packed entries in pages of one size.
//!
//! A full page splits in two, so the table grows without a long pause. Once the budget allows no more pages, the
//! table asks one more zero bit of its points, and each page drops those that lack it when it next runs full.

use super::position::Position;

/// A fingerprint of 6 bytes, and a level. The position follows.
const HEAD: usize = 7;
const LEVELS: usize = 65;
const MAX_SLOTS: u64 = 8192;
/// The share of a page's slots that may be used.
const LOAD: f64 = 0.8;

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

struct Page {
    entries: Box<[u8]>,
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
    /// For each herd, its points of each level, and those of at least `least_level`.
    levels: Vec<[u32; LEVELS]>,
    counts: Vec<u32>,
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

    pub fn new(size: usize, herds: usize, budget: u64, salt: u32) -> Points {
        let (max_depth, slots) = geometry(size, budget);
        let mut points = Points {
            entry_bytes: Point::bytes(size),
            slots,
            max_depth,
            salt: salt | 1,
            directory: vec![0; 1 << max_depth],
            pages: Vec::new(),
            least_level: 0,
            levels: vec![[0; LEVELS]; herds],
            counts: vec![0; herds],
        };
        points.pages.push(points.page(0));
        points
    }

    fn page(&self, depth: u32) -> Page {
        Page { entries: vec![0; self.slots * self.entry_bytes].into(), used: 0, depth }
    }

    /// The distinguished bits that its points have.
    pub fn least_level(&self) -> u32 {
        self.least_level
    }

    /// Forgets the points below `level`.
    pub fn raise(&mut self, level: u32) {
        for level in self.least_level..level {
            self.counts.iter_mut().zip(&self.levels).for_each(|(count, levels)| *count -= levels[level as usize]);
        }
        self.least_level = self.least_level.max(level);
    }

    pub fn count(&self, herd: u16) -> u32 {
        self.counts[usize::from(herd)]
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().copied().map(u64::from).sum()
    }

    pub fn bytes(&self) -> usize {
        self.pages.len() * self.slots * self.entry_bytes
    }

    /// The stored form of each point.
    pub fn entries(&self) -> impl Iterator<Item = &[u8]> {
        let entries = self.pages.iter().flat_map(|page| page.entries.chunks_exact(self.entry_bytes));
        entries.filter(|entry| u32::from(entry[6]) > self.least_level)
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

    pub fn find(&self, fingerprint: u64) -> Option<Position> {
        let (page, place) = self.probe(fingerprint);
        Point::load(&self.pages[page].entries[place]).map(|point| point.position)
    }

    /// Adds `point`, unless its level is too low. If its fingerprint is taken, gives the position that has it.
    pub fn insert(&mut self, point: &Point) -> Option<Position> {
        while point.level >= self.least_level {
            let (index, place) = self.probe(point.fingerprint);
            let page = &mut self.pages[index];
            if let Some(known) = Point::load(&page.entries[place.clone()]) {
                return Some(known.position);
            }
            if (page.used as f64) < LOAD * self.slots as f64 {
                point.store(&mut page.entries[place]);
                page.used += 1;
                let herd = usize::from(point.position.herd());
                self.levels[herd][point.level as usize] += 1;
                self.counts[herd] += 1;
                break;
            }
            self.make_room(index, point.fingerprint);
        }
        None
    }

    /// Thins or splits the full page `index`, which `fingerprint` belongs to.
    fn make_room(&mut self, index: usize, fingerprint: u64) {
        let is_stale = |entry: &[u8]| (1..=self.least_level).contains(&entry[6].into());
        let mut depth = self.pages[index].depth;
        if !self.pages[index].entries.chunks_exact(self.entry_bytes).any(is_stale) {
            if depth == self.max_depth {
                self.raise(self.least_level + 1);
            } else {
                depth += 1;
                let half = 1 << (self.max_depth - depth);
                let upper = (self.cell(fingerprint) / half * half) | half;
                self.directory[upper..upper + half].fill(self.pages.len() as u32);
                self.pages.push(self.page(depth));
            }
        }
        let fresh = self.page(depth);
        let old = std::mem::replace(&mut self.pages[index], fresh);
        for entry in old.entries.chunks_exact(self.entry_bytes) {
            if u32::from(entry[6]) > self.least_level {
                let (page, place) = self.probe(self::fingerprint(entry));
                self.pages[page].entries[place].copy_from_slice(entry);
                self.pages[page].used += 1;
            }
        }
    }
}
