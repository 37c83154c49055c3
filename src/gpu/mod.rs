//! The device, its pipelines and buffers, and the loop that drives long jobs. It knows no mathematics.

mod adapter;
mod buffer;
mod commands;
mod compile;
mod device;
mod driver;
mod pace;
mod quicker;
mod race;
#[cfg(feature = "zk")]
mod staging;
mod stopwatch;

pub use adapter::Gpu;
pub use buffer::Buffer;
pub use commands::Commands;
pub use compile::Pipeline;
pub use device::Device;
pub use driver::{Batch, Flow, Job};
pub use pace::{Burst, Pace};
pub use quicker::is_quicker;
pub use race::{Race, Stint};
#[cfg(feature = "zk")]
pub use staging::{Direction, Staging, Verdict};
pub use stopwatch::Stopwatch;
