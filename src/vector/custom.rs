//! A caller's own WGSL function, run on each element.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::export::PROMISED;
use super::{Expression, Operation, Pass, Planner, Resident, Shader, Trial, Twin, samples};
use crate::error::{Code, Error, Result};
use crate::field::{Arithmetic, Prime};
use crate::span;
use crate::wgsl::files;

/// The bindings that the kernel has for them.
const MOST_INPUTS: usize = 5;
const MOST_BYTES: usize = 1 << 20;
/// What a loop is taken to multiply the work by, until the kernel has been timed.
const LOOP_TURNS: usize = 256;

span! {
    struct FeSpan {
        /// A bit for each input that is not one element for all.
        vectors,
        is_trial,
    }
}

/// It follows [`Custom::code`], so that the compiler's line numbers are the caller's.
pub static SHADER: Shader = Shader {
    name: "custom",
    entries: &[(&files::VECTOR_CUSTOM, "fe_main")],
    link: |wgsl, layout| {
        let wgsl = wgsl.uniform::<FeSpan>().constant("FE_WORKGROUP_SIZE", Pass::WORKGROUP_SIZE);
        Ok(wgsl.code(&layout.items("", PROMISED)?).to_string())
    },
    table: |_, _| ControlFlow::Break(()),
    trials: |_| Vec::new(),
    race: None,
};

#[derive(Clone)]
pub struct Custom {
    /// The caller's source, and what calls its function.
    pub code: Rc<str>,
    pub inputs: usize,
    products: usize,
    is_trial: bool,
}

/// `source` without its comments, of which those in `/* */` nest.
fn uncommented(mut source: &str) -> String {
    let (mut code, mut depth) = (String::new(), 0);
    while let Some(next) = source.chars().next() {
        let (skipped, kept) = match source.as_bytes() {
            [b'/', b'/', ..] if depth == 0 => (source.find(['\n', '\r']).unwrap_or(source.len()), ' '),
            [b'/', b'*', ..] => {
                depth += 1;
                (2, ' ')
            }
            [b'*', b'/', ..] if depth > 0 => {
                depth -= 1;
                (2, ' ')
            }
            _ => (next.len_utf8(), if depth == 0 { next } else { ' ' }),
        };
        code.push(kept);
        source = &source[skipped..];
    }
    code
}

/// The caller's fault, for the `error` with which WebGPU refused a kernel that holds the caller's code.
pub fn refusal(error: Error) -> Error {
    match (error.code, error.message.find('('), error.message.rfind(')')) {
        (Code::SelfTest, Some(from), Some(to)) => {
            Error::invalid("source", format!("does not compile. {}", &error.message[from + 1..to]))
        }
        _ => error,
    }
}

impl Custom {
    pub fn new(source: &str) -> Result<Custom> {
        if source.len() > MOST_BYTES {
            return Err(Error::limit("source", format!("has more than {MOST_BYTES} bytes. Give less.")));
        }
        let source = source.trim_start_matches('\u{feff}');
        let code = uncommented(source);
        let parameters = code.split("fn").find_map(|rest| {
            let rest = rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix("each")?;
            Some(rest.trim_start().strip_prefix('(')?.split_once(')')?.0.matches(':').count())
        });
        let example = "as in fn each(a: Fe, b: Fe) -> Fe";
        let inputs = match parameters {
            None | Some(0) => {
                return Err(Error::invalid("source", format!("needs a function each with parameters, {example}.")));
            }
            Some(count @ 1..=MOST_INPUTS) => count,
            Some(count) => {
                return Err(Error::limit(
                    "source",
                    format!("gives each {count} parameters. Give at most {MOST_INPUTS}."),
                ));
            }
        };
        let (mut calls, mut turns) = (inputs + 1, 1);
        for word in code.split(|next: char| !next.is_alphanumeric() && next != '_') {
            match word {
                "for" | "while" | "loop" => turns = LOOP_TURNS,
                "fe_inv" => calls += 64,
                _ => calls += usize::from(word.starts_with("fe_")),
            }
        }
        let arguments: Vec<String> = (0..inputs).map(|input| format!("fe_inputs[{input}]")).collect();
        let caller =
            format!("fn fe_each(fe_inputs: array<Fe, FE_INPUTS>) -> Fe {{ return each({}); }}", arguments.join(", "));
        let code = format!("{source}\nconst FE_INPUTS = {inputs}u;\n{caller}\n").into();
        Ok(Custom { code, inputs, products: calls.saturating_mul(turns), is_trial: false })
    }

    /// What shows that elements reach the caller's function, and come back from it, unharmed.
    pub fn trial(&self, prime: Prime) -> Trial {
        let inputs = (0..self.inputs).map(|input| samples(prime, 520, input as u64)).collect();
        Trial { operation: Box::new(Custom { is_trial: true, products: 8, ..self.clone() }), inputs, len: 520 }
    }

    /// `inputs` are as long as the first, or one element for all.
    pub fn of(&self, inputs: Vec<Expression>) -> Expression {
        let len = inputs[0].count();
        Expression::apply(self.clone(), inputs, len)
    }
}

impl Operation for Custom {
    fn shader(&self) -> &'static Shader {
        &SHADER
    }

    fn custom(&self) -> Option<&Custom> {
        Some(self)
    }

    fn plan(&self, planner: &mut Planner, inputs: &[Rc<Resident>], output: &Resident) {
        let vectors = inputs.iter().rev().fold(0, |bits, input| 2 * bits + u32::from(input.len > 1));
        for (index, (chunk, _, threads)) in output.parts().enumerate() {
            let block =
                |at: usize| inputs.get(at).map(|input| input.chunks[if input.len > 1 { index } else { 0 }].clone());
            let [table, list, left, right, spare] = [0, 1, 2, 3, 4].map(block);
            let span = FeSpan { vectors, is_trial: self.is_trial.into(), ..Default::default() }.into();
            let (products, output) = (self.products, Some(chunk.clone()));
            planner.passes.push(Pass { entry: 0, threads, products, span, table, list, left, right, output, spare });
        }
    }

    /// Only the trial has one.
    fn twin<'a>(&'a self, prime: Prime, inputs: &'a [&[u32]]) -> Twin<'a> {
        assert!(self.is_trial, "a caller's kernel is only made on a GPU");
        Box::new(move |answer| {
            answer.words.extend_from_slice(inputs[0]);
            inputs[1..].iter().for_each(|input| Arithmetic::new(prime).add(&mut answer.words, input));
            Ok(1.0)
        })
    }
}
