//! Extension fields and FRI's folding, as programs on vectors of the prime field.

use std::rc::Rc;

use num_bigint::BigUint;
use num_traits::One;

use super::arithmetic::{Elementwise, as_long};
use super::moves::transpose;
use super::ntt::{Transform, coset};
use super::program::{Operator, Program, Source, Term};
use super::{Expression, Vector};
use crate::error::{Error, Result};
use crate::field::{Arithmetic, Prime, Roots};

/// The coefficients that one thread takes when it evaluates a polynomial.
const RUN: usize = 16;

/// An element's coordinates, from the lowest power up.
pub type Coordinates = Vec<BigUint>;

/// The right operand of a sum or product.
pub enum Partner {
    Vector(Vector),
    /// One element for all.
    Single(Coordinates),
}

/// Polynomials in x over a prime field, modulo an irreducible one. Each `degree` neighbours of a vector are an element.
pub struct Extension {
    pub roots: Rc<Roots>,
    modulus: BigUint,
    /// The coordinates of x^degree.
    wrap: &'static [i8],
}

impl Extension {
    /// The prime field itself, with the degree 1.
    pub fn trivial(roots: &Rc<Roots>) -> Extension {
        Extension { roots: roots.clone(), modulus: roots.prime.modulus(), wrap: &[0] }
    }

    /// That of twenty-first for Goldilocks, and those of Plonky3 for BabyBear and KoalaBear.
    pub fn usual(roots: &Rc<Roots>) -> Option<Extension> {
        let wrap: &[i8] = match roots.prime {
            Prime::Goldilocks => &[-1, 1, 0],
            Prime::BabyBear => &[11, 0, 0, 0],
            Prime::KoalaBear => &[3, 0, 0, 0],
            _ => return None,
        };
        Some(Extension { wrap, ..Extension::trivial(roots) })
    }

    pub fn degree(&self) -> usize {
        self.wrap.len()
    }

    /// An element of the prime field.
    pub fn embed(&self, value: BigUint) -> Coordinates {
        let mut coordinates = vec![value];
        coordinates.resize(self.degree(), BigUint::ZERO);
        coordinates
    }

    /// The elements in `vector`.
    fn count(&self, vector: &Vector) -> Result<usize> {
        let (len, degree) = (vector.len(), self.degree());
        if len.is_multiple_of(degree) {
            return Ok(len / degree);
        }
        Err(Error::invalid(vector.name, format!("has the length {len}. Give {degree} coordinates for each element.")))
    }

    /// The images of 1, x, x², … under the product with `factor`.
    fn matrix(&self, factor: &[BigUint]) -> Vec<Coordinates> {
        let times_x = |element: &Coordinates| {
            let (top, rest) = element.split_last()?;
            let wrapped =
                |&times: &i8| if times < 0 { &self.modulus - top } else { top.clone() } * times.unsigned_abs();
            let shifted = [&BigUint::ZERO].into_iter().chain(rest);
            Some(self.wrap.iter().map(wrapped).zip(shifted).map(|(a, b)| (a + b) % &self.modulus).collect())
        };
        std::iter::successors(Some(factor.to_vec()), times_x).take(self.degree()).collect()
    }

    fn times(&self, matrix: &[Coordinates], element: &[BigUint]) -> Coordinates {
        let add = |sum: BigUint, term: BigUint| (sum + term) % &self.modulus;
        let coordinate =
            |at| matrix.iter().zip(element).map(|(image, factor)| &image[at] * factor).fold(BigUint::ZERO, add);
        (0..self.degree()).map(coordinate).collect()
    }

    /// The linear map that takes each of `terms` to its image in `matrix`.
    fn linear(&self, matrix: &[Coordinates], terms: &[Term]) -> Vec<Term> {
        let coordinate = |at: usize| {
            let products = matrix.iter().zip(terms).map(|(image, term)| term.clone() * image[at].clone().into());
            products.fold(Term::from(0u8), |sum, product| sum + product)
        };
        (0..self.degree()).map(coordinate).collect()
    }

    fn product(&self, a: &[Term], b: &[Term]) -> Vec<Term> {
        let (degree, mut columns) = (self.degree(), vec![Term::from(0u8); 2 * self.degree() - 1]);
        for (i, j) in (0..degree * degree).map(|at| (at / degree, at % degree)) {
            columns[i + j] = columns[i + j].clone() + a[i].clone() * b[j].clone();
        }
        while columns.len() > degree {
            let (top, first) = (columns.remove(columns.len() - 1), columns.len() - degree);
            for (column, &times) in columns[first..].iter_mut().zip(self.wrap) {
                let operator = if times < 0 { Operator::Subtract } else { Operator::Add };
                *column = column.clone().combine(operator, top.clone() * times.unsigned_abs().into());
            }
        }
        columns
    }

    pub fn binary(&self, operator: Operator, a: Vector, b: Partner) -> Result<Expression> {
        let (degree, left) = (self.degree(), Term::lanes(0, self.degree()));
        let mut program = Program::new([Source::of(0, degree)], self.count(&a)?);
        let (right, inputs) = match b {
            Partner::Single(b) if operator == Operator::Multiply => {
                return Ok(program.giving(self.linear(&self.matrix(&b), &left), [a.into()]));
            }
            Partner::Single(b) => (b.into_iter().map(Term::from).collect(), vec![a.into()]),
            Partner::Vector(b) => {
                as_long((a.name, &a), (b.name, &b), "")?;
                program.sources.push(Source::of(1, degree));
                (Term::lanes(1, degree), vec![a.into(), b.into()])
            }
        };
        let outputs = match operator {
            Operator::Multiply => self.product(&left, &right),
            _ => left.into_iter().zip(right).map(|(a, b)| a.combine(operator, b)).collect(),
        };
        Ok(program.giving(outputs, inputs))
    }

