//! The device, its pipelines and buffers, and the loop that drives long jobs. It knows no mathematics.

mod adapter;
mod buffer;
mod clock;
mod commands;
mod compile;
mod device;
mod driver;
mod limits;
mod pace;
mod quicker;
mod race;
#[cfg(feature = "zk")]
mod staging;
mod stopwatch;
mod webgpu;

pub use adapter::Gpu;
pub use buffer::{Buffer, BufferBinding};
pub use clock::Timing;
pub use commands::Commands;
pub use compile::Pipeline;
pub use device::Device;
pub use driver::{Batch, Flow, Job};
pub use limits::Limits;
pub use pace::{Burst, Pace};
pub use quicker::is_quicker;
pub use race::{Race, Stint};
#[cfg(feature = "zk")]
pub use staging::{Direction, Staging, Verdict};
pub use stopwatch::{Stopwatch, round_trip_by};
pub use webgpu::{AdapterSource, BindGroup};
