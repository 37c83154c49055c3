//! Keys that are partly lost: hex or a WIF, with `?` for each unknown character.
//!
//! Either spells a number, to which each unknown character adds one axis. The key is 256 bits of that number: a WIF has
//! its checksum and compression flag below them, and its version above. [`middle`] tries every point of the axes, and
//! [`cover`] turns them into ranges for the kangaroo. `docs/inputs.md` has the method.

pub mod cover;
mod form;
pub mod middle;
mod search;

pub use form::{Form, Template};
pub use search::{Method, estimate, solve};
