//! Reads JavaScript arguments, and names the one at fault when it refuses.

use std::marker::PhantomData;

use js_sys::{Array, ArrayBuffer, BigInt, Function, Reflect, Uint8Array};
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;

use super::host;
use super::types::{Part, Ts, ts};
use crate::error::{Error, Result};
use crate::text::bare_hex;

/// No argument has a use for a longer number.
const MAX_HEX_DIGITS: usize = 4096;

/// A value from the caller, and what to call it in an error.
#[derive(Clone)]
pub struct Arg {
    pub value: JsValue,
    pub place: String,
}

/// As JavaScript writes it.
fn spelt(number: f64) -> String {
    js_sys::Number::from(number).to_string_with_radix(10).map(String::from).unwrap_or_default()
}

impl Arg {
    pub fn new(place: &str, value: JsValue) -> Arg {
        Arg { value, place: place.into() }
    }

    pub fn is_absent(&self) -> bool {
        self.value.is_undefined() || self.value.is_null()
    }

    /// The property `name`, which is absent if this is no object.
    pub fn get(&self, name: &str) -> Arg {
        let value = self.value.is_object().then(|| Reflect::get(&self.value, &name.into()).ok());
        Arg::new(name, value.flatten().unwrap_or_default())
    }

    pub fn invalid(&self, problem: impl AsRef<str>) -> Error {
        Error::invalid(&self.place, problem)
    }

    /// Says that this is not `wanted`, as in "a string".
    pub fn mismatch(&self, wanted: &str) -> Error {
        if self.is_absent() {
            return self.invalid(format!("is missing. Give {wanted}."));
        }
        let kind = if self.value.is_array() { Some("array".into()) } else { self.value.js_typeof().as_string() };
        self.invalid(format!("has the type {}. Give {wanted}.", kind.unwrap_or_default()))
    }

    pub fn string(&self) -> Result<String> {
        self.value.as_string().ok_or_else(|| self.mismatch("a string"))
    }

    pub fn boolean(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.mismatch("true or false"))
    }

    pub fn function(&self) -> Result<Function> {
        self.value.clone().dyn_into().map_err(|_| self.mismatch("a function"))
    }

    /// The choice that this string names.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let name = self.value.as_string();
        choices.iter().find(|choice| name.as_deref() == Some(choice.0)).map(|choice| choice.1).ok_or_else(|| {
            let names: Vec<String> = choices.iter().map(|choice| format!("{:?}", choice.0)).collect();
            self.invalid(format!("must be one of {}.", names.join(", ")))
        })
    }

    /// A `number` from `least` to `most`.
    pub fn number(&self, least: f64, most: f64) -> Result<f64> {
        let number = self.value.as_f64().ok_or_else(|| self.mismatch("a number"))?;
        if (least..=most).contains(&number) {
            return Ok(number);
        }
        let [number, least, most] = [number, least, most].map(spelt);
        Err(self.invalid(format!("is {number}. Give a number from {least} to {most}.")))
    }

    /// A whole `number` from `least` to `most`.
    pub fn count(&self, least: u64, most: u64) -> Result<u64> {
        let number = self.number(least as f64, most as f64)?;
        if number.fract() == 0.0 {
            Ok(number as u64)
        } else {
            Err(self.invalid(format!("is {}. Give a whole number.", spelt(number))))
        }
    }

    /// A `bigint` that is not negative, or a `number` that is exactly such an integer.
    pub fn bigint(&self) -> Result<BigUint> {
        let digits = match (self.value.dyn_ref::<BigInt>(), self.value.as_f64()) {
            (Some(big), _) => big.to_string(16).map(String::from).unwrap_or_default(),
            (_, Some(number)) if number < 0.0 => "-".into(),
            (_, Some(number)) if js_sys::Number::is_safe_integer(&self.value) => format!("{:x}", number as u64),
            (_, Some(_)) => {
                return Err(self.invalid("is a number that is not whole or has lost precision. Give a bigint."));
            }
            _ => return Err(self.mismatch("a bigint")),
        };
        if digits.starts_with('-') { Err(self.invalid("is negative. Give zero or more.")) } else { self.hex(&digits) }
    }

    /// A `bigint`, or a string of hex digits.
    pub fn bigint_or_hex(&self) -> Result<BigUint> {
        match self.value.as_string() {
            Some(text) => self.hex(&bare_hex(&text)),
            None if self.value.is_bigint() || self.value.as_f64().is_some() => self.bigint(),
            None => Err(self.mismatch("a bigint or a string of hex digits")),
        }
    }

    fn hex(&self, digits: &str) -> Result<BigUint> {
        if let Some(bad) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
            return Err(self.invalid(format!("has {bad:?}, which is not a hex digit. Use 0-9 and a-f.")));
        }
        if digits.len() > MAX_HEX_DIGITS {
            return Err(Error::limit(
                &self.place,
                format!("has more than {} bits. Give a smaller number.", 4 * MAX_HEX_DIGITS),
            ));
        }
        BigUint::parse_bytes(digits.as_bytes(), 16).ok_or_else(|| self.invalid("is empty. Give hex digits."))
    }

    /// The class of this typed array, if it is one. Unlike `instanceof`, it also knows arrays from another realm.
    pub fn typed_array(&self) -> Result<Option<String>> {
        if !ArrayBuffer::is_view(&self.value) {
            return Ok(None);
        }
        if host::is_detached(&self.value) {
            return Err(self.invalid("is detached: its buffer was transferred. Give a copy that is made before that."));
        }
        Ok(Reflect::get(&self.value, &js_sys::Symbol::to_string_tag()).unwrap_or_default().as_string())
    }

    /// A `Uint8Array`, still in JavaScript's memory.
    pub fn bytes(&self) -> Result<Uint8Array> {
        self.bytes_or("a Uint8Array")
    }

    /// The same, where the caller may give all that `wanted` names.
    pub fn bytes_or(&self, wanted: &str) -> Result<Uint8Array> {
        match self.typed_array()?.as_deref() {
            Some("Uint8Array") => Ok(self.value.clone().unchecked_into()),
            _ => Err(self.mismatch(wanted)),
        }
    }

    pub fn array(&self, most: usize) -> Result<&Array> {
        let array = self.value.dyn_ref::<Array>().ok_or_else(|| self.mismatch("an array"))?;
        let length = array.length();
        if length as usize > most {
            return Err(Error::limit(&self.place, format!("has {length} items. Give at most {most} in one call.")));
        }
        Ok(array)
    }

    fn item(&self, at: u32, value: JsValue) -> Arg {
        Arg { value, place: format!("{}[{at}]", self.place) }
    }

    /// Reads each item of an array of at most `most` with `read`.
    pub fn list<T>(&self, most: usize, mut read: impl FnMut(&Arg) -> Result<T>) -> Result<Vec<T>> {
        let array = self.array(most)?;
        // An exception that went through the module would end it.
        let get = |at| Reflect::get_u32(array, at).unwrap_or_default();
        (0..array.length()).map(|at| read(&self.item(at, get(at)))).collect()
    }
}

