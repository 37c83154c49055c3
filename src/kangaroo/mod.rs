//! Pollard's kangaroo on secp256k1: finds the private key of a public key, given a range that holds it.
//!
//! `docs/kangaroo.md` describes the method, and `docs/work-files.md` the stored formats.

mod choose;
pub mod cpu;
pub mod gpu;
pub mod job_file;
pub mod keys;
pub mod odds;
pub mod outcome;
pub mod plan;
pub mod points;
pub mod position;
pub mod range;
mod roster;
mod run;
pub mod saver;
pub mod search;
mod small;
pub mod solve;
pub mod walk;
pub mod work;
