//! The GPU's tables of multiples of a base point. The CPU makes a few points, and a kernel spreads them.

use k256::ProjectivePoint;

use super::grid::{SIDE, offset, small_multiple};
use super::{shader, solana};
use crate::curve::secp256k1::{PackedPoint, coordinates, progression};
use crate::error::Result;
use crate::field::limbs::Layout;
use crate::gpu::{Buffer, Commands, Device, Pipeline};
use crate::run::Control;

pub const POINT_BYTES: u64 = size_of::<PackedPoint>() as u64;

/// The side, the coarse points and the fine points of one table.
struct Seeds([Buffer; 3]);

type Series = (ProjectivePoint, ProjectivePoint);

impl Seeds {
    /// `coarse` and `fine` give runs of `side` points, each by its first point and its step.
    async fn new(device: &Device, side: u32, coarse: &[Series], fine: &[Series]) -> Result<Seeds> {
        let upload = async |runs: &[Series]| {
            let points = |&(first, step): &Series| {
                coordinates(&progression(first, step).take(side as usize).collect::<Vec<_>>())
            };
            Control::default().collect(runs.iter().map(points)).await.map(|runs| device.upload(&runs.concat()))
        };
        Ok(Seeds([device.upload(&[side]), upload(coarse).await?, upload(fine).await?]))
    }
}

/// Every kernel's known-answer test reads these tables, and so tests them too.
pub struct Tables {
    pipeline: Pipeline,
    rows: Seeds,
}

impl Tables {
    pub async fn new(device: &Device, layout: &Layout) -> Result<Tables> {
        let pipeline = device.pipeline("vanity table", &shader::table(layout)?, "main").await?;
        let run = |first, step| [(small_multiple(first), small_multiple(step))];
        Ok(Tables { pipeline, rows: Seeds::new(device, SIDE, &run(offset(0) - 1, SIDE.into()), &run(1, 1)).await? })
    }

    /// `count` is a multiple of 64.
    fn spread(&self, device: &Device, commands: &mut Commands, seeds: &Seeds, count: u32) -> Buffer {
        let table = device.storage(u64::from(count) * POINT_BYTES);
        let [side, coarse, fine] = &seeds.0;
        commands.dispatch(&self.pipeline, &device.bind(&self.pipeline, &[side, coarse, fine, &table]), count / 64);
        table
    }

    /// At least the first `count` rows, once `commands` have run.
    pub fn rows(&self, device: &Device, commands: &mut Commands, count: u32) -> Buffer {
        self.spread(device, commands, &self.rows, count.next_power_of_two().max(64))
    }

    /// The `windows` of `taproot.wgsl`, of 8 or 16 `bits` each.
    pub async fn windows(&self, device: &Device, bits: u32) -> Result<Buffer> {
        let (side, count) = (1 << (bits / 2), 256 / bits);
        let doubled = |point: ProjectivePoint, times| (0..times).fold(point, |point, _| point.double());
        // 2^300·G is no small multiple of any window's unit, so no sum meets a doubling or infinity.
        let shift = doubled(ProjectivePoint::GENERATOR, 300);
        let (mut coarse, mut fine) = (Vec::new(), Vec::new());
        let (mut unit, mut shifted) = (ProjectivePoint::GENERATOR, ProjectivePoint::IDENTITY);
        for window in 1..=count {
            let coarse_shift = if window < count { shift.double() } else { -shifted - shift };
            shifted += coarse_shift + shift;
            fine.push((shift, unit));
            coarse.push((coarse_shift, doubled(unit, bits / 2)));
            unit = doubled(unit, bits);
        }
        let (seeds, mut commands) = (Seeds::new(device, side, &coarse, &fine).await?, device.commands());
        let table = self.spread(device, &mut commands, &seeds, count << bits);
        device.submit(commands).await?;
        Ok(table)
    }
}

/// The `windows` of `seeds.wgsl`, of 7 or 14 `bits` each.
pub async fn edwards_windows(device: &Device, layout: &Layout, bits: u32) -> Result<Buffer> {
    let pipeline = device.pipeline("vanity Edwards table", &shader::edwards_table(layout)?, "main").await?;
    let powers = device.upload(&Control::default().collect(solana::powers()).await?.concat());
    let (count, mut commands) = ((252 / bits) << bits, device.commands());
    let (bits, table) = (device.upload(&[bits]), device.storage(u64::from(count) * 96));
    commands.dispatch(&pipeline, &device.bind(&pipeline, &[&bits, &powers, &table]), count / 64);
    device.submit(commands).await?;
    Ok(table)
}
