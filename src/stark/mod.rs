//! Stark252's number-theoretic transform and Starknet's hashes, as operations on vectors.

mod felt;
mod hades;
mod hash;
mod ntt;
mod pedersen;
mod poseidon;
mod self_test;
mod sponge;

pub use self::hash::{hash, merkle_root};
pub use self::ntt::{Transform, multiply_polynomials, ntt};
pub use self::pedersen::PEDERSEN;
pub use self::poseidon::{POSEIDON, POSEIDON_SINGLE};
pub use self::self_test::{SHADERS, self_test};
pub use self::sponge::{MAX_MESSAGE, poseidon_many};
