//! The keys that a search tests, and the CPU twin of `sweep.wgsl`.
//!
//! Row `r` is the point `offset(r)·G`. A tile holds each of its rows plus and minus each of its centres.

use std::ops::Range;
use std::rc::Rc;

use k256::elliptic_curve::point::AffineCoordinates;
use k256::elliptic_curve::{BatchNormalize, PrimeField};
use k256::{AffinePoint, ProjectivePoint, Scalar};

use super::filter::Filter;
use super::kind::Digest;
use crate::curve::secp256k1::progression;
use crate::sorted::sorted;

/// Rows are the sums of this many coarse points and as many fine ones.
pub const SIDE: u32 = 1024;
pub const MAX_ROWS: u32 = SIDE * SIDE;
/// How far a centre moves between tiles, so that they share no key.
pub const STRIDE: u64 = 4 * MAX_ROWS as u64;

/// The cube root of 1 modulo the prime that multiplies x when [`lambda`] multiplies the key.
pub const BETA: &[u8] = b"7ae96a2b657c07106e64479eac3434e99cf0497512f58995c1396c28719501ee";

fn lambda() -> Scalar {
    let mut bytes = k256::FieldBytes::default();
    hex::decode_to_slice("5363ad4cc05c30e0a5261c028812645a122e22ea20816678df02967c1b23bd72", &mut bytes).expect("hex");
    Scalar::from_repr(bytes).expect("lambda is below the order")
}

/// Rows start above every fine point, so that no sum in their table is a doubling.
pub fn offset(row: u32) -> u64 {
    u64::from(row + 2 * SIDE + 1)
}

/// `factor·G`, in a time that gives `factor` away.
pub fn small_multiple(factor: u64) -> ProjectivePoint {
    (0..u64::BITS - factor.leading_zeros()).rev().fold(ProjectivePoint::IDENTITY, |sum, bit| {
        if factor >> bit & 1 == 1 { sum.double() + AffinePoint::GENERATOR } else { sum.double() }
    })
}

/// One of the six symmetries of the curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    /// How often x is multiplied by beta: 0 to 2.
    pub turns: u8,
    pub negated: bool,
}

impl Symmetry {
    /// What it multiplies a private key by.
    pub fn factor(self) -> Scalar {
        (0..self.turns).fold(if self.negated { -Scalar::ONE } else { Scalar::ONE }, |factor, _| factor * lambda())
    }
}

/// A key of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub column: usize,
    pub row: u32,
    /// Whether the centre is subtracted from the row.
    pub minus: bool,
    pub turns: u8,
    /// Whether y is negated or, for a digest that needs no y, whether y is the odd one.
    pub flip: bool,
}

impl Hit {
    /// From the word that the kernel writes.
    pub fn unpack(word: u32) -> Hit {
        let (column, turns) = ((word >> 4 & 127) as usize, (word >> 1 & 3) as u8);
        Hit { column, row: word >> 11, minus: word & 8 != 0, turns, flip: word & 1 != 0 }
    }

    pub fn pack(self) -> u32 {
        let signs = u32::from(self.minus) << 3 | u32::from(self.flip);
        self.row << 11 | (self.column as u32) << 4 | u32::from(self.turns) << 1 | signs
    }

    /// What to add to the centre's private key, before the symmetry.
    pub fn offset(&self) -> Scalar {
        if self.minus { -Scalar::from(offset(self.row)) } else { Scalar::from(offset(self.row)) }
    }
}

#[derive(Clone)]
pub struct Tile {
    pub digest: Digest,
    pub filter: Rc<Filter>,
    /// At most [`Digest::columns`]. None may be a row or its negative, which a random point never is.
    pub centres: Vec<ProjectivePoint>,
    pub rows: Range<u32>,
    /// Its number in the search.
    pub serial: u64,
}

impl Tile {
    pub fn pairs(&self) -> u64 {
        (self.centres.len() * self.rows.len()) as u64
    }

    pub fn holds(&self, hit: &Hit) -> bool {
        let is_image = hit.turns < 3 && u32::from(hit.flip) < self.digest.flips();
        is_image && hit.column < self.centres.len() && self.rows.contains(&hit.row)
    }

    fn unflipped(&self, hit: &Hit, row: ProjectivePoint) -> ProjectivePoint {
        let centre = self.centres[hit.column];
        (0..hit.turns).fold(if hit.minus { row - centre } else { row + centre }, |point, _| point.endomorphism())
    }

    fn flipped(&self, hit: &Hit, point: AffinePoint) -> (AffinePoint, Symmetry) {
        let negates = hit.flip != (!self.digest.needs_y() && bool::from(point.y_is_odd()));
        (if negates { -point } else { point }, Symmetry { turns: hit.turns, negated: negates != hit.minus })
    }

    /// The public key of `hit`, and the symmetry that gives it from its centre plus [`Hit::offset`].
    pub fn key(&self, hit: &Hit) -> (AffinePoint, Symmetry) {
        self.flipped(hit, self.unflipped(hit, small_multiple(offset(hit.row))).to_affine())
    }

    /// Every key of the tile, with its digest.
    pub fn digests(&self) -> impl Iterator<Item = (Hit, Vec<u8>)> {
        let rows = progression(small_multiple(offset(self.rows.start)), ProjectivePoint::GENERATOR);
        let (mut hits, mut points) = (Vec::new(), Vec::new());
        for (row, row_point) in self.rows.clone().zip(rows) {
            for (column, minus) in (0..self.centres.len()).flat_map(|column| [(column, false), (column, true)]) {
                let hit = Hit { column, row, minus, turns: 0, flip: false };
                let sum = self.unflipped(&hit, row_point);
                hits.extend((0..3).map(|turns| Hit { turns, ..hit }));
                points.extend([sum, sum.endomorphism(), sum.endomorphism().endomorphism()]);
            }
        }
        let points: Vec<AffinePoint> = ProjectivePoint::batch_normalize(&points[..]);
        hits.into_iter().zip(points).flat_map(move |(hit, point)| {
            (0..self.digest.flips()).map(move |flip| {
                let hit = Hit { flip: flip == 1, ..hit };
                (hit, self.digest.of(&self.flipped(&hit, point).0))
            })
        })
    }

    /// The keys that pass the filter, in order.
    pub fn sweep(&self) -> Vec<Hit> {
        self.hits_among(self.digests())
    }

    pub fn hits_among(&self, keys: impl IntoIterator<Item = (Hit, Vec<u8>)>) -> Vec<Hit> {
        sorted(keys.into_iter().filter(|key| self.filter.passes(&key.1)).map(|key| key.0))
    }
}
