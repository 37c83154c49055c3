//! Recovers the high bits of a column that overflows an `i32` from the same sum in `f32`.
//!
//! The error bound lets each `f32` operation round to either neighbour, `fma` be unfused, and sums be reordered. WGSL
//! also lets a product be distributed over a sum, which `field::distribution` exposes. `docs/arithmetic.md` has the argument.

use super::body::{Body, Term, Val, bounds_of};
use super::bounds::{Bounds, Overflow};
use crate::sorted::sorted;

/// Terms up to this size are left out of the `f32` sum, and count as error.
const NEGLIGIBLE: i128 = 1 << 28;
/// The bits of the `f32` 2^23. From there up to 2^24, adding one to the value adds one to the bits.
const BITS_OF_2_23: i128 = 0x4b00_0000;

/// A column's sum is `((bits - offset) << shift) + rest`, and `rest` fits an `i32`.
pub struct Estimate {
    /// A `u32`.
    pub bits: String,
    /// A multiple of 2^(32 - shift), so `bits << shift` needs no correction.
    pub offset: i128,
    pub shift: u32,
}

/// The most that one rounding moves a value of at most `magnitude`.
fn rounding(magnitude: i128) -> i128 {
    (magnitude as u128).next_power_of_two() as i128 >> 24
}

fn conversion_error(value: &Val) -> i128 {
    let magnitude = value.bounds.magnitude();
    if magnitude >> value.zeros <= 1 << 24 { 0 } else { rounding(magnitude) }
}

/// The worst error of summing `terms`, which are sorted from the largest down, in any order.
///
/// In any tree of additions the j-th smallest partial sum holds at most j + 1 terms.
fn sum_error(terms: &[&Term]) -> i128 {
    let (mut error, mut partial) = (0, 0);
    for (index, term @ Term(a, b)) in terms.iter().enumerate() {
        let (slip_a, slip_b) = (conversion_error(a), conversion_error(b));
        let magnitude = term.bounds().magnitude();
        let slip = (a.bounds.magnitude() + slip_a) * (b.bounds.magnitude() + slip_b) - magnitude;
        error += slip + rounding(magnitude + slip);
        partial += magnitude;
        if index > 0 {
            // Rounding never crosses a power of two, so one that bounds every term bounds their sums too.
            let ceiling = (terms[0].bounds().magnitude() as u128 + 1).next_power_of_two() as i128;
            let exact = terms.iter().all(|term| conversion_error(&term.0) + conversion_error(&term.1) == 0);
            let bound = if exact { (partial + error).min(ceiling * (index as i128 + 1)) } else { partial + error };
            error += rounding(bound);
        }
    }
    error
}

/// A part of a column that is summed, and turned into an integer, by itself.
struct Group<'a> {
    terms: Vec<&'a Term>,
    error: i128,
}

impl Group<'_> {
    /// What makes the sum, in units of 2^shift, positive: a multiple of 2^(32 - shift).
    fn bias(&self, shift: u32) -> i128 {
        let lowest = (bounds_of(self.terms.iter().copied()).lo - self.error) >> shift;
        (lowest.min(0).unsigned_abs().next_multiple_of(1 << (32 - shift))) as i128
    }

    fn fits(&self, shift: u32) -> bool {
        self.bias(shift) + ((bounds_of(self.terms.iter().copied()).hi + self.error) >> shift) < (1 << 23) - 1
    }
}

impl Body {
    fn float(&mut self, value: &Val) -> String {
        match value.as_constant() {
            Some(constant) => format!("({constant}.0)"),
            None => self.name(format!("f32({})", value.code)),
        }
    }

    /// The sum of `terms`, which are some of `column`. The order changes only its speed.
    fn float_sum(&mut self, terms: &[&Term], column: &[Term]) -> String {
        let terms: Vec<&Term> = if self.overlaps {
            column.iter().filter(|&term| terms.iter().any(|&chosen| std::ptr::eq(chosen, term))).collect()
        } else {
            terms.iter().rev().copied().collect()
        };
        let mut sum = String::new();
        for Term(a, b) in terms {
            let (a, b) = (self.float(a), self.float(b));
            sum = self.name(if sum.is_empty() { format!("{a} * {b}") } else { format!("fma({a}, {b}, {sum})") });
        }
        sum
    }

    /// Estimates `column` in as few groups as keep the rest within `room`, in units of at least 2^`least_shift`.
    pub fn estimate(&mut self, column: &[Term], least_shift: u32, room: Bounds) -> Result<Estimate, Overflow> {
        let is_large = |term: &&Term| term.1.as_constant() != Some(1) && term.bounds().magnitude() > NEGLIGIBLE;
        let (large, small): (Vec<&Term>, Vec<&Term>) = column.iter().partition(is_large);
        let ranks = sorted(large.iter().map(|term| -term.bounds().magnitude()).zip(0..));
        let large: Vec<&Term> = ranks.into_iter().map(|(_, at)| large[at]).collect();
        for count in 1..=large.len() {
            let group = |first: usize| {
                let terms: Vec<&Term> = large[first..].iter().step_by(count).copied().collect();
                Group { error: sum_error(&terms), terms }
            };
            let groups: Vec<Group> = (0..count).map(group).collect();
            let Some(shift) = (least_shift..31).find(|&shift| groups.iter().all(|group| group.fits(shift))) else {
                continue;
            };
            let error = groups.iter().map(|group| group.error + (1 << shift)).sum();
            if room.contains(bounds_of(small.iter().copied()).plus(Bounds::within(error))) {
                let mut offset = 0;
                let mut parts = Vec::new();
                for group in &groups {
                    let (sum, bias) = (self.float_sum(&group.terms, column), group.bias(shift));
                    offset += BITS_OF_2_23 + bias;
                    parts.push(format!("bitcast<u32>(fma({sum}, 0x1p-{shift}f, {}.0))", (1 << 23) + bias));
                }
                return Ok(Estimate { bits: self.name(parts.join(" + ")), offset, shift });
            }
        }
        Err(Overflow(format!("f32 cannot estimate a column of {} terms to within 2^31", column.len())))
    }
}

/// `fn estimate(a: array<i32, terms>, b: array<i32, terms>) -> u32`: the sum of the products of `a` and `b`, which are at
/// most `most`, in the units to which a column of them is rounded.
pub fn estimate_alone(terms: usize, most: i128) -> Result<String, Overflow> {
    let factor = |name: &str, at: usize| Val::new(format!("{name}[{at}]"), Bounds::within(most));
    let column: Vec<Term> = (0..terms).map(|at| Term(factor("a", at), factor("b", at))).collect();
    let mut body = Body::new(false);
    let Estimate { bits, offset, .. } = body.estimate(&column, 0, Bounds::I32)?;
    let signature = format!("estimate(a: array<i32, {terms}>, b: array<i32, {terms}>) -> u32");
    Ok(body.statements.function(&signature, &format!("{bits} - {}u", offset as u32)))
}
