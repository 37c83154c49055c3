//! Builds JavaScript results and errors.

use std::marker::PhantomData;

use js_sys::{Array, BigInt, Object, Reflect, Uint8Array};
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;

use super::host;
use super::types::{Part, Ts, aliases, comment, export, ts, typescript};
use crate::error::{Code, Error};

pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let object = Object::new();
    for (name, value) in fields {
        Reflect::set(&object, &name.into(), &value).expect("a new object takes any property");
    }
    object.into()
}

pub fn array(items: impl IntoIterator<Item = JsValue>) -> JsValue {
    items.into_iter().collect::<Array>().into()
}

pub fn bigint(value: &BigUint) -> JsValue {
    BigInt::new(&format!("{value:#x}").into()).expect("hex is a valid bigint").into()
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Uint8Array)]
    type Zeros;
    #[wasm_bindgen(catch, constructor, js_class = Uint8Array)]
    fn new(length: f64) -> Result<Zeros, JsValue>;
}

/// Room for a large result in JavaScript's memory.
pub fn zeros(length: f64) -> Result<Uint8Array, Error> {
    let refusal =
        |_| Error::new(Code::Limit, format!("The result is too large: {} bytes. Ask for less at once.", length as u64));
    Zeros::new(length).map(JsCast::unchecked_into).map_err(refusal)
}

/// Leaves out what is `undefined`.
pub fn set(object: &Object, name: &str, value: JsValue) {
    if !value.is_undefined() {
        Reflect::set(object, &name.into(), &value).expect("a new object takes any property");
    }
}

impl From<Error> for JsValue {
    fn from(error: Error) -> JsValue {
        host::error(error.code.name(), &error.message, error.argument.as_deref())
    }
}

/// What a result can be.
pub trait Write {
    const TYPE: Ts;
    /// Whether it may be left out.
    const OPTIONAL: bool = false;

    fn write(self) -> JsValue;
}

/// Gives a type its TypeScript and its writer.
macro_rules! writes {
    ($Type:ty, $ts:expr, |$value:ident| $write:expr) => {
        impl Write for $Type {
            const TYPE: Ts = ts![$ts];

            fn write(self) -> wasm_bindgen::JsValue {
                let $value = self;
                $write.into()
            }
        }
    };
}
pub(crate) use writes;

aliases!(
    /// A `Uint8Array` on a plain `ArrayBuffer`, in every version of TypeScript.
    const Bytes: Ts = r#"ReturnType<Uint8Array["slice"]>"#;
);

// A `JsValue` is for a result whose type depends on the arguments, and so comes from `#[ts]`.
writes!(JsValue, "unknown", |value| value);
writes!((), "void", |_nothing| JsValue::UNDEFINED);
writes!(bool, "boolean", |value| value);
writes!(f64, "number", |value| value);
writes!(i32, "number", |value| value);
writes!(u32, "number", |value| value);
writes!(usize, "number", |value| value);
writes!(u64, "bigint", |value| value);
writes!(BigUint, "bigint", |value| bigint(&value));
writes!(&str, "string", |value| value);
writes!(String, "string", |value| value);
writes!(zeroize::Zeroizing<String>, "string", |value| value.as_str());
writes!(Uint8Array, "Bytes", |value| value);

impl<T: Write> Write for Option<T> {
    const TYPE: Ts = T::TYPE;
    const OPTIONAL: bool = true;

    fn write(self) -> JsValue {
        self.map(T::write).unwrap_or_default()
    }
}

impl<T: Write> Write for Vec<T> {
    const TYPE: Ts = ts!["Array<", T::TYPE, ">"];

    fn write(self) -> JsValue {
        array(self.into_iter().map(T::write))
    }
}

/// A `T`, or `null`.
pub struct Nullable<T>(pub Option<T>);

impl<T: Write> Write for Nullable<T> {
    const TYPE: Ts = ts![T::TYPE, " | null"];

    fn write(self) -> JsValue {
        self.0.map_or(JsValue::NULL, T::write)
    }
}

/// A `T` that is in JavaScript's memory already.
pub struct Written<T>(pub JsValue, PhantomData<T>);

impl<T> Written<T> {
    pub fn new(value: JsValue) -> Written<T> {
        Written(value, PhantomData)
    }
}

impl<T: Write> Write for Written<T> {
    const TYPE: Ts = T::TYPE;

    fn write(self) -> JsValue {
        self.0
    }
}
