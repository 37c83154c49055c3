//! Finite-field computing on WebGPU. The supported interface is the JavaScript module; `docs/architecture.md` maps
//! the crate.

#![allow(clippy::manual_clamp, reason = "`f64::clamp` formats floats when it panics, which adds 10 kB to a module")]

#[cfg(any(feature = "csidh", feature = "zk"))]
pub mod allowance;
#[cfg(feature = "csidh")]
pub mod csidh;
pub mod curve;
pub mod engine;
pub mod error;
pub mod field;
pub mod gpu;
#[cfg(target_arch = "wasm32")]
mod js;
#[cfg(feature = "keys")]
pub mod kangaroo;
pub mod run;
mod sorted;
#[cfg(feature = "zk")]
pub mod stark;
pub mod text;
pub mod threads;
#[cfg(feature = "zk")]
pub mod tip5;
#[cfg(feature = "keys")]
pub mod vanity;
#[cfg(feature = "zk")]
pub mod vector;
pub mod wgsl;
