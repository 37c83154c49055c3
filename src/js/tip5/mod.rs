//! `engine.tip5`.

mod batches;
mod class;
mod digests;
mod proofs;
mod searches;

pub use self::class::Tip5Class;
