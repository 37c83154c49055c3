//! Vanity keys: secp256k1 keys whose address, or x coordinate, matches a pattern. `docs/vanity.md` has the method.

mod base58;
mod drive;
pub mod filter;
pub mod grid;
mod hashes;
pub mod kernel;
pub mod kind;
mod lanes;
pub mod odds;
pub mod pattern;
mod prefix;
pub mod scan;
pub mod search;
pub mod secret;
pub mod shader;
pub mod split;
mod spread;
pub mod sweeper;
mod tables;
