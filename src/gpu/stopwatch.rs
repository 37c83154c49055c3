//! Times short runs on a device, whose answers may come late.

use std::cell::Cell;

use web_time::Instant;

use super::clock::Timing;
use super::commands::Commands;
use super::device::Device;
use crate::error::Result;

/// The most reads that a round trip is timed by.
const MOST_READS: u32 = 6;
const FIRST_REPEATS: f64 = 2.0;
/// A run of this many seconds is mostly work, even on Firefox's tick. None is made much longer.
const LONG_RUN: f64 = 0.3;

impl Device {
    /// The seconds that it takes to hear back from the device. The least timing so far stands, and it is taken again
    /// only while other work has spoilt all of them.
    pub async fn round_trip(&self) -> Result<f64> {
        let known = self.memo::<Cell<Option<(f64, bool)>>>("round trip").await?;
        let (mut least, is_settled) = known.get().unwrap_or((f64::MAX, false));
        if !is_settled {
            let (started, buffer) = (Instant::now(), self.storage(4));
            let read = async || {
                let from = Instant::now();
                self.read::<u32>(self.commands(), &buffer).await.map(|_| from.elapsed().as_secs_f64())
            };
            least = least.min(round_trip_by(read).await?);
            known.set(Some((least, self.idle_since.get() <= started)));
        }
        Ok(least)
    }
}

/// The round trip, by the `time` of empty reads that follow each other.
///
/// Where answers come on a tick, a read that begins late in one is short, and a timing that went by it would take the
/// tick for work. So two reads in a row must agree. If none do, there is no tick but a busy host, and the least stands.
pub async fn round_trip_by(mut time: impl AsyncFnMut() -> Result<f64>) -> Result<f64> {
    let (mut last, mut least) = (f64::MAX, f64::MAX);
    for read in 0..MOST_READS {
        let next = time().await?;
        if read >= 2 && (next - last).abs() <= (0.1 * next).max(1e-3) {
            return Ok(next.min(last));
        }
        (last, least) = (next, least.min(next));
    }
    Ok(least)
}

#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    /// The seconds that it takes to hear back from the device.
    pub round_trip: f64,
    /// No shorter run counts.
    shortest: f64,
    /// The most times that a run which counts is taken.
    tries: u32,
    started: Instant,
}

impl Stopwatch {
    pub async fn new(device: &Device) -> Result<Stopwatch> {
        let started = Instant::now();
        Ok(Stopwatch { started, ..Stopwatch::after(device.round_trip().await?, device.is_software()) })
    }

    pub fn after(round_trip: f64, is_software: bool) -> Stopwatch {
        // A software adapter may also be drawing the page. It then answers late, and no two of its runs agree.
        let (shortest, tries) = if is_software { (0.12, 2) } else { (0.008, 4) };
        Stopwatch { round_trip, shortest, tries, started: Instant::now() }
    }

    /// One whose runs are long enough to be good to a few percent. Short ones may be off by a fifth.
    pub fn patient(&self) -> Stopwatch {
        Stopwatch { shortest: self.shortest.max(0.04), ..*self }
    }

    /// Whether a job has had the GPU since this was made, which spoils its timings.
    pub fn is_disturbed(&self, device: &Device) -> bool {
        device.idle_since.get() > self.started
    }

    /// The seconds of one repeat. `record` makes one pass of some repeats.
    pub async fn seconds_each(&self, device: &Device, record: &mut dyn FnMut(&mut Commands, u32)) -> Result<f64> {
        let time = async |repeats| device.time(&mut |commands| record(commands, repeats)).await;
        let (seconds, is_clock_wrong) = self.seconds_by(time).await?;
        // Another job's batches also make the host wait for longer than the device's clock says.
        if is_clock_wrong && !self.is_disturbed(device) {
            device.has_clock.set(false);
        }
        Ok(seconds)
    }

    /// The same, by the `time` of each run, and whether the device's clock has proved wrong.
    ///
    /// A busy host hears of a run's end tens of milliseconds late, and never twice alike, so the device's clock is the
    /// better. But some count in units of their own, or not at all. So runs get ever more repeats until the host's clock
    /// bears out at least half of their time; or, by the host's alone, until they take much longer than a round trip.
    pub async fn seconds_by(&self, mut time: impl AsyncFnMut(u32) -> Result<Timing>) -> Result<(f64, bool)> {
        let (mut repeats, mut is_clock_wrong) = (FIRST_REPEATS, false);
        loop {
            // Anything else on the machine can only make a run slower, and seldom two by as much.
            let mut least = Timing { seen: f64::MAX, stamped: None };
            for _ in 0..self.tries {
                let mut next = time(repeats as u32).await?;
                next.stamped.take_if(|_| is_clock_wrong);
                let agrees = (next.seconds() - least.seconds()).abs() <= 0.05 * next.seconds();
                least = next.or_less(least);
                if agrees || least.seconds() < self.enough(least) {
                    break;
                }
            }
            if least.seconds() >= self.enough(least) {
                return Ok((least.stamped.unwrap_or(least.seen - self.round_trip) / repeats, is_clock_wrong));
            }
            if least.stamped.is_some() && least.seen >= LONG_RUN {
                (repeats, is_clock_wrong) = (FIRST_REPEATS, true);
            } else {
                let growth = (1.3 * self.enough(least) / least.seconds()).min(1.5 * LONG_RUN / least.seen);
                repeats = (repeats * growth.clamp(1.5, 16.0)).ceil();
            }
        }
    }

    /// The seconds below which a run like this one does not count.
    fn enough(&self, run: Timing) -> f64 {
        match run.stamped {
            // Within one tick, the host would bear out any time at all.
            Some(stamped) => (run.seen - stamped).max(1.5 * self.round_trip),
            None => 3.0 * self.round_trip,
        }
        .max(self.shortest)
    }
}
