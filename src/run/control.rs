//! What a caller can do to a running job, on the GPU or the CPU: watch it, pause it, slow it and stop it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use gloo_timers::future::TimeoutFuture;
use web_time::Instant;

use crate::error::{Code, Error, Result};

/// Seconds between reports of progress.
const REPORT_EVERY: f64 = 0.1;
/// The reports that the rate is averaged over.
const RATE_WINDOW: usize = 16;
/// The longest that CPU work holds its thread, in seconds.
const SLICE: f64 = 0.04;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub operations: f64,
    /// Operations a second, lately.
    pub rate: f64,
    pub seconds: f64,
    /// For a search, the chance that it would have succeeded by now.
    pub probability: Option<f64>,
}

/// The caller's side of one job.
pub trait Watcher {
    fn is_aborted(&self) -> bool;
    fn progress(&self, progress: Progress);
}

/// Nobody: the job runs to its end.
impl Watcher for () {
    fn is_aborted(&self) -> bool {
        false
    }

    fn progress(&self, _: Progress) {}
}

/// The settings that all the jobs of one engine obey.
pub struct Governor {
    pub closed: Cell<bool>,
    pub paused: Cell<bool>,
    /// The share of the time that jobs may work, up to 1.
    pub load: Cell<f64>,
    /// Jobs in the driver loop.
    pub(crate) driving: Cell<usize>,
}

impl Default for Governor {
    fn default() -> Governor {
        Governor { closed: Cell::new(false), paused: Cell::new(false), load: Cell::new(1.0), driving: Cell::new(0) }
    }
}

pub struct Control {
    pub(crate) governor: Rc<Governor>,
    watcher: Box<dyn Watcher>,
    started: Instant,
    paused_seconds: Cell<f64>,
    /// The seconds and operations of the latest reports.
    reports: RefCell<VecDeque<(f64, f64)>>,
    /// When CPU work last let go of the thread.
    breathed: Cell<Instant>,
}

impl Default for Control {
    /// For work that nobody watches, such as a self-test.
    fn default() -> Control {
        Control::new(Rc::default(), Box::new(()))
    }
}

impl Control {
    pub fn new(governor: Rc<Governor>, watcher: Box<dyn Watcher>) -> Control {
        let started = Instant::now();
        Control {
            governor,
            watcher,
            started,
            paused_seconds: Cell::new(0.0),
            reports: RefCell::default(),
            breathed: Cell::new(started),
        }
    }

    /// Since the job began, less its pauses.
    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64() - self.paused_seconds.get()
    }

    /// Fails once the job has to stop.
    pub fn check(&self) -> Result<()> {
        if self.watcher.is_aborted() {
            Err(Error::new(Code::Aborted, "The job was stopped."))
        } else if self.governor.closed.get() {
            Err(Error::new(Code::Closed, "The engine is closed. Call open() for a new one."))
        } else {
            Ok(())
        }
    }

    /// Whether [`Control::report`] would pass a report on now.
    pub fn is_due(&self) -> bool {
        self.reports.borrow().back().is_none_or(|last| self.seconds() - last.0 >= REPORT_EVERY)
    }

    /// Tells the caller the total so far: at once the first time, and then about ten times a second.
    pub fn report(&self, operations: f64, probability: Option<f64>) {
        if !self.is_due() {
            return;
        }
        let seconds = self.seconds();
        let (then, before) = {
            let mut reports = self.reports.borrow_mut();
            let oldest = if reports.len() == RATE_WINDOW { reports.pop_front() } else { reports.front().copied() };
            reports.push_back((seconds, operations));
            oldest.unwrap_or((0.0, 0.0))
        };
        let rate = (operations - before) / (seconds - then).max(1e-3);
        self.watcher.progress(Progress { operations, rate, seconds, probability });
    }

    /// Starts the rate from `operations`, for a job that carries on from earlier work or is done setting up.
    pub fn start_rate(&self, operations: f64) {
        self.reports.replace([(self.seconds(), operations)].into());
    }

    /// Waits, but not past an abort.
    pub async fn sleep(&self, seconds: f64) -> Result<()> {
        let from = Instant::now();
        loop {
            let left = seconds - from.elapsed().as_secs_f64();
            TimeoutFuture::new((left.clamp(0.0, 0.05) * 1000.0) as u32).await;
            self.check()?;
            if left <= 0.05 {
                return Ok(());
            }
        }
    }

    /// The share of the time that a job in the driver loop has the GPU for.
    pub(crate) fn share(&self) -> f64 {
        self.governor.load.get() / self.governor.driving.get().max(1) as f64
    }

    /// Whether the job has to rest between pieces of work.
    pub(crate) fn is_held(&self) -> bool {
        self.governor.paused.get() || self.governor.load.get() < 1.0
    }

    /// Rests as the load asks after `busy` seconds of work, and then for as long as the engine is paused.
    pub(crate) async fn rest(&self, busy: f64) -> Result<()> {
        self.sleep(busy.min(0.25) * (1.0 / self.governor.load.get() - 1.0)).await?;
        while self.governor.paused.get() {
            let from = Instant::now();
            self.sleep(0.05).await?;
            self.paused_seconds.update(|seconds| seconds + from.elapsed().as_secs_f64());
        }
        Ok(())
    }

    /// CPU work calls this every few milliseconds. Now and then it lets the thread handle its events.
    pub async fn breathe(&self) -> Result<()> {
        let busy = self.breathed.get().elapsed().as_secs_f64();
        // Native tests have no events, and no timer to wait on.
        if busy >= SLICE && cfg!(target_arch = "wasm32") {
            self.rest(busy).await?;
            self.breathed.set(Instant::now());
        }
        self.check()
    }
}
