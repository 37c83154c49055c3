//! Work files: a ledger's contents and a herd's walkers. `docs/work-files.md` gives the format.

mod format;
mod read;
mod write;

pub use format::table_overhead;
pub use read::{Bundle, Summary, WorkFile, digest, summary};
pub use write::{Contents, Sink, write, write_now};
