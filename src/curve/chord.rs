//! Sums of affine points on the CPU: the twin of `shaders/curve/chord.wgsl`.

use crate::field::cpu::{Field, invert_all};

/// Adds each of `others` to its partner in `points`, with one inversion. No sum may be the point at infinity.
/// `a` is the curve's coefficient of x.
pub fn add_all<F: Field>(points: &mut [[F; 2]], others: &[[F; 2]], a: F) {
    let run = |(&[x, y], &[other_x, _]): (&[F; 2], &[F; 2])| if x == other_x { y + y } else { other_x - x };
    let mut inverses: Vec<F> = points.iter().zip(others).map(run).collect();
    invert_all(&mut inverses);
    for ((point, &[other_x, other_y]), inverse) in points.iter_mut().zip(others).zip(inverses) {
        let [x, y] = *point;
        let rise = if x == other_x { x.square() * 3.into() + a } else { other_y - y };
        let slope = inverse * rise;
        let sum_x = slope.square() - x - other_x;
        *point = [sum_x, slope * (x - sum_x) - y];
    }
}
