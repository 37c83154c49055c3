//! Batch hashing. Digests go back packed, and `tip5.ts` unpacks them for a caller who gave arrays.

use js_sys::{Array, ArrayBuffer, Promise};
use wasm_bindgen::prelude::*;

use super::values::{Input, MOST_LISTED, append, digest, digests};
use crate::error::{Error, Result};
use crate::js::call::Call;
use crate::js::engine::Core;
use crate::js::read::Arg;
use crate::tip5::{self, Messages, RATE};

const MOST_MESSAGES: usize = MOST_LISTED;

/// Where `total` packed elements are cut into messages.
fn borders(lengths: &Arg, total: usize) -> Result<Vec<usize>> {
    let too_many = || Error::limit("lengths", format!("makes over {MOST_MESSAGES} messages. Give a smaller batch."));
    if lengths.value.as_f64().is_some() {
        let length = lengths.count(1, u32::MAX.into())? as usize;
        if !total.is_multiple_of(length) {
            return Err(lengths.invalid(format!("is {length}. Give a length that divides the {total} elements.")));
        }
        return if total / length > MOST_MESSAGES {
            Err(too_many())
        } else {
            Ok((0..=total).step_by(length).collect())
        };
    }
    if !lengths.value.is_array() && !ArrayBuffer::is_view(&lengths.value) {
        return Err(lengths.mismatch("a number, or a list of numbers"));
    }
    let count = lengths.get("length").count(0, MOST_MESSAGES as u64).map_err(|_| too_many())?;
    let (mut borders, mut sum) = (vec![0], 0);
    for at in 0..count as u32 {
        let value = lengths.value.unchecked_ref::<Array>().get(at);
        sum += match value.as_f64() {
            Some(length) if f64::from(length as u32) == length => length as u64,
            _ => Arg { value, place: format!("lengths[{at}]") }.count(0, u32::MAX.into())?,
        };
        borders.push(sum as usize);
    }
    if sum == total as u64 {
        return Ok(borders);
    }
    Err(lengths.invalid(format!("adds up to {sum}. Give lengths that add up to the {total} elements.")))
}

fn read_messages(arg: &Arg) -> Result<(Input, Vec<usize>)> {
    if arg.value.is_array() {
        let mut borders = vec![0];
        let input = Input::of(arg, 1, |message, all| append(message, None, all).map(|()| borders.push(all.len())))?;
        return Ok((input, borders));
    }
    if arg.get("elements").value.is_undefined() {
        return Err(arg.mismatch("an array of messages, or { elements, lengths }"));
    }
    let input = Input::flat(&arg.get("elements"))?;
    let borders = borders(&arg.get("lengths"), input.elements().count())?;
    Ok((input, borders))
}

async fn hash10(call: Call, input: Input) -> Result<JsValue> {
    let output = input.output(input.elements().count() / RATE)?;
    tip5::hash10(&call.engine, &call.control, input.elements(), &mut |first, part| output.write(first, part)).await?;
    Ok(output.into_value())
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = tip5HashVarlen)]
    pub fn tip5_hash_varlen(&self, messages: JsValue, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let (input, borders) = read_messages(&Arg::new("messages", messages))?;
            let output = input.output(borders.len() - 1)?;
            let messages = Messages { elements: input.elements(), borders: &borders };
            tip5::hash_varlen(&call.engine, &call.control, &messages, &mut |at, part| output.write(at, part)).await?;
            Ok(output.into_value())
        })
    }

    #[wasm_bindgen(js_name = tip5Hash10)]
    pub fn tip5_hash10(&self, inputs: JsValue, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let input = Input::of(&Arg::new("inputs", inputs), RATE, |item, all| append(item, Some(RATE), all))?;
            hash10(call, input).await
        })
    }

    #[wasm_bindgen(js_name = tip5HashPairs)]
    pub fn tip5_hash_pairs(&self, pairs: JsValue, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let add = |pair: &Arg, all: &mut Vec<u64>| digests::<2>(pair).map(|pair| all.extend(pair.as_flattened()));
            hash10(call, Input::of(&Arg::new("pairs", pairs), RATE, add)?).await
        })
    }

    #[wasm_bindgen(js_name = tip5ToHex)]
    pub fn tip5_to_hex(&self, value: JsValue) -> Result<String> {
        Ok(hex::encode(bytemuck::cast_slice(&digest(&Arg::new("digest", value))?)))
    }
}
