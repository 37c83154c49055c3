//! Runs a batch of walks on the engine's workers, a few walks a task.

use std::ops::ControlFlow::{self, Break};

use super::cpu;
use super::keys::{Curve, Exponents};
use super::params::PRIMES;
use super::walks::{End, Walks};
use crate::error::Result;
use crate::gpu::Flow;
use crate::run::{Control, memory};
use crate::threads::{Task, Tasks, Threads, drive};

/// The words of a curve. A task has one for each walk, and for an action its exponents after it.
const CURVE: usize = Curve::BYTES / 4;
/// Stands for the end of a walk that found its curve ordinary. It is above the prime.
const ORDINARY: [u32; CURVE] = [u32::MAX; CURVE];

/// The one shared word says whether the walks validate.
fn walk(shared: &[u32], task: &[u32]) -> Vec<u32> {
    let is_validation = shared == [1];
    let end = |words: &[u32]| {
        let (curve, exponents) = words.split_first_chunk().expect("a walk has a curve");
        let key = [Exponents(std::array::from_fn(|at| exponents.get(at).map_or(0, |&exponent| exponent as i8)))];
        let curve = [Curve(*curve)];
        let end = cpu::walk_now(if is_validation { Walks::Validate(&curve) } else { Walks::Act(&key, &curve) }, 0);
        end.map_or(ORDINARY, |curve| curve.0)
    };
    task.chunks(if is_validation { CURVE } else { CURVE + PRIMES }).flat_map(end).collect()
}

struct Spread<'a> {
    walks: Walks<'a>,
    workers: usize,
    sent: usize,
    ends: Vec<End>,
    report: &'a dyn Fn(f64),
}

impl Tasks for Spread<'_> {
    fn next(&mut self, units: u64) -> Result<Option<Task>> {
        let (curves, mut words) = (self.walks.curves(), Vec::new());
        // The last tasks are small, so that the workers end together.
        let count = (curves.len() - self.sent).div_ceil(2 * self.workers).min(units as usize);
        for (at, curve) in curves.iter().enumerate().skip(self.sent).take(count) {
            words.extend(curve.0);
            if !self.walks.is_validation() {
                words.extend(self.walks.exponents(at).0.map(|exponent| exponent as u32));
            }
        }
        self.sent += count;
        Ok((count > 0).then_some(Task { units: count as u64, words }))
    }

    fn absorb(&mut self, answer: &[u32], _: usize) -> Result<ControlFlow<Flow>> {
        self.ends.extend(answer.as_chunks().0.iter().map(|&words| (words != ORDINARY).then_some(Curve(words))));
        (self.report)(self.ends.len() as f64);
        Ok(Break(Flow::Continue))
    }
}

/// `report` gets how many walks are done.
pub async fn spread(
    walks: Walks<'_>,
    threads: &dyn Threads,
    report: &dyn Fn(f64),
    control: &Control,
) -> Result<Vec<End>> {
    let ends = memory::reserve(walks.curves().len())?;
    let mut job = Spread { walks, workers: threads.count(), sent: 0, ends, report };
    drive(threads, walk, &[walks.is_validation().into()], &mut job, control).await?;
    Ok(job.ends)
}
