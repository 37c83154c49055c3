//! Picks the herd, the distinguished bits, the sieve and the batch size that end a search soonest.

use super::herd::{SLOT_BYTES, Shape, SievePlan, Speed, WALKER_BYTES};
use super::ledger::points::Points;
use super::position::{BRIEF_SIZE, MAX_DISTINGUISHED_BITS};
use super::walk::distance_size;
use crate::error::{Error, Result};

pub const DEFAULT_MEMORY: u64 = 512 << 20;
pub const MIN_MEMORY: u64 = 1 << 20;
pub const MAX_MEMORY: u64 = 2 << 30;
/// Reports number walkers in 24 bits.
pub const MAX_HERD: u64 = 1 << 24;

/// The share of steps that a short search may leave on unfinished trails.
pub const WASTE: f64 = 0.02;
/// Points a second that the host takes in with time to spare.
const HOST_RATE: f64 = 1.2e6;
/// The seconds that the host spends on starting a walker.
const START_SECONDS: f64 = 6e-8;
/// A search of more than a second may leave this share of its steps on unfinished trails, if it then ends sooner.
const MOST_WASTE: f64 = 0.25;
/// With a sieve, so may one that would otherwise take this many seconds.
const NOTICEABLE: f64 = 0.02;
/// A search of fewer seconds gets a sieve even if that saves no time. One of more than the second gets none, since most
/// of what a sieve holds is lost with a stop.
const SHORT: f64 = 2.0;
const LONG: f64 = 30.0;
/// The seconds that a slot of a new sieve costs.
const SLOT_SECONDS: f64 = 1.5e-9;
/// No trail takes longer at first, so that even a search without end has points to show, check and merge.
const TRAIL_SECONDS: f64 = 600.0;
/// A step cannot be cut into batches, so no herd that is chosen takes longer for one.
const STEP_SECONDS: f64 = 0.02;
/// A search takes at least this many batches, so that those in flight at its end waste little.
const BATCHES: f64 = 200.0;

/// What the caller has decided.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub herd: Option<u64>,
    pub distinguished_bits: Option<u32>,
    pub batch_steps: Option<u64>,
    /// The bytes for the host's points, and again for the GPU's herd.
    pub memory: Option<u64>,
    /// The share of the search that falls to this engine, if others take part. A smaller one calls for a smaller herd.
    pub portion: Option<f64>,
}

impl Tuning {
    pub fn memory(&self) -> u64 {
        self.memory.unwrap_or(DEFAULT_MEMORY)
    }
}

/// What the search needs.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub bits: u32,
    /// The steps that it would take if no trail were left unfinished.
    pub steps: f64,
    /// The keys besides the first. The meeting that gives each shows only at the end of its trail.
    pub more_keys: usize,
    /// The distinguished bits of earlier work, which new points must keep to.
    pub least_bits: u32,
    /// Whether those bits are a table's, which more bits would waste.
    pub keep_bits: bool,
    /// Unfinished trails may add this share to the steps, if the search is short.
    pub waste: f64,
    pub sifting: Sifting,
    /// The most steps that a walker should take from one start.
    pub longest_life: f64,
}

/// What a sieve could hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sifting {
    /// Nothing: the host wants every point, or has a table that is too weak to serve alone.
    Nothing,
    OwnPoints,
    /// A table that is strong enough to need no more tame points.
    Table {
        points: u64,
        bits: u32,
    },
}

/// What the backend can do.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub speed: Speed,
    pub round_trip: f64,
    pub max_herd: u64,
    /// The most bytes of a sieve.
    pub max_sieve: u64,
    /// Whether the walkers run on the processor that also takes in their points.
    pub shares_host: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct HerdPlan {
    pub shape: Shape,
    pub distinguished_bits: u32,
    /// The most steps of the whole herd in one submission.
    pub batch_steps: u64,
    pub operations: f64,
    pub rate: f64,
    pub seconds: f64,
    pub host_bytes: f64,
    pub sieve: Option<SievePlan>,
}

impl HerdPlan {
    pub fn without_herd(operations: f64, rate: f64, host_bytes: f64) -> HerdPlan {
        HerdPlan { operations, rate, seconds: operations / rate, host_bytes, ..HerdPlan::default() }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.shape.size() as u64 * WALKER_BYTES + self.sieve.map_or(0, |sieve| SLOT_BYTES << sieve.depth)
    }

    fn wastes_little(&self, demand: &Demand) -> bool {
        let waste = if self.seconds > 1.0 { demand.waste.max(MOST_WASTE) } else { demand.waste };
        self.operations <= (1.0 + waste) * demand.steps
    }

    /// Of one shape's plans that are about as quick, the later has fewer points, and so is lighter on the host.
    fn or_quicker(self, later: HerdPlan) -> HerdPlan {
        let margin = if later.shape == self.shape { 1.003 } else { 1.0 };
        if later.seconds < self.seconds * margin { later } else { self }
    }
}

