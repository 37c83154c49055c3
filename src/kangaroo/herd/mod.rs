//! The half of a search that walks and gives points: on the GPU, or as its twin on the CPU.

mod cpu;
mod gait;
mod gpu;
mod jumps;
mod kernel;
mod relay;
mod shepherd;
mod sieve;
mod speed;

pub use cpu::{CpuHerd, GROUP};
pub use gait::Gait;
pub use gpu::{GpuHerd, Shape, WALKER_BYTES};
pub use kernel::{WalkKernel, sources};
pub use shepherd::{Herd, Orders, Shepherd};
pub use sieve::{SLOT_BYTES, Sieve, SievePlan};
pub use speed::Speed;
