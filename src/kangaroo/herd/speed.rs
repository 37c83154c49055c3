//! A short measurement of how fast a kernel walks herds of different shapes.

use super::gait::Gait;
use super::gpu::Shape;
use super::kernel::WalkKernel;
use crate::error::Result;
use crate::gpu::{Device, Stopwatch};
use crate::run::Control;

/// The walkers for each thread in the deeper of the two herds that are timed.
const PROBE_DEPTH: u32 = 12;

/// The seconds of one step are `fixed + each × walkers a thread`, for as many threads as the device runs at once.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    /// Threads come in multiples of this.
    pub workgroup_size: u32,
    /// The threads that the device runs at once.
    pub threads: u32,
    fixed: f64,
    each: f64,
}

impl Speed {
    /// A guess, for searches that are over about as soon as a measurement. GPUs differ far more in their threads than
    /// in the speed of one.
    pub const TYPICAL: Speed =
        Speed { workgroup_size: Gait::SMALL.workgroup_size, threads: 8192, fixed: 20e-6, each: 8e-6 };

    /// The same for a software adapter.
    pub const SOFTWARE: Speed =
        Speed { workgroup_size: Gait::SMALL.workgroup_size, threads: 64, fixed: 1.5e-3, each: 3e-4 };

    /// A CPU whose every core walks `groups` of its `cores × groups` groups in turn. A walker's step takes `seconds`,
    /// and a group's inversion as long as 40.
    pub fn of_cpu(seconds: f64, cores: u32, groups: u32) -> Speed {
        let seconds = seconds * f64::from(groups);
        Speed { workgroup_size: 32, threads: 32 * cores * groups, fixed: 40.0 * seconds, each: 32.0 * seconds }
    }

    pub fn on(self, threads: u32) -> Speed {
        Speed { threads, ..self }
    }

    pub(in crate::kangaroo) async fn guess(device: &Device, kernel: &WalkKernel) -> Result<Speed> {
        let speed = if device.is_software() { Speed::SOFTWARE } else { Speed::TYPICAL };
        Ok(Speed {
            workgroup_size: kernel.pipelines.gait.workgroup_size,
            ..speed.on(kernel.threads(device, false).await?)
        })
    }

    pub fn step_seconds(&self, shape: Shape) -> f64 {
        f64::from(shape.threads.div_ceil(self.threads)) * (self.fixed + self.each * f64::from(shape.walkers_per_thread))
    }

    /// Anything else on the machine can only make a timing too slow, so the least of each stands.
    pub(super) async fn measure(
        device: &Device,
        kernel: &WalkKernel,
        stopwatch: &Stopwatch,
        is_patient: bool,
        control: &Control,
    ) -> Result<Speed> {
        let (threads, mut least) = (kernel.threads(device, true).await?, [f64::MAX; 2]);
        for stopwatch in &[*stopwatch, stopwatch.patient()][..=usize::from(is_patient)] {
            for (least, walkers_per_thread) in least.iter_mut().zip([PROBE_DEPTH, 1]) {
                control.check()?;
                let mut herd = kernel.trial_herd(device, Shape { threads, walkers_per_thread }).await?;
                // The herd is timed once it is past its start.
                herd.walk_now(if device.is_software() { 1 } else { 14 }, 63, 0).await?;
                *least = least.min(herd.step_seconds(stopwatch).await?);
            }
        }
        let ([deep, shallow], depth) = (least, f64::from(PROBE_DEPTH));
        let each = ((deep - shallow) / (depth - 1.0)).max(deep / depth / 4.0).min(deep / depth);
        Ok(Speed { workgroup_size: kernel.pipelines.gait.workgroup_size, threads, fixed: deep - each * depth, each })
    }
}
