//! What is searched, and by which walk.

use super::position::Position;
use super::range::KeyRange;
use super::walk::distance_size;
use super::zones::Zones;

/// The most public keys in one search.
pub const MAX_KEYS: usize = 10_000;
/// Ranges of up to 2^this candidates need no walk, and all count as having this many bits.
pub const SMALL_BITS: u32 = 24;

/// Work merges only with work on the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub range: KeyRange,
    /// Compressed public keys. A table has none.
    pub keys: Vec<[u8; 33]>,
    /// The bits of the walk: the range's own, or those of a table.
    pub bits: u32,
    /// Whether tame points cover the whole width, as a table's do.
    pub wide_tames: bool,
}

impl Subject {
    /// The bytes of a distance.
    pub fn size(&self) -> usize {
        distance_size(self.bits)
    }

    /// The bytes of a stored position.
    pub fn position_bytes(&self) -> usize {
        2 + self.size()
    }

    pub fn stored_meetings(&self, meetings: &[[Position; 2]]) -> Vec<u8> {
        let mut stored = vec![0; 2 * meetings.len() * self.position_bytes()];
        let places = stored.chunks_mut(self.position_bytes());
        meetings.as_flattened().iter().zip(places).for_each(|(from, to)| from.store(to));
        stored
    }

    pub fn zones(&self) -> Zones {
        let width = if self.wide_tames { 2f64.powi(self.bits as i32) } else { self.range.width() };
        Zones::new(width, self.wide_tames)
    }

    /// How this differs from `other`, if it does.
    pub fn difference(&self, other: &Subject) -> Option<&'static str> {
        if self.keys.is_empty() != other.keys.is_empty() {
            Some("one is a table and the other a search")
        } else if self.keys != other.keys {
            Some("the public keys, or their order, differ")
        } else if self.range != other.range {
            Some("the ranges differ")
        } else {
            (self != other).then_some("they do not use a table of the same width")
        }
    }
}
