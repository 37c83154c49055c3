//! Chooses a kernel and a plan for a search, from measurements on the device. The longer the search, the more
//! kernels it is worth compiling and measuring.

use std::rc::Rc;

use k256::ProjectivePoint;
use web_time::Instant;

use super::cpu::CpuHerd;
use super::gpu::{Kernel, SMALL_WORKGROUP, Speed};
use super::plan::{Demand, Machine, Plan, Tuning, plan};
use super::position::{Position, Start, TAME};
use super::walk::Walk;
use crate::error::{Code, Result};
use crate::field::limbs::Limbs;
use crate::gpu::Device;
use crate::run::Control;

/// A search of fewer steps ends about as soon as a measurement of a GPU, or of a software adapter, would.
const WORTH_MEASURING: f64 = 3e7;
const WORTH_MEASURING_SOFTWARE: f64 = 3e5;
/// The seconds of a search above which it tries workgroups that share their inversions, and above which it also tries
/// a second size of them and the other limb layout.
const WORTH_SHARING: f64 = 0.7;
const WORTH_TRYING_ALL: f64 = 120.0;

pub struct Chooser<'a> {
    pub device: &'a Device,
    pub limbs: Option<Limbs>,
    pub tuning: &'a Tuning,
    pub demand: &'a Demand,
    pub control: &'a Control,
}

pub type Choice = (Rc<Kernel>, Plan);

impl Chooser<'_> {
    fn plan_at(&self, kernel: Rc<Kernel>, speed: Speed) -> Result<Choice> {
        let (max_herd, shares_host) = (self.device.binding_limit() / 32, self.device.is_software());
        let machine = Machine { speed, round_trip: kernel.round_trip, max_herd, shares_host };
        Ok((kernel, plan(self.tuning, self.demand, &machine)?))
    }

    async fn plan(&self, limbs: Option<Limbs>, workgroup_size: u32, measure: bool) -> Result<Choice> {
        let kernel = Kernel::get(self.device, limbs, workgroup_size).await?;
        let speed = match kernel.known_speed() {
            Some(speed) => speed,
            None if measure => kernel.measure(self.device, self.control).await?,
            None if self.device.is_software() => Speed::SOFTWARE,
            None => Speed::TYPICAL,
        };
        self.plan_at(kernel, speed)
    }

    /// The quicker of `best` and another kernel. One that fails its test, or cannot run the herd, just loses.
    async fn challenge(&self, best: Choice, limbs: Option<Limbs>, workgroup_size: u32) -> Result<Choice> {
        let other = match self.plan(limbs, workgroup_size, true).await {
            Ok(other) if other.1.seconds < best.1.seconds => other,
            Err(error) if !matches!(error.code, Code::SelfTest | Code::Limit) => return Err(error),
            _ => return Ok(best),
        };
        // With much at stake, a kernel is measured again before it loses a close race.
        if other.1.seconds < WORTH_TRYING_ALL || other.1.seconds < 0.7 * best.1.seconds {
            return Ok(other);
        }
        let speed = best.0.measure(self.device, self.control).await?;
        Ok(self.plan_at(best.0, speed).ok().filter(|again| again.1.seconds < other.1.seconds).unwrap_or(other))
    }

    /// With `measure`, even a short search gets a measured speed.
    pub async fn choose(&self, measure: bool) -> Result<Choice> {
        let is_software = self.device.is_software();
        let worth_measuring = if is_software { WORTH_MEASURING_SOFTWARE } else { WORTH_MEASURING };
        let measure = measure || self.demand.steps >= worth_measuring || self.tuning.herd.is_some();
        let mut best = self.plan(self.limbs, SMALL_WORKGROUP, measure).await?;
        // Sharing pays only where threads run in step, and a software adapter takes long to compile it.
        if is_software || !measure || best.1.seconds < WORTH_SHARING {
            return Ok(best);
        }
        best = self.challenge(best, self.limbs, Kernel::largest_workgroup(self.device)).await?;
        if best.1.seconds >= WORTH_TRYING_ALL {
            if Kernel::largest_workgroup(self.device) > 256 {
                best = self.challenge(best, self.limbs, 256).await?;
            }
            let (other, workgroup_size) = (best.0.limbs.other(), best.0.pipelines.workgroup_size);
            best = self.challenge(best, self.limbs.or(Some(other)), workgroup_size).await?;
        }
        Ok(best)
    }
}

/// The seconds that the CPU twin takes for one walker's step.
pub fn time_cpu_step(walk: &Walk) -> f64 {
    const WALKERS: u32 = 256;
    let course = walk.course(&[ProjectivePoint::IDENTITY]);
    let mut herd = CpuHerd::new(&course, WALKERS as usize);
    let mut random = fastrand::Rng::with_seed(1);
    let start = |walker| Start { walker, position: Position::random(TAME, 1e7, course.size, &mut random) };
    herd.start(&(0..WALKERS).map(start).collect::<Vec<_>>());
    let (from, mut steps) = (Instant::now(), 0);
    while from.elapsed().as_secs_f64() < 0.03 {
        herd.step(60, &mut Vec::new());
        steps += WALKERS;
    }
    from.elapsed().as_secs_f64() / f64::from(steps)
}

/// The plan for the CPU twin, whose steps take `step_seconds` each.
pub fn cpu_plan(tuning: &Tuning, demand: &Demand, step_seconds: f64) -> Result<Plan> {
    plan(
        tuning,
        demand,
        &Machine { speed: Speed::serial(step_seconds), round_trip: 0.0, max_herd: 1 << 16, shares_host: true },
    )
}
