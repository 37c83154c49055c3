//! Tries counters on the engine's workers, a span a task. Answers are taken in order, so the first hit is the lowest.

use std::ops::ControlFlow::{self, Break};

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::chain::Chain;
use super::search::{NonceHit, NonceSearch};
use crate::error::Result;
use crate::gpu::Flow;
use crate::run::Control;
use crate::threads::{Task, Tasks, Threads, drive};

/// The shared numbers are the tested element, what it is below in every hit, and the chain. The task is the first
/// counter and their count. The answer is how many missed before one passed, and that count again.
fn try_span(shared: &[u32], task: &[u32]) -> Vec<u32> {
    let (shared, task): (Vec<u64>, Vec<u64>) = (pod_collect_to_vec(shared), pod_collect_to_vec(task));
    let (&[tested, bound], chain) = shared.split_first_chunk().expect("the test comes first");
    let (chain, first, count) = (Chain::from_numbers(chain), task[0], task[1]);
    let missed = (first..first + count).take_while(|&counter| chain.digest(counter)[tested as usize] >= bound).count();
    vec![missed as u32, count as u32]
}

struct Spread<'a, 'b> {
    search: &'a mut NonceSearch<'b>,
    control: &'a Control,
    sent: u64,
    has_passed: bool,
}

impl Tasks for Spread<'_, '_> {
    fn next(&mut self, units: u64) -> Result<Option<Task>> {
        let (first, unit) = (self.sent, self.search.unit());
        let count = (units * unit).min(self.search.range.end - first);
        self.sent += count;
        Ok((count > 0).then(|| Task { units: count.div_ceil(unit), words: cast_slice(&[first, count]).to_vec() }))
    }

    fn absorb(&mut self, answer: &[u32], _: usize) -> Result<ControlFlow<Flow>> {
        self.has_passed = answer[0] < answer[1];
        self.search.advance(self.search.next + u64::from(answer[0]), self.control);
        Ok(Break(if self.has_passed { Flow::Stop } else { Flow::Continue }))
    }
}

pub(super) async fn spread(
    search: &mut NonceSearch<'_>,
    threads: &dyn Threads,
    control: &Control,
) -> Result<Option<NonceHit>> {
    let (tested, bound) = search.target.filter();
    let shared = [vec![tested as u64, bound], search.chain.to_numbers()].concat();
    while search.next < search.range.end {
        let mut job = Spread { sent: search.next, search, control, has_passed: false };
        drive(threads, try_span, cast_slice(&shared), &mut job, control).await?;
        if job.has_passed
            && let Some(hit) = search.confirm()?
        {
            return Ok(Some(hit));
        }
    }
    Ok(None)
}