fn shapes(herd: Option<u64>, machine: &Machine) -> Vec<Shape> {
    let Speed { workgroup_size, threads: full, .. } = machine.speed;
    if let Some(herd) = herd {
        let walkers_per_thread = (herd as u32).div_ceil(full);
        let threads = (herd as u32).div_ceil(walkers_per_thread).next_multiple_of(workgroup_size);
        return vec![Shape { threads, walkers_per_thread }];
    }
    let narrow =
        (0..16).map(|power| workgroup_size << power).take_while(|&threads| threads < full).map(|threads| (threads, 1));
    let deep = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128].map(|depth| (full, depth));
    narrow.chain(deep).map(|(threads, walkers_per_thread)| Shape { threads, walkers_per_thread }).collect()
}

/// The most distinguished bits that a walk of `bits` may be given.
pub fn most_bits(bits: u32) -> u32 {
    (bits / 2).saturating_sub(6)
}

pub fn check_bits(given: Option<u32>, most: u32) -> Result<()> {
    let Some(bits) = given.filter(|&bits| bits > most) else { return Ok(()) };
    let problem = format!("is {bits}, so one trail would outlast the search. For this range, give at most {most}.");
    Err(Error::limit("distinguishedBits", problem))
}

/// Refuses settings that cannot work. Too few distinguished bits are raised as the points fill the memory.
fn check(tuning: &Tuning, demand: &Demand, machine: &Machine, most_walkers: u64) -> Result<()> {
    check_bits(tuning.distinguished_bits, most_bits(demand.bits).max(demand.least_bits))?;
    let Some(herd) = tuning.herd else { return Ok(()) };
    let shape = shapes(Some(herd), machine)[0];
    // A step cannot be interrupted, and a GPU that is busy for 2 s may be reset.
    let timely = (0.2 / machine.speed.step_seconds(shape) * shape.size() as f64) as u64;
    let most = most_walkers.min(timely.max(machine.speed.workgroup_size.into()));
    if shape.size() as u64 > most {
        let problem =
            format!("is {herd}, which is too many for this device and memory budget. Give fewer than {most}.");
        return Err(Error::limit("herd", problem));
    }
    Ok(())
}

/// The plan for a herd of `shape` whose points of `bits` go to a sieve, if one fits. The host gets far fewer points.
fn sifted(tuning: &Tuning, demand: &Demand, machine: &Machine, shape: Shape, bits: u32) -> Option<HerdPlan> {
    let (herd, trail, halts) = (shape.size() as f64, 2f64.powi(bits as i32), demand.more_keys == 0);
    let (points, room, new_slots) = match demand.sifting {
        Sifting::OwnPoints => (demand.steps / trail, tuning.memory().saturating_sub(herd as u64 * WALKER_BYTES), 1.0),
        // Its depth is the same for every herd, so that it can stay on the device.
        Sifting::Table { points, bits: own } if bits == own => (points as f64, tuning.memory() / 2, 0.0),
        _ => return None,
    };
    let depth =
        ((1.9 * points).log2().ceil() as u32).max(10).min((room.min(machine.max_sieve) / SLOT_BYTES).checked_ilog2()?);
    let (slots, size) = (2f64.powi(depth as i32), distance_size(demand.bits));
    // A point costs about a fifth of a step, of all the 32 or so threads that run in step with its walker.
    let step_seconds = machine.speed.step_seconds(shape) * (1.0 + 6.0 / (trail + 32.0));

    // The host's points keep it a quarter busy. Walkers must still reach a few of them in their lives.
    let host_bits = (4.0 * herd / step_seconds / HOST_RATE).log2().ceil().max(f64::from(bits + 2));
    let distinguished_bits =
        (host_bits.min((demand.longest_life / 4.0).log2()) as u32).max(bits).max(demand.least_bits);
    let host_trail = 2f64.powi(distinguished_bits as i32);
    let rate = (herd / step_seconds).min(HOST_RATE * host_trail);

    // A herd that halts wastes nothing on long batches. Any other hears late that a key needs no more walkers.
    let batch_seconds =
        if halts { 0.05 } else { (demand.steps / rate / BATCHES).max(machine.round_trip / 2.0).max(5e-4) };
    let batch_steps = tuning.batch_steps.unwrap_or((batch_seconds / step_seconds).max(1.0) as u64);
    // A meeting shows at the next point that the sieve has kept, and the first of many shows sooner.
    let lag = trail * (1.0 + 0.5 * points / slots);
    let moves = (demand.more_keys as f64 + 1.0).log2() / 2.0;
    let operations = (demand.steps * (demand.steps + 2.0 * herd * lag)).sqrt()
        + herd * (size as f64 + moves * (0.5 * lag + 3.0 * batch_steps as f64));
    let capacity = Points::capacity(size, tuning.memory());
    let plan = HerdPlan {
        shape,
        distinguished_bits,
        batch_steps,
        operations,
        rate,
        seconds: operations / rate + herd * moves * START_SECONDS + new_slots * slots * SLOT_SECONDS,
        host_bytes: operations / host_trail / capacity * 1.5 * tuning.memory() as f64,
        sieve: Some(SievePlan { bits, depth, halts }),
    };
    let fits = points <= slots && plan.gpu_bytes() <= tuning.memory() && plan.host_bytes <= tuning.memory() as f64;
    (fits && size <= BRIEF_SIZE && tuning.distinguished_bits.is_none()).then_some(plan)
}

