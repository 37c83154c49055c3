//! Sends a batch to the GPU or to the CPU twin, and reports its progress.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::future::try_join;
use num_bigint::BigUint;
use web_time::Instant;

use super::gpu::CsidhKernel;
use super::keys::{Curve, Exponents};
use super::spread::spread;
use super::walks::{End, KEYS_A_STEP, Walks};
use super::{cpu, gpu};
use crate::engine::{Engine, Forecast};
use crate::error::{Error, Result};
use crate::gpu::{Device, Gpu};
use crate::run::{Control, memory};

/// What compiling and testing the kernel is taken to cost, until it has been done.
const COMPILE_SECONDS: f64 = 3.0;
/// Roughly what one product takes on one core.
const PRODUCT_SECONDS: f64 = 1e-6;
/// About what a call holds on the host for each walk.
const BYTES_A_WALK: usize = 256;
/// The ordinary curves that one error lists.
const LISTED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Gpu,
    Cpu,
}

/// Runs the batches of one call.
pub struct Router<'a> {
    pub engine: &'a Engine,
    pub control: &'a Control,
    /// Told where each batch runs, before it starts.
    pub on_backend: &'a dyn Fn(Backend),
}

/// The shares of a call's progress at which one of its batches starts and ends.
#[derive(Clone, Copy)]
struct Stage(f64, f64);

impl Router<'_> {
    /// Which of `curves` are supersingular.
    pub async fn validate(&self, curves: &[Curve]) -> Result<Vec<bool>> {
        Ok(self.run_whole(Walks::Validate(curves)).await?.iter().map(Option::is_some).collect())
    }

    /// Applies each key to the base curve.
    pub async fn act_on_base(&self, keys: &[Exponents]) -> Result<Vec<Curve>> {
        memory::expect_room(keys.len() * Curve::BYTES)?;
        Ok(self.run_whole(Walks::Act(keys, &vec![Curve::BASE; keys.len()])).await?.into_iter().flatten().collect())
    }

    /// Validates all of `curves`, and then applies each key to its own. `name` is the argument that held the curves.
    pub async fn act(&self, keys: &[Exponents], curves: &[Curve], name: &str) -> Result<Vec<Curve>> {
        if keys.len() != curves.len() {
            let plural = |count: usize| if count == 1 { "" } else { "s" };
            let (given, needed) = (curves.len(), keys.len());
            let problem = format!(
                "has {given} item{} for {needed} private key{}. Give one for each.",
                plural(given),
                plural(needed)
            );
            return Err(Error::invalid(name, problem));
        }
        let (validation, action) = (Walks::Validate(curves), Walks::Act(keys, curves));
        let (checking, acting) = (self.products(validation).await?, self.products(action).await?);
        let share = total(&checking) / (total(&checking) + total(&acting));
        refuse_ordinary(name, &self.run(validation, &checking, Stage(0.0, share)).await?)?;
        Ok(self.run(action, &acting, Stage(share, 1.0)).await?.into_iter().flatten().collect())
    }

    /// About how many products each walk takes.
    async fn products(&self, walks: Walks<'_>) -> Result<Vec<u32>> {
        let count = walks.curves().len();
        memory::expect_room(count * BYTES_A_WALK)?;
        let part = |first: usize| (first..count.min(first + KEYS_A_STEP)).map(|at| walks.products(at)).collect();
        Ok(self.control.collect::<Vec<u32>>((0..count).step_by(KEYS_A_STEP).map(part)).await?.concat())
    }

    async fn run_whole(&self, walks: Walks<'_>) -> Result<Vec<End>> {
        self.run(walks, &self.products(walks).await?, Stage(0.0, 1.0)).await
    }

    async fn run(&self, walks: Walks<'_>, products: &[u32], Stage(from, to): Stage) -> Result<Vec<End>> {
        let count = walks.curves().len();
        if count == 0 {
            return Ok(Vec::new());
        }
        // A lost device sets some walks back, but progress does not go back with them.
        let furthest = Cell::new(0.0f64);
        let report = |done: f64| {
            furthest.update(|furthest| furthest.max(done));
            self.control.report(from * count as f64 + (to - from) * furthest.get(), None);
        };
        let gpu = self.engine.gpu_for(async |gpu| self.forecast(gpu, products).await).await?;
        (self.on_backend)(if gpu.is_some() { Backend::Gpu } else { Backend::Cpu });
        report(0.0);
        let threads = self.engine.threads_for(total(products) * PRODUCT_SECONDS).filter(|_| count > 1);
        match (gpu, threads) {
            (Some(gpu), _) => self.run_on(gpu, walks, &report).await,
            (_, Some(threads)) => spread(walks, threads, &report, self.control).await,
            _ => self.control.steps(cpu::walk(walks, &report)).await,
        }
    }

    async fn kernel(&self, device: &Device) -> Result<Rc<CsidhKernel>> {
        let kernel = gpu::kernel(device, self.engine.limbs, self.control).await?;
        is_compiled(device).await?.set(true);
        Ok(kernel)
    }

    /// The CPU takes the walks in turn. The GPU takes them all at once, but each more slowly.
    async fn forecast(&self, gpu: &Gpu, products: &[u32]) -> Result<Forecast> {
        let each = self.control.step(cpu::seconds_a_product).await?;
        let (cpu, longest) = (total(products) * each, products.iter().copied().fold(0, u32::max));
        let on_gpu = async |device: &Rc<Device>| {
            if cpu < COMPILE_SECONDS && !is_compiled(device).await?.get() {
                return Ok(COMPILE_SECONDS);
            }
            Ok(f64::from(longest) * self.kernel(device).await?.seconds_a_product(device, self.control).await?)
        };
        Ok(Forecast { cpu, gpu: gpu.run(self.control, on_gpu).await? })
    }

    async fn run_on(&self, gpu: &Gpu, walks: Walks<'_>, report: &dyn Fn(f64)) -> Result<Vec<End>> {
        // Longest first, so that the lanes end together.
        let count = walks.curves().len();
        let rank = |at: usize| u64::from(!walks.exponents(at).effort()) << 32 | at as u64;
        let part = |first: usize| (first..count.min(first + KEYS_A_STEP)).map(rank).collect();
        let mut ranks = self.control.collect::<Vec<u64>>((0..count).step_by(KEYS_A_STEP).map(part)).await?.concat();
        ranks.sort_unstable();
        let order: Vec<usize> = ranks.iter().map(|&rank| rank as u32 as usize).collect();

        let (mut ends, mut done) = (vec![None; count], 0);
        let run_the_rest = async |device: &Rc<Device>| {
            let kernel = self.kernel(device).await?;
            while done < count {
                let rounds = (count - done).div_ceil(kernel.capacity(device));
                let chosen = &order[done..][..(count - done).div_ceil(rounds)];
                let report = |more| report(done as f64 + more);
                let (found, sample) =
                    try_join(kernel.run(device, walks, chosen, self.control, &report), self.sample(walks, chosen))
                        .await?;
                if sample.is_some_and(|(at, end)| found[at] != end) {
                    return Err(Error::self_test("the CPU does not confirm a CSIDH result of this GPU"));
                }
                for (&at, end) in chosen.iter().zip(found) {
                    ends[at] = end;
                }
                done += chosen.len();
            }
            Ok(())
        };
        gpu.run(self.control, run_the_rest).await?;
        Ok(ends)
    }

    /// A place in `chosen`, and where that walk ends on the CPU, if the engine has time for a sample.
    async fn sample(&self, walks: Walks<'_>, chosen: &[usize]) -> Result<Option<(usize, End)>> {
        let allowance = &self.engine.allowance;
        if allowance.left() <= 0.0 {
            return Ok(None);
        }
        let at = getrandom::u32().unwrap_or_default() as usize % chosen.len();
        let mut step = cpu::walk(walks.only(chosen[at]), &|_| {});
        let paid_step = || {
            let from = Instant::now();
            step().inspect(|_| allowance.spend(from.elapsed().as_secs_f64()))
        };
        Ok(Some((at, Control::default().steps(paid_step).await?[0])))
    }
}

