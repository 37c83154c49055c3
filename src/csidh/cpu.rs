//! The CPU twin of `shaders/csidh/`: the same walk, written plainly.

use web_time::Instant;

use super::params::{DEGREES, DEPTH, PRIMES, SPLIT_WEIGHT, chain};
use super::{Curve, End, Exponents, Walks};
use crate::error::Result;
use crate::field::Prime;
use crate::field::cpu::{Csidh512 as Fp, Field};
use crate::run::Control;

/// A point of the curve or of its twist, by its x coordinate x/z alone.
///
/// An addition whose difference has order 1 or 2 gives (0 : 0), and so does all that follows from it. Every other
/// result is right.
#[derive(Clone, Copy)]
struct Point {
    x: Fp,
    z: Fp,
}

impl Point {
    fn is_infinity(self) -> bool {
        self.z == Fp::ZERO && self.x != Fp::ZERO
    }

    /// 2(x₁x₂ - z₁z₂) and 2(z₁x₂ - x₁z₂), from which additions and isogenies are both built.
    fn cross(self, other: Point) -> Point {
        let (u, v) = ((self.x + self.z) * (other.x - other.z), (self.x - self.z) * (other.x + other.z));
        Point { x: u + v, z: u - v }
    }

    fn add(self, other: Point, difference: Point) -> Point {
        let cross = self.cross(other);
        Point { x: difference.z * cross.x.square(), z: difference.x * cross.z.square() }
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

    fn double(self, point: Point) -> Point {
        let (plus, minus) = ((point.x + point.z).square(), (point.x - point.z).square());
        Point { x: (self.a - self.d) * plus * minus, z: (plus - minus) * (self.a * plus - self.d * minus) }
    }

    /// `point` times the degree of each of `primes`.
    fn multiply(self, point: Point, primes: &[usize]) -> Point {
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
    fn isogeny(self, kernel: Point, degree: u32, points: &mut [Point]) -> Edwards {
        let (mut plus, mut minus) = (Fp::ONE, Fp::ONE);
        let mut factors = vec![Point { x: Fp::ONE, z: Fp::ONE }; points.len()];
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
                *factor = Point { x: factor.x * cross.x, z: factor.z * cross.z };
            }
        }
        for (point, factor) in points.iter_mut().zip(factors) {
            *point = Point { x: point.x * factor.x.square(), z: point.z * factor.z.square() };
        }
        let scale = |coefficient: Fp, product: Fp| coefficient.pow(&degree.into()) * product.square().square().square();
        Edwards { a: scale(self.a, plus), d: scale(self.d, minus) }
    }
}

/// 1 if `double`, which is twice some point, lies on the curve, -1 if on the twist, and 0 if it has order 1 or 2.
fn side(double: Point) -> i8 {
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

/// One walk. `advanced` is called for each point of a wanted order.
async fn walk(
    start: &Curve,
    mut wanted: Exponents,
    validating: bool,
    control: &Control,
    advanced: &mut dyn FnMut(),
) -> Result<End> {
    let mut curve = Edwards::new(start);
    let mut x = Fp::ONE;
    while wanted.isogenies() > 0 {
        control.breathe().await?;
        x += Fp::ONE;
        let point = curve.double(curve.double(Point { x, z: Fp::ONE }));
        let side = if validating { 1 } else { side(point) };
        let (chosen, others): (Vec<usize>, Vec<usize>) = (0..PRIMES).partition(|&at| wanted.0[at].signum() * side > 0);
        if chosen.is_empty() {
            continue;
        }

        // The order of each point divides the product of its primes.
        let (mut points, mut primes_of) = (vec![curve.multiply(point, &others)], vec![&chosen[..]]);
        while let (Some(point), Some(primes)) = (points.pop(), primes_of.pop()) {
            control.breathe().await?;
            let &[prime] = primes else {
                let (first, rest) = primes.split_at(split(primes, points.len()));
                // In an action, the isogenies of the first primes take them out of the waiting point's order.
                points.push(if validating { curve.multiply(point, first) } else { point });
                points.push(curve.multiply(point, rest));
                primes_of.extend([rest, first]);
                continue;
            };
            if point.is_infinity() {
                continue;
            } else if point.z == Fp::ZERO {
                // Nothing is known about this prime's share in the order of the waiting points.
                break;
            } else if !validating {
                curve = curve.isogeny(point, DEGREES[prime], &mut points);
            } else if !curve.multiply(point, primes).is_infinity() {
                return Ok(None);
            }
            wanted.0[prime] -= side;
            advanced();
        }
    }
    Ok(Some(if validating { *start } else { curve.to_curve() }))
}

/// Runs the walks in turn. `report` gets how many are done.
pub async fn run(walks: Walks<'_>, control: &Control, report: &dyn Fn(f64)) -> Result<Vec<End>> {
    let mut ends = Vec::new();
    for (at, curve) in walks.curves().iter().enumerate() {
        let (wanted, mut done) = (*walks.exponents(at), at as f64);
        let mut advanced = || {
            done += 1.0 / f64::from(wanted.isogenies());
            report(done.min(at as f64 + 1.0));
        };
        control.breathe().await?;
        ends.push(walk(curve, wanted, walks.is_validation(), control, &mut advanced).await?);
    }
    Ok(ends)
}

/// The seconds that one product takes here, with its share of additions. It measures for a few milliseconds, which
/// even a browser's coarse clock resolves.
pub fn seconds_a_product() -> f64 {
    let (started, mut products) = (Instant::now(), 0.0);
    let mut point = Point { x: Fp::from(2), z: Fp::from(3) };
    while started.elapsed().as_millis() < 5 {
        point = std::hint::black_box((0..32).fold(point, |sum, _| sum.add(point, sum)));
        products += 32.0 * 6.0;
    }
    started.elapsed().as_secs_f64() / f64::max(products, 1.0)
}
