//! What a caller writes for each element: `field.map()`'s expressions, and `field.kernel()`'s WGSL.

use std::rc::Rc;

use js_sys::Object;
use wasm_bindgen::{JsCast, JsValue};

use super::border::*;
use super::transform::number;
use super::vector::{ElementReader, VectorStore};
use crate::error::{Code, Error, Result};
use crate::vector::arithmetic::as_long;
use crate::vector::custom::{self, Custom};
use crate::vector::program::Term;
use crate::vector::{Evaluator, Vector, formula};

/// Reads the vectors of the argument `name`, which must all have one length.
async fn alike(
    engine: &VectorStore,
    reader: &ElementReader,
    call: &Call,
    name: &'static str,
    args: &[&Arg],
) -> Result<Vec<Vector>> {
    let vectors = engine.vector_list(call, reader, &args.iter().map(|&arg| (name, arg)).collect::<Vec<_>>()).await?;
    for (arg, vector) in args.iter().zip(&vectors) {
        as_long((&args[0].place, &vectors[0]), (&arg.place, vector), ", or a single bigint")?;
    }
    Ok(vectors)
}

fn is_single(arg: &Arg) -> bool {
    arg.value.is_bigint() || arg.value.as_f64().is_some()
}

pub async fn map(
    engine: &Rc<VectorStore>,
    reader: &ElementReader,
    call: &Call,
    text: &str,
    values: Arg,
) -> Result<JsValue> {
    if !values.value.is_object() || values.value.is_array() {
        return Err(values.mismatch("an object with a vector or a bigint for each name"));
    }
    let names: Vec<String> =
        Object::keys(values.value.unchecked_ref::<Object>()).iter().filter_map(|key| key.as_string()).collect();
    // The vectors that the expression uses, each with its place in `values`.
    let mut used: Vec<(usize, Arg)> = Vec::new();
    let term = formula::parse(reader.prime, text, &mut |name| {
        let missing = || {
            Error::invalid("values", format!("has no {name}, which the expression uses. Give a vector or a bigint."))
        };
        let (place, arg) = (names.iter().position(|key| key == name).ok_or_else(missing)?, field(&values, name, true));
        if is_single(&arg) {
            return number(reader, &arg).map(Term::from);
        }
        let label = used.iter().position(|known| known.0 == place).unwrap_or(used.len());
        used.extend((label == used.len()).then_some((place, arg)));
        Ok(Term::Element { label, lane: 0 })
    })?;
    if used.is_empty() {
        let unused = names.iter().map(|name| field(&values, name, true)).find(|arg| arg.value.is_object());
        used.push((
            0,
            unused.ok_or_else(|| values.invalid("has no vector, so the result has no length. Give at least one."))?,
        ));
    }
    let vectors = alike(engine, reader, call, "values", &used.iter().map(|used| &used.1).collect::<Vec<_>>()).await?;
    let first = used.iter().min_by_key(|used| used.0).map_or(&values, |used| &used.1);
    engine.answer(call, first, formula::map(&term, &vectors)).await
}

pub struct KernelClass {
    engine: Rc<VectorStore>,
    reader: ElementReader,
    custom: Custom,
}

impl KernelClass {
    pub async fn compile(
        engine: &Rc<VectorStore>,
        reader: &ElementReader,
        call: &Call,
        source: &str,
    ) -> Result<Rc<KernelClass>> {
        if engine.gpu.is_none() {
            let mend = "Open the engine with backend: \"webgpu\", or use map, which also runs on the CPU.";
            return Err(Error::new(
                Code::NoWebGpu,
                format!("A kernel in WGSL needs WebGPU, but this engine runs on the CPU. {mend}"),
            ));
        }
        let custom = Custom::new(source)?;
        Evaluator::new(engine, &call.control)
            .compile(reader.prime, &custom::SHADER, Some(&custom), engine.limbs.into())
            .await?;
        Ok(Rc::new(KernelClass { engine: engine.clone(), reader: reader.clone(), custom }))
    }
}

class!(
    /// A function of your own in WGSL, compiled for one field. `field.kernel()` makes one.
    #[name = "FieldKernel"]
    impl KernelClass {
        /// The parameters of its function.
        const fn parameters(&self) -> Result<usize> {
            Ok(self.custom.inputs)
        }

        /// Calls the function for each element, with one operand for each parameter. Those after the first are as long as
        /// it, or one bigint for all. The result comes in the form of the first.
        #[ts = "<T extends Elements>(first: T, ...others: (Elements | bigint)[]): Promise<SameForm<T>>"]
        #[ts = "<T extends Elements>(first: T, ...others: [...(Elements | bigint)[], CallOptions]): Promise<SameForm<T>>"]
        async fn run(&self, call: &Call, operands: Arg, options: CallOptions) -> Result<JsValue> {
            let KernelClass { engine, reader, custom } = self;
            let given = operands.list(usize::MAX, |arg| Ok(arg.clone()))?;
            if given.len() != custom.inputs {
                let counts = format!("number {}, but each has {} parameters", given.len(), custom.inputs);
                return Err(operands.invalid(format!("{counts}. Give a vector or a bigint for each.")));
            }
            let (mut args, mut singles) = (Vec::new(), Vec::new());
            for (at, arg) in given.iter().enumerate() {
                let single = (at > 0 && is_single(arg)).then(|| reader.element(arg)).transpose()?;
                args.extend(single.is_none().then_some(arg));
                singles.push(single.map(|words| Vector::new(reader.prime, "operands", words)));
            }
            let mut vectors = alike(engine, reader, call, "operands", &args).await?.into_iter();
            let all =
                singles.into_iter().filter_map(|single| single.or_else(|| vectors.next())).map(Into::into).collect();
            engine.answer(call, &given[0], custom.of(all)).await
        }
    }
);
