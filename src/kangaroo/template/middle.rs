//! Meets in the middle of a template's axes, on the CPU. It misses no key.
//!
//! The low axes give babies, whose points are stored by their x. The others give giants, which are taken from the public
//! key. Either side is rows of lanes: a row adds one point to every lane, with one inversion. A number's low bits are
//! not in its point, so they are added beside it, and their carry picks the row's point or the next one.

use std::ops::ControlFlow;

use k256::elliptic_curve::point::DecompressPoint;
use k256::{AffinePoint, FieldBytes, ProjectivePoint, PublicKey, Scalar};
use num_bigint::BigUint;

use super::form::{Axis, Template, size, span, sum_at};
use crate::curve::coordinate::{Affine, inverses};
use crate::curve::secp256k1::{coordinates, integer, scalar};
use crate::error::Result;
use crate::run::{Control, memory};

/// The most lanes, which makes a row about a millisecond.
const LANES: f64 = 1024.0;
/// The lanes that are set up in one step.
const CHUNK: usize = 64;
const MAX_BABIES: f64 = (1 << 23) as f64;
/// Three slots for two babies.
const BABY_BYTES: f64 = 12.0;

/// Takes the first axes, or a part of one, for at most `most` sums. The two parts of an axis may overshoot its count.
fn take(axes: &mut Vec<Axis>, most: f64) -> Vec<Axis> {
    let mut taken = Vec::new();
    while !axes.is_empty() && most >= 2.0 * size(&taken) {
        let (Axis { step, count }, room) = (axes.remove(0), (most / size(&taken)) as u64);
        let rest = count.div_ceil(room);
        taken.push(Axis { step: step.clone(), count: count.div_ceil(rest) });
        if rest > 1 {
            axes.insert(0, Axis { step: step * count.div_ceil(rest), count: rest });
            break;
        }
    }
    taken
}

struct Side {
    lanes: Vec<Axis>,
    rows: Vec<Axis>,
}

impl Side {
    fn new(mut rows: Vec<Axis>) -> Side {
        let most = LANES.min(4.0 * size(&rows).sqrt());
        Side { lanes: take(&mut rows, most), rows }
    }

    fn size(&self) -> f64 {
        size(&self.lanes) * size(&self.rows)
    }

    fn sum_at(&self, index: u64) -> BigUint {
        let lanes = size(&self.lanes) as u64;
        sum_at(&self.lanes, index % lanes) + sum_at(&self.rows, index / lanes)
    }
}

/// How the work is shared between babies and giants.
pub struct Split<'a> {
    template: &'a Template,
    babies: Side,
    giants: Side,
    /// 2 if a baby and a giant may carry into the key, so that each giant is tried twice.
    passes: u64,
}

