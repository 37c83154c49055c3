//! One call's side of the scheduler: its progress, its stop, and the turns in which it works.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use gloo_timers::future::TimeoutFuture;
use web_time::Instant;

use super::progress::{Meter, Progress};
use super::queue::CHECK_MS;
use super::scheduler::{Processor, Scheduler, Seat, Turn};
use super::thread::{self, SLICE};
use super::watcher::Watcher;
use crate::error::{Code, Error, Result};

/// A pause holds long calls only: one that begins during a pause still gets this many seconds of the CPU.
const SHORT_CALL: f64 = 0.04;

pub struct Control {
    pub scheduler: Rc<Scheduler>,
    watcher: Rc<dyn Watcher>,
    /// Its parts that are doing work that other calls may wait for.
    awaited: Cell<u32>,
    started: Instant,
    paused_seconds: Cell<f64>,
    /// What is left of [`SHORT_CALL`].
    grace: Cell<f64>,
    meter: RefCell<Meter>,
    /// Its parts that wait for a kernel.
    compiling: Cell<u32>,
}

impl Default for Control {
    /// For work that nobody watches and nothing stops, such as a self-test or a last checkpoint.
    fn default() -> Control {
        Control::new(Rc::default(), Rc::new(()))
    }
}

impl Control {
    pub fn new(scheduler: Rc<Scheduler>, watcher: Rc<dyn Watcher>) -> Control {
        let (started, grace) = (Instant::now(), Cell::new(if scheduler.paused.get() { SHORT_CALL } else { 0.0 }));
        Control {
            scheduler,
            watcher,
            awaited: Cell::default(),
            started,
            paused_seconds: Cell::new(0.0),
            grace,
            meter: RefCell::default(),
            compiling: Cell::default(),
        }
    }

