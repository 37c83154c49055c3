//! A short measurement of how fast a kernel walks herds of different shapes.

use std::ops::RangeInclusive;

use super::gpu::{GpuHerd, Pipelines, SMALL_WORKGROUP, Shape};
use super::shepherd::Herd;
use crate::error::Result;
use crate::gpu::{Device, Stopwatch};
use crate::kangaroo::position::{Position, Start, TAME};
use crate::kangaroo::walk::Course;
use crate::run::{Control, memory};

/// The walkers for each thread while the best number of threads is sought.
const PROBE_DEPTH: u32 = 8;
const MAX_THREADS: u32 = 1 << 17;

/// The seconds of one step are `fixed + each × walkers a thread`, for as many threads as the device runs at once.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    /// Threads come in multiples of this.
    pub workgroup_size: u32,
    /// The number of threads that gave the best rate.
    pub threads: u32,
    fixed: f64,
    each: f64,
}

impl Speed {
    /// A guess, for searches that are over sooner than a measurement.
    pub const TYPICAL: Speed = Speed { workgroup_size: SMALL_WORKGROUP, threads: 8192, fixed: 40e-6, each: 6e-6 };

    /// The same for a software adapter.
    pub const SOFTWARE: Speed = Speed { workgroup_size: SMALL_WORKGROUP, threads: 64, fixed: 1.5e-3, each: 3e-4 };

    /// A CPU whose every core walks `groups` of its `cores × groups` groups in turn. A walker's step takes `seconds`,
    /// and a group's inversion as long as 40.
    pub fn of_cpu(seconds: f64, cores: u32, groups: u32) -> Speed {
        let seconds = seconds * f64::from(groups);
        Speed { workgroup_size: 32, threads: 32 * cores * groups, fixed: 40.0 * seconds, each: 32.0 * seconds }
    }

    pub fn step_seconds(&self, shape: Shape) -> f64 {
        f64::from(shape.threads.div_ceil(self.threads)) * (self.fixed + self.each * f64::from(shape.walkers_per_thread))
    }

    pub(super) async fn measure(
        device: &Device,
        pipelines: &Pipelines,
        course: &Course,
        stopwatch: &Stopwatch,
        control: &Control,
    ) -> Result<Speed> {
        let workgroup_size = pipelines.workgroup_size;
        let (mut starts, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
        let mut time = async |workgroups: u32, walkers_per_thread: u32, stopwatch: &Stopwatch| {
            control.check()?;
            let shape = Shape { threads: workgroups * workgroup_size, walkers_per_thread };
            let start =
                |walker| Start { walker, position: Position::random(TAME, 2f64.powi(100), course.size, &mut random) };
            let mut new = (starts.len() as u32..shape.size() as u32).map(start);
            memory::grow(&mut starts, new.len())?;
            control
                .each(0..new.len().div_ceil(1 << 14), |_| {
                    starts.extend(new.by_ref().take(1 << 14));
                    Ok(())
                })
                .await?;
            // The herd is timed once it is past its start.
            let mut herd = GpuHerd::new(device, pipelines, course, shape);
            herd.start(&starts[..shape.size()]).await?;
            herd.walk_now(if device.is_software() { 1 } else { course.size as u32 }, 63, 0).await?;
            stopwatch.seconds_each(&mut async |steps| herd.walk_now(steps, 63, 0).await.map(drop)).await
        };
        let first = if device.is_software() { 1 } else { (1024 / workgroup_size).max(1) };
        let is_precise = stopwatch.round_trip < 0.02 && !device.is_software();
        let probe = async |workgroups| time(workgroups, PROBE_DEPTH, stopwatch).await;
        let (workgroups, mut seconds) = best_count(first..=MAX_THREADS / workgroup_size, is_precise, probe).await?;
        // Kernels are compared by these two timings, and the time of a search is foretold by them.
        let stopwatch = &stopwatch.patient();
        if is_precise {
            seconds = time(workgroups, PROBE_DEPTH, stopwatch).await?;
        }
        let (depth, shallow) = (f64::from(PROBE_DEPTH), time(workgroups, 1, stopwatch).await?);
        let each = ((seconds - shallow) / (depth - 1.0)).max(seconds / depth / 4.0).min(seconds / depth);
        Ok(Speed { workgroup_size, threads: workgroups * workgroup_size, fixed: seconds - each * depth, each })
    }
}

/// The number of workgroups with the best rate, and the seconds of its step.
///
/// That is a whole number for each of the GPU's cores, and a step's time leaps just past it. So this doubles until the
/// rate stops growing, and then, if timings are precise, looks for the leap. A timing may be too slow, never too quick.
pub async fn best_count(
    counts: RangeInclusive<u32>,
    is_precise: bool,
    mut time: impl AsyncFnMut(u32) -> Result<f64>,
) -> Result<(u32, f64)> {
    let rate = |(count, seconds): (u32, f64)| f64::from(count) / seconds;
    let mut count = *counts.start();
    let mut best = (count, time(count).await?);
    // One count that does no better may be noise, or may just fill its last wave badly.
    while count < *counts.end() && count < 4 * best.0 && best.1 < 0.02 {
        count *= 2;
        let next = (count, time(count).await?);
        if rate(next) > 1.15 * rate(best) {
            best = next;
        }
    }
    if !is_precise {
        return Ok(best);
    }
    // The search is judged against the base's timing, so it runs again if that turns out to have been slow.
    let mut base = best;
    for _ in 0..2 {
        let mut step = base.0 / 2;
        best = base;
        while step > base.0 / 64 {
            let next = (best.0 + step, time(best.0 + step).await?);
            if next.1 < 1.15 * base.1 || rate(next) > 1.03 * rate(best) {
                best = next;
            }
            step /= 2;
        }
        let again = time(base.0).await?;
        if 1.1 * again > base.1 {
            break;
        }
        base.1 = again;
    }
    Ok(best)
}
