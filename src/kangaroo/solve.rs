//! The kangaroo's entry points.

use std::cell::RefCell;
use std::rc::Rc;

use k256::{ProjectivePoint, PublicKey};
use num_bigint::BigUint;
use web_time::Instant;

use super::cpu::CpuHerd;
use super::gpu::{Kernel, Shape, Speed, WORKGROUP_SIZE};
use super::keys::Keys;
use super::plan::{Demand, MAX_HERD, MAX_MEMORY, Machine, Plan, Tuning, plan};
use super::points::Point;
use super::position::{Position, Start, TAME};
use super::range::Range;
use super::run::Runner;
use super::saver::Saver;
use super::search::{Goal, Observer, Outcome, Outcomes, Search, Verdict, table_steps};
use super::small::{self, SMALL_BITS};
use super::walk::{Walk, distance_size};
use super::work::{Source, Subject, Work};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::field::secp256k1::compressed;
use crate::gpu::{Control, Device};

/// The least bits of a table. Smaller ranges need none.
pub const MIN_TABLE_BITS: u32 = SMALL_BITS + 1;
pub const DEFAULT_CONFIDENCE: f64 = 0.999_999;
/// A search of fewer steps ends about as soon as a measurement of the device would.
const WORTH_MEASURING: f64 = 1e7;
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
        }
    }
}

fn cpu_machine(step_seconds: f64) -> Machine {
    Machine { speed: Speed::serial(step_seconds), round_trip: 0.0, max_herd: 1 << 16 }
}

fn gpu_machine(device: &Device, kernel: &Kernel, speed: Speed) -> Machine {
    Machine { speed, round_trip: kernel.round_trip, max_herd: (device.binding_limit() / 32).min(MAX_HERD) }
}

/// Runs until the search is over. However it ends before that, it saves first.
async fn run(engine: &Engine, runner: &mut Runner<'_, '_>, tuning: &Tuning, mut demand: Demand) -> Result<()> {
    let control = runner.control;
    runner.search.unsaved = runner.saver.pieces.map(|_| Vec::new());
    let on_gpu = async |device: &Rc<Device>| {
        let kernel = Kernel::get(device, engine.limbs).await?;
        let speed = match demand.steps >= WORTH_MEASURING || tuning.herd.is_some() {
            true => kernel.speed(device, control).await?,
            false => kernel.known_speed().unwrap_or(Speed::TYPICAL),
        };
        demand.least_bits = demand.least_bits.max(runner.search.distinguished_bits());
        runner.on_gpu(device, &kernel, &plan(tuning, &demand, &gpu_machine(device, &kernel, speed))?).await
    };
    let outcome = match &engine.gpu {
        Some(gpu) => gpu.run(control, on_gpu).await,
        None => runner.on_cpu(&plan(tuning, &demand, &cpu_machine(CPU_STEP_SECONDS))?).await,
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

fn time_cpu_step() -> f64 {
    let course = walk(MIN_TABLE_BITS).course(&[ProjectivePoint::IDENTITY]);
    let mut herd = CpuHerd::new(&course, WORKGROUP_SIZE as usize);
    let mut random = fastrand::Rng::with_seed(1);
    let start = |walker| Start { walker, position: Position::random(TAME, 1e7, course.size, &mut random) };
    herd.start(&(0..WORKGROUP_SIZE).map(start).collect::<Vec<_>>());
    let (from, mut steps) = (Instant::now(), 0);
    while from.elapsed().as_secs_f64() < 0.03 {
        herd.step(60, &mut Vec::new());
        steps += WORKGROUP_SIZE;
    }
    from.elapsed().as_secs_f64() / f64::from(steps)
}

/// The plan for `keys` keys at the backend's measured speed, and whether it runs on the GPU.
pub async fn estimate(engine: &Engine, request: &Request, keys: usize, control: &Control) -> Result<(Plan, bool)> {
    let subject = request.subject(Vec::new())?;
    if request.range.bits() <= SMALL_BITS {
        // A baby or giant step costs about three of a walker's.
        let (operations, rate) =
            (small::Table::expected_steps(request.range.width(), keys), 1.0 / (3.0 * time_cpu_step()));
        let shape = Shape { threads: 0, walkers_per_thread: 0 };
        let (seconds, host_bytes) = (operations / rate, 32.0 * operations);
        return Ok((
            Plan { shape, distinguished_bits: 0, batch_steps: 0, operations, rate, seconds, host_bytes },
            false,
        ));
    }
    let measure = async |device: &Rc<Device>| {
        let kernel = Kernel::get(device, engine.limbs).await?;
        Ok(gpu_machine(device, &kernel, kernel.speed(device, control).await?))
    };
    let machine = match &engine.gpu {
        Some(gpu) => gpu.run(control, measure).await?,
        None => cpu_machine(time_cpu_step()),
    };
    Ok((plan(&request.tuning, &request.demand(&subject, keys, 0), &machine)?, engine.gpu.is_some()))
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
    // Trails are as long as they can be without the smallest herd's open ones outweighing the rest of a search.
    let per_key = width / 2.0 / steps;
    let trail_bits = (steps / most_points).log2().round().max((per_key / f64::from(4 * WORKGROUP_SIZE)).log2().floor());
    let trail_bits = trail_bits.min((steps / f64::from(64 * WORKGROUP_SIZE)).log2()).clamp(0.0, 60.0) as u32;
    let trail = 2f64.powi(trail_bits as i32);
    let points = (steps / trail).min(most_points).ceil();

    let keys = Keys::new(&range, &[], control).await?;
    let course = walk(bits).course(keys.herds());
    let work = Work::new(Subject { range, keys: Vec::new(), bits, wide_tames: true }, MAX_MEMORY);
    let search = Search::new(work, keys, None, Goal::Table { points: points as u64 }, observer);
    let mut runner = Runner { search, saver: Saver::default(), course, control };
    let demand = Demand { bits, steps: points * trail, least_bits: trail_bits, keep_bits: true };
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
        gpu.run(control, async |device| Kernel::get(device, engine.limbs).await).await?;
    }
    let key = BigUint::from(0x2c0_ffeeu32);
    let public = PublicKey::from_affine((ProjectivePoint::GENERATOR * crate::field::secp256k1::scalar(&key)).into());
    let request = Request { range: Range::of_bits(26)?, tuning: Tuning::default(), table: None };
    let keys = &[public.expect("the key is not zero")];
    let task = Task { keys, confidence: 1.0 - 1e-12, resume: &[], saver: Saver::default(), observer: &() };
    match &solve(engine, &request, task, &engine.control(())).await?[0].verdict {
        Verdict::Found(found) if *found == key => Ok(()),
        _ => Err(Error::self_test("a kangaroo search missed a known key")),
    }
}
