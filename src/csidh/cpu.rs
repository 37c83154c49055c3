//! The CPU twin of `shaders/csidh/`: the same walk, written plainly, with Vélu's formulas for every degree.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use web_time::Instant;

use super::keys::{Curve, Exponents};
use super::params::{DEGREES, DEPTH, PRIMES, chain};
use super::walks::{End, Walks};
use crate::error::Result;
use crate::field::Prime;
use crate::field::cpu::{Csidh512 as Fp, Field};
use crate::run::memory;

/// What multiplying a point by one more prime is worth, against mapping a point through isogenies whose degrees add up
/// to this. It gave the fewest products on random keys.
const SPLIT_WEIGHT: u32 = 56;

/// A point of the curve or of its twist, by its x coordinate x/z alone.
///
/// An addition whose difference has order 1 or 2 gives (0 : 0), and so does all that follows from it. Every other
/// result is right.
#[derive(Clone, Copy)]
struct XPoint {
    x: Fp,
    z: Fp,
}

impl XPoint {
    fn is_infinity(self) -> bool {
        self.z == Fp::ZERO && self.x != Fp::ZERO
    }

    /// 2(x₁x₂ - z₁z₂) and 2(z₁x₂ - x₁z₂), from which additions and isogenies are both built.
    fn cross(self, other: XPoint) -> XPoint {
        let (u, v) = ((self.x + self.z) * (other.x - other.z), (self.x - self.z) * (other.x + other.z));
        XPoint { x: u + v, z: u - v }
    }

    fn add(self, other: XPoint, difference: XPoint) -> XPoint {
        let cross = self.cross(other);
        XPoint { x: difference.z * cross.x.square(), z: difference.x * cross.z.square() }
    }
}

/// A curve as the ratio (A + 2 : A - 2), which is that of its twisted Edwards coefficients.
#[derive(Clone, Copy)]
struct Edwards {
    a: Fp,
    d: Fp,
}

impl Edwards {
    fn new(curve: &Curve) -> Edwards {
        let (coefficient, two) = (curve.a(), Fp::from(2));
        Edwards { a: coefficient + two, d: coefficient - two }
    }

    fn to_curve(self) -> Curve {
        Curve::new(Fp::from(2) * (self.a + self.d) * (self.a - self.d).invert().expect("the curve is not singular"))
    }

    fn double(self, point: XPoint) -> XPoint {
        let (plus, minus) = ((point.x + point.z).square(), (point.x - point.z).square());
        XPoint { x: (self.a - self.d) * plus * minus, z: (plus - minus) * (self.a * plus - self.d * minus) }
    }

    /// `point` times the degree of each of `primes`.
    fn multiply(self, point: XPoint, primes: &[usize]) -> XPoint {
        primes.iter().fold(point, |mut a, &prime| {
            let mut b = self.double(a);
            let mut sum = b.add(a, a);
            for &keep_b in chain(prime) {
                let (kept, dropped) = if keep_b { (b, a) } else { (a, b) };
                (a, b, sum) = (kept, sum, sum.add(kept, dropped));
            }
            sum
        })
    }

    /// The quotient by `kernel`, which has order `degree` (Meyer and Reith). Maps `points` to it (Costello and Hisil).
    fn isogeny(self, kernel: XPoint, degree: u32, points: &mut [XPoint]) -> Edwards {
        let (mut plus, mut minus) = (Fp::ONE, Fp::ONE);
        let mut factors = vec![XPoint { x: Fp::ONE, z: Fp::ONE }; points.len()];
        let (mut previous, mut multiple) = (kernel, kernel);
        for count in 1..=degree / 2 {
            if count > 1 {
                let next = if count == 2 { self.double(kernel) } else { multiple.add(kernel, previous) };
                (previous, multiple) = (multiple, next);
            }
            plus *= multiple.x + multiple.z;
            minus *= multiple.x - multiple.z;
            for (factor, &point) in factors.iter_mut().zip(&*points) {
                let cross = multiple.cross(point);
                *factor = XPoint { x: factor.x * cross.x, z: factor.z * cross.z };
            }
        }
        for (point, factor) in points.iter_mut().zip(factors) {
            *point = XPoint { x: point.x * factor.x.square(), z: point.z * factor.z.square() };
        }
        let scale = |coefficient: Fp, product: Fp| coefficient.pow(&degree.into()) * product.square().square().square();
        Edwards { a: scale(self.a, plus), d: scale(self.d, minus) }
    }
}

/// 1 if `double`, which is twice some point, lies on the curve, -1 if on the twist, and 0 if it has order 1 or 2.
fn side(double: XPoint) -> i8 {
    let symbol = (double.x * double.z).pow(&(Prime::Csidh512.modulus() >> 1));
    i8::from(symbol == Fp::ONE) - i8::from(symbol == -Fp::ONE)
}

