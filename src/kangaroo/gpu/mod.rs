//! The herd on the GPU.

mod herd;
mod kernel;
mod speed;

pub use herd::{GpuHerd, Shape, WALKER_BYTES};
pub use kernel::{Kernel, SMALL_WORKGROUP, sources};
pub use speed::{Speed, best_count};
