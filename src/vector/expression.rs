//! What a call asks for, before anything is computed.

use std::rc::Rc;

use super::elements::Vector;
use super::operation::Operation;
use crate::field::Prime;

/// A vector, or how to compute one. Its parts are all in one field.
pub enum Expression {
    Given(Vector),
    Apply { operation: Rc<dyn Operation>, inputs: Vec<Expression>, len: usize },
}

impl From<Vector> for Expression {
    fn from(vector: Vector) -> Expression {
        Expression::Given(vector)
    }
}

impl Expression {
    /// The result has `len` elements. No operation is run for an empty one.
    pub fn apply(operation: impl Operation + 'static, inputs: impl Into<Vec<Expression>>, len: usize) -> Expression {
        let inputs = inputs.into();
        match len {
            0 => Vector::new(inputs[0].prime(), "result", Vec::new()).into(),
            _ => Expression::Apply { operation: Rc::new(operation), inputs, len },
        }
    }

    pub fn prime(&self) -> Prime {
        self.given()[0].prime
    }

    /// The elements in the result.
    pub fn count(&self) -> usize {
        match self {
            Expression::Given(vector) => vector.len(),
            Expression::Apply { len, .. } => *len,
        }
    }

    pub(super) fn given(&self) -> Vec<&Vector> {
        match self {
            Expression::Given(vector) => vec![vector],
            Expression::Apply { inputs, .. } => inputs.iter().flat_map(Expression::given).collect(),
        }
    }
}
