//! Declares each call, option and result once. Its reader or writer, and its TypeScript, follow from that.
//!
//! `src/js/csidh.rs` is a short example of all of it.

mod call;
mod class;
pub mod host;
pub mod read;
mod record;
mod spelling;
mod types;
pub mod write;

pub use self::call::*;
pub use self::class::*;
pub use self::read::*;
pub use self::record::*;
pub use self::types::*;
pub(crate) use self::write::writes;
pub use self::write::{Nullable, Write, Written};
