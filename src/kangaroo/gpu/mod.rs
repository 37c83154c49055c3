//! The herd on the GPU.

mod herd;
mod kernel;
mod speed;

pub use herd::{GpuHerd, Shape, WALKER_BYTES, WORKGROUP_SIZE};
pub use kernel::{Kernel, sources};
pub use speed::Speed;