    /// Since the call began, less its pauses.
    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64() - self.paused_seconds.get()
    }

    /// Fails once the call has to stop.
    pub fn check(&self) -> Result<()> {
        if self.watcher.is_aborted() {
            Err(Error::new(Code::Aborted, "The job was stopped."))
        } else if self.scheduler.closed.get() {
            Err(Error::new(Code::Closed, "The engine is closed. Call open() for a new one."))
        } else {
            Ok(())
        }
    }

    /// Whether this call is to wait, for a pause of its own or of the whole engine. Work that goes on elsewhere, as in
    /// other threads, has to be told.
    pub fn is_paused(&self) -> bool {
        self.scheduler.paused.get() || self.has_own_pause()
    }

    fn has_own_pause(&self) -> bool {
        self.awaited.get() == 0 && self.watcher.is_paused()
    }

    /// Does `work` that other calls may wait for, such as testing a kernel. The call's own pause begins after it.
    pub async fn for_all_calls<T>(&self, work: impl Future<Output = T>) -> T {
        self.awaited.update(|parts| parts + 1);
        let outcome = work.await;
        self.awaited.update(|parts| parts - 1);
        outcome
    }

    /// Whether each batch has to wait for a [turn](Control::gpu_turn). If not, the GPU's own queue deals them out.
    pub fn is_throttled(&self) -> bool {
        self.is_paused() || self.scheduler.load.get() < 1.0
    }

    pub fn take_seat(&self) -> Seat<'_> {
        self.scheduler.seat(&self.watcher)
    }

    /// Whether [`Control::report`] would pass a report on now.
    pub fn is_due(&self) -> bool {
        self.meter.borrow().is_due(self.seconds())
    }

    /// Tells the caller the total so far: at once the first time, and then about ten times a second.
    pub fn report(&self, operations: f64, probability: Option<f64>) {
        if self.is_due() {
            let seconds = self.seconds();
            let rate = self.meter.borrow_mut().note(seconds, operations);
            self.watcher.progress(Progress { operations, rate, seconds, probability });
        }
    }

    /// Notes that a part of the call has begun, or ceased, to wait for a kernel to be compiled and tested. The caller
    /// hears of the first to begin and the last to cease.
    pub fn set_compiling(&self, is_compiling: bool) {
        self.compiling.update(|parts| if is_compiling { parts + 1 } else { parts - 1 });
        if self.compiling.get() == u32::from(is_compiling) {
            self.watcher.compiling(is_compiling);
        }
    }

    /// Starts the rate from `operations`, for a call that carries on from earlier work or is done setting up.
    pub fn start_rate(&self, operations: f64) {
        self.meter.replace(Meter::starting_at(self.seconds(), operations));
    }

    /// Waits for as long as `seconds` gives any, but not past a stop.
    async fn wait(&self, seconds: impl Fn() -> Option<f64>) -> Result<()> {
        while let Some(seconds) = seconds() {
            TimeoutFuture::new(CHECK_MS.min((seconds * 1000.0).ceil() as u32)).await;
            self.check()?;
        }
        Ok(())
    }

    pub async fn sleep(&self, seconds: f64) -> Result<()> {
        let from = Instant::now();
        self.wait(|| Some(seconds - from.elapsed().as_secs_f64()).filter(|&left| left > 0.0)).await
    }

    /// Waits for any pause to end, then for the calls in front, then for their rest. A call that `is_exempt` does not
    /// wait for the engine's pause.
    async fn turn<'a>(&'a self, processor: &'a Processor, is_exempt: bool) -> Result<Turn<'a>> {
        let (scheduler, check) = (&*self.scheduler, || self.check());
        let are_all_held = || scheduler.paused.get() && !is_exempt;
        let is_held = || are_all_held() || self.has_own_pause();
        loop {
            while is_held() {
                let (from, before) = (Instant::now(), self.paused_seconds.get());
                // Calls that are held together share one timer. One that is held alone must not stand in their way.
                let place = if are_all_held() { Some(scheduler.held.front(check).await?) } else { None };
                self.wait(|| if place.is_some() { are_all_held() } else { self.has_own_pause() }.then_some(f64::MAX))
                    .await?;
                // Several parts of the call may have waited through the same pause.
                self.paused_seconds.update(|seconds| seconds.max(before + from.elapsed().as_secs_f64()));
            }
            let place = processor.queue.front(check).await?;
            self.wait(|| scheduler.rest(processor).filter(|_| !is_held())).await?;
            if !is_held() {
                return Ok(Turn { scheduler, processor, _place: place });
            }
        }
    }

    /// A turn for one batch, for when the call [is throttled](Control::is_throttled).
    pub async fn gpu_turn(&self) -> Result<Turn<'_>> {
        self.turn(&self.scheduler.gpu, false).await
    }

    /// Calls `step` until it breaks, in this call's turns on the CPU. A step takes a few milliseconds at most.
    ///
    /// If nothing else wants the thread, the first steps run before this first waits.
    pub async fn steps<T>(&self, mut step: impl FnMut() -> Result<ControlFlow<T>>) -> Result<T> {
        let mut result = None;
        self.take_steps(&mut || Ok(step()?.map_break(|value| result = Some(value)))).await?;
        Ok(result.expect("the last step gave it"))
    }

    /// Work that is a single step.
    pub async fn step<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let mut work = Some(work);
        self.steps(|| Ok(ControlFlow::Break(work.take().expect("there is one step")()))).await
    }

    /// Takes one step for each of `items`.
    pub async fn each<I: IntoIterator>(&self, items: I, mut step: impl FnMut(I::Item) -> Result<()>) -> Result<()> {
        let mut items = items.into_iter();
        let mut next = || items.next().map_or(Ok(ControlFlow::Break(())), |item| step(item).map(ControlFlow::Continue));
        self.take_steps(&mut next).await
    }

    /// Gathers `items`, whose iterator takes a step to make each.
    pub async fn collect<T>(&self, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let push = |item| super::memory::grow(&mut all, 1).map(|()| all.push(item));
        self.each(items, push).await.map(|()| all)
    }

    /// It is not generic, so that the module holds it once.
    async fn take_steps(&self, step: &mut dyn FnMut() -> Result<ControlFlow<()>>) -> Result<()> {
        let cpu = &self.scheduler.cpu;
        loop {
            let turn = self.turn(cpu, self.grace.get() > 0.0).await?;
            let hold = thread::hold(|| self.check()).await?;
            let seconds = hold.seconds.min(SLICE / cpu.queue.calls() as f64);
            let outcome = loop {
                match self.check().and_then(|()| step()) {
                    Ok(ControlFlow::Continue(())) if hold.worked() < seconds => {}
                    outcome => break outcome,
                }
            };
            self.grace.update(|grace| grace - hold.worked());
            turn.end(hold.worked());
            if outcome?.is_break() {
                return Ok(());
            }
        }
    }
}
