//! Watches a search on the GPU, and mends one that runs below its forecast. Kernels race on the search itself, and each
//! is compiled while the one before it works, so no step is spent on timing alone.

mod judge;
mod laps;

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::Rc;

use futures_util::future::{Either, select};
pub use judge::{Advice, Judge, Lap, MOST_COARSENINGS};
use laps::Laps;

use super::choose::{Choice, Chooser};
use super::herd::{Gait, GpuHerd, Herd, Shepherd, WalkKernel};
use super::position::{Position, Start};
use super::scatter::Scatter;
use crate::error::{Code, Result};
use crate::field::limbs::Limbs;
use crate::gpu::Device;
use crate::run::Control;

/// A race loses about a second to slower kernels, so a device has its first once it has walked for this many.
const WORTH_RACING: f64 = 15.0;

/// What one device has shown of its kernels.
#[derive(Default)]
pub struct Stable {
    pub winner: RefCell<Option<Rc<WalkKernel>>>,
    /// The seconds of laps since a race last began for their sake.
    walked: Cell<f64>,
}

impl Stable {
    pub async fn of(device: &Device) -> Result<Rc<Stable>> {
        device.memo("kangaroo kernels").await
    }

    /// Notes a lap of this many `seconds`.
    fn is_race_due(&self, seconds: f64) -> bool {
        let walked = self.walked.get() + seconds;
        self.walked.set(walked % WORTH_RACING);
        walked >= WORTH_RACING && self.winner.borrow().is_none()
    }
}

pub struct CoachedHerd<'a> {
    herd: GpuHerd<'a>,
    device: &'a Device,
    stable: Rc<Stable>,
    judge: Judge,
    /// The kernels that could walk this herd. The first holds the place.
    kernels: Vec<(Limbs, Gait)>,
    lap_seconds: f64,
    /// The judge's advice, until it has been followed.
    pending: Option<Advice>,
}

impl<'a> CoachedHerd<'a> {
    pub(super) async fn new(herd: GpuHerd<'a>, choice: Choice, chooser: &Chooser<'a>) -> Result<CoachedHerd<'a>> {
        let (device, limbs, gait) = (chooser.device, choice.kernel.limbs, choice.kernel.pipelines.gait);
        let mut kernels = vec![(limbs, gait)];
        // A software adapter would spend longer on compiling a kernel than any could save. A small herd says little of
        // the others that the winner will walk.
        if !device.is_software() && choice.plan.shape.walkers_per_thread >= 4 {
            let fits = |other: &&Gait| **other != gait && herd.size().is_multiple_of(other.workgroup_size as usize);
            kernels.extend(Gait::all_on(device).iter().filter(fits).map(|&other| (limbs, other)));
            kernels.extend(chooser.limbs.is_none().then_some((limbs.other(), gait)));
        }
        let is_free = chooser.tuning.distinguished_bits.is_none() && !chooser.demand.keep_bits;
        let forecast = if choice.is_measured { choice.plan.rate } else { 0.0 };
        let judge = Judge::new(forecast, kernels.len(), if is_free { MOST_COARSENINGS } else { 0 });
        // Where answers come on a tick, a lap spans many.
        let lap_seconds = (30.0 * device.round_trip().await?).max(0.75);
        Ok(CoachedHerd { herd, device, stable: Stable::of(device).await?, judge, kernels, lap_seconds, pending: None })
    }
}

impl Herd for CoachedHerd<'_> {
    fn size(&self) -> usize {
        self.herd.size()
    }

    fn scatter(&mut self, scatter: &Scatter) -> impl Future<Output = Result<()>> {
        self.herd.scatter(scatter)
    }

    fn start(&mut self, starts: &[Start]) -> impl Future<Output = Result<()>> {
        self.herd.start(starts)
    }

    async fn walk(&mut self, shepherd: &mut dyn Shepherd, control: &Control) -> Result<()> {
        let (device, walkers) = (self.device, self.size() as f64);
        loop {
            let (pending, change, ready) = (self.pending, &Cell::new(None), Cell::new(None));
            let (stable, length, judge) =
                (&*self.stable, self.lap_seconds, pending.is_none().then_some(&mut self.judge));
            let clock = Default::default();
            let mut laps = Laps { shepherd, judge, stable, control, walkers, length, change, is_done: false, clock };
            let prepare = async {
                if let Some(Advice::Try(index) | Advice::Keep(index)) = pending {
                    let (limbs, gait) = self.kernels[index];
                    ready.set(Some((index, device.aside(WalkKernel::get(device, Some(limbs), gait)).await)));
                    change.set(pending);
                }
                std::future::pending::<()>().await;
            };
            if let Either::Left((walked, _)) = select(pin!(self.herd.walk(&mut laps, control)), pin!(prepare)).await {
                walked?;
            }
            // Advice that is still to be followed waits for the next call.
            self.pending = pending.or(change.get());
            if laps.is_done {
                return Ok(());
            }
            match ready.take() {
                None => {}
                Some((index, Ok(kernel))) => {
                    self.herd.switch_to(&kernel.pipelines, kernel.threads(device, true).await?);
                    if let Some(Advice::Keep(_)) = self.pending.take() {
                        self.kernels.swap(0, index);
                        self.stable.winner.replace(Some(kernel));
                    }
                }
                // A challenger that fails its test, or does not fit the device, just loses.
                Some((_, Err(error))) if matches!(error.code, Code::SelfTest | Code::Limit) => {
                    self.pending = Some(self.judge.next(0.0));
                }
                Some((_, Err(error))) => return Err(error),
            }
        }
    }

    fn positions(&self, visit: &mut dyn FnMut(Position)) -> impl Future<Output = Result<()>> {
        self.herd.positions(visit)
    }
}
