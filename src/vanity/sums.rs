//! How SHA-256 and RIPEMD-160 add, and which way a device should try first.

use super::digest::Digest;
use crate::error::Result;
use crate::gpu::{Commands, Device, Pipeline, Stopwatch};
use crate::wgsl::{Wgsl, files};

/// Of 256 threads. They fill the largest GPUs.
const PROBE_WORKGROUPS: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sums {
    Added,
    /// As `a * 1 + b`. Where the multiplier is fast and apart from the adder, it then takes a share of the work.
    Multiplied,
}

impl Sums {
    /// The ways that make a difference to the kernel of `digest`.
    pub fn of(digest: Digest) -> &'static [Sums] {
        match digest {
            Digest::KeyHash | Digest::LongKeyHash | Digest::ScriptHash => &[Sums::Added, Sums::Multiplied],
            _ => &[Sums::Added],
        }
    }

    /// The same, with the one first that is quicker on a few steps like those of the hashes.
    pub async fn ranked(device: &Device, digest: Digest) -> Result<&'static [Sums]> {
        let ways = Sums::of(digest);
        let is_probed = ways.len() > 1 && !device.is_software();
        let multiplies = is_probed && *device.kernel("vanity sums", multiplies_freely(device)).await?;
        Ok(if multiplies { &[Sums::Multiplied, Sums::Added] } else { ways })
    }
}

/// The kernel that is timed. It gives no result that could be wrong.
pub(super) async fn probe(device: &Device) -> Result<Pipeline> {
    device.pipeline("vanity sums", &Wgsl::default().file(&files::VANITY_SUMS), "main").await
}

async fn multiplies_freely(device: &Device) -> Result<bool> {
    let pipeline = probe(device).await?;
    let (stopwatch, buffer, mut seconds) = (Stopwatch::new(device).await?, device.storage(16), [0.0; 2]);
    for (one, seconds) in (0..).zip(&mut seconds) {
        let mut record = |commands: &mut Commands, rounds: u32| {
            device.write(&buffer, 0, &[rounds, one]);
            commands.dispatch(&pipeline, &device.bind(&pipeline, &[&buffer]), PROBE_WORKGROUPS);
        };
        *seconds = stopwatch.seconds_each(device, &mut record).await?;
    }
    // A multiplier that is too slow to help takes half as long again, at least.
    Ok(seconds[1] < 1.2 * seconds[0])
}
