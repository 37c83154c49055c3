//! A short measurement of how fast a device walks herds of different shapes.

use web_time::Instant;

use super::herd::{GpuHerd, Shape, WORKGROUP_SIZE};
use super::kernel::Kernel;
use crate::error::Result;
use crate::gpu::{Control, Device};
use crate::kangaroo::position::{Position, Start, TAME};
use crate::kangaroo::walk::Course;

/// The walkers for each thread while the best number of threads is sought.
const PROBE_DEPTH: u32 = 8;
const MAX_WORKGROUPS: u32 = 1024;

/// The seconds of one step are `fixed + each × walkers a thread`, for as many threads as the device runs at once.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    /// The number of threads that gave the best rate.
    pub threads: u32,
    fixed: f64,
    each: f64,
}

impl Speed {
    /// A guess, for searches that are over sooner than a measurement.
    pub const TYPICAL: Speed = Speed { threads: 16 * WORKGROUP_SIZE, fixed: 60e-6, each: 8e-6 };

    /// A thread that takes `seconds` for each walker's step.
    pub fn serial(seconds: f64) -> Speed {
        Speed { threads: WORKGROUP_SIZE, fixed: 0.0, each: seconds * f64::from(WORKGROUP_SIZE) }
    }

    pub fn step_seconds(&self, shape: Shape) -> f64 {
        f64::from(shape.threads.div_ceil(self.threads)) * (self.fixed + self.each * f64::from(shape.walkers_per_thread))
    }

    pub(super) async fn measure(device: &Device, kernel: &Kernel, course: &Course, control: &Control) -> Result<Speed> {
        let time = async |workgroups: u32, walkers_per_thread: u32| {
            control.check()?;
            step_seconds(device, kernel, course, Shape { threads: workgroups * WORKGROUP_SIZE, walkers_per_thread })
                .await
        };
        // The best count is a whole number of workgroups for each of the GPU's cores, and a step's time leaps just
        // past it. So grow until the rate stops growing, and then look between the last two counts.
        let mut best = (1, time(1, PROBE_DEPTH).await?);
        let rate = |(workgroups, seconds): (u32, f64)| f64::from(workgroups) / seconds;
        while best.0 < MAX_WORKGROUPS && best.1 < 0.02 {
            let count = best.0 * if best.0 < 64 { 4 } else { 2 };
            let next = (count, time(count, PROBE_DEPTH).await?);
            if rate(next) < 1.1 * rate(best) {
                break;
            }
            best = next;
        }
        let (mut step, base) = (best.0 / 2, best.0);
        while step > base / 64 && step > 0 && best.1 < 0.005 {
            let next = (best.0 + step, time(best.0 + step, PROBE_DEPTH).await?);
            if rate(next) > rate(best) {
                best = next;
            }
            step /= 2;
        }
        let depth = f64::from(PROBE_DEPTH);
        let each = ((best.1 - time(best.0, 1).await?) / (depth - 1.0)).clamp(best.1 / depth / 4.0, best.1 / depth);
        Ok(Speed { threads: best.0 * WORKGROUP_SIZE, fixed: best.1 - each * depth, each })
    }
}

/// Times ever more steps, until they take much longer than it takes to hear back.
async fn step_seconds(device: &Device, kernel: &Kernel, course: &Course, shape: Shape) -> Result<f64> {
    let mut herd = GpuHerd::new(device, &kernel.pipelines, course, shape);
    let mut random = fastrand::Rng::with_seed(1);
    let start = |walker| Start { walker, position: Position::random(TAME, 2f64.powi(100), course.size, &mut random) };
    herd.start_now(&(0..shape.size() as u32).map(start).collect::<Vec<_>>()).await?;
    herd.walk_now(1, 63, 0).await?;
    let enough = (3.0 * kernel.round_trip).max(0.008);
    let mut steps = 1.0f64;
    loop {
        let from = Instant::now();
        herd.walk_now(steps as u32, 63, 0).await?;
        let seconds = from.elapsed().as_secs_f64();
        if seconds >= enough {
            return Ok((seconds - kernel.round_trip / 2.0) / steps);
        }
        steps = (steps * (1.3 * enough / seconds).min(16.0)).ceil();
    }
}
