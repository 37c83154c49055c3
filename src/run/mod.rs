//! Progress, stop, pause, load and turns, for the GPU and the CPU alike.

mod control;

pub use control::{Control, Governor, Progress, Watcher};