/// What an argument or an option can be.
pub trait Read: Sized {
    const TYPE: Ts;
    /// Whether it may be left out.
    const OPTIONAL: bool = false;

    fn read(arg: &Arg) -> Result<Self>;

    /// Reads a call's own argument, and not a part of one.
    fn argument(arg: &Arg) -> Result<Self> {
        Self::read(arg)
    }
}

/// Gives a type its TypeScript and its reader.
macro_rules! reads {
    ($Type:ty, $ts:expr, |$arg:ident| $read:expr) => {
        impl Read for $Type {
            const TYPE: Ts = ts![$ts];

            fn read($arg: &Arg) -> $crate::error::Result<Self> {
                $read
            }
        }
    };
}
pub(crate) use reads;

// An `Arg` is for what only the call's body can read. Its type comes from `#[ts]`.
reads!(Arg, "unknown", |arg| Ok(arg.clone()));
reads!(bool, "boolean", |arg| arg.boolean());
reads!(String, "string", |arg| arg.string());
reads!(BigUint, "bigint", |arg| arg.bigint());
reads!(Uint8Array, "Uint8Array", |arg| arg.bytes());
reads!(Function, "(() => void)", |arg| arg.function());

/// A `bigint`, or a string of hex digits.
pub struct Hex(pub BigUint);
reads!(Hex, "bigint | string", |arg| arg.bigint_or_hex().map(Hex));

/// A whole `number` from `LEAST` to `MOST`.
#[derive(Clone, Copy)]
pub struct Count<const LEAST: u64, const MOST: u64>(pub u64);

impl<const LEAST: u64, const MOST: u64> Read for Count<LEAST, MOST> {
    const TYPE: Ts = ts!["number"];

    fn read(arg: &Arg) -> Result<Self> {
        arg.count(LEAST, MOST).map(Count)
    }
}

impl<T: Read> Read for Option<T> {
    const TYPE: Ts = T::TYPE;
    const OPTIONAL: bool = true;

    fn read(arg: &Arg) -> Result<Self> {
        if arg.is_absent() { Ok(None) } else { T::read(arg).map(Some) }
    }
}

/// An array of at most `MOST` items.
pub struct List<T, const MOST: usize>(pub Vec<T>);

impl<T: Read, const MOST: usize> Read for List<T, MOST> {
    const TYPE: Ts = ts!["ReadonlyArray<", T::TYPE, ">"];

    fn read(arg: &Arg) -> Result<Self> {
        arg.list(MOST, T::read).map(List)
    }
}

/// An array that is too long to read at once. It is a copy in JavaScript's memory, down to the arrays within it.
pub struct LongList<T, const MOST: usize> {
    pub arg: Arg,
    pub length: usize,
    copy: Function,
    item: PhantomData<T>,
}

impl<T, const MOST: usize> LongList<T, MOST> {
    pub fn items(&self) -> impl Iterator<Item = Arg> + use<T, MOST> {
        let (arg, copy) = (self.arg.clone(), self.copy.clone());
        let get = move |at: u32| copy.call1(&JsValue::UNDEFINED, &at.into()).unwrap_or_default();
        (0..self.length as u32).map(move |at| arg.item(at, get(at)))
    }
}

impl<T: Read, const MOST: usize> Read for LongList<T, MOST> {
    const TYPE: Ts = <List<T, MOST>>::TYPE;

    fn read(arg: &Arg) -> Result<Self> {
        let array = arg.array(MOST)?;
        let copy = host::snapshot(array).map_err(|_| Error::limit(&arg.place, "could not be copied. Give less."))?;
        Ok(LongList { arg: arg.clone(), length: array.length() as usize, copy, item: PhantomData })
    }
}
