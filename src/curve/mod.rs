//! Points of elliptic curves, on the CPU and in WGSL.

pub mod secp256k1;
