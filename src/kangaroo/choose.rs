//! Chooses a kernel and a plan for a search. The longer the search, the more it is worth measuring the device first.

use std::ops::ControlFlow;
use std::rc::Rc;

use k256::ProjectivePoint;
use web_time::Instant;

use super::coach::Stable;
use super::herd::{CpuHerd, GROUP, Gait, Speed, WalkKernel};
use super::plan::{Demand, HerdPlan, Machine, Tuning, plan};
use super::position::{Position, Start, TAME};
use super::walk::Course;
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::field::limbs::Limbs;
use crate::gpu::Device;
use crate::run::Control;
use crate::threads::{TASKS_A_WORKER, Threads};

/// A search that should take fewer seconds goes by a guess of the speed.
const WORTH_MEASURING: f64 = 0.5;
/// The same for a software adapter, whose timings take long.
const WORTH_MEASURING_SOFTWARE: f64 = 3.0;
/// The same in round trips. A measurement takes some 30, which on Firefox's tick are 3 s.
const WORTH_ROUND_TRIPS: f64 = 200.0;
/// A search that should take this many times as long gets a patient measurement.
const WORTH_PATIENCE: f64 = 10.0;
/// What a step on the CPU takes, unless it is measured.
pub const CPU_STEP_SECONDS: f64 = 5e-7;

pub struct Chooser<'a> {
    pub device: &'a Device,
    pub limbs: Option<Limbs>,
    pub tuning: &'a Tuning,
    pub demand: &'a Demand,
    pub control: &'a Control,
}

/// A kernel and its plan.
pub struct Choice {
    pub kernel: Rc<WalkKernel>,
    pub plan: HerdPlan,
    /// Whether the plan rests on a measured speed.
    pub is_measured: bool,
}

impl Chooser<'_> {
    /// The winner of the device's latest race, or else the first kernel that passes its test.
    pub async fn kernel(&self) -> Result<Rc<WalkKernel>> {
        if let Some(winner) = &*Stable::of(self.device).await?.winner.borrow() {
            return Ok(winner.clone());
        }
        // It is timed before a browser is busy with parsing the kernel.
        self.device.round_trip().await?;
        // Sharing an inversion pays only where threads run in step, and a software adapter takes long to compile it.
        for &gait in Gait::all_on(self.device).iter().filter(|_| !self.device.is_software()) {
            match WalkKernel::get(self.device, self.limbs, gait).await {
                Err(error) if matches!(error.code, Code::SelfTest | Code::Limit) => {}
                kernel => return kernel,
            }
        }
        WalkKernel::get(self.device, self.limbs, Gait::SMALL).await
    }

    /// With `measure`, even a short search gets a measured speed.
    pub async fn choose(&self, kernel: Rc<WalkKernel>, measure: bool) -> Result<Choice> {
        let device = self.device;
        let (round_trip, binding) = (device.round_trip().await?, device.binding_limit());
        let (max_herd, shares_host) = (binding / 32, device.is_software());
        let plan_at = |speed| {
            plan(self.tuning, self.demand, &Machine { speed, round_trip, max_herd, max_sieve: binding, shares_host })
        };
        let known = kernel.known_speed(false);
        let first = plan_at(known.unwrap_or(Speed::guess(device, &kernel).await?));
        let seconds = first.as_ref().map_or(0.0, |plan| plan.seconds);
        let worth = if shares_host { WORTH_MEASURING_SOFTWARE } else { WORTH_MEASURING };
        let length = seconds / worth.max(WORTH_ROUND_TRIPS * round_trip);
        if !(measure || length >= 1.0 || self.tuning.herd.is_some()) {
            return Ok(Choice { kernel, plan: first?, is_measured: known.is_some() });
        }
        let is_patient = length >= WORTH_PATIENCE && !shares_host;
        let speed = match kernel.known_speed(is_patient) {
            Some(speed) => speed,
            None => kernel.measure(device, is_patient, self.control).await?,
        };
        Ok(Choice { kernel, plan: plan_at(speed)?, is_measured: true })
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
        max_sieve: 0,
        shares_host: threads.is_none(),
    };
    Ok((plan(tuning, demand, &machine)?, threads))
}
