//! Stark252's transforms and hashes, as `stark.ts` sees them.

use js_sys::{Promise, Uint32Array};
use wasm_bindgen::prelude::*;

use super::engine::Core;
use super::field::{MAX_ITEMS, Reader};
use super::read::Arg;
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::field::cpu::{Field, Stark252};
use crate::stark::{self, Hash, MAX_MESSAGE, MAX_MESSAGES, Transform};
use crate::vector::{Expression, Vector};

const PRIME: Prime = Prime::Stark252;

fn transform(reader: &Reader, options: &Arg) -> Result<Transform> {
    Ok(Transform {
        inverse: options.optional("inverse", Arg::boolean)?.unwrap_or_default(),
        offset: options.optional("offset", |arg| reader.element(arg))?.and_then(|words| Stark252::from_words(&words)),
        size: options.optional("size", |arg| arg.count(1, 1 << 53))?,
    })
}

/// An array of pairs, or a vector in which each two neighbours are one.
fn pairs(reader: &Reader, value: JsValue) -> Result<Vector> {
    if !value.is_array() {
        return reader.vector("pairs", value);
    }
    let mut words = Vec::new();
    Arg::new("pairs", value).list(MAX_ITEMS, |pair| match pair.get("length").value.as_f64() {
        Some(length) if length != 2.0 && pair.value.is_array() => {
            Err(pair.invalid(format!("has the length {length}. Give two elements.")))
        }
        _ => reader.append(pair, 2, &mut words),
    })?;
    Vector::new(PRIME, "pairs", words)
}

/// An array of messages, or a vector of them with their `lengths`, or else with the one `length` of the options.
fn poseidon_many(reader: &Reader, value: JsValue, lengths: JsValue, options: &Arg) -> Result<Expression> {
    if value.is_array() {
        let mut words = Vec::new();
        let append = |message: &Arg| reader.append(message, MAX_MESSAGE, &mut words);
        let lengths = Arg::new("messages", value).list(MAX_MESSAGES, append)?;
        return Ok(stark::poseidon_many(Vector::new(PRIME, "messages", words)?, lengths));
    }
    let elements = reader.vector("messages", value)?;
    if let Some(lengths) = lengths.dyn_ref::<Uint32Array>() {
        return Ok(stark::poseidon_many(
            elements,
            lengths.to_vec().into_iter().map(|length| length as usize).collect(),
        ));
    }
    let (total, length) = (elements.len(), options.get("length").count(1, MAX_MESSAGE as u64)? as usize);
    if !total.is_multiple_of(length) {
        return Err(Error::invalid("messages", format!("has {total} elements. Give {length} for each message.")));
    }
    if total / length > MAX_MESSAGES {
        let problem = format!("holds {} messages. Give at most {MAX_MESSAGES} in one call.", total / length);
        return Err(Error::limit("messages", problem));
    }
    Ok(stark::poseidon_many(elements, vec![length; total / length]))
}

fn expression(operation: &str, a: JsValue, b: JsValue, reader: &Reader, options: &Arg) -> Result<Expression> {
    match operation {
        "ntt" => stark::ntt(reader.vector("values", a)?, transform(reader, options)?),
        "multiplyPolynomials" => stark::multiply_polynomials(reader.vector("a", a)?, reader.vector("b", b)?),
        "poseidon" => stark::hash(Hash::Poseidon, pairs(reader, a)?),
        "poseidonSingle" => stark::hash(Hash::PoseidonSingle, reader.vector("values", a)?),
        "poseidonMany" => poseidon_many(reader, a, b, options),
        "pedersen" => stark::hash(Hash::Pedersen, pairs(reader, a)?),
        "merkleRoot" => {
            let hashes = [("poseidon", Hash::Poseidon), ("pedersen", Hash::Pedersen)];
            let hash = options.optional("hash", |arg| arg.choice(&hashes))?.unwrap_or(Hash::Poseidon);
            stark::merkle_root(hash, reader.vector("leaves", a)?)
        }
        _ => unreachable!("stark.ts has no {operation}"),
    }
}

#[wasm_bindgen]
impl Core {
    /// `operation` is the name of a method of `Stark`.
    #[wasm_bindgen(js_name = starkCall)]
    pub fn stark_call(&self, operation: String, a: JsValue, b: JsValue, keep: bool, options: JsValue) -> Promise {
        self.compute(
            PRIME,
            keep,
            options,
            Box::new(move |reader, options| expression(&operation, a, b, reader, options)),
        )
    }
}
