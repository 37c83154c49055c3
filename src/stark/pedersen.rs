//! Starknet's Pedersen hash, and the table of points that its kernel and its twin share.

use std::cell::RefCell;
use std::ops::ControlFlow;

use super::felt::{Felt, PRIME, WIDTH, from_hex, swap_of};
use crate::curve::chord::add_all;
use crate::curve::with_xyzz;
use crate::field::cpu::Field;
use crate::field::limbs::Layout;
use crate::vector::{Hash, HashSpan, HashTwin, Shader, held_words, samples, with_field};
use crate::wgsl::files;

/// The bytes of a pair.
const BYTES: usize = 64;
/// The pairs that share their inversions on the CPU.
const TOGETHER: usize = 1024;
/// Fewer pairs than this are hashed one at a time.
const FEW: usize = 8;

pub static SHADER: Shader = Shader {
    name: "Pedersen hash",
    entries: &[(&files::STARK_PEDERSEN, "main")],
    link: |wgsl, layout| with_field::<HashSpan>(with_xyzz(wgsl, layout), layout),
    table,
    trials: |_| {
        vec![PEDERSEN.trial(PRIME, samples(PRIME, 520, 0)), PEDERSEN_SORTED.trial(PRIME, samples(PRIME, 12, 0))]
    },
    race: None,
};

/// On the GPU, a hash is an addition for each byte, and an inversion.
pub static PEDERSEN: Hash =
    Hash { shader: &SHADER, arity: 2, digest: 1, sorted: false, products: 10 * BYTES + 40, twin: || pedersen(false) };
pub static PEDERSEN_SORTED: Hash = Hash { sorted: true, twin: || pedersen(true), ..PEDERSEN };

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
type PedersenPoint = [Felt; 2];

thread_local! {
    /// Entry `BYTES` b + i is what byte i of a pair adds when it is b. Zero adds nothing, so those hold the start.
    static TABLE: RefCell<Vec<PedersenPoint>> = RefCell::default();
}

/// Takes one step to make the table, unless it is whole.
fn is_made(table: &mut Vec<PedersenPoint>) -> bool {
    let point = |index: usize| POINTS[index].map(from_hex);
    let (len, place) = (table.len(), table.len() % BYTES);
    match len / BYTES {
        256 => return true,
        0 => table.resize(BYTES, point(0)),
        1 if place % 32 == 0 || place % 32 == 31 => table.push(point(1 + place / 16)),
        1 => {
            let mut unit = [table[len - 1]];
            for _ in 0..8 {
                let same = unit;
                add_all(&mut unit, &same, Felt::ONE);
            }
            table.extend(unit);
        }
        _ => {
            table.extend_from_within(len - BYTES..);
            let (earlier, multiples) = table.split_at_mut(len);
            add_all(multiples, &earlier[BYTES..2 * BYTES], Felt::ONE);
        }
    }
    false
}

/// The entry of the table that the byte at `place` of a pair adds, unless that byte is zero.
fn entry(pair: &[u32], place: usize, sorted: bool) -> Option<usize> {
    let at = if sorted { place ^ (BYTES / 2 * swap_of(pair)) } else { place };
    let byte = usize::from(bytemuck::cast_slice::<u32, u8>(pair)[at]);
    (byte != 0).then_some(BYTES * byte + place)
}

/// Adds one pair's points as a tree, which takes seven inversions in place of one for each byte.
fn alone(table: &[PedersenPoint], pair: &[u32], sorted: bool) -> Felt {
    let entries = (0..BYTES).filter_map(|place| entry(pair, place, sorted));
    let mut points: Vec<PedersenPoint> = entries.chain([0]).map(|entry| table[entry]).collect();
    while points.len() > 1 {
        let others = points.split_off(points.len().div_ceil(2));
        add_all(&mut points[..others.len()], &others, Felt::ONE);
    }
    points[0][0]
}

/// Each step adds the points of one byte of many pairs.
fn pedersen(sorted: bool) -> HashTwin {
    let (mut sums, mut place) = (Vec::new(), 0);
    Box::new(move |rows, digests| {
        TABLE.with_borrow_mut(|table| {
            if !is_made(table) {
                return;
            }
            let pairs = rows.chunks(2 * WIDTH).take(TOGETHER);
            if pairs.len() < FEW {
                return digests.push(alone(table, &rows[..2 * WIDTH], sorted));
            }
            sums.resize(pairs.len(), table[0]);
            let entries = pairs.enumerate().filter_map(|(index, pair)| Some((index, entry(pair, place, sorted)?)));
            let (mut moved, others): (Vec<PedersenPoint>, Vec<PedersenPoint>) =
                entries.clone().map(|(index, entry)| (sums[index], table[entry])).unzip();
            add_all(&mut moved, &others, Felt::ONE);
            entries.zip(moved).for_each(|((index, _), sum)| sums[index] = sum);
            place = (place + 1) % BYTES;
            if place == 0 {
                sums.drain(..).for_each(|[x, _]| digests.push(x));
            }
        })
    })
}

/// The kernel has the 256 points of each place together.
fn table(layout: &Layout, words: &mut Vec<u32>) -> ControlFlow<()> {
    let place = size_of_val(&words[..]) / (256 * size_of::<PedersenPoint>());
    TABLE.with_borrow_mut(|table| {
        if is_made(table) {
            let points: Vec<PedersenPoint> = table.iter().copied().skip(place).step_by(BYTES).collect();
            words.extend(held_words(layout, points.as_flattened()));
        }
    });
    if place + 1 == BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
