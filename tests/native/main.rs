//! Tests that need no GPU.
#![cfg(not(target_arch = "wasm32"))]

mod generator;
mod support;
