//! Arrays of `bigint`s, and arrays of such rows. They are copied at the call, and converted later in steps.

use std::ops::ControlFlow::{Break, Continue};

use js_sys::{Array, Int32Array};
use wasm_bindgen::prelude::*;

use super::elements::{ElementReader, LISTED_STEP_WORDS};
use crate::error::{Error, Result};
use crate::js::border::Arg;
use crate::run::{Control, memory};
use crate::vector::{Messages, Vector};

/// The most items in an array. Longer batches come packed.
pub const MOST_LISTED: usize = 1 << 24;
/// The rows that one step counts.
const STEP_ROWS: usize = 1 << 14;

// See src/host/bigints.ts.
#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(catch, js_name = copyList)]
    fn copy_list(list: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(catch)]
    fn flatten(
        rows: &Array,
        lengths: &Int32Array,
        least: usize,
        most: usize,
        inner: usize,
        room: usize,
    ) -> Result<Array, JsValue>;
}

/// What the rows of an argument may be.
pub struct RowShape {
    /// A plain row is an array of `least` to `most` items: elements, or arrays of `inner` of them if that is not 0.
    pub least: usize,
    pub most: usize,
    pub inner: usize,
    /// The most rows, and the most elements in them all.
    pub rows: usize,
    pub room: usize,
    /// Adds the elements of any other row, or says what is wrong with it.
    pub other: fn(&Arg, &mut Vec<u32>) -> Result<()>,
}

pub struct Listed {
    place: String,
    items: Array,
    /// For rows: the elements in each, or −1 for one that is not plain and so is a single item.
    rows: Option<(Int32Array, &'static RowShape)>,
}

fn uncopied(arg: &Arg) -> Error {
    Error::limit(&arg.place, "could not be copied. Give less.")
}

/// An array of at most `most` items, as it is now.
pub fn copied(arg: &Arg, most: usize) -> Result<Array> {
    copy_list(arg.array(most)?).map_err(|_| uncopied(arg))
}

impl Listed {
    pub fn flat(arg: &Arg) -> Result<Listed> {
        Ok(Listed { place: arg.place.clone(), items: copied(arg, MOST_LISTED)?, rows: None })
    }

    pub fn rows(arg: &Arg, shape: &'static RowShape) -> Result<Listed> {
        let array = arg.array(shape.rows)?;
        let lengths = Int32Array::new_with_length(array.length());
        let items = flatten(array, &lengths, shape.least, shape.most, shape.inner, shape.room);
        let items = items.map_err(|_| uncopied(arg))?;
        Ok(Listed { place: arg.place.clone(), items, rows: Some((lengths, shape)) })
    }

    /// The name of the element that is `index` places past the start of the plain `row`.
    fn place_of(&self, mut row: u32, mut index: usize) -> String {
        let Some((lengths, shape)) = &self.rows else { return format!("{}[{index}]", self.place) };
        while let Some(later) = index.checked_sub(lengths.get_index(row) as usize) {
            (row, index) = (row + 1, later);
        }
        match shape.inner {
            0 => format!("{}[{row}][{index}]", self.place),
            inner => format!("{}[{row}][{}][{}]", self.place, index / inner, index % inner),
        }
    }

    /// All the elements, and where each row has its own.
    pub async fn read(
        &self,
        control: &Control,
        reader: &ElementReader,
        name: &'static str,
    ) -> Result<(Vector, Messages)> {
        let (width, count) = (reader.prime.words(), self.items.length() as usize);
        let rows = self.rows.as_ref().map_or(0, |rows| rows.0.length() as usize);
        let (mut words, mut messages) = (memory::reserve(count * width)?, Messages::with_room(rows)?);
        // The items up to `end` are plain elements, which begin at `start` with the row `first_row`.
        let (mut next, mut start, mut end, mut first_row) = (0, 0, if rows == 0 { count } else { 0 }, 0);
        let step = || {
            if next < end {
                let count = (end - next).min(LISTED_STEP_WORDS / width);
                reader.append(&self.items, (next, count), &mut words, &|at| {
                    self.place_of(first_row, next + at - start)
                })?;
                next += count;
                return Ok(Continue(()));
            }
            let Some((lengths, shape)) = self.rows.as_ref().filter(|_| messages.count() < rows) else {
                return Ok(Break(()));
            };
            (start, first_row) = (next, messages.count() as u32);
            for row in (messages.count()..rows).take(STEP_ROWS) {
                let place = || format!("{}[{row}]", self.place);
                let (plain, room) = (usize::try_from(lengths.get_index(row as u32)), shape.room - messages.total());
                let too_many =
                    || Error::limit(place(), format!("goes past {} elements in all. Give fewer.", shape.room));
                let length = match plain {
                    Ok(length) => length,
                    Err(_) if row > first_row as usize => break,
                    Err(_) => {
                        let (item, before) = (Arg { value: self.items.get(next as u32), place: place() }, words.len());
                        if item.array(shape.most).is_ok_and(|array| array.length() as usize > room) {
                            return Err(too_many());
                        }
                        (shape.other)(&item, &mut words)?;
                        (next, end) = (next + 1, next + 1);
                        (words.len() - before) / width
                    }
                };
                if length > room {
                    return Err(too_many());
                }
                messages.push(length);
                let Ok(length) = plain else { break };
                end += length;
            }
            Ok(Continue(()))
        };
        control.steps(step).await?;
        Ok((Vector::new(reader.prime, name, words), messages))
    }
}