/// The quickest plan with a sieve. It wastes few steps, unless that would cost a noticeable time.
fn best_sifted(tuning: &Tuning, demand: &Demand, machine: &Machine, shapes: &[Shape]) -> Option<HerdPlan> {
    let quickest = |waste: f64| {
        let plans = shapes
            .iter()
            .flat_map(|&shape| (0..20).filter_map(move |bits| sifted(tuning, demand, machine, shape, bits)));
        let is_thrifty = |plan: &HerdPlan| plan.operations <= (1.0 + waste) * demand.steps || plan.shape == shapes[0];
        plans.filter(is_thrifty).reduce(HerdPlan::or_quicker)
    };
    // A table leaves so few steps that they matter far less than the wait for a trail to end.
    let (least, most) = if demand.keep_bits { (5.0, 5.0) } else { (1.5 * WASTE, MOST_WASTE) };
    quickest(least).filter(|plan| plan.seconds < NOTICEABLE).or_else(|| quickest(most))
}

pub fn plan(tuning: &Tuning, demand: &Demand, machine: &Machine) -> Result<HerdPlan> {
    let most_walkers = machine.max_herd.min(tuning.memory() / WALKER_BYTES).min(MAX_HERD);
    check(tuning, demand, machine, most_walkers)?;
    let size = distance_size(demand.bits);
    let capacity = Points::capacity(size, tuning.memory());
    let memory_bits = (demand.steps / capacity).log2().ceil().min(MAX_DISTINGUISHED_BITS.into()) as u32;

    let weigh = |shape: Shape, bits: u32| {
        let (herd, step_seconds) = (shape.size() as f64, machine.speed.step_seconds(shape));
        let trail = 2f64.powi(bits.max(memory_bits) as i32);
        let operations = demand.steps + herd * (trail + size as f64) + 2.0 * demand.more_keys as f64 * trail;
        let (walking, storing) = (step_seconds / herd, 1.0 / (HOST_RATE * trail));
        let rate = 1.0 / if machine.shares_host { walking + storing } else { walking.max(storing) };
        let unhurried = (demand.steps / herd / BATCHES).max(machine.round_trip / 3.0 / step_seconds);
        let patient_bits = (TRAIL_SECONDS / step_seconds).log2() as u32;
        HerdPlan {
            shape,
            distinguished_bits: match tuning.distinguished_bits {
                Some(_) => bits,
                None => bits.min(patient_bits).max(demand.least_bits),
            },
            batch_steps: tuning.batch_steps.unwrap_or(unhurried.max(1.0) as u64),
            operations,
            rate,
            seconds: operations / rate,
            host_bytes: (operations / trail / capacity * 1.5).min(1.0) * tuning.memory() as f64,
            sieve: None,
        }
    };
    let least = tuning.distinguished_bits.unwrap_or(0).max(demand.least_bits).max(memory_bits.min(16));
    let choices = match tuning.distinguished_bits {
        None if !demand.keep_bits => least.max(memory_bits)..=least.max(memory_bits).max(16),
        _ => least..=least,
    };
    let mut shapes = shapes(tuning.herd, machine);
    let smallest = shapes[0];
    shapes.retain(|&shape| {
        shape == smallest || (shape.size() as u64 <= most_walkers && machine.speed.step_seconds(shape) <= STEP_SECONDS)
    });
    // This wastes the least, so it stands if every plan wastes too much.
    let fallback = weigh(smallest, *choices.start());
    let plans = shapes.iter().flat_map(|&shape| choices.clone().map(move |bits| weigh(shape, bits)));
    let plain = plans.filter(|plan| plan.wastes_little(demand)).fold(fallback, HerdPlan::or_quicker);
    // A short search gains by halting, if by nothing else.
    let is_better = |plan: &HerdPlan| plain.seconds < SHORT || plan.seconds < LONG.min(0.95 * plain.seconds);
    Ok(best_sifted(tuning, demand, machine, &shapes).filter(is_better).unwrap_or(plain))
}
