//! Progress, stop, pause, load and turns, for the GPU and the CPU alike.

mod control;
mod events;
pub mod memory;
mod progress;
mod queue;
mod scheduler;
mod thread;
mod together;
mod watcher;

pub use control::Control;
pub use progress::Progress;
pub use scheduler::{Budget, Scheduler, Seat, Turn};
pub use together::Together;
pub use watcher::Watcher;
