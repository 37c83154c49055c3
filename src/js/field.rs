//! Field vectors, as `field.ts` sees them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::engine::Core;
use super::read::Arg;
use super::write;
use crate::error::{Error, Result};
use crate::field::limbs::Limbs;
use crate::field::{Prime, to_words};
use crate::vector::arithmetic::{self, Elementwise};
use crate::vector::{self, Destination, Expression, MAX_BYTES, Vector, reserve};

/// The most items in an array. Longer vectors come as bytes.
pub const MAX_ITEMS: usize = 1 << 24;

thread_local! {
    /// Shared by all engines, so that none mistakes another's vector for its own.
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

/// The vectors that an engine keeps for its caller, by the numbers that `vector.ts` knows them by.
pub type Vectors = Rc<RefCell<BTreeMap<u64, Vector>>>;

/// Makes an expression of a call's arguments and options.
type Read = dyn FnOnce(&Reader, &Arg) -> Result<Expression>;

fn prime_of(name: JsValue) -> Result<Prime> {
    Arg::new("name", name).choice(&Prime::ALL.map(|prime| (prime.name(), prime)))
}

/// Reads the elements and vectors of one field.
pub struct Reader {
    pub prime: Prime,
    vectors: Vectors,
}

impl Reader {
    /// The words of one element.
    pub fn element(&self, arg: &Arg) -> Result<Vec<u32>> {
        let value = arg.bigint()?;
        if value >= self.prime.modulus() {
            return Err(vector::outside(self.prime, &arg.place));
        }
        Ok(to_words(&value, self.prime.words()))
    }

    /// Adds the elements of an array of at most `most` to `words`, and gives their number.
    pub fn append(&self, arg: &Arg, most: usize, words: &mut Vec<u32>) -> Result<usize> {
        let append = |item: &Arg| {
            if 4 * words.len() == MAX_BYTES {
                return Err(Error::limit(&item.place, "is past 1 GiB of elements. Give fewer in one call."));
            }
            words.extend(self.element(item)?);
            Ok(())
        };
        Ok(arg.list(most, append)?.len())
    }

    /// An array of elements, packed bytes, or a vector that the engine keeps.
    pub fn vector(&self, name: &'static str, value: JsValue) -> Result<Vector> {
        let arg = Arg::new(name, value);
        let words = if let Some(id) = arg.get("vectorId").value.as_f64() {
            return self.kept(name, id as u64);
        } else if arg.value.is_array() {
            let mut words = Vec::new();
            self.append(&arg, MAX_ITEMS, &mut words)?;
            words
        } else {
            self.unpack(&arg)?
        };
        Vector::new(self.prime, name, words)
    }

    fn kept(&self, name: &'static str, id: u64) -> Result<Vector> {
        let gone = || Error::invalid(name, "was disposed of, or is another engine's. Upload its values again.");
        let mut vector = self.vectors.borrow().get(&id).cloned().ok_or_else(gone)?;
        if vector.prime != self.prime {
            let (found, wanted) = (vector.prime.name(), self.prime.name());
            return Err(Error::invalid(name, format!("is a vector of {found}. Give one of {wanted}.")));
        }
        vector.name = name;
        Ok(vector)
    }

    fn unpack(&self, arg: &Arg) -> Result<Vec<u32>> {
        let bytes = arg.bytes().map_err(|_| arg.mismatch("an array of bigints, a Uint8Array or an uploaded vector"))?;
        let (length, each) = (arg.get("byteLength").value.as_f64().unwrap_or_default(), 4 * self.prime.words());
        if length > MAX_BYTES as f64 {
            return Err(Error::limit(&arg.place, format!("has {length} bytes. Give at most {MAX_BYTES} in one call.")));
        }
        let length = length as usize;
        if !length.is_multiple_of(each) {
            return Err(arg.invalid(format!("has {length} bytes. Give {each} for each element, lowest byte first.")));
        }
        let mut words = reserve(length / 4)?;
        words.resize(length / 4, 0);
        // An array whose buffer was transferred away is empty, and cannot be copied from.
        if length > 0 {
            bytes.copy_to(bytemuck::cast_slice_mut(&mut words));
        }
        Ok(words)
    }
}

impl Core {
    /// Evaluates the expression that `read` makes. It gives the packed result, or with
    /// `keep` the `{ vectorId, length }` of one that the engine keeps.
    pub(super) fn compute(&self, prime: Prime, keep: bool, options: JsValue, read: Box<Read>) -> Promise {
        let reader = Reader { prime, vectors: self.vectors.clone() };
        self.call(options, async move |call| {
            let to = if keep { Destination::Resident } else { Destination::Host };
            let result = vector::evaluate(&call.engine, &call.control, &read(&reader, &call.options)?, to).await?;
            call.control.check()?;
            if let Some(words) = result.words().filter(|_| !keep) {
                return Ok(write::bytes(bytemuck::cast_slice(words)));
            }
            let (id, length) = (LAST_ID.get() + 1, result.len());
            LAST_ID.set(id);
            reader.vectors.borrow_mut().insert(id, result);
            Ok(write::object([("vectorId", (id as f64).into()), ("length", length.into())]))
        })
    }
}

fn expression(operation: &str, a: Vector, b: JsValue, reader: &Reader, options: &Arg) -> Result<Expression> {
    let or_zero = || options.optional("orZero", Arg::boolean).map(Option::unwrap_or_default);
    let operation = match operation {
        "add" => Elementwise::Add,
        "sub" => Elementwise::Subtract,
        "mul" => Elementwise::Multiply,
        "neg" => return Ok(arithmetic::unary(Elementwise::Negate, a)),
        "square" => return Ok(arithmetic::unary(Elementwise::Multiply, a)),
        "inv" => return Ok(arithmetic::unary(Elementwise::Invert { or_zero: or_zero()? }, a)),
        "sqrt" => return Ok(arithmetic::sqrt(a, or_zero()?)),
        "pow" => return Ok(arithmetic::pow(a, &Arg::new("exponent", b).bigint_or_hex()?)),
        "upload" => return Ok(a.into()),
        _ => unreachable!("field.ts has no {operation}"),
    };
    let scalar = b.is_bigint();
    let b = match scalar {
        true => Vector::new(reader.prime, "b", reader.element(&Arg::new("b", b))?)?,
        false => reader.vector("b", b)?,
    };
    arithmetic::binary(operation, a, b, scalar)
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = fieldModulus)]
    pub fn field_modulus(name: JsValue) -> Result<JsValue> {
        Ok(write::bigint(&prime_of(name)?.modulus()))
    }

    /// `operation` is the name of a method of `Field`.
    #[wasm_bindgen(js_name = fieldCall)]
    pub fn field_call(
        &self,
        name: JsValue,
        operation: String,
        a: JsValue,
        b: JsValue,
        keep: bool,
        options: JsValue,
    ) -> Result<Promise> {
        let read = move |reader: &Reader, options: &Arg| {
            let first = if operation == "upload" { "values" } else { "a" };
            expression(&operation, reader.vector(first, a)?, b, reader, options)
        };
        Ok(self.compute(prime_of(name)?, keep, options, Box::new(read)))
    }

    #[wasm_bindgen(js_name = readVector)]
    pub fn read_vector(&self, name: JsValue, kept: JsValue, options: JsValue) -> Promise {
        let vectors = self.vectors.clone();
        self.call(options, async move |call| {
            let vector = Reader { prime: prime_of(name)?, vectors }.vector("vector", kept)?;
            let index = |name, most: usize| call.options.optional(name, |arg| Ok(arg.count(0, most as u64)? as usize));
            let end = index("end", vector.len())?.unwrap_or(vector.len());
            let to = Destination::Part { start: index("start", end)?.unwrap_or(0), end };
            let part = vector::evaluate(&call.engine, &call.control, &vector.into(), to).await?;
            Ok(write::bytes(bytemuck::cast_slice(part.words().unwrap_or_default())))
        })
    }

    #[wasm_bindgen(js_name = disposeVector)]
    pub fn dispose_vector(&self, id: f64) {
        self.vectors.borrow_mut().remove(&(id as u64));
    }

    #[wasm_bindgen(js_name = fieldWgsl)]
    pub fn field_wgsl(&self, name: JsValue, options: JsValue) -> Promise {
        self.call(options, async move |call| {
            let (prime, layouts) = (prime_of(name)?, Limbs::ALL.map(|limbs| (limbs.name(), limbs)));
            let limbs = match call.options.optional("limbs", |arg| arg.choice(&layouts))? {
                Some(limbs) => limbs,
                None => vector::tested_limbs(&call.engine, &call.control, prime).await?,
            };
            Ok(vector::wgsl(prime, limbs)?.into())
        })
    }
}