impl<'a> Split<'a> {
    /// For `keys` keys, with a table of at most `bytes`.
    pub fn new(template: &'a Template, keys: usize, bytes: u64) -> Split<'a> {
        let mut axes = template.axes.clone();
        let carries = axes.iter().any(|axis| axis.step.trailing_zeros() < Some(template.low_bits().into()));
        let passes = 1 + u64::from(carries);
        let babies =
            (size(&axes) * (keys as u64 * passes) as f64).sqrt().min(MAX_BABIES).min(bytes as f64 / BABY_BYTES);
        Split { template, babies: Side::new(take(&mut axes, babies)), giants: Side::new(axes), passes }
    }

    pub fn table_bytes(&self) -> f64 {
        self.babies.size() * BABY_BYTES
    }

    /// The mean steps for `keys` keys that match the template.
    pub fn expected_steps(&self, keys: usize) -> f64 {
        self.babies.size() + (keys as u64 * self.passes) as f64 * self.giants.size() / 2.0
    }

    /// A number's part of the key, and its low bits.
    fn parts(&self, number: &BigUint) -> (Scalar, u64) {
        let bits = self.template.low_bits();
        (scalar(&(number >> bits)), number.iter_u64_digits().next().unwrap_or(0) % (1 << bits))
    }
}

/// A point whose logarithm nobody knows. Lanes start from one and rows from another, so no sum is a doubling or zero.
fn anchor(x: u8) -> ProjectivePoint {
    let x = FieldBytes::from_fn(|at| if at == 31 { x } else { 0 });
    AffinePoint::decompress(&x, 0.into()).expect("1 and 2 are on the curve").into()
}

fn affine(points: &[ProjectivePoint]) -> impl Iterator<Item = Affine> + use<> {
    coordinates(points).into_iter().map(Affine::new)
}

/// Multiples of G, for factors that follow each other by few different gaps.
#[derive(Default)]
struct Stepper {
    factor: Scalar,
    point: ProjectivePoint,
    gaps: Vec<(Scalar, ProjectivePoint)>,
}

impl Stepper {
    fn times(&mut self, factor: Scalar) -> ProjectivePoint {
        let gap = factor - self.factor;
        let known = self.gaps.iter().find(|known| known.0 == gap).map(|known| known.1);
        let step = known.unwrap_or_else(|| ProjectivePoint::GENERATOR * gap);
        if known.is_none() && self.gaps.len() < 256 {
            self.gaps.push((gap, step));
        }
        (self.factor, self.point) = (factor, self.point + step);
        self.point
    }
}

struct Lanes {
    /// Each one's point, and its low bits.
    list: Vec<(Affine, u64)>,
    low_bits: u32,
    /// What a carry adds to a point.
    unit: ProjectivePoint,
}

impl Lanes {
    /// `sign` is 1 for points that are added, and −1 for those that are taken away.
    async fn new(split: &Split<'_>, axes: &[Axis], sign: Scalar, control: &Control) -> Result<Lanes> {
        let (count, start) = (size(axes) as u64, anchor(1));
        let (mut list, mut stepper) = (Vec::new(), Stepper::default());
        let add_lanes = |first: u64| {
            let parts: Vec<_> = (first..count).take(CHUNK).map(|index| split.parts(&sum_at(axes, index))).collect();
            let points: Vec<_> = parts.iter().map(|(high, _)| start + stepper.times(high * &sign)).collect();
            list.extend(affine(&points).zip(parts.iter().map(|(_, low)| *low)));
            Ok(())
        };
        control.each((0..count).step_by(CHUNK), add_lanes).await?;
        let (low_bits, unit) = (split.template.low_bits(), ProjectivePoint::GENERATOR * sign);
        Ok(Lanes { list, low_bits, unit })
    }

    /// Adds a row, with the `low` bits, to every lane, and gives each lane's number with 64 bits of its sum's x.
    fn add(&self, row: ProjectivePoint, low: u64, mut take: impl FnMut(usize, u64)) {
        let row: Vec<_> = affine(&[row, row + self.unit]).collect();
        let partner = |lane_low: u64| &row[((lane_low + low) >> self.low_bits) as usize];
        let runs: Vec<_> = self.list.iter().map(|(point, low)| &partner(*low).x - &point.x).collect();
        for (lane, ((point, low), inverse)) in self.list.iter().zip(inverses(&runs)).enumerate() {
            let [.., below, top] = point.chord(partner(*low), &inverse).1.words();
            take(lane, u64::from(top) << 32 | u64::from(below));
        }
    }
}

/// The babies by their x, in open addressing. A slot holds 32 bits of the x, above the baby's number plus 1.
struct Nursery(Vec<u64>);

impl Nursery {
    fn slots(&self, x: u64) -> impl Iterator<Item = usize> + use<> {
        let first = ((u64::from(x as u32) * self.0.len() as u64) >> 32) as usize;
        (first..self.0.len()).chain(0..first)
    }

    fn insert(&mut self, x: u64, baby: u64) {
        let slot = self.slots(x).find(|&slot| self.0[slot] == 0).expect("a third of the slots stay empty");
        self.0[slot] = x >> 32 << 32 | (baby + 1);
    }

    fn find(&self, x: u64) -> impl Iterator<Item = u64> {
        let filled = self.slots(x).map(|slot| self.0[slot]).take_while(|&slot| slot != 0);
        filled.filter(move |slot| slot >> 32 == x >> 32).map(|slot| u64::from(slot as u32) - 1)
    }
}

/// The stored babies of a template, which serve any number of public keys.
pub struct Meeting<'a> {
    split: &'a Split<'a>,
    nursery: Nursery,
    giants: Lanes,
    stepper: Stepper,
}

