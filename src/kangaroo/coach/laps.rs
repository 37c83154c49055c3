//! Times a search as it goes, from between its herd and its shepherd.

use std::cell::Cell;

use super::Stable;
use super::judge::{Advice, Judge, Lap};
use crate::error::Result;
use crate::gpu::Flow;
use crate::kangaroo::herd::{Orders, Shepherd};
use crate::kangaroo::position::Report;
use crate::run::Control;

/// The seconds in which batches reach their size. They are not timed.
const SETTLING: f64 = 0.25;

pub struct Laps<'a> {
    pub shepherd: &'a mut dyn Shepherd,
    /// There is none while a kernel is being compiled, which may slow the search.
    pub judge: Option<&'a mut Judge>,
    pub stable: &'a Stable,
    pub control: &'a Control,
    pub walkers: f64,
    /// The seconds of a lap.
    pub length: f64,
    /// Once it is set, the herd gets no more orders.
    pub change: &'a Cell<Option<Advice>>,
    /// Whether the shepherd has stopped the herd, or has had no orders for it.
    pub is_done: bool,
    pub clock: Clock,
}

#[derive(Default)]
pub struct Clock {
    /// When the first batch ended, and the latest.
    first: Option<f64>,
    last: f64,
    /// Of this lap: its seconds, the part of them that it had the GPU for, those spent on points, and its steps.
    seconds: f64,
    own_seconds: f64,
    host_seconds: f64,
    steps: f64,
}

impl Laps<'_> {
    /// Notes the end of a batch, and gives the lap if that ends one.
    fn mark(&mut self, steps: f64) -> Option<Lap> {
        let (clock, now) = (&mut self.clock, self.control.seconds());
        let then = std::mem::replace(&mut clock.last, now);
        let is_settled = then >= *clock.first.get_or_insert(now) + SETTLING;
        clock.seconds += now - then;
        clock.own_seconds += (now - then) * self.control.scheduler.gpu_share();
        clock.steps += steps;
        if is_settled && clock.seconds < self.length {
            return None;
        }
        let Clock { seconds, own_seconds, host_seconds, steps, .. } =
            std::mem::replace(clock, Clock { first: clock.first, last: now, ..Clock::default() });
        let is_alone = own_seconds > 0.99 * seconds;
        is_settled.then_some(Lap { rate: steps / own_seconds, host_share: host_seconds / seconds, is_alone })
    }
}

impl Shepherd for Laps<'_> {
    fn distinguished_bits(&self) -> u32 {
        self.shepherd.distinguished_bits()
    }

    fn orders(&mut self, most_starts: usize, most_steps: u64) -> Option<Orders> {
        if self.change.get().is_some() {
            return None;
        }
        let orders = self.shepherd.orders(most_starts, most_steps);
        self.is_done |= orders.is_none();
        orders
    }

    fn coarsen(&mut self) {
        self.shepherd.coarsen();
    }

    fn hear(&mut self, reports: &[Report]) -> Result<()> {
        let from = self.control.seconds();
        self.shepherd.hear(reports).map(|()| self.clock.host_seconds += self.control.seconds() - from)
    }

    fn end_batch(&mut self, orders: &Orders) -> Result<Flow> {
        if let Some(lap) = self.mark(orders.steps as f64 * self.walkers)
            && let Some(judge) = self.judge.as_mut().filter(|_| self.change.get().is_none())
        {
            match judge.judge(lap, self.stable.is_race_due(self.length)) {
                Some(Advice::Coarsen) => self.coarsen(),
                advice => self.change.set(advice),
            }
        }
        self.shepherd.end_batch(orders).inspect(|flow| self.is_done |= *flow == Flow::Stop)
    }
}
