//! CSIDH-512: the class group action and the validation of public keys, in batches. `docs/csidh.md` has the method.

pub mod assembler;
mod cpu;
mod gpu;
mod isogeny;
mod keys;
pub mod params;
pub mod points;
pub mod program;
mod route;
pub mod shader;
mod spread;
mod walks;

pub use self::keys::{Curve, Exponents, MAX_KEYS};
pub use self::route::{Backend, Router, self_test};
