//! Tip5 over Goldilocks, as the crate `twenty-first` defines it: batch hashing, Merkle trees and nonce searches.

mod chain;
mod drive;
mod elements;
mod layer;
pub mod mds;
pub mod merkle;
pub mod neptune;
pub mod permutation;
mod search;
mod self_test;
pub mod shader;
mod sponge;
mod spread;

pub use chain::Chain;
pub use drive::search;
pub use elements::{PRIME, not_canonical};
pub use layer::{HASH10, hash10};
pub use permutation::{DIGEST, Digest, LANES, P, RATE, State};
pub use search::{Counters, DigestTarget, NonceHit, search_source};
pub use self_test::{SHADERS, self_test};
pub use sponge::{hash_messages, hash_varlen};
