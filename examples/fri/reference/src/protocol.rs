//! What the prover and the verifier agree on: the proof and its transcript.

use serde_json::Value;
use twenty_first::prelude::*;

pub const BLOWUP: usize = 4;
pub const OFFSET: BFieldElement = BFieldElement::new(7);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub log_rows: u32,
    pub columns: usize,
    pub queries: usize,
}

/// The rows of one matrix at each query, one after another.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    pub root: Digest,
    pub values: Vec<BFieldElement>,
    pub authentication_structure: Vec<Digest>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub shape: Shape,
    /// What the last fold leaves.
    pub constant: XFieldElement,
    /// That of the extended trace, and then one for each fold.
    pub openings: Vec<Opening>,
}

fn list<T>(json: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(read).collect()
}

fn element(json: &Value) -> Option<BFieldElement> {
    json.as_str()?.parse().ok().filter(|&value| value < BFieldElement::P).map(BFieldElement::new)
}

fn digest(json: &Value) -> Option<Digest> {
    list(json, element)?.try_into().ok().map(Digest::new)
}

impl Proof {
    /// Reads what fri.mjs prints.
    pub fn parse(text: &str) -> Option<Proof> {
        let json: Value = serde_json::from_str(text).ok()?;
        let count = |name: &str, most: u64| json[name].as_u64().filter(|count| (1..=most).contains(count));
        let opening = |json: &Value| {
            let (root, values) = (digest(&json["root"])?, list(&json["values"], element)?);
            Some(Opening { root, values, authentication_structure: list(&json["authenticationStructure"], digest)? })
        };
        Some(Proof {
            shape: Shape {
                log_rows: count("logRows", 28)? as u32,
                columns: count("columns", 1 << 20)? as usize,
                queries: count("queries", 1 << 12)? as usize,
            },
            constant: XFieldElement::new(list(&json["constant"], element)?.try_into().ok()?),
            openings: list(&json["openings"], opening)?,
        })
    }
}

pub struct Transcript(Vec<BFieldElement>);

fn challenge(elements: &[BFieldElement]) -> XFieldElement {
    XFieldElement::new([elements[0], elements[1], elements[2]])
}

impl Transcript {
    pub fn new(Shape { log_rows, columns, queries }: Shape) -> Transcript {
        Transcript(bfe_vec![log_rows, columns as u64, queries as u64])
    }

    /// Gives the challenge that follows from `elements`.
    pub fn absorb(&mut self, elements: &[BFieldElement]) -> XFieldElement {
        self.0 = Tip5::hash_varlen(&[&self.0, elements].concat()).values().into();
        challenge(&self.0)
    }

    fn draw(&self, count: usize) -> impl Iterator<Item = Digest> {
        (0..count as u64).map(|at| Tip5::hash_varlen(&[&self.0[..], &[bfe!(at)]].concat()))
    }

    /// One for each column.
    pub fn weights(&self, columns: usize) -> Vec<XFieldElement> {
        self.draw(columns).map(|digest| challenge(&digest.values())).collect()
    }

    pub fn positions(&self, count: usize, size: usize) -> Vec<usize> {
        self.draw(count).map(|digest| (digest.values()[0].value() % size as u64) as usize).collect()
    }
}

/// The next codeword's value at x², from the values at x and −x.
pub fn fold([plus, minus]: [XFieldElement; 2], challenge: XFieldElement, x_inverse: BFieldElement) -> XFieldElement {
    const HALF: BFieldElement = BFieldElement::new(BFieldElement::P.div_ceil(2));
    (plus + minus + challenge * ((plus - minus) * x_inverse)) * HALF
}
