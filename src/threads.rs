//! Spreads a job's CPU work over workers that share no memory.
//!
//! A worker is another instance of this module, and keeps nothing of a job but a copy of its shared words. All state
//! stays on the calling thread, which sends out tasks of about 40 ms. So a job pauses or stops by sending no more, and
//! the task of a worker that dies is just sent again.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};
use std::pin::pin;

use futures_util::future::{Either, LocalBoxFuture, select};
use zeroize::Zeroize;

use crate::error::Result;
use crate::gpu::{Flow, Pace};
use crate::run::Control;

/// The tasks that are out for each worker: one at work, one waiting there, and one for whichever worker is quickest.
pub const TASKS_A_WORKER: usize = 3;

/// What a worker runs: from the job's shared words and a task's to the answer. It cannot call the host, so it has no
/// clock and no random numbers.
pub type Routine = fn(shared: &[u32], task: &[u32]) -> Vec<u32>;

/// Sends a task, after which its worker rests so as to keep to a load. Gives the microseconds of both, and then the
/// answer. Dropping this withdraws the tasks that have not begun.
pub type Sender = Box<dyn Fn(&[u32], f64) -> Reply>;
pub type Reply = LocalBoxFuture<'static, Result<Vec<u32>>>;

pub trait Threads {
    fn count(&self) -> usize;
    fn begin(&self, routine: Routine, shared: &[u32]) -> Sender;
    fn close(&self);
}

pub struct Task {
    /// Its size, in any unit in which its time grows.
    pub units: u64,
    /// They may be secret, so both modules wipe them.
    pub words: Vec<u32>,
}

/// One job's side of [`drive`].
pub trait Tasks {
    /// A task of at most about `units`, or `None` if there is none for now.
    fn next(&mut self, units: u64) -> Result<Option<Task>>;

    /// Takes in the oldest task's answer, in steps that are numbered from 0.
    fn absorb(&mut self, answer: &[u32], step: usize) -> Result<ControlFlow<Flow>>;
}

/// Runs `job` until it stops, or has no task left and none out.
pub async fn drive(
    threads: &dyn Threads,
    routine: Routine,
    shared: &[u32],
    job: &mut dyn Tasks,
    control: &Control,
) -> Result<()> {
    let (send, most) = (threads.begin(routine, shared), TASKS_A_WORKER * threads.count());
    let (mut out, mut pace) = (VecDeque::new(), Pace::default());
    // The answer that is being taken in, and its next step.
    let (mut answer, mut step) = (None::<Vec<u32>>, 0);
    loop {
        let exchange = || {
            if let Some(words) = &answer {
                match job.absorb(&words[1..], step)? {
                    Break(Flow::Stop) => return Ok(Break(None)),
                    Break(Flow::Continue) => (answer, step) = (None, 0),
                    Continue(()) => step += 1,
                }
            } else if out.len() < most
                && let Some(Task { units, mut words }) = job.next(pace.units())?
            {
                out.push_back((units, send(&words, control.scheduler.load.get())));
                words.zeroize();
            } else {
                return Ok(Break(out.pop_front()));
            }
            Ok(Continue(()))
        };
        let Some((units, reply)) = control.steps(exchange).await? else { return Ok(()) };
        let words = match select(reply, pin!(control.sleep(f64::MAX))).await {
            Either::Left((words, _)) => control.check().and(words)?,
            Either::Right((stop, _)) => return stop,
        };
        pace.record(units, f64::from(words[0]) / 1e6);
        answer = Some(words);
    }
}
