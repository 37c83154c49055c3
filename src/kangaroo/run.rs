//! Runs a search to its end, on the GPU or the CPU, and saves it however it ends.

use std::ops::ControlFlow;
use std::rc::Rc;

use futures_util::future::try_join;

use super::choose::{CPU_STEP_SECONDS, Chooser, cpu_plan};
use super::coach::CoachedHerd;
use super::herd::{CpuHerd, GpuHerd, Herd, Sieve};
use super::ledger::{Ledger, Origin};
use super::plan::{Demand, HerdPlan, Tuning};
use super::position::Position;
use super::search::KeySearch;
use super::walk::Course;
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::field::Prime;
use crate::field::choose::settle;
use crate::gpu::Device;
use crate::run::{Control, memory};

/// The walkers whose starts are drawn at once.
const STARTS: usize = 1 << 16;

/// Notes where each walker is, over its last place. One that has left all bounds is left out.
async fn read_herd(search: &mut KeySearch<'_>, herd: &impl Herd) -> Result<()> {
    let (subject, walkers, mut at) = (&search.ledger.subject, &mut search.walkers, 0);
    let stored = subject.position_bytes();
    memory::grow(walkers, (herd.size() * stored).saturating_sub(walkers.len()))?;
    let mut note = |position: Position| {
        if position.fits(subject.size()) && usize::from(position.herd()) <= subject.keys.len() {
            walkers.resize(walkers.len().max(at + stored), 0);
            position.store(&mut walkers[at..at + stored]);
            at += stored;
        }
    };
    herd.positions(&mut note).await
}

/// Tells the caller every verdict that is due, even if the call is stopped.
async fn catch_up(search: &mut KeySearch<'_>) -> Result<()> {
    let step = || Ok(if search.announce()? { ControlFlow::Continue(()) } else { ControlFlow::Break(()) });
    Control::default().steps(step).await
}

async fn lead(search: &mut KeySearch<'_>, mut herd: impl Herd, plan: &HerdPlan) -> Result<()> {
    let control = search.control;
    let scatter = search.begin(plan)?;
    herd.scatter(&scatter).await?;
    for first in (0..herd.size()).step_by(STARTS) {
        herd.start(&search.first_starts(&scatter, first..herd.size().min(first + STARTS))).await?;
        control.check()?;
    }
    control.start_rate(search.ledger.runs.operations());
    while !search.is_over() {
        let walked = herd.walk(search, control).await;
        search.count_in_flight();
        if walked.as_ref().is_err_and(|error| error.code == Code::Aborted) && search.saver.is_wanted() {
            // If this fails, the last save has the herd as it was read before.
            _ = read_herd(search, &herd).await;
        }
        walked?;
        if search.is_over() {
            break;
        } else if std::mem::take(&mut search.wants_audit) {
            search.ledger.audit(control).await?;
            search.saver.forget_struck(&search.ledger);
            search.review()?;
        } else {
            let began = control.seconds();
            read_herd(search, &herd).await?;
            search.note_run()?;
            search.saver.save(&search.ledger, &search.walkers, Some(began), control).await?;
        }
    }
    Ok(())
}

async fn walk(engine: &Engine, search: &mut KeySearch<'_>, tuning: &Tuning, demand: &Demand) -> Result<()> {
    let control = search.control;
    catch_up(search).await?;
    search.review()?;
    if search.is_over() {
        return Ok(());
    }
    let course = async |ledger: &Ledger| Course::new(ledger.subject.bits, ledger.keys.herds(), control).await;
    let Some(gpu) = &engine.gpu else {
        let course = course(&search.ledger).await?;
        let (plan, threads) = cpu_plan(engine, tuning, demand, CPU_STEP_SECONDS)?;
        return lead(search, CpuHerd::new(&course, plan.shape.size())?.on(threads), &plan).await;
    };
    let on_device = async |device: &Rc<Device>| {
        let (ledger, least_bits) = (&search.ledger, demand.least_bits.max(search.ledger.working_bits()));
        let demand = &Demand { least_bits, ..*demand };
        let chooser = Chooser { device, limbs: engine.limbs, tuning, demand, control };
        // The CPU draws the jumps while the kernel compiles, but not while that would spoil a timing.
        let drawn = async {
            settle(device, if engine.limbs.is_none() { &[Prime::Secp256k1] } else { &[] }).await?;
            course(ledger).await
        };
        let (kernel, course) = try_join(chooser.kernel(), drawn).await?;
        let choice = chooser.choose(kernel, false).await?;
        let (plan, mut herd) =
            (choice.plan, GpuHerd::new(device, &choice.kernel.pipelines, &course, choice.plan.shape));
        herd.forecast = plan.rate;
        match (plan.sieve, ledger.table()) {
            (Some(sieve), Some(table)) => herd.sift_with(Sieve::of_table(device, sieve, table, control).await?),
            (Some(sieve), None) => herd.sift_with(Sieve::empty(device, sieve)),
            (None, _) => {}
        }
        lead(search, CoachedHerd::new(herd, choice, &chooser).await?, &plan).await
    };
    gpu.run(control, on_device).await
}

pub async fn run(engine: &Engine, search: &mut KeySearch<'_>, tuning: &Tuning, demand: &Demand) -> Result<()> {
    let (outcome, control) = (walk(engine, search, tuning, demand).await, search.control);
    match outcome.as_ref().map_err(|error| error.code) {
        Ok(()) => search.walkers.clear(),
        // Wrong points would spoil the last checkpoint, which may replace days of good work.
        Err(code @ (Code::SelfTest | Code::InvalidInput)) if search.saver.is_wanted() => {
            search.ledger.salvage(if code == Code::SelfTest { Origin::Herd } else { Origin::Outside }, control).await?;
            search.saver.forget_struck(&search.ledger);
        }
        Err(_) => {}
    }
    // Neither a key nor the cause of the end gives way to a failure to save.
    _ = search.note_run();
    _ = search.saver.save(&search.ledger, &search.walkers, None, control).await;
    outcome.and(catch_up(search).await)
}
