//! The kangaroo's entry points.

use std::cell::RefCell;
use std::rc::Rc;

use k256::{ProjectivePoint, PublicKey};
use num_bigint::BigUint;

use super::choose::{Chooser, cpu_plan, time_cpu_step};
use super::gpu::{Kernel, SMALL_WORKGROUP, Shape};
use super::keys::Keys;
use super::plan::{Demand, MAX_MEMORY, Plan, Tuning};
use super::points::Point;

use super::outcome::{Observer, Outcome, Outcomes, Verdict};
use super::range::Range;
use super::run::Runner;
use super::saver::Saver;
use super::search::{Goal, Search, table_steps};
use super::small::{self, SMALL_BITS};
use super::walk::{Walk, distance_size};
use super::work::{Source, Subject, Work};
use crate::curve::secp256k1::compressed;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::run::Control;

/// The least bits of a table. Smaller ranges need none.
pub const MIN_TABLE_BITS: u32 = SMALL_BITS + 1;
pub const DEFAULT_CONFIDENCE: f64 = 0.999_999;
/// The share of steps that a short search may leave on unfinished trails.
const WASTE: f64 = 0.02;
/// What a step of the CPU twin takes, unless it is measured.
const CPU_STEP_SECONDS: f64 = 1e-6;

pub struct Request {
    pub range: Range,
    pub tuning: Tuning,
    pub table: Option<Rc<Work>>,
}

/// The jumps for `bits`. The last are kept, since searches often come in series.
fn walk(bits: u32) -> Rc<Walk> {
    thread_local! {
        static LAST: RefCell<Option<Rc<Walk>>> = RefCell::default();
    }
    LAST.with_borrow_mut(|last| {
        let walk = last.take().filter(|walk| walk.bits == bits).unwrap_or_else(|| Rc::new(Walk::new(bits)));
        last.insert(walk).clone()
    })
}

impl Request {
    fn subject(&self, keys: Vec<[u8; 33]>) -> Result<Subject> {
        let (range, own_bits) = (self.range.clone(), self.range.bits());
        let bits = self.table.as_ref().map_or(own_bits, |table| table.subject.bits);
        if bits < own_bits {
            let problem =
                format!("serves up to 2^{bits} candidates, and this range needs 2^{own_bits}. Make a wider table.");
            return Err(Error::invalid("table", problem));
        }
        Ok(Subject { range, keys, bits, wide_tames: self.table.is_some() })
    }

    fn demand(&self, subject: &Subject, keys: usize, least_bits: u32) -> Demand {
        let table = self.table.as_deref();
        Demand {
            bits: subject.bits,
            steps: subject.zones().expected_steps(keys, table_steps(table)),
            least_bits: least_bits.max(table.map_or(0, |table| table.points.least_level())),
            keep_bits: table.is_some(),
            // With a table, a search is a few hundred steps of a small herd, and a larger herd shortens it most.
            waste: if table.is_some() { 0.5 } else { WASTE },
        }
    }
}

/// Runs until the search is over. However it ends before that, it saves first.
async fn run(engine: &Engine, runner: &mut Runner<'_, '_>, tuning: &Tuning, mut demand: Demand) -> Result<()> {
    let control = runner.control;
    runner.search.unsaved = runner.saver.pieces.map(|_| Vec::new());
    let on_gpu = async |device: &Rc<Device>| {
        demand.least_bits = demand.least_bits.max(runner.search.distinguished_bits());
        let (kernel, plan) =
            Chooser { device, limbs: engine.limbs, tuning, demand: &demand, control }.choose(false).await?;
        runner.on_gpu(device, &kernel, &plan).await
    };
    let outcome = match &engine.gpu {
        Some(gpu) => gpu.run(control, on_gpu).await,
        None => runner.on_cpu(&cpu_plan(tuning, &demand, CPU_STEP_SECONDS)?).await,
    };
    if outcome.is_err() {
        runner.saver.save(&mut runner.search, control.seconds(), control);
    }
    outcome
}

