//! Builds JavaScript results and errors.

use js_sys::{Array, BigInt, Object, Reflect, Uint8Array};
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;

use crate::error::Error;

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

pub fn bytes(bytes: &[u8]) -> JsValue {
    Uint8Array::from(bytes).into()
}

/// The shape that `errors.ts` turns into a `FieldhopError`.
impl From<Error> for JsValue {
    fn from(error: Error) -> JsValue {
        object([
            ("fieldhopCode", error.code.name().into()),
            ("message", error.message.into()),
            ("argument", error.argument.into()),
        ])
    }
}