async fn is_compiled(device: &Device) -> Result<Rc<Cell<bool>>> {
    device.memo("csidh is compiled").await
}

fn total(products: &[u32]) -> f64 {
    products.iter().copied().map(f64::from).sum()
}

fn refuse_ordinary(name: &str, ends: &[End]) -> Result<()> {
    let ordinary: Vec<usize> = (0..ends.len()).filter(|&at| ends[at].is_none()).collect();
    let Some((first, others)) = ordinary.split_first() else { return Ok(()) };
    let listed: Vec<String> = others.iter().take(LISTED).map(usize::to_string).collect();
    let also = match others.len() {
        0 => String::new(),
        1..=LISTED => format!(" The same goes for index {}.", listed.join(", ")),
        count => format!(" The same goes for index {} and {} more.", listed.join(", "), count - LISTED),
    };
    let mend = "Check its encoding, or leave it out: csidh.validate() sorts a whole batch.";
    Err(Error::invalid(format!("{name}[{first}]"), format!("is not a supersingular curve.{also} {mend}")))
}

/// Checks the CPU twin against a published isogeny, and the kernel against the twin.
pub async fn self_test(engine: &Engine, control: &Control) -> Result<()> {
    const AFTER_DEGREE_3: &[u8] = b"53baa451f759835a01933c76bc58c0c203a9b6b02f7f086b30c3469a8452750a\
                                    aeca8a4f7c26bff43876f4510f405f4d2a006635d89a42d327d9a2e8c00bf340";
    let ends = control.steps(cpu::walk(Walks::Act(&[Exponents::sparse(&[0], 1)], &[Curve::BASE]), &|_| {})).await?;
    if ends[0].map(|curve| curve.coefficient()) != BigUint::parse_bytes(AFTER_DEGREE_3, 16) {
        return Err(Error::self_test("the CPU computes CSIDH wrongly"));
    }
    let Some(gpu) = &engine.gpu else { return Ok(()) };
    let router = Router { engine, control, on_backend: &|_| {} };
    // The tests of the other jobs, which run beside this one, spoil its timing.
    gpu.run(control, async |device| router.kernel(device).await.map(|kernel| kernel.timing.set(None))).await
}
