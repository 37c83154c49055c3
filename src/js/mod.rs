//! The wasm-bindgen surface: the only Rust that knows `JsValue`. Each job's `.rs` here reads arguments and writes
//! results, and the `.ts` beside it gives the public names and types.

mod call;
mod csidh;
mod engine;
mod field;
mod kangaroo;
mod kangaroo_files;
mod read;
mod stark;
mod tip5;
mod vanity;
mod write;
