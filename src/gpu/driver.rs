//! The one loop that runs every long job on the GPU.

use std::collections::VecDeque;
use std::pin::pin;

use web_time::Instant;

use super::buffer::Buffer;
use super::commands::Commands;
use super::device::Device;
use super::pace::{Burst, Pace};
use crate::error::Result;
use crate::run::Control;

/// Batches that a job keeps submitted when it has the GPU to itself.
const IN_FLIGHT: usize = 3;
/// The bytes of a read-back buffer that is worth keeping for the next job.
const SMALL_READBACK: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    /// The job is done. Batches that are still in flight are dropped.
    Stop,
}

/// What a job has recorded for one submission.
pub struct Batch<'a, T> {
    /// The units that it holds, which may be fewer than were asked for.
    pub units: u64,
    /// A buffer, and the bytes at its start to hand to [`Job::absorb`]: at least 4.
    pub output: (&'a Buffer, u64),
    /// Whatever the job needs to know the batch again.
    pub ticket: T,
}

/// Work that can be cut into batches of any number of units. One unit takes a few milliseconds at most on a slow GPU.
pub trait Job {
    type Ticket;

    /// The units of its first batches. Growing from one takes several round trips, which a short job notices.
    fn first_units(&self) -> u64 {
        1
    }

    /// Records up to `units` of work. `None` means that there is none for now; the loop ends once that is so with
    /// nothing in flight.
    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, Self::Ticket>>>;

    /// Takes in a batch's output, and reports progress. Batches arrive in order.
    fn absorb(&mut self, ticket: Self::Ticket, output: &[u32], control: &Control) -> Result<Flow>;

    /// Follows each [`Job::absorb`], for work on the output that is long enough to need [`Control::steps`].
    fn catch_up(&mut self, _control: &Control) -> impl Future<Output = Result<Flow>> {
        async { Ok(Flow::Continue) }
    }
}

impl Device {
    /// Runs `job` until it stops or has no more work. Jobs on one device take turns of equal length.
    pub async fn drive(&self, control: &Control, job: &mut impl Job) -> Result<()> {
        let (scheduler, _seat) = (&control.scheduler, control.take_seat());
        let mut pace = Pace::starting_at(job.first_units());
        let mut flying = VecDeque::new();
        let mut spare = self.readbacks.take();
        let mut throttled = None;
        loop {
            control.check()?;
            let depth = match (control.is_throttled() || throttled.is_some(), flying.is_empty()) {
                (false, _) => (IN_FLIGHT / scheduler.seats()).max(1),
                (true, true) => {
                    throttled.insert((control.gpu_turn().await?, Burst::new(self.round_trip().await?))).1.batches
                }
                (true, false) => 0,
            };
            while flying.len() < depth {
                let mut commands = self.commands();
                let Some(Batch { units, output: (buffer, size), ticket }) = job.encode(&mut commands, pace.units())?
                else {
                    break;
                };
                let readback = spare.pop().filter(|readback| readback.size() >= size);
                let readback = readback.unwrap_or_else(|| self.readback(size.next_power_of_two().min(buffer.size())));
                commands.copy(buffer, 0, &readback, 0, size);
                let (accepted, mapped) = (self.submit(commands), readback.map(size));
                flying.push_back((ticket, units, Instant::now(), accepted, mapped, readback, size));
            }

            let Some((ticket, units, submitted, accepted, mapped, readback, size)) = flying.pop_front() else {
                spare.retain(|readback| readback.size() <= SMALL_READBACK);
                self.readbacks.set(spare);
                return Ok(());
            };
            accepted.await?;
            let output = mapped.await.then(|| readback.take(size)).flatten().ok_or_else(|| self.lose())?;
            spare.push(readback);
            // The queue runs in order, so this batch had the GPU from when the one before it ended, whoever's it was.
            let now = Instant::now();
            let busy = (now - self.idle_since.replace(now).max(submitted)).as_secs_f64();
            match &mut throttled {
                Some((_, burst)) => burst.record(units, busy),
                None => pace.record(units, busy),
            }
            if let Some((turn, burst)) = throttled.take_if(|_| flying.is_empty()) {
                turn.end(burst.end(&mut pace));
            }
            if job.absorb(ticket, &output, control)? == Flow::Stop {
                return Ok(());
            }
            // Other calls wait for the turn that this one may hold.
            let catch_up = pin!(job.catch_up(control));
            let flow = if throttled.is_some() { control.for_all_calls(catch_up).await } else { catch_up.await };
            if flow? == Flow::Stop {
                return Ok(());
            }
        }
    }
}
