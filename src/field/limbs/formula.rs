//! Sums of products, written like `fn chord(s: Fe, a: Fe) = s*s - 2*a`, that are reduced once at the end.

use super::body::{Column, Term, Val, add_term};
use super::bounds::Overflow;
use super::carry::{Writer, columns_of};
use super::layout::FeType;

pub struct Formula<'a> {
    pub name: &'a str,
    pub parameters: Vec<(&'a str, FeType)>,
    /// Each term's coefficient, and its one or two factors as places in `parameters`.
    pub terms: Vec<(i128, Vec<usize>)>,
}

impl<'a> Formula<'a> {
    pub fn parse(text: &'a str) -> Option<Formula<'a>> {
        let (name, rest) = text.trim().strip_prefix("fn ")?.split_once('(')?;
        let (list, sum) = rest.split_once(") = ")?;
        let parameter = |text: &'a str| match text.trim().split_once(": ")? {
            (name, "Fe") => Some((name, FeType::Fe)),
            (name, "Lazy") => Some((name, FeType::Lazy)),
            _ => None,
        };
        let parameters: Vec<_> = list.split(',').map(parameter).collect::<Option<_>>()?;
        let term = |text: &str| {
            let (mut coefficient, text) = text.trim().strip_prefix('-').map_or((1, text), |rest| (-1, rest));
            let mut factors = Vec::new();
            for factor in text.split('*').map(str::trim) {
                match factor.parse::<i16>() {
                    Ok(number) => coefficient *= i128::from(number),
                    Err(_) => factors.push(parameters.iter().position(|parameter| parameter.0 == factor)?),
                }
            }
            matches!(factors.len(), 1 | 2).then_some((coefficient, factors))
        };
        let terms = sum.replace(" - ", " + -").split('+').map(term).collect::<Option<_>>()?;
        Some(Formula { name, parameters, terms })
    }
}

impl Writer<'_> {
    /// The limbs of the WGSL value `name`.
    pub fn limbs(&self, name: &str, kind: FeType) -> Vec<Val> {
        (0..self.layout.count).map(|at| Val::new(format!("{name}.limb[{at}]"), self.layout.bounds(kind, at))).collect()
    }

    pub fn fits(&self, limbs: &[Val], kind: FeType) -> bool {
        let within = |(at, limb): (usize, &Val)| self.layout.bounds(kind, at).contains(limb.bounds);
        limbs.len() == self.layout.count && limbs.iter().enumerate().all(within)
    }

    /// Reduces one column for each limb to an `Fe`.
    pub fn reduce(&mut self, columns: Vec<Column>) -> Result<Vec<Val>, Overflow> {
        if !self.layout.montgomery {
            return self.fold(columns);
        }
        // A short top limb gives a rough quotient for a large value. A second one is small, and so is exact enough.
        let limbs = self.centre(columns, self.layout.digits())?;
        if self.fits(&limbs, FeType::Fe) { Ok(limbs) } else { self.centre(columns_of(&limbs), self.layout.digits()) }
    }

    pub fn evaluate(&mut self, formula: &Formula) -> Result<Vec<Val>, Overflow> {
        let inputs: Vec<Vec<Val>> = formula.parameters.iter().map(|&(name, kind)| self.limbs(name, kind)).collect();
        let divided = self.layout.montgomery && formula.terms.iter().any(|term| term.1.len() == 2);
        let mut columns = Vec::new();
        for (coefficient, factors) in &formula.terms {
            for (i, a) in inputs[factors[0]].iter().enumerate() {
                let Some(&other) = factors.get(1) else {
                    let place = if divided { i + self.layout.count } else { i };
                    add_term(&mut columns, place, Term::scaled(a, *coefficient));
                    continue;
                };
                let square = other == factors[0];
                for (j, b) in inputs[other].iter().enumerate().skip(if square { i } else { 0 }) {
                    let scale = if square && i != j { 2 * coefficient } else { *coefficient };
                    let a = if scale == 1 { a.clone() } else { self.body.sum(&[Term::scaled(a, scale)])? };
                    add_term(&mut columns, i + j, Term(a, b.clone()));
                }
            }
        }
        if !divided {
            return self.reduce(columns);
        }
        let quotient = self.divide_by_base(columns, self.layout.count)?;
        let limbs = self.normalize(&quotient, self.layout.digits())?;
        if self.fits(&limbs, FeType::Fe) { Ok(limbs) } else { self.reduce(columns_of(&limbs)) }
    }
}
