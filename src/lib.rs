//! Finite-field computing on WebGPU. The supported interface is the JavaScript module; `docs/architecture.md` maps
//! the crate.

pub mod csidh;
pub mod curve;
pub mod engine;
pub mod error;
pub mod field;
pub mod gpu;
#[cfg(target_arch = "wasm32")]
mod js;
pub mod kangaroo;
pub mod run;
pub mod stark;
pub mod tip5;
pub mod vanity;
pub mod vector;
pub mod wgsl;
