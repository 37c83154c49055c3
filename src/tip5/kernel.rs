//! A compiled Tip5 kernel that has given its known answers.

use std::rc::Rc;

use super::cpu::from_montgomery;
use super::{P, shader};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::Prime;
use crate::field::choose::{self, Choice};
use crate::field::limbs::{Layout, Limbs};
use crate::gpu::{Buffer, Device, Pipeline, Race};

/// The permutations in one unit of the driver loop.
pub const UNIT: usize = 1024;

pub struct Kernel {
    pub pipeline: Pipeline,
    pub tables: Buffer,
}

/// Tip5's arithmetic is its own, so other products do not tell which limbs suit it. Long searches race `Limbs::ALL`.
pub async fn race(device: &Device) -> Result<Rc<Race>> {
    device.memo("Tip5 race").await
}

/// The limbs that the caller has pinned, or else the quickest so far as is known.
pub async fn best_limbs(device: &Device, engine: &Engine) -> Result<Choice> {
    Ok(engine.limbs.map_or(Choice::First(Limbs::ALL[race(device).await?.winner()]), Choice::Only))
}

impl Kernel {
    /// The kernel `source`, on the first arithmetic of `choice` for which `is_right` holds.
    pub async fn tested(
        device: &Device,
        choice: Choice,
        name: &str,
        source: &str,
        is_right: impl AsyncFn(&Kernel) -> Result<bool>,
    ) -> Result<Rc<Kernel>> {
        let build = async |Layout { limbs, .. }: Layout| {
            let pipeline = device.pipeline(name, &shader::link(source, limbs), "main").await?;
            let kernel = Kernel { pipeline, tables: device.upload(&shader::tables()) };
            if is_right(&kernel).await? {
                return Ok(kernel);
            }
            Err(Error::self_test(format!("this GPU gives wrong answers in the {name} with {} limbs", limbs.name())))
        };
        choose::kernel(device, Prime::Goldilocks, choice, name, build).await
    }
}

/// Inputs for a known-answer test. Half of them have a Montgomery form whose limbs are at their edges.
pub fn samples(count: usize) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(5);
    let sample = |_| {
        let edges = (0..4).fold(0, |word, _| word << 16 | [0, 1, 0x7fff, 0x8000, 0xffff][random.usize(..5)]);
        if random.bool() { from_montgomery(edges % P) } else { random.u64(..P) }
    };
    (0..count).map(sample).collect()
}