    /// 1/a is the product of a's other conjugates, over the norm, which lies in the prime field.
    pub fn invert(&self, a: Vector, or_zero: bool) -> Result<Expression> {
        let (degree, count, one) = (self.degree(), self.count(&a)?, self.embed(BigUint::one()));
        let (element, by_x) = (Term::lanes(0, degree), self.matrix(&self.matrix(&one)[1]));
        let mut image = one.clone();
        for bit in (0..self.modulus.bits()).rev() {
            image = self.times(&self.matrix(&image), &image);
            image = if self.modulus.bit(bit) { self.times(&by_x, &image) } else { image };
        }
        // Frobenius' map takes x to x^p, and so each power of x to a power of that.
        let by_image = self.matrix(&image);
        let next = |power: &Coordinates| Some(self.times(&by_image, power));
        let frobenius: Vec<_> = std::iter::successors(Some(one), next).take(degree).collect();

        let mut program = Program::new([Source::of(0, degree)], count);
        let (mut matrix, mut others) = (frobenius.clone(), self.linear(&frobenius, &element));
        for _ in 2..degree {
            matrix = matrix.iter().map(|image| self.times(&frobenius, image)).collect();
            others = program.keep(self.product(&others, &self.linear(&matrix, &element)));
        }
        let norms = program.clone().giving(self.product(&others, &element)[..1].to_vec(), [a.clone().into()]);
        let inverses = Expression::apply(Elementwise::Invert { or_zero }, [norms], count);
        program.sources.push(Source::of(1, 1));
        let outputs = others.into_iter().map(|other| other * Term::Element { label: 1, lane: 0 }).collect();
        Ok(program.giving(outputs, [a.into(), inverses]))
    }

    /// The value at `point` of the polynomial with these coefficients. Each pass shortens it to one in a power of `point`.
    pub fn evaluate(&self, mut coefficients: Expression, point: Coordinates) -> Expression {
        let (degree, mut by_point) = (self.degree(), self.matrix(&point));
        if coefficients.count() == 0 {
            return Vector::new(self.roots.prime, "result", vec![0; degree * self.roots.prime.words()]).into();
        }
        while coefficients.count() > degree {
            let (mut power, mut matrix) = (self.embed(BigUint::one()), Vec::new());
            for _ in 0..RUN {
                matrix.extend(self.matrix(&power));
                power = self.times(&by_point, &power);
            }
            let program = Program::new([Source::of(0, RUN * degree)], coefficients.count().div_ceil(RUN * degree));
            coefficients = program.giving(self.linear(&matrix, &Term::lanes(0, RUN * degree)), [coefficients]);
            by_point = self.matrix(&power);
        }
        coefficients
    }

    /// `vector`, if it holds whole elements.
    pub fn whole(&self, vector: Vector) -> Result<Expression> {
        self.count(&vector).map(|_| vector.into())
    }

    /// The roots lie in the prime field, so each coordinate has a transform of its own.
    pub fn ntt(&self, values: Vector, transform: Transform) -> Result<Expression> {
        let count = self.count(&values)?;
        let ntt = transform.checked(&self.roots, &values, self.degree())?;
        Ok(transpose(ntt.of(transpose(values.into(), count)), self.degree()))
    }

    /// One round of FRI: the values of half the degree's polynomial, on the squares of the points.
    pub fn fold(&self, values: Vector, challenge: &[BigUint], offset: Option<BigUint>) -> Result<Expression> {
        let (degree, count, offset) = (self.degree(), self.count(&values)?, coset(offset)?);
        if count == 0 {
            return Ok(values.into());
        }
        if count == 1 || !count.is_power_of_two() {
            let elements = if count == 1 { "1 element".into() } else { format!("{count} elements") };
            return Err(Error::invalid(values.name, format!("has {elements}. Give a power of two of at least 2.")));
        }
        self.roots.check(values.name, count.ilog2())?;
        let inverse = |value: BigUint| value.modinv(&self.modulus).expect("it is not zero");
        let (first, ratio) = (inverse(offset * 2u8), inverse(self.roots.root(count.ilog2())));
        let upper = Source { label: 1, start: values.len() / 2, ..Source::of(0, degree) };
        let mut program = Program::new([Source::of(0, degree), upper], count / 2);

        let weight =
            program.keep(vec![Term::series(&Arithmetic::new(self.roots.prime), &first, &ratio, count.ilog2() - 1)]);
        let pairs = || Term::lanes(0, degree).into_iter().zip(Term::lanes(1, degree));
        let odd = program.keep(pairs().map(|(low, high)| (low - high) * weight[0].clone()).collect());
        let half = Term::from((&self.modulus >> 1u8) + 1u8);
        let even = pairs().map(|(low, high)| (low + high) * half.clone());
        let outputs = even.zip(self.linear(&self.matrix(challenge), &odd)).map(|(even, odd)| even + odd).collect();
        Ok(program.giving(outputs, [values.into()]))
    }
}
