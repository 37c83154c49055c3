//! Chooses a kernel and a plan for a search, from measurements on the device. The longer the search, the more
//! kernels it is worth compiling and measuring.

use std::ops::ControlFlow;
use std::rc::Rc;

use k256::ProjectivePoint;
use web_time::Instant;

use super::herd::{CpuHerd, GROUP, SMALL_WORKGROUP, Speed, WalkKernel};
use super::plan::{Demand, HerdPlan, Machine, Tuning, plan};
use super::position::{Position, Start, TAME};
use super::walk::Course;
use crate::engine::Engine;
use crate::error::Result;
use crate::field::limbs::Limbs;
use crate::gpu::{Device, is_quicker};
use crate::run::Control;
use crate::threads::{TASKS_A_WORKER, Threads};

/// A search of fewer steps ends about as soon as a measurement of a GPU, or of a software adapter, would.
const WORTH_MEASURING: f64 = 3e7;
const WORTH_MEASURING_SOFTWARE: f64 = 3e5;
/// The seconds of a search above which it tries workgroups that share their inversions, and above which it also tries
/// a second size of them and the other limb layout.
const WORTH_SHARING: f64 = 0.7;
const WORTH_TRYING_ALL: f64 = 120.0;
/// What a step on the CPU takes, unless it is measured.
pub const CPU_STEP_SECONDS: f64 = 5e-7;

pub struct Chooser<'a> {
    pub device: &'a Device,
    pub limbs: Option<Limbs>,
    pub tuning: &'a Tuning,
    pub demand: &'a Demand,
    pub control: &'a Control,
}

type Entrant = (Rc<WalkKernel>, HerdPlan);

impl Chooser<'_> {
    async fn plan_at(&self, speed: Speed) -> Result<HerdPlan> {
        let (max_herd, shares_host) = (self.device.binding_limit() / 32, self.device.is_software());
        plan(
            self.tuning,
            self.demand,
            &Machine { speed, round_trip: self.device.round_trip().await?, max_herd, shares_host },
        )
    }

    async fn plan(&self, limbs: Option<Limbs>, workgroup_size: u32, measure: bool) -> Result<Entrant> {
        let kernel = WalkKernel::get(self.device, limbs, workgroup_size).await?;
        let speed = match kernel.known_speed() {
            Some(speed) => speed,
            None if measure => kernel.measure(self.device, self.control).await?,
            None if self.device.is_software() => Speed::SOFTWARE,
            None => Speed::TYPICAL,
        };
        Ok((kernel, self.plan_at(speed).await?))
    }

    /// The quicker of `best` and another kernel.
    async fn challenge(&self, mut best: Entrant, limbs: Option<Limbs>, workgroup_size: u32) -> Result<Entrant> {
        let (mut other, holder) = (None, best.1.seconds);
        let challenger = async { Ok(other.insert(self.plan(limbs, workgroup_size, true).await?).1.seconds) };
        // Only a close race with much at stake is worth a second measurement.
        let again = async |seconds: f64| {
            if seconds >= WORTH_TRYING_ALL.max(0.7 * holder) {
                let speed = best.0.measure(self.device, self.control).await?;
                let Ok(plan) = self.plan_at(speed).await else { return Ok(f64::INFINITY) };
                best.1 = plan;
            }
            Ok(best.1.seconds)
        };
        let wins = is_quicker(challenger, holder, again).await?;
        Ok(other.filter(|_| wins).unwrap_or(best))
    }

    /// With `measure`, even a short search gets a measured speed.
    pub async fn choose(&self, measure: bool) -> Result<Entrant> {
        let is_software = self.device.is_software();
        let worth_measuring = if is_software { WORTH_MEASURING_SOFTWARE } else { WORTH_MEASURING };
        let measure = measure || self.demand.steps >= worth_measuring || self.tuning.herd.is_some();
        let mut best = self.plan(self.limbs, SMALL_WORKGROUP, measure).await?;
        // Sharing pays only where threads run in step, and a software adapter takes long to compile it.
        if is_software || !measure || best.1.seconds < WORTH_SHARING {
            return Ok(best);
        }
        let sizes = WalkKernel::large_workgroups(self.device);
        best = self.challenge(best, self.limbs, sizes[0]).await?;
        if best.1.seconds >= WORTH_TRYING_ALL {
            for &size in &sizes[1..] {
                best = self.challenge(best, self.limbs, size).await?;
            }
            let (other, workgroup_size) = (best.0.limbs.other(), best.0.pipelines.workgroup_size);
            best = self.challenge(best, self.limbs.or(Some(other)), workgroup_size).await?;
        }
        Ok(best)
    }
}

/// The seconds that `work` takes for each of its `count` operations, at the best of a few tries: the first run before
/// the engine has optimised them.
pub async fn time_each(count: usize, work: &mut dyn FnMut(), control: &Control) -> Result<f64> {
    let (mut spent, mut least) = (0.0, f64::MAX);
    let step = || {
        let (from, mut done) = (Instant::now(), 0);
        // A browser's clock is coarse.
        while from.elapsed().as_millis() < 4 {
            work();
            done += count;
        }
        let seconds = from.elapsed().as_secs_f64();
        (spent, least) = (spent + seconds, least.min(seconds / done as f64));
        Ok(if spent < 0.04 { ControlFlow::Continue(()) } else { ControlFlow::Break(least) })
    };
    control.steps(step).await
}

/// The seconds that the CPU twin takes for one walker's step.
pub async fn time_cpu_step(bits: u32, control: &Control) -> Result<f64> {
    const WALKERS: u32 = 1024;
    let course = Course::new(bits, &[ProjectivePoint::IDENTITY], control).await?;
    let (mut herd, mut random) = (CpuHerd::new(&course, WALKERS as usize)?, fastrand::Rng::with_seed(1));
    let start = |walker| Start { walker, position: Position::random(TAME, 1e7, course.size, &mut random) };
    herd.place(&(0..WALKERS).map(start).collect::<Vec<_>>());
    time_each(WALKERS as usize, &mut || _ = herd.advance(60, &mut Vec::new()), control).await
}

/// The plan for the CPU, whose steps take `step_seconds` each, and the workers that it counts on.
pub fn cpu_plan<'a>(
    engine: &'a Engine,
    tuning: &Tuning,
    demand: &Demand,
    step_seconds: f64,
) -> Result<(HerdPlan, Option<&'a dyn Threads>)> {
    let threads = engine.threads_for(demand.steps * CPU_STEP_SECONDS);
    let (cores, groups, round_trip) = threads.map_or((1, 1, 0.0), |threads| (threads.count(), TASKS_A_WORKER, 0.03));
    // A larger group gains nothing more from its inversion.
    let useful = (cores * groups * GROUP) as u64;
    let machine = Machine {
        speed: Speed::of_cpu(step_seconds, cores as u32, groups as u32),
        round_trip,
        max_herd: if tuning.herd.is_some() { useful.max(1 << 16) } else { useful },
        shares_host: threads.is_none(),
    };
    Ok((plan(tuning, demand, &machine)?, threads))
}
