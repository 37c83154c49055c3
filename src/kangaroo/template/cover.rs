//! Ranges that hold every key of a template, for the kangaroo.
//!
//! A window of neighbouring axes adds u × S, for the step S of its first. The key drops the L low bits of the sum, so it
//! moves evenly only when u moves by the period P = 2^L / gcd(S, 2^L). That makes one range for each u below P, all
//! with the stride S × P / 2^L, of which a compression flag leaves one in 256. Each sum of the other axes, and each
//! version, makes as many again.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::form::{Axis, CHECKSUM_BITS, Form, Template, size, span, sum_at};
use crate::curve::secp256k1::order;
use crate::kangaroo::range::KeyRange;
use crate::sorted::sorted;

/// The keys `start + t × stride`, for each of `starts` and every t below `count`.
pub struct Cover {
    pub starts: Vec<BigUint>,
    pub stride: BigUint,
    pub count: BigUint,
}

/// One way to cover a template.
struct Window {
    axes: std::ops::Range<usize>,
    /// The step of u.
    step: BigUint,
    /// The period is 2^this.
    period_bits: u32,
    /// Whether only the values of u that leave the compression flag count.
    heeds_flag: bool,
    count: BigUint,
    /// About how many ranges it makes.
    ranges: f64,
}

impl Window {
    /// One that `is_dense` takes every key from its least to its greatest.
    fn new(template: &Template, axes: std::ops::Range<usize>, is_dense: bool) -> Window {
        let (inside, low_bits) = (&template.axes[axes.clone()], template.low_bits());
        let step = inside.first().filter(|_| !is_dense).map_or(BigUint::one() << low_bits, |axis| axis.step.clone());
        let period_bits = low_bits.saturating_sub(step.trailing_zeros().unwrap_or(0) as u32);
        let heeds_flag = template.form == (Form::Wif { is_compressed: true }) && !template.is_merged && !is_dense;
        let (reach, lap) = (span(inside), &step << period_bits);
        let version = BigUint::one() << (low_bits + 256);
        let count = (reach.div_ceil(&step) >> period_bits).min(&version / &lap) + 1u8;
        let versions = (reach / version).to_f64().unwrap_or(f64::MAX) + 1.0;
        let residues = 2f64.powi(period_bits.saturating_sub(8 * u32::from(heeds_flag)) as i32);
        let ranges = size(&template.axes) / size(inside) * residues * versions;
        Window { axes, step, period_bits, heeds_flag, count, ranges: ranges.round() }
    }

    fn cost(&self) -> f64 {
        self.ranges * self.count.to_f64().unwrap_or(f64::MAX)
    }

    /// The values of u below the period that can be right, on top of `base`.
    fn residues(&self, base: &BigUint, low_bits: u32) -> Vec<u64> {
        let low = |number: &BigUint| number.iter_u64_digits().next().unwrap_or(0);
        let flag = |u: u64| (low(base).wrapping_add(low(&self.step).wrapping_mul(u)) >> CHECKSUM_BITS) as u8;
        if !self.heeds_flag || self.period_bits <= 8 {
            return (0..1 << self.period_bits).filter(|&u| !self.heeds_flag || flag(u) == 1).collect();
        }
        // Each checksum that the known low bits allow gives one u.
        let (known_bits, period) = (low_bits - self.period_bits, 1u64 << self.period_bits);
        let inverse = low(&(&self.step >> known_bits).modinv(&period.into()).expect("the rest of the step is odd"));
        let checksums = (low(base) % (1 << known_bits)..1 << CHECKSUM_BITS).step_by(1 << known_bits);
        let residue = |checksum: u64| {
            (((1 << CHECKSUM_BITS) + checksum).wrapping_sub(low(base)) >> known_bits).wrapping_mul(inverse) % period
        };
        checksums.map(residue).collect()
    }

    fn cover(self, template: &Template) -> Cover {
        let low_bits = template.low_bits();
        let outside: Vec<Axis> = [&template.axes[..self.axes.start], &template.axes[self.axes.end..]].concat();
        let (stride, order) = ((&self.step << self.period_bits) >> low_bits, order());
        let (reach, mut starts) = (span(&template.axes[self.axes.clone()]), Vec::new());
        for base in (0..size(&outside) as u64).map(|index| &template.base + sum_at(&outside, index)) {
            let versions = template.versions(&base, &(&base + &reach));
            for first in self.residues(&base, low_bits).into_iter().map(|u| (&base + &self.step * u) >> low_bits) {
                for floor in versions.clone().map(|version| BigUint::from(version) << 256) {
                    starts.push(if first >= floor {
                        &first - floor
                    } else {
                        (&stride - (floor - &first) % &stride) % &stride
                    });
                }
            }
        }
        let mut starts = sorted(starts.into_iter().filter(|start| *start < order));
        starts.dedup();
        Cover { starts, stride, count: self.count }
    }
}

impl Cover {
    /// The cover with the fewest keys among those of about `most` ranges or fewer.
    pub fn of(template: &Template, most: usize) -> Cover {
        let all = template.axes.len();
        // Each axis outside the window multiplies the ranges, so few can be.
        let windows = (0..all.clamp(1, 14))
            .flat_map(|start| (all.saturating_sub(14).max(start + 1).min(all)..=all).map(move |end| start..end));
        let windows =
            windows.flat_map(|axes| [false, true].map(|is_dense| Window::new(template, axes.clone(), is_dense)));
        // More ranges must pay for themselves.
        let weight =
            |window: &Window| window.cost() * if window.ranges > 1.0 { 2.0 + window.ranges.log2() / 64.0 } else { 1.0 };
        let best = windows.filter(|window| window.ranges <= most as f64).min_by(|a, b| weight(a).total_cmp(&weight(b)));
        best.unwrap_or_else(|| Window::new(template, 0..all, true)).cover(template)
    }

    /// How many keys it holds, roughly.
    pub fn size(&self) -> f64 {
        self.starts.len() as f64 * self.count.to_f64().unwrap_or(f64::MAX)
    }

    pub fn contains(&self, key: &BigUint) -> bool {
        let holds = |start: &BigUint| {
            let (t, rest) = (key - start).div_rem(&self.stride);
            rest.is_zero() && t < self.count
        };
        self.starts.iter().filter(|&start| start <= key).any(holds)
    }

    /// Its one range, if it has just one. The width is not checked.
    pub fn range(&self) -> Option<KeyRange> {
        let [start] = &self.starts[..] else { return None };
        let steps = (&self.count - 1u8).min((order() - 1u8 - start) / &self.stride);
        Some(KeyRange { start: start.clone(), end: start + steps * &self.stride, stride: self.stride.clone() })
    }
}
