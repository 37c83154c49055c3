//! Work that has been submitted and not waited for: how much of it there is, and whether it went right.
//!
//! Work is counted in units, each of which is one submission and takes about 20 ms at the rate that its kernel has been
//! seen to reach. That rate is a whole wait's, so it is never too high.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures_util::lock::{Mutex, MutexGuard};
use web_time::Instant;

use super::samples::Samples;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Device, Verdict};

/// The most units that are queued. A pause, or another job, waits for no more than these.
pub const MOST_UNITS: f64 = 5.0;
/// What the least submission counts for.
const LEAST_UNITS: f64 = MOST_UNITS / 2048.0;
const UNIT_SECONDS: f64 = 0.02;
/// Where the device answers late, a unit takes as long as an answer, up to this.
const LONGEST_UNIT: f64 = 0.1;
/// The products in a unit before a kernel has been timed, which even an imitated GPU does in a moment.
const LEAST_UNIT: f64 = 131_072.0;

/// The work between two reads. It holds what went wrong in that time, if anything did.
pub type Epoch = OnceCell<Error>;

/// The speed of one kernel on one device.
#[derive(Default)]
pub struct Gauge {
    /// Products a second.
    rate: Cell<f64>,
    /// Those in the work that is being retired.
    ended: Cell<f64>,
}

struct Queued {
    gauge: Rc<Gauge>,
    products: f64,
    units: f64,
    submitted: Instant,
}

/// The place of a wait in the queue.
#[derive(Clone, Copy)]
pub struct Mark {
    behind: u64,
    began: Instant,
}

/// The epochs that have ended and are not yet known to be sound, and the verdicts on their submissions.
#[derive(Default)]
struct Unsettled(Vec<Rc<Epoch>>, Vec<Verdict>);

pub struct Queue {
    pub unit_seconds: Cell<f64>,
    backlog: RefCell<VecDeque<Queued>>,
    /// The units in the backlog, and the entries that have left it.
    units: Cell<f64>,
    retired: Cell<u64>,
    door: Mutex<()>,
    fence: Buffer,
    pub epoch: RefCell<Rc<Epoch>>,
    pub verdicts: RefCell<Vec<Verdict>>,
    pub samples: Samples,
    unsettled: Mutex<Unsettled>,
}

impl Queue {
    pub fn new(device: &Device) -> Queue {
        Queue {
            unit_seconds: Cell::new(UNIT_SECONDS),
            backlog: RefCell::default(),
            units: Cell::new(0.0),
            retired: Cell::new(0),
            door: Mutex::new(()),
            fence: device.storage(4),
            epoch: RefCell::default(),
            verdicts: RefCell::default(),
            samples: Samples::new(device),
            unsettled: Mutex::default(),
        }
    }

    pub fn allow_for(&self, round_trip: f64) {
        self.unit_seconds.set(round_trip.max(UNIT_SECONDS).min(LONGEST_UNIT));
    }

    /// The products in one unit.
    pub fn unit(&self, gauge: &Gauge) -> f64 {
        (gauge.rate.get() * self.unit_seconds.get()).max(LEAST_UNIT)
    }

    /// Learns from `products` that ended within `seconds`. A short run may be all latency, so unless it `was_slow`, it can
    /// only show that the device is faster than was thought.
    pub fn learn(gauge: &Gauge, products: f64, seconds: f64, was_slow: bool) {
        let rate = products / seconds.max(1e-3);
        gauge.rate.update(|known| if was_slow { rate } else { rate.max(known) });
    }

    /// Waits until there is room for `units`, which nothing else takes while the guard lives.
    pub async fn admit(&self, device: &Device, units: f64) -> Result<MutexGuard<'_, ()>> {
        let guard = self.door.lock().await;
        if self.units.get() + units > MOST_UNITS && !self.backlog.borrow().is_empty() {
            self.drain(device).await?;
        }
        Ok(guard)
    }

    /// Counts work that has just been submitted.
    pub fn push(&self, gauge: &Rc<Gauge>, products: f64, units: f64) {
        let units = units.max(LEAST_UNITS);
        self.units.update(|all| all + units);
        self.backlog.borrow_mut().push_back(Queued {
            gauge: gauge.clone(),
            products,
            units,
            submitted: Instant::now(),
        });
    }

    /// For a wait that begins now.
    pub fn mark(&self) -> Mark {
        Mark { behind: self.retired.get() + self.backlog.borrow().len() as u64, began: Instant::now() }
    }

    /// That wait has ended, and so has all that was queued before it.
    pub fn retire(&self, Mark { behind, began }: Mark) {
        let count = behind.saturating_sub(self.retired.get());
        let ended: Vec<Queued> = self.backlog.borrow_mut().drain(..count as usize).collect();
        self.retired.update(|retired| retired + count);
        self.units.set(self.backlog.borrow().iter().map(|queued| queued.units).sum());
        let Some(seconds) = ended.first().map(|first| first.submitted.elapsed().as_secs_f64()) else { return };
        let was_slow = began.elapsed().as_secs_f64() > 2.0 * MOST_UNITS * self.unit_seconds.get();
        ended.iter().for_each(|queued| queued.gauge.ended.update(|sum| sum + queued.products));
        for Queued { gauge, .. } in ended.iter().filter(|queued| queued.gauge.ended.get() > 0.0) {
            Queue::learn(gauge, gauge.ended.take(), seconds, was_slow);
        }
    }

    /// Waits for all that is queued.
    pub async fn drain(&self, device: &Device) -> Result<()> {
        let mark = self.mark();
        let fence = async { device.read::<u32>(device.commands(), &self.fence).await.map(|_| self.retire(mark)) };
        futures_util::future::try_join(fence, self.settle(device)).await.map(drop)
    }

    /// Ends the epoch, and waits until all that have ended are known to be sound or not.
    pub async fn settle(&self, device: &Device) -> Result<()> {
        let Unsettled(epochs, verdicts) = &mut *self.unsettled.lock().await;
        epochs.push(self.epoch.take());
        verdicts.append(&mut self.verdicts.borrow_mut());
        let mut failure = self.samples.check(device).await?;
        while let Some(verdict) = verdicts.last_mut() {
            failure = verdict.await.err().or(failure);
            verdicts.pop();
        }
        if let Some(error) = failure {
            // What has been queued in the meantime may build on it.
            epochs.push(self.epoch.take());
            epochs.iter().for_each(|epoch| _ = epoch.set(error.clone()));
        }
        epochs.clear();
        Ok(())
    }
}
