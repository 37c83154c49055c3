//! Places in a vector: ranges and lists of them.

use std::ops::Range;

use js_sys::{Array, Reflect, Uint32Array};
use wasm_bindgen::{JsCast, JsValue};

use super::listed::{MOST_LISTED, copied};
use crate::error::{Error, Result};
use crate::js::border::Arg;
use crate::run::{Control, memory};

/// The indices that one step reads.
const STEP: usize = 1 << 14;

/// A range of a vector of `len` elements, which is all of it by default.
pub fn range_of(start: Option<Arg>, end: Option<Arg>, len: usize) -> Result<Range<usize>> {
    let index = |arg: Option<Arg>, most: usize| arg.map(|arg| arg.count(0, most as u64)).transpose();
    let end = index(end, len)?.map_or(len, |end| end as usize);
    Ok(index(start, end)?.unwrap_or(0) as usize..end)
}

/// As they were at the call.
pub struct Indices {
    place: String,
    /// They are yet to be read from this, if they were no typed array.
    listed: Option<Array>,
    values: Vec<u32>,
}

impl Indices {
    pub fn of(arg: &Arg, most: usize) -> Result<Indices> {
        let place = arg.place.clone();
        if arg.value.is_array() {
            let listed = copied(arg, most.min(MOST_LISTED))?;
            return Ok(Indices { place, values: memory::zeros(listed.length() as usize)?, listed: Some(listed) });
        }
        if arg.typed_array()?.as_deref() != Some("Uint32Array") {
            return Err(arg.mismatch("an array of numbers or a Uint32Array"));
        }
        let array: &Uint32Array = arg.value.unchecked_ref();
        if array.length() as usize > most {
            return Err(Error::limit(place, format!("has {} items. Give at most {most} in one call.", array.length())));
        }
        let mut values = memory::zeros(array.length() as usize)?;
        array.copy_to(&mut values);
        Ok(Indices { place, listed: None, values })
    }

    /// Refuses one that is not below `len`.
    pub async fn below(mut self, control: &Control, len: usize) -> Result<Vec<u32>> {
        let read = |(part, first): (&mut [u32], u32)| {
            for (index, at) in part.iter_mut().zip(first..) {
                let item = self.listed.as_ref().map(|listed| Reflect::get_u32(listed, at).unwrap_or_default());
                let number = item.as_ref().map_or(Some(f64::from(*index)), JsValue::as_f64).unwrap_or(-1.0);
                *index = number as u32;
                if f64::from(*index) != number || *index as usize >= len {
                    let item = Arg { value: item.unwrap_or(number.into()), place: format!("{}[{at}]", self.place) };
                    let last =
                        (len as u64).checked_sub(1).ok_or_else(|| item.invalid("names an element of an empty vector."));
                    item.count(0, last?)?;
                }
            }
            Ok(())
        };
        control.each(self.values.chunks_mut(STEP).zip((0..).step_by(STEP)), read).await?;
        Ok(self.values)
    }
}
