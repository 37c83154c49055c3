//! What all the calls of one engine share: its pause, its load, and the turns on its CPU and its GPU.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use web_time::Instant;

use super::queue::{Place, Queue};
use super::watcher::Watcher;

/// Shorter rests are put off until they add up, since a timer cannot keep them.
const LEAST_REST: f64 = 0.008;
/// A turn counts for no more seconds than this. A longer one has waited for something else, such as a compiler.
const LONGEST_TURN: f64 = 0.35;

/// Keeps the work of one processor to a share of the time. Times are seconds on any one clock.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    /// The seconds of work beyond that share, as of `at`.
    excess: f64,
    at: f64,
}

impl Budget {
    /// After `busy` seconds of work that have just ended.
    pub fn charged(self, now: f64, busy: f64, load: f64) -> Budget {
        let before = (self.excess - (now - busy - self.at).max(0.0) * load).max(0.0);
        Budget { excess: if load < 1.0 { before + busy.min(LONGEST_TURN) * (1.0 - load) } else { 0.0 }, at: now }
    }

    /// The seconds to rest before more work, if any.
    pub fn rest(self, now: f64, load: f64) -> Option<f64> {
        Some(self.excess / load - (now - self.at)).filter(|&rest| rest >= LEAST_REST && load < 1.0)
    }
}

/// The CPU or the GPU, which serves one call at a time.
#[derive(Default)]
pub(super) struct Processor {
    pub queue: Queue,
    budget: Cell<Budget>,
}

pub struct Scheduler {
    pub closed: Cell<bool>,
    pub paused: Cell<bool>,
    /// The share of the time that each processor may work, up to 1.
    pub load: Cell<f64>,
    pub(super) cpu: Processor,
    pub(super) gpu: Processor,
    /// The calls that wait for the pause to end.
    pub(super) held: Queue,
    /// The calls that have work for the GPU.
    seats: RefCell<Vec<Rc<dyn Watcher>>>,
    epoch: Instant,
}

impl Default for Scheduler {
    fn default() -> Scheduler {
        Scheduler {
            closed: Cell::new(false),
            paused: Cell::new(false),
            load: Cell::new(1.0),
            cpu: Processor::default(),
            gpu: Processor::default(),
            held: Queue::default(),
            seats: RefCell::default(),
            epoch: Instant::now(),
        }
    }
}

impl Scheduler {
    fn now(&self) -> f64 {
        self.epoch.elapsed().as_secs_f64()
    }

    pub(super) fn rest(&self, processor: &Processor) -> Option<f64> {
        processor.budget.get().rest(self.now(), self.load.get())
    }

    pub(super) fn seat<'a>(&'a self, call: &'a Rc<dyn Watcher>) -> Seat<'a> {
        self.seats.borrow_mut().push(call.clone());
        Seat(self, call)
    }

    /// The calls that share the GPU, and at least 1. One that is paused by itself leaves its share to the others.
    pub fn seats(&self) -> usize {
        self.seats.borrow().iter().filter(|call| !call.is_paused()).count().max(1)
    }

    /// The share of the time that each of them has it for.
    pub fn gpu_share(&self) -> f64 {
        self.load.get() / self.seats() as f64
    }
}

/// Counts a call among those that use the GPU, while it lives.
pub struct Seat<'a>(&'a Scheduler, &'a Rc<dyn Watcher>);

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let mut seats = self.0.seats.borrow_mut();
        let at = seats.iter().position(|call| Rc::ptr_eq(call, self.1));
        seats.swap_remove(at.expect("a seat is in its list"));
    }
}

/// One call's right to a processor, while it lives.
pub struct Turn<'a> {
    pub(super) scheduler: &'a Scheduler,
    pub(super) processor: &'a Processor,
    pub(super) _place: Place,
}

impl Turn<'_> {
    /// Ends the turn, in which the processor was `busy` for this many seconds.
    pub fn end(self, busy: f64) {
        let Turn { scheduler, processor, .. } = self;
        processor.budget.update(|budget| budget.charged(scheduler.now(), busy, scheduler.load.get()));
    }
}
