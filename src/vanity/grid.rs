//! The points that a search on secp256k1 tests, and the CPU twin of `sweep.wgsl`.
//!
//! Row `r` is the point `offset(r)·G`. A tile holds each of its rows plus and minus each of its centres.

use std::ops::Range;

use k256::elliptic_curve::point::AffineCoordinates;
use k256::elliptic_curve::{BatchNormalize, PrimeField};
use k256::{AffinePoint, ProjectivePoint, Scalar};

use super::digest::Digest;
use super::tile::Hit;
use crate::curve::secp256k1::progression;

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

/// What the four bits of a hit's image mean for a point.
impl Hit {
    pub fn image(minus: bool, turns: u32, flip: u32) -> u32 {
        u32::from(minus) << 3 | turns << 1 | flip
    }

    /// Whether the centre is subtracted from the row.
    fn is_minus(&self) -> bool {
        self.image & 8 != 0
    }

    fn turns(&self) -> u32 {
        self.image >> 1 & 3
    }

    pub(super) fn is_point(&self, digest: Digest) -> bool {
        self.turns() < 3 && self.image % 2 < digest.flips()
    }

    /// What to add to the centre's private key, before the symmetry.
    pub fn offset(&self) -> Scalar {
        if self.is_minus() { -Scalar::from(offset(self.row)) } else { Scalar::from(offset(self.row)) }
    }

    fn unflipped(&self, centre: ProjectivePoint, row: ProjectivePoint) -> ProjectivePoint {
        (0..self.turns())
            .fold(if self.is_minus() { row - centre } else { row + centre }, |point, _| point.endomorphism())
    }

    /// The lowest bit says whether y is negated or, for a digest that needs no y, whether y is the odd one.
    fn flipped(&self, digest: Digest, point: AffinePoint) -> (AffinePoint, Symmetry) {
        let negates = (self.image % 2 == 1) != (!digest.needs_y() && bool::from(point.y_is_odd()));
        (
            if negates { -point } else { point },
            Symmetry { turns: self.turns() as u8, negated: negates != self.is_minus() },
        )
    }

    /// Its public key, and the symmetry that gives that from its centre plus [`Hit::offset`].
    pub fn key(&self, digest: Digest, centre: ProjectivePoint) -> (AffinePoint, Symmetry) {
        self.flipped(digest, self.unflipped(centre, small_multiple(offset(self.row))).to_affine())
    }
}

/// Every key of a tile.
pub fn keys(digest: Digest, centres: &[ProjectivePoint], rows: Range<u32>) -> Vec<(Hit, AffinePoint)> {
    let row_points = progression(small_multiple(offset(rows.start)), ProjectivePoint::GENERATOR);
    let (mut hits, mut points) = (Vec::new(), Vec::new());
    for (row, row_point) in rows.zip(row_points) {
        for (column, &centre) in centres.iter().enumerate() {
            for hit in (0..16).map(|image| Hit { column, row, image }).filter(|hit| hit.is_point(digest)) {
                hits.push(hit);
                points.push(hit.unflipped(centre, row_point));
            }
        }
    }
    let points: Vec<AffinePoint> = ProjectivePoint::batch_normalize(&points[..]);
    hits.into_iter().zip(points).map(|(hit, point)| (hit, hit.flipped(digest, point).0)).collect()
}
