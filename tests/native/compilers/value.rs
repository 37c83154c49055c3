//! WGSL's values and operators. An `i32` that overflows is a failure, as Metal leaves it undefined.

use naga::{BinaryOperator as Op, MathFunction, ScalarKind};

use super::float::{Compiler, Float, POINT};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    I32(i32),
    U32(u32),
    F32(Float),
    /// A vector, an array or a struct.
    List(Vec<Value>),
    /// A variable's number, and the indices into it.
    Pointer(usize, Vec<usize>),
}

use Value::{Bool, F32, I32, List, U32};

pub fn float(value: f32) -> Value {
    F32(vec![(f64::from(value) * 2f64.powi(POINT as i32)) as i128])
}

/// Applies `scalar` to each component. A scalar beside a vector goes with all of its components.
pub fn each(values: &[&Value], scalar: &impl Fn(&[&Value]) -> Value) -> Value {
    let length = values.iter().find_map(|value| if let List(items) = value { Some(items.len()) } else { None });
    let Some(length) = length else { return scalar(values) };
    let component = |at| values.iter().map(|&value| if let List(items) = value { &items[at] } else { value }).collect();
    List((0..length).map(component).map(|parts: Vec<&Value>| scalar(&parts)).collect())
}

impl Value {
    pub fn integer(&self) -> i128 {
        match *self {
            Bool(value) => value.into(),
            I32(value) => value.into(),
            U32(value) => value.into(),
            _ => panic!("{self:?} is no integer"),
        }
    }

    pub fn items(&self) -> &[Value] {
        if let List(items) = self { items } else { panic!("{self:?} has no items") }
    }

    /// `value`, in the type of `self`.
    fn with(&self, value: i128) -> Value {
        match self {
            Bool(_) => Bool(value & 1 != 0),
            I32(_) => I32(value.try_into().expect("no i32 overflows")),
            _ => U32(value as u32),
        }
    }

    pub fn negated(&self) -> Value {
        if let F32(terms) = self { F32(terms.iter().map(|term| -term).collect()) } else { self.with(-self.integer()) }
    }

    pub fn inverted(&self) -> Value {
        self.with(!self.integer())
    }
}

impl Compiler {
    pub fn binary(self, op: Op, left: &Value, right: &Value) -> Value {
        match (op, left, right) {
            (Op::Add, F32(a), F32(b)) => return F32(self.add(a.clone(), b)),
            (Op::Subtract, F32(_), _) => return self.binary(Op::Add, left, &right.negated()),
            (Op::Multiply, F32(a), F32(b)) => return F32(self.multiply(a, b)),
            _ => {}
        }
        let (a, b) = (left.integer(), right.integer());
        match op {
            Op::Add => left.with(a + b),
            Op::Subtract => left.with(a - b),
            Op::Multiply => left.with(a * b),
            Op::Divide => left.with(a / b),
            Op::And | Op::LogicalAnd => left.with(a & b),
            Op::InclusiveOr | Op::LogicalOr => left.with(a | b),
            Op::ShiftRight => left.with(a >> b),
            Op::ShiftLeft if a >= 0 => left.with(a << b),
            Op::Equal => Bool(a == b),
            Op::NotEqual => Bool(a != b),
            Op::Less => Bool(a < b),
            Op::LessEqual => Bool(a <= b),
            _ => panic!("{a} {op:?} {b} is undefined, or unknown here"),
        }
    }

    /// A conversion, or else a `bitcast`.
    pub fn cast(self, value: &Value, to: ScalarKind, converts: bool) -> Value {
        let integer = match value {
            F32(_) if to == ScalarKind::Float => return value.clone(),
            F32(terms) if converts => I32(0).with(self.settle(terms.clone()) / (1 << POINT)).integer(),
            F32(terms) => (self.settle(terms.clone()) as f32 / 2f32.powi(POINT as i32)).to_bits().into(),
            _ => value.integer(),
        };
        match to {
            ScalarKind::Float => F32(vec![self.round(integer << POINT)]),
            ScalarKind::Sint => I32(integer as i32),
            _ => U32(integer as u32),
        }
    }

    pub fn math(self, function: MathFunction, arguments: &[&Value]) -> Value {
        match (function, arguments) {
            (MathFunction::Fma, [F32(a), F32(b), F32(c)]) => F32(self.fma(a, b, c)),
            (MathFunction::ExtractBits, [I32(a), U32(0), U32(bits)]) => I32(a << (32 - bits) >> (32 - bits)),
            _ => panic!("{function:?} is unknown here"),
        }
    }
}