/// How many of `primes` to deal with first, while a point for the rest waits on top of `depth` others.
fn split(primes: &[usize], depth: usize) -> usize {
    let (mut count, mut degrees) = (1, DEGREES[primes[0]]);
    while depth + 1 < DEPTH && count + 1 < primes.len() {
        degrees += DEGREES[primes[count]];
        if degrees > SPLIT_WEIGHT * (primes.len() - count) as u32 {
            break;
        }
        count += 1;
    }
    count
}

/// One walk on its way.
struct Lane {
    start: Curve,
    validating: bool,
    wanted: Exponents,
    curve: Edwards,
    /// The x of the latest sampled point, its side, and the primes that it can serve.
    x: Fp,
    side: i8,
    chosen: Vec<usize>,
    /// The order of each of these points divides the product of its part of `chosen`.
    points: Vec<XPoint>,
    parts: Vec<Range<usize>>,
}

impl Lane {
    fn new(walks: Walks, at: usize) -> Lane {
        let start = walks.curves()[at];
        Lane {
            start,
            validating: walks.is_validation(),
            wanted: *walks.exponents(at),
            curve: Edwards::new(&start),
            x: Fp::ONE,
            side: 1,
            chosen: Vec::new(),
            points: Vec::new(),
            parts: Vec::new(),
        }
    }

    fn sample(&mut self) {
        self.x += Fp::ONE;
        let point = self.curve.double(self.curve.double(XPoint { x: self.x, z: Fp::ONE }));
        self.side = if self.validating { 1 } else { side(point) };
        let (chosen, others): (Vec<_>, Vec<_>) =
            (0..PRIMES).partition(|&at| self.wanted.0[at].signum() * self.side > 0);
        if !chosen.is_empty() {
            self.points.push(self.curve.multiply(point, &others));
            self.parts.push(0..chosen.len());
            self.chosen = chosen;
        }
    }

    /// Samples a point, splits its primes, or uses it once it has a prime order.
    fn step(&mut self) -> ControlFlow<End> {
        let (Some(point), Some(part)) = (self.points.pop(), self.parts.pop()) else {
            if self.wanted.isogenies() == 0 {
                return Break(Some(if self.validating { self.start } else { self.curve.to_curve() }));
            }
            self.sample();
            return Continue(());
        };
        let (curve, primes) = (self.curve, &self.chosen[part.clone()]);
        if primes.len() > 1 {
            let (first, rest) = primes.split_at(split(primes, self.points.len()));
            // In an action, the isogenies of the first primes take them out of the waiting point's order.
            self.points.push(if self.validating { curve.multiply(point, first) } else { point });
            self.points.push(curve.multiply(point, rest));
            self.parts.extend([part.start + first.len()..part.end, part.start..part.start + first.len()]);
        } else if point.z != Fp::ZERO {
            if !self.validating {
                self.curve = curve.isogeny(point, DEGREES[primes[0]], &mut self.points);
            } else if !curve.multiply(point, primes).is_infinity() {
                return Break(None);
            }
            self.wanted.0[primes[0]] -= self.side;
        } else if !point.is_infinity() {
            // Nothing is known about this prime's share in the order of the waiting points.
            self.points.clear();
            self.parts.clear();
        }
        Continue(())
    }
}

/// Walk `at`, all at once.
pub fn walk_now(walks: Walks, at: usize) -> End {
    let mut lane = Lane::new(walks, at);
    loop {
        if let Break(end) = lane.step() {
            return end;
        }
    }
}

/// The step that takes the walks in turn, and at last gives their ends. `report` gets how many are done.
pub fn walk<'a>(walks: Walks<'a>, report: &'a dyn Fn(f64)) -> impl FnMut() -> Result<ControlFlow<Vec<End>>> + 'a {
    let (mut ends, mut current) = (Vec::new(), None);
    move || {
        let at = ends.len();
        if at == walks.curves().len() {
            return Ok(Break(std::mem::take(&mut ends)));
        }
        let lane = current.get_or_insert_with(|| Lane::new(walks, at));
        if let Break(end) = lane.step() {
            memory::grow(&mut ends, 1)?;
            ends.push(end);
            current = None;
        } else {
            report((at + 1) as f64 - f64::from(lane.wanted.isogenies()) / f64::from(walks.exponents(at).isogenies()));
        }
        Ok(Continue(()))
    }
}

/// The seconds that one product takes here, with its share of additions. It measures for a few milliseconds, which
/// even a browser's coarse clock resolves.
pub fn seconds_a_product() -> f64 {
    let (started, mut products) = (Instant::now(), 0.0);
    let mut point = XPoint { x: Fp::from(2), z: Fp::from(3) };
    while started.elapsed().as_millis() < 5 {
        point = std::hint::black_box((0..32).fold(point, |sum, _| sum.add(point, sum)));
        products += 32.0 * 6.0;
    }
    started.elapsed().as_secs_f64() / f64::max(products, 1.0)
}
