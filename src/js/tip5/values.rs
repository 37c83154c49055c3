//! Goldilocks elements and digests at the JavaScript border, as `bigint`s or packed.

use js_sys::{Array, ArrayBuffer, BigUint64Array, Function, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::curve::secp256k1::bare_hex;
use crate::error::{Error, Result};
use crate::js::read::Arg;
use crate::js::write;
use crate::tip5::{DIGEST, Digest, Elements, P, not_canonical};

/// The most `bigint`s in one argument.
pub const MOST_LISTED: usize = 1 << 24;
/// The most elements in a packed array: 2 GiB.
const MOST_PACKED: usize = 1 << 28;

/// A whole number that fits 64 bits, or else the highest that does.
pub fn saturating(arg: &Arg) -> Result<u64> {
    Ok(u64::try_from(arg.bigint()?).unwrap_or(u64::MAX))
}

/// Adds the elements of an array, packed or not, to `all`. There must be `length` of them, if that is given.
pub fn append(arg: &Arg, length: Option<usize>, all: &mut Vec<u64>) -> Result<()> {
    let packed = Packed::of(arg, 1)?;
    let count = match (&packed, arg.value.dyn_ref::<Array>()) {
        (Some(packed), _) => packed.count,
        (_, Some(array)) => array.length() as usize,
        _ => return Err(arg.mismatch("an array of bigints")),
    };
    if let Some(length) = length.filter(|&length| length != count) {
        return Err(arg.invalid(format!("has {count} elements. Give {length}.")));
    }
    let from = all.len();
    if count > MOST_LISTED - from {
        return Err(Error::limit(&arg.place, format!("goes past {MOST_LISTED} elements in all. Use a packed batch.")));
    }
    all.resize(from + count, 0);
    if let Some(packed) = packed {
        return packed.read(0, &mut all[from..]);
    }
    for (element, at) in all[from..].iter_mut().zip(0..) {
        let get = || arg.value.unchecked_ref::<Array>().get(at);
        let place = || format!("{}[{at}]", arg.place);
        *element = u64::try_from(get()).or_else(|value| saturating(&Arg { value, place: place() }))?;
        if *element >= P {
            return Err(not_canonical(&place()));
        }
    }
    Ok(())
}

/// Five elements, or their 80 hex digits.
pub fn digest(arg: &Arg) -> Result<Digest> {
    let mut digest = [0; DIGEST];
    let Some(text) = arg.value.as_string() else {
        let mut elements = Vec::new();
        append(arg, Some(DIGEST), &mut elements)?;
        return elements.read(0, &mut digest).map(|()| digest);
    };
    hex::decode_to_slice(bare_hex(&text), bytemuck::cast_slice_mut(&mut digest))
        .map_err(|_| arg.invalid("is no digest. Give five bigints, or 80 hex digits."))?;
    let beyond = digest.iter().position(|&element| element >= P);
    beyond.map_or(Ok(digest), |at| Err(not_canonical(&format!("{}[{at}]", arg.place))))
}

pub fn digests<const N: usize>(arg: &Arg) -> Result<[Digest; N]> {
    let list = arg.list(MOST_LISTED / DIGEST, digest)?;
    list.as_slice().try_into().map_err(|_| arg.invalid(format!("has {} digests. Give {N}.", list.len())))
}

pub fn write_digest(digest: &[u64]) -> JsValue {
    write::array(digest.iter().map(|&element| element.into()))
}

/// Little-endian elements in JavaScript's memory.
#[derive(Clone)]
pub struct Packed {
    bytes: Uint8Array,
    count: usize,
    /// Whether the caller sees a `Uint8Array`, or else a `BigUint64Array`.
    as_bytes: bool,
    place: String,
    /// The elements in one item.
    width: usize,
}

impl Packed {
    /// `arg` if it is a typed array, which has to hold whole items of `width` elements.
    pub fn of(arg: &Arg, width: usize) -> Result<Option<Packed>> {
        if !ArrayBuffer::is_view(&arg.value) {
            return Ok(None);
        }
        let as_bytes = arg.bytes().is_ok();
        if !as_bytes
            && Reflect::get(&arg.value, &js_sys::Symbol::to_string_tag()).unwrap_or_default() != "BigUint64Array"
        {
            return Err(arg.invalid("is the wrong kind of typed array. Give a BigUint64Array or a Uint8Array."));
        }
        let [offset, size] = ["byteOffset", "byteLength"].map(|name| arg.get(name).value.as_f64().unwrap_or(0.0));
        if size > 8.0 * MOST_PACKED as f64 || offset > u32::MAX.into() {
            return Err(Error::limit(&arg.place, "is over 2 GiB, or starts over 4 GiB into its buffer. Give less."));
        }
        let (size, item) = (size as usize, 8 * width);
        if !size.is_multiple_of(item) {
            return Err(arg.invalid(format!("has {size} bytes. Give {width} × 8 bytes for each item.")));
        }
        // A buffer that has been transferred looks empty, and refuses a new view.
        let bytes = match size {
            0 => Uint8Array::new_with_length(0),
            _ => Uint8Array::new_with_byte_offset_and_length(&arg.get("buffer").value, offset as u32, size as u32),
        };
        Ok(Some(Packed { bytes, count: size / 8, as_bytes, place: arg.place.clone(), width }))
    }

    /// Room for `count` elements of a result.
    pub fn zeros(count: usize, as_bytes: bool) -> Result<Packed> {
        let class: Function = Arg::new("", js_sys::global().into()).get("Uint8Array").value.unchecked_into();
        let bytes = (count <= MOST_PACKED).then(|| Reflect::construct(&class, &Array::of1(&(8 * count).into())).ok());
        let bytes = bytes.flatten().ok_or_else(|| Error::limit("The result", "is too large. Give a smaller batch."))?;
        Ok(Packed { bytes: bytes.unchecked_into(), count, as_bytes, place: String::new(), width: 1 })
    }

    fn part(&self, first: usize, count: usize) -> Uint8Array {
        self.bytes.subarray(8 * first as u32, 8 * (first + count) as u32)
    }

    pub fn write(&self, first: usize, elements: &[u64]) {
        self.part(first, elements.len()).copy_from(bytemuck::cast_slice(elements));
    }

    pub fn into_value(self) -> JsValue {
        if self.as_bytes { self.bytes.into() } else { BigUint64Array::new(&self.bytes.buffer()).into() }
    }
}

impl Elements for Packed {
    fn count(&self) -> usize {
        self.count
    }

    fn read(&self, first: usize, part: &mut [u64]) -> Result<()> {
        if self.bytes.length() as usize != 8 * self.count {
            return Err(Error::invalid(&self.place, "was transferred or resized. Leave it until the call has ended."));
        }
        self.part(first, part.len()).copy_to(bytemuck::cast_slice_mut(part));
        match part.iter().position(|&element| element >= P).map(|at| first + at) {
            None => Ok(()),
            Some(at) if self.width == 1 => Err(not_canonical(&format!("{}[{at}]", self.place))),
            Some(at) => Err(not_canonical(&format!("{}[{}][{}]", self.place, at / self.width, at % self.width))),
        }
    }
}

/// The elements of a batch, whose results go back in the form that it came in.
pub enum Input {
    Listed(Vec<u64>),
    Packed(Packed),
}

impl Input {
    /// Packed items of `width` elements, or an array of items that `add` reads.
    pub fn of(arg: &Arg, width: usize, mut add: impl FnMut(&Arg, &mut Vec<u64>) -> Result<()>) -> Result<Input> {
        if let Some(packed) = Packed::of(arg, width)? {
            return Ok(Input::Packed(packed));
        }
        let mut all = Vec::new();
        arg.list(MOST_LISTED / width, |item| add(item, &mut all))?;
        Ok(Input::Listed(all))
    }

    /// One list of elements.
    pub fn flat(arg: &Arg) -> Result<Input> {
        let mut all = Vec::new();
        match Packed::of(arg, 1)? {
            Some(packed) => Ok(Input::Packed(packed)),
            None => append(arg, None, &mut all).map(|()| Input::Listed(all)),
        }
    }

    pub fn elements(&self) -> &dyn Elements {
        match self {
            Input::Listed(all) => all,
            Input::Packed(packed) => packed,
        }
    }

    /// Room for `count` digests.
    pub fn output(&self, count: usize) -> Result<Packed> {
        Packed::zeros(DIGEST * count, matches!(self, Input::Packed(Packed { as_bytes: true, .. })))
    }
}
