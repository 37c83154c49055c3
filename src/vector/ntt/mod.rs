//! The number-theoretic transform of any field, in natural order, and polynomial products.

mod passes;
mod shader;
mod twin;

use std::rc::Rc;

use num_bigint::BigUint;
use num_traits::{One, Zero};

pub use self::shader::SHADER;
use super::elementwise::Elementwise;
use super::{Expression, Operation, Planner, Resident, Shader, Spot, Twin, Vector, max_length};
use crate::error::{Error, Result};
use crate::field::{Prime, Roots};

/// Transforms of 2^`bits` elements each, of inputs that are padded with zeros.
pub struct Ntt {
    roots: Rc<Roots>,
    inverse: bool,
    offset: BigUint,
    bits: u32,
    columns: usize,
    /// The results to keep. Only a single column may be cut short.
    kept: usize,
    /// For a trial, which has to take several passes over few elements.
    most_stages: u32,
}

impl Ntt {
    fn new(roots: &Rc<Roots>, inverse: bool, offset: BigUint, bits: u32, columns: usize) -> Ntt {
        Ntt { roots: roots.clone(), inverse, offset, bits, columns, kept: columns << bits, most_stages: u32::MAX }
    }

    /// The first term and the ratio of the series that multiplies the coefficients: before the forward transform, and
    /// after the inverse.
    fn weights(&self) -> [BigUint; 2] {
        if !self.inverse {
            return [BigUint::one(), self.offset.clone()];
        }
        let modulus = self.roots.prime.modulus();
        [&modulus - ((&modulus - 1u8) >> self.bits), self.offset.modinv(&modulus).expect("the offset is not zero")]
    }

    pub fn of(self, values: Expression) -> Expression {
        let len = self.kept;
        Expression::apply(self, [values], len)
    }
}

impl Operation for Ntt {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn room(&self, _: usize) -> usize {
        self.columns << self.bits
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        self.passes(planner, &inputs[0], output);
    }

    fn twin<'a>(&'a self, _: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        self.sweeps(inputs[0])
    }

    fn spot(&self, _: usize, lengths: &[usize]) -> Option<Spot> {
        Spot::whole(self.kept, lengths)
    }
}

#[derive(Clone, Default)]
pub struct Transform {
    /// From values to coefficients.
    pub inverse: bool,
    /// The points are this times the powers of the root.
    pub offset: Option<BigUint>,
    /// The number of points, if there are more than coefficients.
    pub size: Option<u64>,
    /// The equal runs that are each transformed by themselves.
    pub columns: Option<u64>,
}

/// The offset of a coset.
pub fn coset(offset: Option<BigUint>) -> Result<BigUint> {
    if offset.as_ref().is_some_and(Zero::is_zero) {
        return Err(Error::invalid("offset", "is 0, which makes all the points the same. Give any other element."));
    }
    Ok(offset.unwrap_or_else(BigUint::one))
}

impl Transform {
    /// The operation on `values`, in which each column has `planes` runs: one for each coordinate of an extension.
    pub fn checked(self, roots: &Rc<Roots>, values: &Vector, planes: usize) -> Result<Ntt> {
        let (offset, columns, all) = (coset(self.offset)?, self.columns.unwrap_or(1), values.len() / planes);
        if !(all as u64).is_multiple_of(columns) {
            let problem =
                format!("is {columns}, but {} has the length {all}. Give a number that divides it.", values.name);
            return Err(Error::invalid("columns", problem));
        }
        let (count, most) = ((all as u64 / columns) as usize, (max_length(roots.prime) / planes) as u64 / columns);
        if let Some(size) = self.size.filter(|&size| size > most) {
            let each = if columns > 1 { format!(" for each of {columns} columns") } else { String::new() };
            return Err(Error::limit("size", format!("is {size}. Give at most {most}{each}.")));
        }
        let size = match self.size.map(|size| size as usize) {
            None if count == 0 => return Ok(Ntt::new(roots, false, offset, 0, 0)),
            None if count.is_power_of_two() => count,
            None => {
                let has = if columns > 1 { "has columns of" } else { "has" };
                let mend = match self.inverse {
                    true => "Give a value for each point".into(),
                    false => format!("Set size to {} to pad it", count.next_power_of_two()),
                };
                let problem = format!("{has} the length {count}, which is no power of two. {mend}.");
                return Err(Error::invalid(values.name, problem));
            }
            Some(size) if self.inverse && size != count => {
                return Err(Error::invalid("size", "pads coefficients, which an inverse is not given. Leave it out."));
            }
            Some(size) if size.is_power_of_two() && size >= count => size,
            Some(size) => {
                return Err(Error::invalid("size", format!("is {size}. Give a power of two of at least {count}.")));
            }
        };
        roots.check(if self.size.is_some() { "size" } else { values.name }, size.ilog2())?;
        Ok(Ntt::new(roots, self.inverse, offset, size.ilog2(), columns as usize * planes))
    }
}

pub fn ntt(roots: &Rc<Roots>, values: Vector, transform: Transform) -> Result<Expression> {
    Ok(transform.checked(roots, &values, 1)?.of(values.into()))
}

/// The product of two polynomials. Coefficients go from the constant term up.
pub fn multiply_polynomials(roots: &Rc<Roots>, a: Vector, b: Vector) -> Result<Expression> {
    if a.is_empty() || b.is_empty() {
        return Ok(if a.is_empty() { a } else { b }.into());
    }
    let (count, most) = (a.len() + b.len() - 1, 1 << max_length(roots.prime).ilog2());
    if count > most {
        return Err(Error::limit(b.name, format!("makes a product of {count} coefficients. Keep it to {most}.")));
    }
    let size = count.next_power_of_two();
    roots.check(&format!("{} makes a product of {count} coefficients. That", b.name), size.ilog2())?;
    let transform = |inverse| Ntt::new(roots, inverse, BigUint::one(), size.ilog2(), 1);
    let values = [a, b].map(|factor| transform(false).of(factor.into()));
    Ok(Ntt { kept: count, ..transform(true) }.of(Expression::apply(Elementwise::Multiply, values, size)))
}
