//! A short measurement of how fast a kernel walks herds of different shapes.

use std::ops::RangeInclusive;

use web_time::Instant;

use super::herd::{GpuHerd, Shape};
use super::kernel::Kernel;
use crate::error::Result;
use crate::gpu::{Control, Device};
use crate::kangaroo::position::{Position, Start, TAME};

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
    pub const TYPICAL: Speed =
        Speed { workgroup_size: super::SMALL_WORKGROUP, threads: 8192, fixed: 40e-6, each: 6e-6 };

    /// One processor that takes `seconds` for each walker's step, and as long as 16 for an inversion.
    pub fn serial(seconds: f64) -> Speed {
        Speed { workgroup_size: 32, threads: 32, fixed: 16.0 * seconds, each: 32.0 * seconds }
    }

    pub fn step_seconds(&self, shape: Shape) -> f64 {
        f64::from(shape.threads.div_ceil(self.threads)) * (self.fixed + self.each * f64::from(shape.walkers_per_thread))
    }

    pub(super) async fn measure(device: &Device, kernel: &Kernel, control: &Control) -> Result<Speed> {
        let workgroup_size = kernel.pipelines.workgroup_size;
        let mut starts = Vec::new();
        let mut time = async |workgroups: u32, walkers_per_thread: u32| {
            control.check()?;
            let shape = Shape { threads: workgroups * workgroup_size, walkers_per_thread };
            step_seconds(device, kernel, shape, &mut starts).await
        };
        let first = if device.is_software() { 1 } else { (1024 / workgroup_size).max(1) };
        let is_precise = kernel.round_trip < 0.02 && !device.is_software();
        let probe = async |workgroups| time(workgroups, PROBE_DEPTH).await;
        let (workgroups, seconds) = best_count(first..=MAX_THREADS / workgroup_size, is_precise, probe).await?;
        let depth = f64::from(PROBE_DEPTH);
        let each =
            ((seconds - time(workgroups, 1).await?) / (depth - 1.0)).clamp(seconds / depth / 4.0, seconds / depth);
        Ok(Speed { workgroup_size, threads: workgroups * workgroup_size, fixed: seconds - each * depth, each })
    }
}

/// The number of workgroups with the best rate, and the seconds of its step.
///
/// That is a whole number for each of the GPU's cores, and a step's time leaps just past it. So this doubles until the
/// rate stops growing, and then, if timings are precise, looks for the leap. A timing may be too slow, never too quick.
async fn best_count(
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
    // Everything below is judged against this timing, so it gets a second chance.
    best.1 = best.1.min(time(best.0).await?);
    let (mut step, (base, base_seconds)) = (best.0 / 2, best);
    while step > base / 64 {
        let next = (best.0 + step, time(best.0 + step).await?);
        if next.1 < 1.1 * base_seconds || rate(next) > 1.03 * rate(best) {
            best = next;
        }
        step /= 2;
    }
    Ok(best)
}

/// Times ever more steps, until they take much longer than it takes to hear back.
async fn step_seconds(device: &Device, kernel: &Kernel, shape: Shape, starts: &mut Vec<Start>) -> Result<f64> {
    let (course, mut random) = (&kernel.course, fastrand::Rng::with_seed(starts.len() as u64));
    let start = |walker| Start { walker, position: Position::random(TAME, 2f64.powi(100), course.size, &mut random) };
    starts.extend((starts.len() as u32..shape.size() as u32).map(start));
    let mut herd = GpuHerd::new(device, &kernel.pipelines, course, shape);
    herd.start_now(&starts[..shape.size()]).await?;
    herd.walk_now(if device.is_software() { 1 } else { course.size as u32 }, 63, 0).await?;
    let mut time = async |steps: f64| {
        let from = Instant::now();
        herd.walk_now(steps as u32, 63, 0).await.map(|_| from.elapsed().as_secs_f64())
    };
    // A software adapter may also be drawing the page, and then answers late.
    let enough = (3.0 * kernel.round_trip).max(if device.is_software() { 0.12 } else { 0.008 });

    let (mut steps, mut seconds) = (2.0f64, time(2.0).await?);
    loop {
        if seconds >= enough {
            // Anything else on the machine can only make a run slower.
            seconds = seconds.min(time(steps).await?);
            if seconds >= enough {
                return Ok((seconds - kernel.round_trip) / steps);
            }
        }
        steps = (steps * (1.3 * enough / seconds).clamp(1.5, 16.0)).ceil();
        seconds = time(steps).await?;
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn the_count_fills_the_cores_even_if_one_timing_is_slow() {
        for cores in [20, 46, 84, 114, 132, 170] {
            for slow_call in 0..20 {
                let mut calls = 0;
                let time = async |count: u32| {
                    calls += 1;
                    Ok(f64::from(count.div_ceil(cores)) * if calls == slow_call { 3e-4 } else { 1e-4 })
                };
                let (count, _) = best_count(2..=256, true, time).now_or_never().unwrap().unwrap();
                let filled = f64::from(count) / f64::from(count.next_multiple_of(cores));
                assert!(
                    filled > if slow_call == 0 { 0.96 } else { 0.75 },
                    "{count} for {cores} cores, call {slow_call} slow"
                );
            }
        }
    }
}
