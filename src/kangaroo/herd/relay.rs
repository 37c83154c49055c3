//! Walks a CPU herd, in steps of this thread or on the engine's workers. There, each group of walkers goes out for a
//! batch, and comes back with its reports.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};

use bytemuck::{cast_slice, cast_slice_mut};

use super::cpu::{CpuHerd, GROUP, Walker, advance};
use super::shepherd::{Herd, Orders, Shepherd};
use crate::error::Result;
use crate::gpu::Flow;
use crate::kangaroo::position::{Position, Report, Start};
use crate::kangaroo::scatter::Scatter;
use crate::run::Control;
use crate::threads::{TASKS_A_WORKER, Task, Tasks, Threads, drive};

/// The task is its first walker's number, the herd's steps so far, the steps to take, the distinguished bits and the
/// walkers. The answer is the walkers and their reports.
fn walk(hops: &[u32], task: &[u32]) -> Vec<u32> {
    let (&[first, taken, steps, bits], walkers) = task.split_first_chunk().expect("a task has its orders");
    let (mut answer, mut reports) = (walkers.to_vec(), Vec::new());
    for step in 0..steps {
        for (walkers, first) in cast_slice_mut(&mut answer).chunks_mut(GROUP).zip((first..).step_by(GROUP)) {
            advance(cast_slice(hops), walkers, first, taken.wrapping_add(step), bits, &mut reports);
        }
    }
    answer.extend_from_slice(cast_slice(&reports));
    answer
}

/// There are no more groups than tasks may be out, and they go in turn, so each is back before it goes again.
struct Relay<'a, 'b> {
    herd: &'a mut CpuHerd<'b>,
    shepherd: &'a mut dyn Shepherd,
    /// The walkers of a group.
    group: usize,
    batches: VecDeque<Orders>,
    /// The first walker of the group that goes next, and of the one that comes back next.
    going: usize,
    coming: usize,
    out: usize,
}

impl Tasks for Relay<'_, '_> {
    fn next(&mut self, steps: u64) -> Result<Option<Task>> {
        let (size, first) = (self.herd.walkers.len(), self.going);
        if self.out == size.div_ceil(self.group) {
            return Ok(None);
        }
        if first == 0 {
            let Some(orders) = self.shepherd.orders(4 * GROUP, steps) else { return Ok(None) };
            self.batches.push_back(orders);
        }
        let (orders, end) = (self.batches.back().expect("a batch has begun"), size.min(first + self.group));
        for start in orders.starts.iter().filter(|start| (first..end).contains(&(start.walker as usize))) {
            self.herd.place(&[*start]);
        }
        let head = [first as u32, self.herd.steps, orders.steps as u32, self.shepherd.distinguished_bits()];
        (self.going, self.out) = (end % size, self.out + 1);
        if end == size {
            self.herd.steps = self.herd.steps.wrapping_add(orders.steps as u32);
        }
        Ok(Some(Task { units: orders.steps, words: [&head, cast_slice(&self.herd.walkers[first..end])].concat() }))
    }

    fn absorb(&mut self, answer: &[u32], step: usize) -> Result<ControlFlow<Flow>> {
        let size = self.herd.walkers.len();
        let end = size.min(self.coming + self.group);
        let (walkers, reports) = answer.split_at((end - self.coming) * size_of::<Walker>() / 4);
        if let Some(reports) = cast_slice::<_, Report>(reports).chunks(GROUP).nth(step) {
            return self.shepherd.hear(reports).map(Continue);
        }
        self.herd.walkers[self.coming..end].copy_from_slice(cast_slice(walkers));
        (self.coming, self.out) = (end % size, self.out - 1);
        let ended = self.batches.pop_front_if(|_| end == size);
        ended.map_or(Ok(Flow::Continue), |orders| self.shepherd.end_batch(&orders)).map(Break)
    }
}

async fn relay(
    herd: &mut CpuHerd<'_>,
    threads: &dyn Threads,
    shepherd: &mut dyn Shepherd,
    control: &Control,
) -> Result<()> {
    let (course, group) = (herd.course, herd.walkers.len().div_ceil(TASKS_A_WORKER * threads.count()));
    let mut relay = Relay { herd, shepherd, group, batches: VecDeque::new(), going: 0, coming: 0, out: 0 };
    drive(threads, walk, cast_slice(&course.hops), &mut relay, control).await
}

impl Herd for CpuHerd<'_> {
    fn size(&self) -> usize {
        self.walkers.len()
    }

    async fn scatter(&mut self, scatter: &Scatter) -> Result<()> {
        let size = self.size();
        let place = |first: usize| {
            (first..size.min(first + GROUP)).for_each(|walker| self.place(&[scatter.start(walker as u32)]));
            Ok(())
        };
        Control::default().each((0..size).step_by(GROUP), place).await
    }

    async fn start(&mut self, starts: &[Start]) -> Result<()> {
        Control::default()
            .each(starts.chunks(4 * GROUP), |starts| {
                self.place(starts);
                Ok(())
            })
            .await
    }

    async fn walk(&mut self, shepherd: &mut dyn Shepherd, control: &Control) -> Result<()> {
        if let Some(threads) = self.threads {
            return relay(self, threads, shepherd, control).await;
        }
        let (mut current, mut reports) = (None::<Orders>, Vec::new());
        let step = || {
            let next = || shepherd.orders(4 * GROUP, 1).inspect(|orders| self.place(&orders.starts));
            let Some(orders) = current.take().or_else(next) else { return Ok(ControlFlow::Break(())) };
            reports.clear();
            let is_done = self.advance(shepherd.distinguished_bits(), &mut reports);
            shepherd.hear(&reports)?;
            if !is_done {
                current = Some(orders);
            } else if shepherd.end_batch(&orders)? == Flow::Stop {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        };
        control.steps(step).await
    }

    async fn positions(&self, visit: &mut dyn FnMut(Position)) -> Result<()> {
        self.walkers.iter().for_each(|walker| visit(walker.position));
        Ok(())
    }
}
