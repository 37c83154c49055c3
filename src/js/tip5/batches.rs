//! The batches that Tip5 hashes. A packed one stays in JavaScript's memory, and is read a slab at a time.

use js_sys::{Array, Reflect};
use wasm_bindgen::prelude::*;

use super::digests::{Digests, OneDigest, append, packed, reader};
use crate::error::{Error, Result};
use crate::js::border::*;
use crate::js::vector::{Listed, MOST_LISTED, PackedResult, RowShape, VectorStore};
use crate::run::memory;
use crate::tip5::{DIGEST, RATE};
use crate::vector::{ElementSource, Messages, Vector};

aliases!(
    /// Packed digests, in the kind of array that the input came in.
    #[name = "PackedLike<T extends Tip5Packed>"]
    const PackedLike: Ts = r#"T extends Uint8Array ? Bytes : ReturnType<BigUint64Array["slice"]>"#;
);

options!(
    /// Messages back to back in one array.
    #[name = "Tip5Messages<T extends Tip5Packed | FieldVector>"]
    pub struct PackedMessages {
        #[ts = "T"]
        elements: Arg,
        /// The elements in each message, or one length for them all.
        #[ts = "number | readonly number[] | Uint32Array"]
        lengths: Arg,
    }
);

const MESSAGES: RowShape = RowShape {
    least: 0,
    most: usize::MAX >> 1,
    inner: 0,
    rows: MOST_LISTED,
    room: MOST_LISTED,
    other: |row, words| append(row, None, words),
};
pub const INPUTS: RowShape = RowShape {
    least: RATE,
    most: RATE,
    rows: MOST_LISTED / RATE,
    other: |row, words| append(row, Some(RATE), words),
    ..MESSAGES
};
pub const PAIRS: RowShape = RowShape {
    least: 2,
    most: 2,
    inner: DIGEST,
    other: |row, words| extend(words, Digests::<2>::read(row)?.0.as_flattened()),
    ..INPUTS
};
pub const LEAVES: RowShape = RowShape {
    least: DIGEST,
    most: DIGEST,
    rows: MOST_LISTED / DIGEST,
    other: |row, words| extend(words, &OneDigest::read(row)?.0),
    ..MESSAGES
};

fn extend(words: &mut Vec<u32>, elements: &[u64]) -> Result<()> {
    memory::grow(words, 2 * elements.len()).map(|()| words.extend_from_slice(bytemuck::cast_slice(elements)))
}

pub enum Batch {
    Resident(Vector),
    Given(Box<dyn ElementSource>),
}

