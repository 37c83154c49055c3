//! Writes a function as straight-line `let` statements.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};

/// The name of a `let`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(usize);

impl Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "t{}", self.0)
    }
}

#[derive(Default)]
pub struct Statements {
    code: String,
    names: HashMap<String, Name>,
}

impl Statements {
    /// Gives `expression`, which has no side effect, a name: the same one each time.
    pub fn name(&mut self, expression: String) -> Name {
        let next = Name(self.names.len());
        let declare = |expression: &String| {
            _ = writeln!(self.code, "    let {next} = {expression};");
            next
        };
        *self.names.entry(expression).or_insert_with_key(declare)
    }

    /// The function that runs the statements and returns `result`. A signature reads `name(a: u32) -> u32`.
    pub fn function(self, signature: &str, result: &str) -> String {
        format!("fn {signature} {{\n{}    return {result};\n}}\n", self.code)
    }
}
