//! Starknet's hashes, as operations on vectors.

mod felt;
mod hades;
mod hash;
mod pedersen;
mod poseidon;
mod self_test;
mod sponge;

pub use self::hash::{hash, merkle_height, verify_path};
pub use self::pedersen::{PEDERSEN, PEDERSEN_SORTED};
pub use self::poseidon::{POSEIDON, POSEIDON_SINGLE, POSEIDON_SORTED};
pub use self::self_test::{SHADERS, self_test};
pub use self::sponge::poseidon_many;
