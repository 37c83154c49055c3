//! Single elements, and packed arrays of them in JavaScript's memory.

use std::ops::Range;

use js_sys::{Array, BigUint64Array, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::error::{Error, Result};
use crate::field::{Prime, to_words};
use crate::js::border::{Arg, write};
use crate::run::{Control, memory};
use crate::vector::{ElementSource, MAX_BYTES, Target, first_outside, outside};

/// The words of `bigint`s that one step converts.
pub const LISTED_STEP_WORDS: usize = 1 << 14;

// See src/host/bigints.ts.
#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(catch)]
    fn pack(items: &Array, from: usize, zeros: &mut [u32], bytes: usize, modulus: &JsValue) -> Result<usize, JsValue>;
    fn unpack(packed: &Uint8Array, bytes: usize, width: usize, list: &Array);
}

/// Reads the elements of one field.
#[derive(Clone)]
pub struct ElementReader {
    pub prime: Prime,
    pub modulus: JsValue,
    pub modulus_words: Vec<u32>,
    /// The error for a value at some place that is not below the modulus.
    pub outside: fn(Prime, &str) -> Error,
}

impl ElementReader {
    pub fn of(prime: Prime) -> ElementReader {
        let modulus = prime.modulus();
        ElementReader {
            prime,
            modulus: write::bigint(&modulus),
            modulus_words: to_words(&modulus, prime.words()),
            outside,
        }
    }

    /// Adds `count` of `items` to `words`, from the one at `from`. `place` names one by its index among those.
    pub fn append(
        &self,
        items: &Array,
        (from, count): (usize, usize),
        words: &mut Vec<u32>,
        place: &dyn Fn(usize) -> String,
    ) -> Result<()> {
        let (start, width) = (words.len(), self.prime.words());
        memory::grow(words, count * width)?;
        words.resize(start + count * width, 0);
        let done = pack(items, from, &mut words[start..], 4 * width, &self.modulus).unwrap_or(0);
        if done == count {
            return Ok(());
        }
        let item = Arg { value: Reflect::get_u32(items, (from + done) as u32).unwrap_or_default(), place: place(done) };
        Err(item.bigint().err().unwrap_or_else(|| (self.outside)(self.prime, &item.place)))
    }

    /// The words of one element.
    pub fn element(&self, arg: &Arg) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        self.append(&Array::of1(&arg.value), (0, 1), &mut words, &|_| arg.place.clone()).map(|()| words)
    }
}

/// The caller's little-endian elements. They are read, and checked, only as they are needed.
pub struct PackedInput {
    pub reader: ElementReader,
    pub bytes: Uint8Array,
    /// What `bytes` had at the call.
    pub size: usize,
    pub place: String,
    /// The elements in one of the caller's items.
    pub row: usize,
}

impl PackedInput {
    /// A `Uint8Array` that is no longer than a vector may be.
    pub fn bytes(reader: &ElementReader, arg: &Arg) -> Result<PackedInput> {
        let bytes = arg.bytes_or("an array of bigints, a Uint8Array or an uploaded vector")?;
        let (size, each) = (arg.get("byteLength").value.as_f64().unwrap_or_default(), 4 * reader.prime.words());
        if size > MAX_BYTES as f64 {
            return Err(Error::limit(
                &arg.place,
                format!("has {} bytes. Give at most {MAX_BYTES} in one call.", size as u64),
            ));
        }
        let size = size as usize;
        if !size.is_multiple_of(each) {
            return Err(arg.invalid(format!("has {size} bytes. Give {each} for each element, lowest byte first.")));
        }
        Ok(PackedInput { reader: reader.clone(), bytes, size, place: arg.place.clone(), row: 1 })
    }

    /// Copies out the words from element `first` on, as they are.
    pub fn copy(&self, first: usize, words: &mut [u32]) -> Result<()> {
        if self.bytes.length() as usize != self.size {
            return Err(Error::invalid(&self.place, "was transferred or resized. Leave it until the call has ended."));
        }
        let from = 4 * first * self.reader.prime.words();
        if !words.is_empty() {
            self.bytes.subarray(from as u32, (from + 4 * words.len()) as u32).copy_to(bytemuck::cast_slice_mut(words));
        }
        Ok(())
    }
}

impl ElementSource for PackedInput {
    fn count(&self) -> usize {
        self.size / 4 / self.reader.prime.words()
    }

    fn view(&self, range: Range<usize>) -> Option<Uint8Array> {
        let [start, end] = [range.start, range.end].map(|index| (4 * self.reader.prime.words() * index) as u32);
        (self.bytes.length() as usize == self.size).then(|| self.bytes.subarray(start, end))
    }

    fn read(&self, first: usize, words: &mut [u32]) -> Result<()> {
        self.copy(first, words)?;
        let PackedInput { reader, place, row, .. } = self;
        let place = match first_outside(&reader.modulus_words, words).map(|at| first + at) {
            None => return Ok(()),
            Some(at) if *row == 1 => format!("{place}[{at}]"),
            Some(at) => format!("{place}[{}][{}]", at / row, at % row),
        };
        Err((reader.outside)(reader.prime, &place))
    }
}

/// The elements of a result, which go straight to JavaScript's memory.
pub struct PackedResult {
    pub bytes: Uint8Array,
    prime: Prime,
}

impl PackedResult {
    pub fn zeros(prime: Prime, count: usize) -> Result<PackedResult> {
        Ok(PackedResult { bytes: write::zeros(4.0 * prime.words() as f64 * count as f64)?, prime })
    }

    pub fn of(prime: Prime, words: &[u32]) -> Result<PackedResult> {
        PackedResult::zeros(prime, words.len() / prime.words()).inspect(|result| result.sink()(0, words))
    }

    /// It is a [`WordSink`](crate::vector::WordSink).
    pub fn sink(&self) -> impl Fn(usize, &[u32]) {
        |first, words| Target::Bytes(&self.bytes).put(first, words)
    }

    pub fn part(&self, range: Range<usize>) -> PackedResult {
        let [start, end] = [range.start, range.end].map(|index| (4 * self.prime.words() * index) as u32);
        PackedResult { bytes: self.bytes.subarray(start, end), prime: self.prime }
    }

    pub fn as_u64s(&self) -> JsValue {
        BigUint64Array::new(&self.bytes.buffer()).into()
    }

    /// An array of `bigint`s, or of rows of `width` of them if that is not 0.
    pub async fn list(&self, control: &Control, width: usize) -> Result<Array> {
        let (list, step) =
            (Array::new(), 4 * self.prime.words() * width.max(1) * (LISTED_STEP_WORDS / self.prime.words()));
        let convert = |from: u32| {
            unpack(&self.bytes.subarray(from, from + step as u32), 4 * self.prime.words(), width, &list);
            Ok(())
        };
        control.each((0..self.bytes.length()).step_by(step), convert).await?;
        Ok(list)
    }

    /// The same for a few.
    pub fn list_at_once(&self, width: usize) -> Array {
        let list = Array::new();
        unpack(&self.bytes, 4 * self.prime.words(), width, &list);
        list
    }
}
