//! Starknet's Pedersen hash on the CPU, and the table of points that it shares with the kernel.

use std::sync::LazyLock;

use super::{Felt, from_hex};
use crate::field::cpu::{Field, invert_all};
use crate::field::limbs::Layout;
use crate::vector::held_words;

/// What a hash costs on the GPU, in products: an addition for each byte, and an inversion.
pub(super) const PRODUCTS: usize = 10 * BYTES + 40;
/// The bytes of a pair.
const BYTES: usize = 64;

/// StarkWare's points on y² = x³ + x + b: the start of the sum, and then the multipliers of the low 248 bits and of
/// the high 4 bits of each input.
const POINTS: [[&str; 2]; 5] = [
    [
        "49ee3eba8c1600700ee1b87eb599f16716b0b1022947733551fde4050ca6804",
        "3ca0cfe4b3bc6ddf346d49d06ea0ed34e621062c0e056c1d0405d266e10268a",
    ],
    [
        "234287dcbaffe7f969c748655fca9e58fa8120b6d56eb0c1080d17957ebe47b",
        "3b056f100f96fb21e889527d41f4e39940135dd7a6c94cc6ed0268ee89e5615",
    ],
    [
        "4fa56f376c83db33f9dab2656558f3399099ec1de5e3018b7a6932dba8aa378",
        "3fa0984c931c9e38113e0c0e47e4401562761f92a7a23b45168f4e80ff5b54d",
    ],
    [
        "4ba4cc166be8dec764910f75b45f74b40c690c74709e90f3aa372f0bd2d6997",
        "40301cf5c1751f4b971e46c4ede85fcac5c59a5ce5ae7c48151f27b24b219c",
    ],
    [
        "54302dcb0e6cc1c6e44cca8f61a63bb2ca65048d53fb325d36ff12c49a58202",
        "1b77b3e37d13504b348046268d8ae25ce98ad783c25561a879dcc77e99c2426",
    ],
];

/// X and Y.
type Point = [Felt; 2];

/// Adds each of `others` to its partner in `points`, with one inversion. No sum may be the point at infinity.
fn add_all(points: &mut [Point], others: &[Point]) {
    let run = |(&[x, y], &[other_x, _]): (&Point, &Point)| if x == other_x { y + y } else { other_x - x };
    let mut inverses: Vec<Felt> = points.iter().zip(others).map(run).collect();
    invert_all(&mut inverses);
    for ((point, &[other_x, other_y]), inverse) in points.iter_mut().zip(others).zip(inverses) {
        let [x, y] = *point;
        let slope = inverse * if x == other_x { x.square() * 3.into() + Felt::ONE } else { other_y - y };
        let sum_x = slope.square() - x - other_x;
        *point = [sum_x, slope * (x - sum_x) - y];
    }
}

/// Entry 256 i + b is what byte i of a pair adds when it is b. Zero adds nothing, so those entries hold the start.
static TABLE: LazyLock<Vec<Point>> = LazyLock::new(|| {
    let [start, low_x, high_x, low_y, high_y] = POINTS.map(|point| point.map(from_hex));
    let (mut units, mut lows) = (vec![high_x; BYTES], [low_x, low_y]);
    units[BYTES - 1] = high_y;
    for place in 0..BYTES / 2 - 1 {
        [units[place], units[BYTES / 2 + place]] = lows;
        for _ in 0..8 {
            let same = lows;
            add_all(&mut lows, &same);
        }
    }
    let (mut table, mut multiples) = (vec![start; 256 * BYTES], units.clone());
    for byte in 1..256 {
        for (place, &multiple) in multiples.iter().enumerate() {
            table[256 * place + byte] = multiple;
        }
        add_all(&mut multiples, &units);
    }
    table
});

/// The hash of each pair in `words`. Many at a time share their inversions.
pub fn pairs(words: &[u32]) -> Vec<Felt> {
    let pairs = bytemuck::cast_slice::<u32, u8>(words).chunks(BYTES);
    let mut sums = vec![TABLE[0]; pairs.len()];
    for place in 0..BYTES {
        let bytes = pairs.clone().map(|pair| usize::from(pair[place])).enumerate().filter(|&(_, byte)| byte != 0);
        let (mut moved, others): (Vec<Point>, Vec<Point>) =
            bytes.clone().map(|(index, byte)| (sums[index], TABLE[256 * place + byte])).unzip();
        add_all(&mut moved, &others);
        for ((index, _), sum) in bytes.zip(moved) {
            sums[index] = sum;
        }
    }
    sums.into_iter().map(|[x, _]| x).collect()
}

pub(super) fn table(layout: &Layout) -> Vec<u32> {
    held_words(layout, TABLE.as_flattened())
}
