//! Tip5 over Goldilocks, as the crate `twenty-first` defines it: batch hashing, Merkle trees and nonce searches.

mod chain;
pub mod cpu;
mod elements;
mod kernel;
mod layers;
pub mod mds;
pub mod merkle;
pub mod neptune;
mod search;
pub mod shader;
mod sponge;
mod work;

use std::rc::Rc;

pub use chain::Chain;
pub use elements::{Elements, Sink, not_canonical};
pub use layers::hash10;
pub use search::{Hit, Range, Target, search};
pub use sponge::{Messages, hash_varlen};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::run::Control;

pub const P: u64 = 0xffff_ffff_0000_0001;
pub const DIGEST: usize = 5;
pub const RATE: usize = 10;
pub const LANES: usize = 16;

/// Canonical elements.
pub type Digest = [u64; DIGEST];
pub type State = [u64; LANES];

/// Checks the CPU twin against a published answer, and each kernel against the twin.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    // From the tests of twenty-first: each digest is written over the input, one place further on each time.
    let mut input = [0; RATE];
    for at in 0..=DIGEST {
        let digest = cpu::hash10(&input);
        input[at..][..DIGEST].copy_from_slice(&digest);
    }
    if cpu::hash10(&input)[0] != 10869784347448351760 {
        return Err(Error::self_test("Tip5 gives a wrong hash on the CPU"));
    }
    let Some(gpu) = &engine.gpu else { return Ok(()) };
    let compile = async |device: &Rc<Device>| {
        layers::kernel(device, engine).await?;
        sponge::kernel(device, engine).await?;
        search::kernel(device, kernel::best_limbs(device, engine).await?).await.map(drop)
    };
    gpu.run(control, compile).await
}
