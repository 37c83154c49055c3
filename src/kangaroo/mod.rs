//! Pollard's kangaroo on secp256k1: finds the private key of a public key, given a range that holds it.
//!
//! A [`herd`] walks and gives points. A [`ledger`] takes points from anywhere, checks them, finds their meetings and
//! keeps the odds. A search joins the two. `docs/kangaroo.md` describes the method, and `docs/work-files.md` the files.

mod choose;
pub mod coach;
pub mod herd;
pub mod job_file;
pub mod ledger;
mod multiples;
pub mod outcome;
pub mod plan;
pub mod position;
pub mod range;
mod roster;
mod run;
pub mod saver;
pub mod scatter;
mod search;
mod small;
pub mod solve;
pub mod subject;
pub mod table;
#[cfg(feature = "team")]
pub mod team;
pub mod template;
pub mod walk;
pub mod work;
pub mod zones;
