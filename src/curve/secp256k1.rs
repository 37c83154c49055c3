//! secp256k1 on the CPU, on top of `k256`: what the jobs on that curve share.

use k256::elliptic_curve::point::AffineCoordinates;
use k256::elliptic_curve::sec1::ToSec1Point;
use k256::elliptic_curve::{BatchNormalize, PrimeField};
use k256::{AffinePoint, FieldBytes, ProjectivePoint, PublicKey, Scalar};
use num_bigint::BigUint;

use crate::uniform;
use crate::wgsl::Vec4;

/// A coordinate as kernels store it: lowest word first.
pub type Words = [u32; 8];

/// The same bytes as [`Words`], as `shaders/curve/packed.wgsl` reads them.
pub type Packed = [Vec4; 2];

uniform! {
    /// The same bytes as an item of [`coordinates`].
    pub struct PackedPoint {
        pub x: Packed,
        pub y: Packed,
    }
}

/// The number of points on the curve.
pub fn order() -> BigUint {
    integer(&-Scalar::ONE) + 1u8
}

pub fn integer(scalar: &Scalar) -> BigUint {
    BigUint::from_bytes_be(&scalar.to_bytes())
}

/// `value` modulo the group order.
pub fn scalar(value: &BigUint) -> Scalar {
    let words = crate::field::to_words(&(value % order()), 8);
    Scalar::from_repr(bytes(&words.try_into().expect("eight words"))).expect("the value is reduced")
}

pub fn words(big_endian: &FieldBytes) -> Words {
    let chunks = big_endian.as_chunks::<4>().0;
    std::array::from_fn(|at| u32::from_be_bytes(chunks[7 - at]))
}

pub fn bytes(words: &Words) -> FieldBytes {
    let mut bytes = FieldBytes::default();
    for (four, word) in bytes.as_chunks_mut().0.iter_mut().zip(words.iter().rev()) {
        *four = word.to_be_bytes();
    }
    bytes
}

/// `first`, `first + step`, and so on.
pub fn progression(first: ProjectivePoint, step: ProjectivePoint) -> impl Iterator<Item = ProjectivePoint> {
    std::iter::successors(Some(first), move |point| Some(point + &step))
}

/// The x and y of each point. None may be the point at infinity.
pub fn coordinates(points: &[ProjectivePoint]) -> Vec<[Words; 2]> {
    let affine: Vec<AffinePoint> = ProjectivePoint::batch_normalize(points);
    affine.iter().map(|point| [words(&point.x()), words(&point.y())]).collect()
}

pub fn compressed(key: &PublicKey) -> [u8; 33] {
    key.to_sec1_point(true).as_bytes().try_into().expect("a compressed point has 33 bytes")
}