impl Batch {
    /// Rows that are resident, packed or an array. With no `shape`, one list of elements.
    pub async fn read(
        engine: &VectorStore,
        call: &Call,
        (name, arg): (&'static str, &Arg),
        shape: Option<&'static RowShape>,
    ) -> Result<Batch> {
        let Some(vector) = engine.resident(&reader(), name, arg)? else {
            return source(call, arg, shape).await.map(Batch::Given);
        };
        let (len, row) = (vector.len(), row_of(shape));
        let uneven = || arg.invalid(format!("has {len} elements. Give {row} for each item."));
        if len.is_multiple_of(row) { Ok(Batch::Resident(vector)) } else { Err(uneven()) }
    }

    pub fn count(&self) -> usize {
        match self {
            Batch::Resident(vector) => vector.len(),
            Batch::Given(source) => source.count(),
        }
    }
}

fn row_of(shape: Option<&RowShape>) -> usize {
    shape.map_or(1, |shape| shape.most * shape.inner.max(1))
}

/// The same, but not resident.
pub async fn source(call: &Call, arg: &Arg, shape: Option<&'static RowShape>) -> Result<Box<dyn ElementSource>> {
    let listed = match (packed(arg, row_of(shape))?, shape) {
        (Some(packed), _) => return Ok(Box::new(packed)),
        (None, Some(shape)) => Listed::rows(arg, shape)?,
        (None, None) => Listed::flat(arg)?,
    };
    Ok(Box::new(listed.read(&call.control, &reader(), "").await?.0))
}

/// The digests of a batch, in the form that it came in.
pub async fn answer(call: &Call, batch: &Arg, digests: PackedResult) -> Result<JsValue> {
    if batch.value.is_array() {
        return Ok(digests.list(&call.control, DIGEST).await?.into());
    }
    Ok(if batch.bytes().is_ok() { digests.bytes.into() } else { digests.as_u64s() })
}

/// The elements of a batch of messages, where they are cut, and the argument whose form the digests take.
pub async fn messages(engine: &VectorStore, call: &Call, arg: Arg) -> Result<(Batch, Messages, Arg)> {
    if arg.value.is_array() {
        let (elements, messages) = Listed::rows(&arg, &MESSAGES)?.read(&call.control, &reader(), "").await?;
        return Ok((Batch::Given(Box::new(elements)), messages, arg));
    }
    if arg.get("elements").value.is_undefined() {
        return Err(arg.mismatch("an array of messages, or { elements, lengths }"));
    }
    let PackedMessages { elements, mut lengths } = PackedMessages::argument(&arg)?;
    if lengths.value.is_array() || lengths.typed_array()?.is_some() {
        lengths.get("length").count(0, Messages::MOST as u64).map_err(|_| too_many())?;
        lengths.value = host::snapshot(&Array::of1(&lengths.value))
            .and_then(|copy| copy.call1(&JsValue::UNDEFINED, &0.into()))
            .map_err(|_| too_many())?;
    } else if lengths.value.as_f64().is_none() {
        return Err(lengths.mismatch("a number, or a list of numbers"));
    }
    let source = Batch::read(engine, call, ("elements", &elements), None).await?;
    let messages = cut(call, &lengths, source.count()).await?;
    if matches!(source, Batch::Resident(_)) && messages.longest > Messages::LONGEST {
        let problem = format!("makes a message of over {} elements. Give such a one packed.", Messages::LONGEST);
        return Err(Error::limit("lengths", problem));
    }
    // Listed elements give packed digests too.
    let form = if elements.value.is_array() { arg } else { elements };
    Ok((source, messages, form))
}

fn too_many() -> Error {
    Error::limit("lengths", format!("makes over {} messages. Give a smaller batch.", Messages::MOST))
}

/// Cuts `total` elements into messages, by one length or a list of them.
async fn cut(call: &Call, lengths: &Arg, total: usize) -> Result<Messages> {
    if lengths.value.as_f64().is_some() {
        let length = lengths.count(1, u32::MAX.into())? as usize;
        if !total.is_multiple_of(length) {
            return Err(lengths.invalid(format!("is {length}. Give a length that divides the {total} elements.")));
        }
        return if total / length > Messages::MOST {
            Err(too_many())
        } else {
            Ok(Messages::even(total / length, length))
        };
    }
    const STEP: usize = 1 << 13;
    let count = lengths.get("length").count(0, Messages::MOST as u64)? as u32;
    let (mut messages, mut sum) = (Messages::with_room(count as usize)?, 0);
    let add = |first: u32| {
        for at in (first..count).take(STEP) {
            let value = Reflect::get_u32(&lengths.value, at).unwrap_or_default();
            let length = match value.as_f64() {
                Some(length) if f64::from(length as u32) == length => length as u64,
                _ => Arg { value, place: format!("lengths[{at}]") }.count(0, u32::MAX.into())?,
            };
            messages.push(length as usize);
            sum += length;
        }
        Ok(())
    };
    call.control.each((0..count).step_by(STEP), add).await?;
    if sum == total as u64 {
        return Ok(messages);
    }
    Err(lengths.invalid(format!("adds up to {sum}. Give lengths that add up to the {total} elements.")))
}
