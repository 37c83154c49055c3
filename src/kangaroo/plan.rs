//! Picks the herd, the distinguished bits and the batch size that end a search soonest.

use super::herd::{Shape, Speed, WALKER_BYTES};
use super::ledger::points::Points;
use super::position::MAX_DISTINGUISHED_BITS;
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
}

/// What the backend can do.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub speed: Speed,
    pub round_trip: f64,
    pub max_herd: u64,
    /// Whether the walkers run on the processor that also takes in their points.
    pub shares_host: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HerdPlan {
    pub shape: Shape,
    pub distinguished_bits: u32,
    /// The most steps of the whole herd in one submission.
    pub batch_steps: u64,
    pub operations: f64,
    pub rate: f64,
    pub seconds: f64,
    pub host_bytes: f64,
}

impl HerdPlan {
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
            seconds: operations / rate + herd * START_SECONDS,
            host_bytes: (operations / trail / capacity * 1.5).min(1.0) * tuning.memory() as f64,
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
    let plans = shapes.into_iter().flat_map(|shape| choices.clone().map(move |bits| weigh(shape, bits)));
    Ok(plans.filter(|plan| plan.wastes_little(demand)).fold(fallback, HerdPlan::or_quicker))
}