async fn solve_small(
    range: &Range,
    mut keys: Keys,
    mut outcomes: Outcomes<'_>,
    control: &Control,
) -> Result<Vec<Outcome>> {
    let count = outcomes.list.len();
    let mut table = small::Table::new(range.width(), count, control).await?;
    for index in 0..count {
        table.solve(&mut keys, index);
        let verdict = keys.private_key(index).map_or(Verdict::Absent(1.0), |key| Verdict::of(key, range));
        outcomes.decide(index, verdict, table.operations, control);
        outcomes.report_small(table.operations, small::Table::expected_steps(range.width(), count), control);
        control.breathe().await?;
    }
    Ok(outcomes.list.into_iter().flatten().collect())
}

/// What a caller adds to a [`Request`] to search.
pub struct Task<'a> {
    pub keys: &'a [PublicKey],
    /// A key counts as absent at this confidence.
    pub confidence: f64,
    pub resume: &'a [&'a dyn Source],
    pub saver: Saver<'a>,
    pub observer: &'a dyn Observer,
}

/// One outcome for each key, in order.
pub async fn solve(engine: &Engine, request: &Request, task: Task<'_>, control: &Control) -> Result<Vec<Outcome>> {
    let Task { keys: public, confidence, resume, saver, observer } = task;
    let mut subject = request.subject(public.iter().map(compressed).collect())?;
    let saved = Work::read(resume, request.tuning.memory(), control).await?;
    if let Some(saved) = &saved {
        // Work that was begun with a table goes on without it, though more slowly.
        if request.table.is_none() {
            (subject.bits, subject.wide_tames) = (saved.subject.bits, saved.subject.wide_tames);
        }
        if let Some(difference) = subject.difference(&saved.subject) {
            return Err(Error::invalid("resume", format!("is of another job: {difference}. Give the job's own work.")));
        }
    }
    let keys = Keys::new(&request.range, public, control).await?;
    if public.is_empty() || request.range.bits() <= SMALL_BITS {
        return solve_small(&request.range, keys, Outcomes::new(public.len(), observer), control).await;
    }

    let work = saved.unwrap_or_else(|| Work::new(subject.clone(), request.tuning.memory()));
    let demand = request.demand(&subject, public.len(), work.points.least_level());
    let course = walk(subject.bits).course(keys.herds());
    let search = Search::new(work, keys, request.table.clone(), Goal::Keys { confidence }, observer);
    let mut runner = Runner { search, saver, course, control };
    runner.search.decide(control);
    if !runner.search.is_over() {
        run(engine, &mut runner, &request.tuning, demand).await?;
    }
    Ok(runner.search.outcomes.list.into_iter().flatten().collect())
}

/// The plan for `keys` keys at the backend's measured speed, and whether it runs on the GPU.
pub async fn estimate(engine: &Engine, request: &Request, keys: usize, control: &Control) -> Result<(Plan, bool)> {
    let subject = request.subject(Vec::new())?;
    if request.range.bits() <= SMALL_BITS {
        // A baby or giant step costs about three of a walker's.
        let (operations, rate) = (
            small::Table::expected_steps(request.range.width(), keys),
            1.0 / (3.0 * time_cpu_step(&walk(MIN_TABLE_BITS))),
        );
        let shape = Shape { threads: 0, walkers_per_thread: 0 };
        let (seconds, host_bytes) = (operations / rate, 32.0 * operations);
        return Ok((
            Plan { shape, distinguished_bits: 0, batch_steps: 0, operations, rate, seconds, host_bytes },
            false,
        ));
    }
    let (tuning, demand) = (&request.tuning, &request.demand(&subject, keys, 0));
    let on_gpu =
        async |device: &Rc<Device>| Chooser { device, limbs: engine.limbs, tuning, demand, control }.choose(true).await;
    Ok(match &engine.gpu {
        Some(gpu) => (gpu.run(control, on_gpu).await?.1, true),
        None => (cpu_plan(tuning, demand, time_cpu_step(&walk(subject.bits)))?, false),
    })
}

