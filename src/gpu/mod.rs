//! The device, its pipelines and buffers, and the loop that drives long jobs. It knows no mathematics.

mod buffer;
mod device;
mod driver;
mod pace;
mod race;
mod stopwatch;
mod supply;

pub use buffer::{Buffer, Commands};
pub use device::{Device, Pipeline};
pub use driver::{Batch, Flow, Job};
pub use pace::Pace;
pub use race::{Race, Stint};
pub use stopwatch::Stopwatch;
pub use supply::Gpu;
