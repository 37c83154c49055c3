//! Tests that need no GPU.
#![cfg(not(target_arch = "wasm32"))]

mod compilers;
mod coordinate;
mod cpu_field;
mod csidh;
mod fields;
mod fri;
mod generator;
mod kangaroo;
mod stark;
mod support;
mod text;
mod timing;
mod tip5;
mod vanity;
mod wgsl;
