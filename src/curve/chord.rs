//! Sums of affine points on the CPU: the twin of `shaders/curve/chord.wgsl`.

use std::ops::Mul;

use crate::field::cpu::{Field, invert_all};

/// What the formula needs of a field, whose differences may stay unreduced.
pub trait Coordinate: Copy + Mul<Output = Self> {
    fn squared(self) -> Self;
    /// `other` is reduced.
    fn minus(self, other: Self) -> Self;
    fn reduced(self) -> Self {
        self
    }
}

impl<F: Field> Coordinate for F {
    fn squared(self) -> F {
        self.square()
    }

    fn minus(self, other: F) -> F {
        self - other
    }
}

/// The sum of the point `[x, y]` and the one at `other_x`, whose chord or tangent has this `slope`.
pub fn chord<F: Coordinate>(slope: F, [x, y]: [F; 2], other_x: F) -> [F; 2] {
    let sum_x = slope.squared().minus(x).minus(other_x).reduced();
    [sum_x, (slope * x.minus(sum_x)).minus(y).reduced()]
}

/// Adds each of `others` to its partner in `points`, with one inversion. No sum may be the point at infinity.
/// `a` is the curve's coefficient of x.
pub fn add_all<F: Field>(points: &mut [[F; 2]], others: &[[F; 2]], a: F) {
    let run = |(&[x, y], &[other_x, _]): (&[F; 2], &[F; 2])| if x == other_x { y + y } else { other_x - x };
    let mut inverses: Vec<F> = points.iter().zip(others).map(run).collect();
    invert_all(&mut inverses);
    for ((point, &[other_x, other_y]), inverse) in points.iter_mut().zip(others).zip(inverses) {
        let [x, y] = *point;
        let rise = if x == other_x { x.square() * 3.into() + a } else { other_y - y };
        *point = chord(inverse * rise, *point, other_x);
    }
}