/// A table of tame points for ranges of up to 2^`bits` candidates, from about `steps` steps, whose file takes at most
/// `bytes`.
pub async fn make_table(
    engine: &Engine,
    bits: u32,
    bytes: u64,
    steps: Option<f64>,
    observer: &dyn Observer,
    control: &Control,
) -> Result<Work> {
    let range = Range::new(BigUint::ZERO, (BigUint::from(1u8) << bits) - 1u8, 1u8.into())?;
    let width = range.width();
    // Beyond an eighth of the width, new walkers would mostly land on old trails.
    let steps = steps.unwrap_or(64.0 * width.sqrt()).min(width / 8.0);
    let most_points = ((bytes - 256) / Point::bytes(distance_size(bits)) as u64) as f64;
    // Trails are as long as they can be while a small herd's open ones stay a small part of a search, and of the table.
    let per_key = width / 2.0 / steps;
    let trail_bits = (steps / most_points).log2().round().max((per_key / 1024.0).log2().floor());
    let trail_bits = trail_bits.min((steps / 4096.0).log2()).clamp(0.0, 60.0) as u32;
    let trail = 2f64.powi(trail_bits as i32);
    let points = (steps / trail).min(most_points).ceil();

    let keys = Keys::new(&range, &[], control).await?;
    let course = walk(bits).course(keys.herds());
    let work = Work::new(Subject { range, keys: Vec::new(), bits, wide_tames: true }, MAX_MEMORY);
    let search = Search::new(work, keys, None, Goal::Table { points: points as u64 }, observer);
    let mut runner = Runner { search, saver: Saver::default(), course, control };
    let demand = Demand { bits, steps: points * trail, least_bits: trail_bits, keep_bits: true, waste: WASTE };
    run(engine, &mut runner, &Tuning { memory: Some(MAX_MEMORY), ..Tuning::default() }, demand).await?;
    runner.search.work.walkers.clear();
    Ok(runner.search.work)
}

/// Merges `files`, and gives each private key that they hold between them.
pub async fn merge(files: &[&dyn Source], control: &Control) -> Result<(Work, Vec<Option<BigUint>>)> {
    let work = Work::read(files, MAX_MEMORY, control).await?;
    let mut work = work.ok_or_else(|| Error::invalid("works", "is empty. Give at least one work file."))?;
    let public: Result<Vec<_>, _> = work.subject.keys.iter().map(|key| PublicKey::from_sec1_bytes(key)).collect();
    let public =
        public.map_err(|_| Error::invalid(files[0].place(), "is damaged: it holds a key that is off the curve."))?;
    let mut keys = Keys::new(&work.subject.range, &public, control).await?;
    work.meetings.retain(|&meeting| keys.meet(meeting));
    Ok((work, (0..public.len()).map(|index| keys.private_key(index)).collect()))
}

pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    if let Some(gpu) = &engine.gpu {
        gpu.run(control, async |device| Kernel::get(device, engine.limbs, SMALL_WORKGROUP).await).await?;
    }
    let key = BigUint::from(0x2c0_ffeeu32);
    let public = PublicKey::from_affine((ProjectivePoint::GENERATOR * crate::curve::secp256k1::scalar(&key)).into());
    let request = Request { range: Range::of_bits(26)?, tuning: Tuning::default(), table: None };
    let keys = &[public.expect("the key is not zero")];
    let task = Task { keys, confidence: 1.0 - 1e-12, resume: &[], saver: Saver::default(), observer: &() };
    match &solve(engine, &request, task, &engine.control(())).await?[0].verdict {
        Verdict::Found(found) if *found == key => Ok(()),
        _ => Err(Error::self_test("a kangaroo search missed a known key")),
    }
}