impl<'a> Meeting<'a> {
    /// `tell` gets the number of steps that were just taken.
    pub async fn new(split: &'a Split<'a>, tell: &dyn Fn(usize), control: &Control) -> Result<Meeting<'a>> {
        let slots = (split.table_bytes() / 8.0) as usize + 2;
        let mut nursery = Nursery(memory::reserve(slots)?);
        let clear = |first: usize| {
            nursery.0.resize(slots.min(first + (1 << 16)), 0);
            Ok(())
        };
        control.each((0..slots).step_by(1 << 16), clear).await?;
        let lanes = Lanes::new(split, &split.babies.lanes, Scalar::ONE, control).await?;
        let (mut stepper, start, width) = (Stepper::default(), anchor(2), lanes.list.len());
        let add_row = |row: u64| {
            let (high, low) = split.parts(&sum_at(&split.babies.rows, row));
            lanes.add(start + stepper.times(high), low, |lane, x| nursery.insert(x, row * width as u64 + lane as u64));
            tell(width);
            Ok(())
        };
        control.each(0..size(&split.babies.rows) as u64, add_row).await?;
        let giants = Lanes::new(split, &split.giants.lanes, -Scalar::ONE, control).await?;
        Ok(Meeting { split, nursery, giants, stepper: Stepper::default() })
    }

    /// The private key, if the axes reach it. `tell` also gets the share of the giants that have been tried.
    pub async fn find(
        &mut self,
        key: &PublicKey,
        tell: &dyn Fn(usize, f64),
        control: &Control,
    ) -> Result<Option<BigUint>> {
        let Meeting { split, nursery, giants, stepper } = self;
        let (template, rows, start) = (split.template, size(&split.giants.rows) as u64, anchor(2) + key.as_affine());
        let below_rows = span(&split.giants.lanes) + span(&split.babies.lanes) + span(&split.babies.rows);
        let (top, passes) = (scalar(&(BigUint::from(1u8) << 256)), split.passes);
        let mut sweeps = (0..rows).flat_map(|row| {
            let number = &template.base + sum_at(&split.giants.rows, row);
            let versions = template.versions(&number, &(&number + &below_rows));
            // What the row's part of the key lacks: a carry from the baby, less the version.
            let shifts = versions.flat_map(move |version| {
                (0..passes).map(move |carry| Scalar::from(carry) - top * Scalar::from(version))
            });
            shifts.map(move |shift| (row, number.clone(), shift))
        });
        let step = || {
            let Some((row, number, shift)) = sweeps.next() else { return Ok(ControlFlow::Break(None)) };
            let ((high, low), mut hits) = (split.parts(&number), Vec::new());
            let look_up = |lane, x| hits.extend(nursery.find(x).map(|baby| (lane as u64, baby)));
            giants.add(start - stepper.times(high + shift), low, look_up);
            tell(giants.list.len(), row as f64 / rows as f64);
            let part = |number: BigUint| split.parts(&number).0;
            let candidate = |(lane, baby)| {
                part(&number + sum_at(&split.giants.lanes, lane)) + part(split.babies.sum_at(baby)) + shift
            };
            let found =
                hits.into_iter().map(candidate).find(|found| ProjectivePoint::GENERATOR * found == key.to_projective());
            Ok(found.map_or(ControlFlow::Continue(()), |found| ControlFlow::Break(Some(integer(&found)))))
        };
        control.steps(step).await
    }

    /// The steps a second on this machine, from a few rows.
    pub async fn rate(split: &Split<'_>, control: &Control) -> Result<f64> {
        let axes = [Axis { step: BigUint::from(1u8) << split.template.low_bits(), count: LANES as u64 }];
        let (lanes, mut seconds) = (Lanes::new(split, &axes, Scalar::ONE, control).await?, f64::MAX);
        let time_row = |_| {
            let (row, from) = (anchor(2), control.seconds());
            (0..2).for_each(|_| lanes.add(row, 0, |_, x| _ = std::hint::black_box(x)));
            seconds = seconds.min(control.seconds() - from);
            Ok(())
        };
        control.each(0..8, time_row).await?;
        // Looking a point up in a large table costs about a third more.
        Ok(1.5 * LANES / seconds.max(1e-4))
    }
}
