//! The body of one generated WGSL function. Every `i32` in it carries the interval that it lies in.

use super::bounds::{Bounds, Overflow};
use crate::wgsl::Statements;

/// A WGSL expression of type `i32`.
#[derive(Clone, Debug)]
pub struct Val {
    pub code: String,
    pub bounds: Bounds,
    /// Low bits that are known to be zero, which an `f32` need not hold.
    pub zeros: u32,
    /// For a carry that a sum takes in two `u32` pieces: a constant that goes first, and an expression that goes last.
    pieces: Option<[String; 2]>,
}

impl Val {
    pub fn new(code: impl Into<String>, bounds: Bounds) -> Val {
        Val { code: code.into(), bounds, zeros: 0, pieces: None }
    }

    pub fn constant(value: i128) -> Val {
        let code = if value < 0 { format!("({value})") } else { value.to_string() };
        Val { zeros: value.trailing_zeros().min(31), ..Val::new(code, Bounds::new(value, value)) }
    }

    /// `constant + rest` modulo 2^32, whose true value lies in `bounds`. A sum starts from the constant, which is then
    /// free, and adds the rest last, so that its products need not wait for it.
    pub fn late(constant: u32, rest: String, bounds: Bounds) -> Result<Val, Overflow> {
        let code = format!("i32({constant}u + {rest})");
        Ok(Val { pieces: Some([format!("{constant}u"), rest]), ..Val::new(code, bounds.of_i32()?) })
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.bounds.lo == self.bounds.hi).then_some(self.bounds.lo)
    }
}

/// One product in a column's sum.
#[derive(Clone, Debug)]
pub struct Term(pub Val, pub Val);

impl Term {
    pub fn of(value: &Val) -> Term {
        Term::scaled(value, 1)
    }

    pub fn scaled(value: &Val, factor: i128) -> Term {
        Term(value.clone(), Val::constant(factor))
    }

    pub fn bounds(&self) -> Bounds {
        self.0.bounds.times(self.1.bounds)
    }
}

/// The terms that share one power of the limb base.
pub type Column = Vec<Term>;

pub fn bounds_of<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Bounds {
    terms.into_iter().fold(Bounds::new(0, 0), |sum, term| sum.plus(term.bounds()))
}

/// Adds `term` to column `index`, growing the list as needed.
pub fn add_term(columns: &mut Vec<Column>, index: usize, term: Term) {
    if term.bounds().magnitude() != 0 {
        columns.resize(columns.len().max(index + 1), Column::new());
        columns[index].push(term);
    }
}

pub struct Body {
    pub statements: Statements,
    /// Whether columns are written so that several can be summed at once. Compilers keep much of the order that they
    /// are given, and this one is quicker if there are registers to spare, which Montgomery's products do not leave.
    /// On an H100 it gains the kangaroo a tenth, and would cost Pedersen and CSIDH a sixth. Interleaving the products of
    /// neighbouring columns gains nothing.
    pub overlaps: bool,
}

impl Body {
    pub fn new(overlaps: bool) -> Body {
        Body { statements: Statements::default(), overlaps }
    }

    pub fn name(&mut self, expression: String) -> String {
        self.statements.name(expression).to_string()
    }

    /// Names an expression whose true value lies in `bounds`. No `i32` operation in it may overflow.
    pub fn value(&mut self, expression: String, bounds: Bounds) -> Result<Val, Overflow> {
        Ok(Val::new(self.name(expression), bounds.of_i32()?))
    }

    /// `value` modulo 2^32, as a `u32`. All that wraps is of that type, since Metal leaves an `i32` overflow undefined.
    pub fn word(&mut self, value: &Val) -> String {
        match value.as_constant() {
            Some(constant) => format!("{}u", constant as u32),
            None => self.name(format!("u32({})", value.code)),
        }
    }

    /// The low 32 bits of a column's sum, as a `u32`.
    pub fn low_word(&mut self, column: &[Term]) -> String {
        let (mut terms, mut last) = (Vec::new(), Vec::new());
        for Term(a, b) in column {
            match (&a.pieces, b.as_constant()) {
                (Some([constant, rest]), Some(1)) => {
                    terms.insert(0, constant.clone());
                    last.push(rest.clone());
                }
                (None, Some(1)) => terms.push(self.word(a)),
                _ => terms.push(format!("{} * {}", self.word(a), self.word(b))),
            }
        }
        terms.append(&mut last);
        self.name(if terms.is_empty() { "0u".into() } else { terms.join(" + ") })
    }

    /// The sum of a column that fits an `i32`.
    pub fn sum(&mut self, column: &[Term]) -> Result<Val, Overflow> {
        let word = self.low_word(column);
        let sum = self.value(format!("i32({word})"), bounds_of(column))?;
        let zeros = column.iter().map(|term| term.0.zeros + term.1.zeros).min().unwrap_or(0).min(31);
        Ok(Val { zeros, ..sum })
    }
}
