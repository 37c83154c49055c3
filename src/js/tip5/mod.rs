//! The calls behind `engine.tip5`.

mod hash;
mod merkle;
mod mine;
mod values;
