//! One batch of a search: each of some rows with each of some centres.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use k256::ProjectivePoint;
use zeroize::Zeroizing;

use super::digest::Digest;
use super::filter::Filter;
use super::grid;
use super::recipe::{Hash, Recipe};
use super::secret::scrubbed;
use super::solana::public_key;
use crate::sorted::sorted;

/// A key of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub column: usize,
    pub row: u32,
    /// Which of the up to 16 keys of that row and column it is.
    pub image: u32,
}

impl Hit {
    /// From the word that the kernel writes.
    pub fn unpack(word: u32) -> Hit {
        Hit { column: (word >> 4 & 127) as usize, row: word >> 11, image: word & 15 }
    }

    pub fn pack(self) -> u32 {
        self.row << 11 | (self.column as u32) << 4 | self.image
    }
}

/// The salt or seed of `hit`. The counter is added to the last four bytes of `base`, and wraps around in them.
pub fn counted(base: &Hash, hit: &Hit) -> Hash {
    let mut bytes = *base;
    let last = bytes.last_chunk_mut().expect("it has 32 bytes");
    *last = u32::from_be_bytes(*last).wrapping_add(hit.row << 4 | hit.image).to_be_bytes();
    bytes
}

/// At most [`Digest::columns`].
#[derive(Clone)]
pub enum Centres {
    /// None may be a row or its negative, which a random point never is.
    Points(Vec<ProjectivePoint>),
    /// The parts of a tile share them. One that has given a result is zero.
    Counters(Rc<RefCell<Zeroizing<Vec<Hash>>>>),
}

impl Centres {
    pub fn counters(bases: Zeroizing<Vec<Hash>>) -> Centres {
        Centres::Counters(Rc::new(RefCell::new(bases)))
    }
}

#[derive(Clone)]
pub struct Tile {
    pub digest: Digest,
    pub recipe: Rc<Recipe>,
    pub filter: Rc<Filter>,
    pub centres: Centres,
    pub rows: Range<u32>,
    /// Its number in the search, and the place there of its first column's base.
    pub serial: u64,
    pub first_base: usize,
}

impl Tile {
    /// One that is no part of a search.
    pub fn alone(digest: Digest, recipe: Recipe, filter: Filter, centres: Centres, rows: Range<u32>) -> Tile {
        Tile { digest, recipe: recipe.into(), filter: filter.into(), centres, rows, serial: 0, first_base: 0 }
    }

    pub fn columns(&self) -> usize {
        match &self.centres {
            Centres::Points(centres) => centres.len(),
            Centres::Counters(bases) => bases.borrow().len(),
        }
    }

    pub fn keys(&self) -> f64 {
        (self.columns() * self.rows.len()) as f64 * f64::from(self.digest.keys_per_pair())
    }

    pub fn holds(&self, hit: &Hit) -> bool {
        let is_image = self.digest.is_counted() || hit.is_point(self.digest);
        is_image && hit.column < self.columns() && self.rows.contains(&hit.row)
    }

    pub fn digest_of(&self, hit: &Hit) -> Vec<u8> {
        match &self.centres {
            Centres::Points(centres) => self.digest.of(&hit.key(self.digest, centres[hit.column]).0, &self.recipe),
            Centres::Counters(bases) => scrubbed(|| {
                let bytes = counted(&bases.borrow()[hit.column], hit);
                if self.digest == Digest::Seed { public_key(&bytes).to_vec() } else { self.recipe.address(&bytes) }
            }),
        }
    }

    /// Every key of the tile, with its digest. Each takes a step.
    pub fn digests(&self) -> Box<dyn Iterator<Item = (Hit, Vec<u8>)> + '_> {
        if let Centres::Points(centres) = &self.centres {
            let keys = grid::keys(self.digest, centres, self.rows.clone()).into_iter();
            return Box::new(keys.map(|(hit, key)| (hit, self.digest.of(&key, &self.recipe))));
        }
        let in_row = |row: u32| (0..16 * self.columns() as u32).map(move |place| Hit::unpack(row << 11 | place));
        Box::new(self.rows.clone().flat_map(in_row).map(|hit| (hit, self.digest_of(&hit))))
    }

    /// The keys that pass the filter, in order.
    pub fn sweep(&self) -> Vec<Hit> {
        self.hits_among(&self.digests().collect::<Vec<_>>())
    }

    pub fn hits_among(&self, keys: &[(Hit, Vec<u8>)]) -> Vec<Hit> {
        sorted(keys.iter().filter(|key| self.filter.passes(&key.1)).map(|key| key.0))
    }
}
