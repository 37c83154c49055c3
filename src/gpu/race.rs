//! Chooses among kernels that do the same work, by giving each a stint of a long job. No work is spent on timing alone.

use std::cell::Cell;

use super::quicker::is_quicker;
use crate::error::Result;
use crate::run::Control;

/// Seconds for batches to reach their size, and then seconds that are timed.
const SETTLING: f64 = 0.3;
const TIMED: f64 = 0.7;
/// Fewer seconds of work than this would not win back the time to compile a second kernel.
const WORTHWHILE: f64 = 20.0;

/// One kernel's turn at a job. By default it lasts until the job ends.
#[derive(Default)]
pub struct Stint {
    /// The seconds to time.
    length: Option<f64>,
    /// The job's seconds at the first mark.
    started: Option<f64>,
    /// The job's seconds and operations at the latest mark.
    last: (f64, f64),
    /// What has been timed: the seconds, the part of them that the job had the GPU for, and the operations.
    seconds: f64,
    own_seconds: f64,
    operations: f64,
}

impl Stint {
    /// Whether the job should record no more batches.
    pub fn is_over(&self) -> bool {
        self.length.is_some_and(|length| self.seconds >= length)
    }

    /// Notes the job's operations at the end of a batch.
    pub fn mark(&mut self, operations: f64, control: &Control) {
        self.mark_at(control.seconds(), operations, control.scheduler.gpu_share());
    }

    /// `share` is the part of the time since the last mark that the job had the GPU for.
    pub fn mark_at(&mut self, seconds: f64, operations: f64, share: f64) {
        let (then, before) = std::mem::replace(&mut self.last, (seconds, operations));
        if then >= *self.started.get_or_insert(seconds) + SETTLING {
            self.seconds += seconds - then;
            self.own_seconds += (seconds - then) * share;
            self.operations += operations - before;
        }
    }

    fn seconds_each(&self) -> f64 {
        self.own_seconds / self.operations
    }
}

/// What one device has shown of one set of kernels.
#[derive(Default)]
pub struct Race {
    winner: Cell<Option<usize>>,
    /// The seconds that jobs have run without a winner. Many short jobs are worth a race as much as one long one.
    spent: Cell<f64>,
}

impl Race {
    /// The index of the quickest kernel, or 0 until that is known.
    pub fn winner(&self) -> usize {
        self.winner.get().unwrap_or(0)
    }

    /// Runs a job to its end, on `kernels` that are numbered from 0.
    ///
    /// `run` works with one kernel until the stint or the job is over. It gives about how many operations are left, or
    /// `None` once the job is done.
    pub async fn run(
        &self,
        kernels: usize,
        mut run: impl AsyncFnMut(usize, &mut Stint) -> Result<Option<f64>>,
    ) -> Result<()> {
        let mut time = async |kernel: usize, length: f64| {
            let mut stint = Stint { length: Some(length), ..Stint::default() };
            let left = run(kernel, &mut stint).await;
            self.spent.update(|spent| spent + stint.started.map_or(0.0, |started| stint.last.0 - started));
            left.map(|left| left.map(|left| (left, stint.seconds_each())))
        };
        let mut length = TIMED;
        while kernels > 1 && self.winner.get().is_none() {
            let Some((left, seconds)) = time(0, length).await? else { return Ok(()) };
            length = WORTHWHILE - self.spent.get();
            if left * seconds < length {
                continue;
            }
            let mut best = (0, seconds);
            for kernel in 1..kernels {
                let mut stint = Some((left, f64::INFINITY));
                let challenger = async {
                    stint = time(kernel, TIMED).await?;
                    Ok(stint.map_or(f64::INFINITY, |(_, seconds)| seconds))
                };
                // A stint is a mean of many batches, so the holder needs no second one.
                let wins = is_quicker(challenger, best.1, async |_| Ok(best.1)).await?;
                let Some((_, seconds)) = stint else { return Ok(()) };
                best = if wins { (kernel, seconds) } else { best };
            }
            self.winner.set(Some(best.0));
        }
        run(self.winner(), &mut Stint::default()).await.map(drop)
    }
}
