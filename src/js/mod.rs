//! The border: the only Rust that knows `JsValue`. Each job has a class here that declares its calls, options and
//! results by the means of `border`.

#[allow(dead_code, unused_imports, unused_macros)]
mod border;
mod call;
mod csidh;
mod engine;
mod field;
mod kangaroo;
mod kangaroo_files;
mod open;
mod stark;
mod tip5;
mod vanity;

use self::border::{read, write};
