//! The primes, their CPU arithmetic and the generator of their WGSL.

pub mod check;
pub mod choose;
pub mod cpu;
pub mod distribution;
pub mod limbs;
mod prime;

pub use prime::{Prime, to_words};
