//! The CPU's search of a tile's column: what [`Tile::sweep`] gives, at a fraction of the cost.
//!
//! On secp256k1, the keys of a column are two runs of neighbouring points, one for each sign of its centre. They come a batch at a
//! time from a table of multiples of G, with one inversion.

use std::sync::LazyLock;

use bytemuck::{cast, cast_slice, cast_slice_mut, pod_collect_to_vec, pod_read_unaligned};
use k256::elliptic_curve::point::AffineCoordinates;
use k256::{AffinePoint, ProjectivePoint};
use zeroize::Zeroizing;

use super::digest::Digest;
use super::filter::{Demands, Filter};
use super::grid::{BETA, offset, small_multiple};
use super::lanes::{LANES, Lanes, hash160};
use super::recipe::{Recipe, keccak};
use super::secret::scrubbed;
use super::solana;
use super::stencil::Stencil;
use super::tile::{Centres, Hit, Tile, counted};
use crate::curve::coordinate::{Affine, Coordinate, inverses};
use crate::curve::secp256k1::{Words, bytes, coordinates, progression, words};

/// The rows that share an inversion.
pub const BATCH: u32 = 256;

struct Constants {
    /// G, 2G and so on.
    multiples: Vec<Affine>,
    beta: Coordinate,
}

static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| {
    let multiples = progression(ProjectivePoint::GENERATOR, ProjectivePoint::GENERATOR).take(BATCH as usize);
    let mut beta = k256::FieldBytes::default();
    hex::decode_to_slice(BETA, &mut beta).expect("hex");
    Constants {
        multiples: coordinates(&multiples.collect::<Vec<_>>()).into_iter().map(Affine::new).collect(),
        beta: Coordinate::new(&words(&beta)),
    }
});

/// A public key, and its [`Hit`] in one word.
#[derive(Clone, Copy, Default)]
struct Key {
    x: Words,
    /// Only its parity counts, unless the digest needs y.
    y: Words,
    hit: u32,
}

/// The hash of each key's SEC 1 form, and for a script hash that of the witness program around it.
fn key_hashes(digest: Digest, keys: &[Key]) -> [[u32; LANES]; 5] {
    let (is_long, mut message) = (digest == Digest::LongKeyHash, [Lanes::all(0); 32]);
    let words: &mut [[u32; LANES]] = cast_slice_mut(&mut message);
    let (length, blocks) = if is_long { (16, 2) } else { (8, 1) };
    for (lane, key) in keys.iter().enumerate() {
        let (mut last, mut at) = (if is_long { 4 } else { 2 + key.y[0] % 2 }, 0);
        while at < length {
            let word = if at < 8 { key.x[7 - at] } else { key.y[15 - at] };
            (words[at][lane], last, at) = (last << 24 | word >> 8, word, at + 1);
        }
        (words[length][lane], words[16 * blocks - 1][lane]) = (last << 24 | 0x80_0000, 32 * length as u32 + 8);
    }
    let mut hashes: [[u32; LANES]; 5] = cast(hash160(&message[..16 * blocks]));
    if digest == Digest::ScriptHash {
        let mut script = [[0; LANES]; 16];
        for lane in 0..LANES {
            let mut last = 0x0014;
            for (word, hash) in script.iter_mut().zip(&hashes) {
                (word[lane], last) = (last << 16 | hash[lane] >> 16, hash[lane]);
            }
            (script[5][lane], script[15][lane]) = (last << 16 | 0x8000, 8 * 22);
        }
        hashes = cast(hash160(&cast::<_, [Lanes; 16]>(script)));
    }
    hashes
}

/// Adds those of up to four keys to `hits` that pass the filter.
fn sift(digest: Digest, recipe: &Recipe, filter: &Filter, keys: &[Key], hits: &mut Vec<u32>) {
    let is_hash160 = matches!(digest, Digest::KeyHash | Digest::LongKeyHash | Digest::ScriptHash);
    let hashes = if is_hash160 { key_hashes(digest, keys) } else { Default::default() };
    for (lane, Key { x, y, hit }) in keys.iter().enumerate() {
        let passes = match digest {
            Digest::X => filter.passes_words(&[x[7], x[6], x[5], x[4], x[3], x[2], x[1], x[0]]),
            Digest::Keccak | Digest::Contract => {
                filter.passes(&recipe.created(&keccak([bytes(x).0, bytes(y).0].as_flattened()))[12..])
            }
            Digest::Taproot => {
                let key = AffinePoint::from_coordinates(&bytes(x), &bytes(y));
                filter.passes(&digest.of(&key.expect("a sum is on the curve"), recipe))
            }
            _ => {
                let [a, b, c, d, e] = &hashes;
                filter.passes_words(&[a[lane], b[lane], c[lane], d[lane], e[lane], 0, 0, 0])
            }
        };
        if passes {
            hits.push(*hit);
        }
    }
}

