//! The production kernels on a real WebGPU adapter, in a browser. Without an adapter, every test fails.
#![cfg(target_arch = "wasm32")]

mod arithmetic;
mod driver;
mod kangaroo;
mod support;
mod tip5;
mod vanity;
mod vectors;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
