//! A caller's expression, such as `a*b + 3*c^2 - d`, and the programs that compute it.

use num_bigint::BigUint;

use super::arithmetic::reduced_exponent;
use super::program::{MOST_SOURCES, Operator, Program, Source, Term};
use super::{Expression, Vector};
use crate::error::{Error, Result};
use crate::field::Prime;

const MOST_CHARACTERS: usize = 1 << 16;
const MOST_OPERANDS: usize = 1024;
const MOST_BRACKETS: usize = 64;
/// The most sums and products for one element, with those of its powers.
const MOST_STEPS: usize = 1 << 14;
/// Of a name or an integer.
const LONGEST_WORD: usize = 1024;

struct Parser<'a> {
    prime: Prime,
    text: &'a str,
    rest: &'a str,
    /// Gives the term that a name stands for.
    names: &'a mut dyn FnMut(&str) -> Result<Term>,
    operands: usize,
    brackets: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// Says that `wanted` should come next.
    fn expected(&self, wanted: &str) -> Error {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        let found =
            self.rest.chars().next().map_or("ends".into(), |next| format!("has {next:?} at character {column}"));
        Error::invalid("expression", format!("{found}, where {wanted} should be. Use names, integers and + - * ^ ( )."))
    }

    fn sum(&mut self) -> Result<Term> {
        let mut sum = self.product()?;
        loop {
            let operator = match () {
                _ if self.take('+') => Operator::Add,
                _ if self.take('-') => Operator::Subtract,
                _ => return Ok(sum),
            };
            sum = sum.combine(operator, self.product()?);
        }
    }

    fn product(&mut self) -> Result<Term> {
        let mut product = self.power()?;
        while self.take('*') {
            product = product * self.power()?;
        }
        Ok(product)
    }

    /// A sign binds less tightly than `^`: −a² is −(a²).
    fn power(&mut self) -> Result<Term> {
        let is_negated = !self.take('+') && self.take('-');
        let mut power = self.operand()?;
        if self.take('^') {
            let before = self.rest.trim_start();
            let Ok(Term::Constant(exponent)) = self.operand() else {
                self.rest = before;
                return Err(self.expected("an exponent, which is an integer of 0 or more,"));
            };
            power = power.pow(reduced_exponent(self.prime, &exponent));
            if self.take('^') {
                return Err(Error::invalid("expression", "has a power of a power, which is ambiguous. Add brackets."));
            }
        }
        Ok(if is_negated { Term::from(0u8) - power } else { power })
    }

    fn operand(&mut self) -> Result<Term> {
        let past =
            |most: usize, what: &str| Error::limit("expression", format!("has more than {most} {what}. Split it."));
        if self.take('(') {
            self.brackets += 1;
            let inner =
                if self.brackets > MOST_BRACKETS { Err(past(MOST_BRACKETS, "open brackets")) } else { self.sum() }?;
            self.brackets -= 1;
            return if self.take(')') { Ok(inner) } else { Err(self.expected("an operator or )")) };
        }
        let end = self.rest.find(|next: char| !next.is_ascii_alphanumeric() && !"_$".contains(next));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.operands += 1;
        let term = match word.as_bytes() {
            _ if self.operands > MOST_OPERANDS => Err(past(MOST_OPERANDS, "names and integers")),
            _ if word.len() > LONGEST_WORD => Err(past(LONGEST_WORD, "characters in a name or an integer")),
            [] => Err(self.expected("a name, an integer or (")),
            [b'0'..=b'9', ..] => {
                let digits = word.strip_suffix('n').unwrap_or(word);
                let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
                let unread =
                    || Error::invalid("expression", format!("has {word}, which is no integer. A product needs a *."));
                BigUint::parse_bytes(digits.as_bytes(), radix).map(Term::from).ok_or_else(unread)
            }
            _ => (self.names)(word),
        };
        self.rest = rest;
        term
    }
}

/// Reads `text`. `names` gives a constant, or the first element of the source that is labelled with a vector's place.
pub fn parse(prime: Prime, text: &str, names: &mut dyn FnMut(&str) -> Result<Term>) -> Result<Term> {
    if text.len() > MOST_CHARACTERS {
        return Err(Error::limit("expression", format!("has more than {MOST_CHARACTERS} characters. Split it.")));
    }
    let mut parser = Parser { prime, text, rest: text, names, operands: 0, brackets: 0 };
    let term = parser.sum()?;
    if !parser.rest.is_empty() {
        return Err(parser.expected("an operator"));
    }
    if term.size() > MOST_STEPS {
        return Err(Error::limit("expression", format!("takes more than {MOST_STEPS} products an element. Split it.")));
    }
    Ok(term)
}

/// Cuts a term into programs that each read no more vectors than a kernel can.
struct Splitter<'a> {
    vectors: &'a [Vector],
    /// The parts that have been cut off and not yet used. Their labels follow those of the vectors.
    parts: Vec<Option<Expression>>,
}

/// A term, and the labels of what it reads.
type Reading = (Term, Vec<usize>);

impl Splitter<'_> {
    fn program(&mut self, (term, mut labels): Reading) -> Expression {
        labels.extend(labels.is_empty().then_some(0));
        let sources = labels.iter().enumerate().map(|(input, &label)| Source { label, ..Source::of(input, 1) });
        let program = Program::new(sources.collect::<Vec<_>>(), self.vectors[0].len());
        let input = |&label: &usize| match label.checked_sub(self.vectors.len()) {
            Some(part) => self.parts[part].take().expect("a part is used once"),
            None => self.vectors[label].clone().into(),
        };
        program.giving(vec![term], labels.iter().map(input).collect::<Vec<_>>())
    }

    fn split(&mut self, term: &Term) -> Reading {
        match term {
            Term::Element { label, .. } => (term.clone(), vec![*label]),
            Term::Power(power) => {
                let (base, labels) = self.split(&power.0);
                (base.pow(power.1.clone()), labels)
            }
            Term::Binary(operator, sides, _) => {
                let mut sides = [self.split(&sides[0]), self.split(&sides[1])];
                loop {
                    let mut labels = sides[0].1.clone();
                    labels.extend(sides[1].1.iter().filter(|label| !sides[0].1.contains(label)));
                    if labels.len() <= MOST_SOURCES {
                        let [(left, _), (right, _)] = sides;
                        return (left.combine(*operator, right), labels);
                    }
                    let (wider, label) =
                        (usize::from(sides[1].1.len() > sides[0].1.len()), self.vectors.len() + self.parts.len());
                    let part = self
                        .program(std::mem::replace(&mut sides[wider], (Term::Element { label, lane: 0 }, vec![label])));
                    self.parts.push(Some(part));
                }
            }
            _ => (term.clone(), Vec::new()),
        }
    }
}

/// `term` for each index of `vectors`, of which there is at least one, and which have one length.
pub fn map(term: &Term, vectors: &[Vector]) -> Expression {
    let mut splitter = Splitter { vectors, parts: Vec::new() };
    let whole = splitter.split(term);
    splitter.program(whole)
}