/// The hits among the counters of a column, which start from `base`.
fn scan_counters(digest: Digest, recipe: &Recipe, filter: &Filter, [column, rows]: [u32; 2], base: &[u32]) -> Vec<u32> {
    let (base, mut hits) = (pod_read_unaligned(cast_slice(base)), Vec::new());
    for row in 0..rows {
        let hit = |image: usize| Hit { column: column as usize, row, image: image as u32 };
        let keys = (digest == Digest::Seed).then(|| solana::public_keys(&|image| counted(&base, &hit(image))));
        let passes = |&image: &usize| match &keys {
            Some(keys) => filter.passes(&keys[image]),
            None => filter.passes(&recipe.address(&counted(&base, &hit(image)))),
        };
        hits.extend((0..16).filter(passes).map(|image| hit(image).pack()));
    }
    hits
}

/// The hits of a column that [`column`] has written, each in one word.
pub fn scan(recipe: &Recipe, filter: &Filter, column: &[u32]) -> Vec<u32> {
    let (&[digest, index, rows], starts) = column.split_first_chunk().expect("a column has its head");
    let digest = Digest::ALL[digest as usize];
    if digest.is_counted() {
        return scrubbed(|| scan_counters(digest, recipe, filter, [index, rows], starts));
    }
    let Constants { multiples, beta } = &*CONSTANTS;
    let (mut hits, mut keys, mut count) = (Vec::new(), [Key::default(); LANES], 0);
    for (minus, &start) in cast_slice::<_, [Words; 2]>(starts).iter().enumerate() {
        let mut before = Affine::new(start);
        for first in (0..rows).step_by(BATCH as usize) {
            let (from, steps) = (before, &multiples[..BATCH.min(rows - first) as usize]);
            let inverses = inverses(&steps.iter().map(|step| &step.x - &from.x).collect::<Vec<_>>());
            for (at, step) in steps.iter().enumerate() {
                let (row, mut ys) = (first + at as u32, [[0; 8], [1; 8]]);
                if digest.needs_y() || at + 1 == steps.len() {
                    before = from.plus(step, &inverses[at]);
                } else {
                    before.x = from.chord(step, &inverses[at]).1;
                }
                if digest.needs_y() {
                    ys = [before.y.words(), (-&before.y).reduced().words()];
                }
                let mut x = before.x;
                for turns in 0..3 {
                    if turns > 0 {
                        x = (&x * beta).reduced();
                    }
                    let x = x.words();
                    for (flip, &y) in ys[..digest.flips() as usize].iter().enumerate() {
                        let hit =
                            Hit { column: index as usize, row, image: Hit::image(minus == 1, turns, flip as u32) };
                        (keys[count], count) = (Key { x, y, hit: hit.pack() }, (count + 1) % LANES);
                        if count == 0 {
                            sift(digest, recipe, filter, &keys, &mut hits);
                        }
                    }
                }
            }
        }
    }
    sift(digest, recipe, filter, &keys[..count], &mut hits);
    hits
}

/// What [`scan`] needs of a column, in a tile whose rows start at 0. Only that of a seed is secret.
pub fn column(tile: &Tile, index: usize) -> Zeroizing<Vec<u32>> {
    let head = [tile.digest as u32, index as u32, tile.rows.end];
    Zeroizing::new(match &tile.centres {
        Centres::Points(centres) => {
            let (before, centre) = (small_multiple(offset(0) - 1), centres[index]);
            [&head, cast_slice(&coordinates(&[before + centre, before - centre]))].concat()
        }
        Centres::Counters(bases) => scrubbed(|| [&head[..], &cast::<_, Words>(bases.borrow()[index])].concat()),
    })
}

/// A recipe and a filter as [`scan_for`] takes them.
pub fn shared(recipe: &Recipe, Filter { spans, stencils, demands, .. }: &Filter) -> Vec<u32> {
    let fixed = [cast_slice(std::slice::from_ref(recipe)), cast_slice(std::slice::from_ref(demands))];
    [fixed[0], fixed[1], &[stencils.len() as u32], cast_slice(stencils), cast_slice(spans)].concat()
}

/// [`scan`] as a worker runs it.
pub fn scan_for(shared: &[u32], column: &[u32]) -> Vec<u32> {
    let (recipe, rest) = shared.split_at(size_of::<Recipe>() / 4);
    let (demands, rest) = rest.split_at(size_of::<Demands>() / 4);
    let (stencils, spans) = rest[1..].split_at(rest[0] as usize * size_of::<Stencil>() / 4);
    let (spans, stencils) = (pod_collect_to_vec(spans), cast_slice(stencils).to_vec());
    let filter = Filter { spans, stencils, demands: pod_read_unaligned(cast_slice(demands)), share: 1.0 };
    scan(&cast_slice(recipe)[0], &filter, column)
}
