//! Digests, and the other short lists of elements that Tip5 takes.

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use crate::error::{Error, Result};
use crate::js::border::*;
use crate::js::vector::{ElementReader, MOST_LISTED, PackedInput};
use crate::run::memory;
use crate::text::bare_hex;
use crate::tip5::{DIGEST, Digest, P, PRIME, not_canonical};
use crate::vector::ElementSource;

/// The most bytes in a packed array.
const MOST_PACKED: f64 = 2_147_483_648.0;

aliases!(
    /// Five Goldilocks elements.
    pub const Tip5Digest: Ts = "[bigint, bigint, bigint, bigint, bigint]";
    /// Goldilocks elements, 8 little-endian bytes each. Leave such an array unchanged until the call has ended.
    pub const Tip5Packed: Ts = "BigUint64Array | Uint8Array";
    pub const Tip5Elements: Ts = "readonly bigint[] | Tip5Packed";
    /// A digest as an argument: its five elements, or its 80 hex digits.
    pub const Tip5DigestLike: Ts = "Tip5Elements | string";
);

pub fn reader() -> ElementReader {
    let modulus_words = bytemuck::pod_collect_to_vec(&[P]);
    ElementReader { prime: PRIME, modulus: P.into(), modulus_words, outside: |_, place| not_canonical(place) }
}

/// `arg` if it is a typed array, which has to hold whole items of `row` elements.
pub fn packed(arg: &Arg, row: usize) -> Result<Option<PackedInput>> {
    let Some(class) = arg.typed_array()? else { return Ok(None) };
    if class != "Uint8Array" && class != "BigUint64Array" {
        return Err(arg.invalid("is the wrong kind of typed array. Give a BigUint64Array or a Uint8Array."));
    }
    let [offset, size] = ["byteOffset", "byteLength"].map(|name| arg.get(name).value.as_f64().unwrap_or(0.0));
    if size > MOST_PACKED || offset > u32::MAX.into() {
        return Err(Error::limit(&arg.place, "is over 2 GiB, or starts over 4 GiB into its buffer. Give less."));
    }
    let size = size as usize;
    if !size.is_multiple_of(8 * row) {
        return Err(arg.invalid(format!("has {size} bytes. Give {row} × 8 bytes for each item.")));
    }
    let bytes = Uint8Array::new_with_byte_offset_and_length(&arg.get("buffer").value, offset as u32, size as u32);
    Ok(Some(PackedInput { reader: reader(), bytes, size, place: arg.place.clone(), row }))
}

/// Adds the elements of an array, packed or not, to `words`. There must be `length` of them, if that is given.
pub fn append(arg: &Arg, length: Option<usize>, words: &mut Vec<u32>) -> Result<()> {
    let (packed, array) = (packed(arg, 1)?, arg.array(usize::MAX).ok());
    let count = packed.as_ref().map(PackedInput::count).or(array.map(|array| array.length() as usize));
    let (count, from) = (count.ok_or_else(|| arg.mismatch("an array of bigints"))?, words.len());
    if let Some(length) = length.filter(|&length| length != count) {
        return Err(arg.invalid(format!("has {count} elements. Give {length}.")));
    }
    if count > MOST_LISTED {
        return Err(Error::limit(&arg.place, format!("goes past {MOST_LISTED} elements in all. Use a packed batch.")));
    }
    if let Some(array) = array {
        return reader().append(array, (0, count), words, &|at| format!("{}[{at}]", arg.place));
    }
    memory::grow(words, 2 * count)?;
    words.resize(from + 2 * count, 0);
    packed.map_or(Ok(()), |packed| packed.read(0, &mut words[from..]))
}

/// As an argument, it is five elements or their 80 hex digits.
pub struct OneDigest(pub Digest);

reads!(OneDigest, "Tip5DigestLike", |arg| {
    let (mut digest, mut words) = ([0; DIGEST], Vec::new());
    let Some(text) = arg.value.as_string() else {
        return append(arg, Some(DIGEST), &mut words)
            .map(|()| OneDigest(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words))));
    };
    hex::decode_to_slice(bare_hex(&text), bytemuck::cast_slice_mut(&mut digest))
        .map_err(|_| arg.invalid("is no digest. Give five bigints, or 80 hex digits."))?;
    let beyond = digest.iter().position(|&element| element >= P);
    beyond.map_or(Ok(OneDigest(digest)), |at| Err(not_canonical(&format!("{}[{at}]", arg.place))))
});

writes!(OneDigest, "Tip5Digest", |digest| write::array(digest.0.map(JsValue::from)));

/// A list of at most `most` digests.
pub fn digests(arg: &Arg, most: usize) -> Result<Vec<Digest>> {
    arg.list(most, |item| Ok(OneDigest::read(item)?.0))
}

/// A list of exactly `N`.
pub struct Digests<const N: usize>(pub [Digest; N]);

impl<const N: usize> Read for Digests<N> {
    const TYPE: Ts = ts!["readonly Tip5DigestLike[]"];

    fn read(arg: &Arg) -> Result<Self> {
        let count = arg.array(usize::MAX)?.length() as usize;
        let list = if count == N { digests(arg, N)?.try_into().ok() } else { None };
        list.map(Digests).ok_or_else(|| arg.invalid(format!("has {count} digests. Give {N}.")))
    }
}
