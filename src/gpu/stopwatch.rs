//! Times short runs on a device, whose answers may come late.

use std::cell::Cell;

use web_time::Instant;

use super::device::Device;
use crate::error::Result;

/// The most reads that a round trip is timed by.
const MOST_READS: u32 = 6;

impl Device {
    /// The seconds that it takes to hear back from the device. The least timing so far stands, and it is taken again
    /// only while other work has spoilt all of them.
    pub async fn round_trip(&self) -> Result<f64> {
        let known = self.memo::<Cell<Option<(f64, bool)>>>("round trip").await?;
        let (mut least, is_settled) = known.get().unwrap_or((f64::MAX, false));
        if !is_settled {
            let (started, buffer) = (Instant::now(), self.storage(4));
            least = least.min(round_trip_by(async || timed(self.read::<u32>(self.commands(), &buffer)).await).await?);
            known.set(Some((least, self.idle_since.get() <= started)));
        }
        Ok(least)
    }
}

async fn timed<T>(work: impl Future<Output = Result<T>>) -> Result<f64> {
    let from = Instant::now();
    work.await.map(|_| from.elapsed().as_secs_f64())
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
    enough: f64,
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
        Stopwatch { round_trip, enough: (3.0 * round_trip).max(shortest), tries, started: Instant::now() }
    }

    /// One whose runs are long enough to be good to a few percent. Short ones may be off by a fifth.
    pub fn patient(&self) -> Stopwatch {
        Stopwatch { enough: self.enough.max(0.04), ..*self }
    }

    /// Whether a job has had the GPU since this was made, which spoils its timings.
    pub fn is_disturbed(&self, device: &Device) -> bool {
        device.idle_since.get() > self.started
    }

    /// The seconds of one repeat. `run` does some repeats and waits for them; it gets ever more, until they take much
    /// longer than it takes to hear back.
    pub async fn seconds_each(&self, run: &mut impl AsyncFnMut(u32) -> Result<()>) -> Result<f64> {
        self.seconds_by(async |repeats| timed(run(repeats)).await).await
    }

    /// The same, by the `time` of each run.
    pub async fn seconds_by(&self, mut time: impl AsyncFnMut(u32) -> Result<f64>) -> Result<f64> {
        let mut repeats = 2.0f64;
        loop {
            // Anything else on the machine can only make a run slower, and seldom two by as much.
            let mut seconds = f64::MAX;
            for _ in 0..self.tries {
                let next = time(repeats as u32).await?;
                let agrees = (next - seconds).abs() <= 0.05 * next;
                seconds = seconds.min(next);
                if agrees || seconds < self.enough {
                    break;
                }
            }
            if seconds >= self.enough {
                return Ok((seconds - self.round_trip) / repeats);
            }
            repeats = (repeats * (1.3 * self.enough / seconds).max(1.5).min(16.0)).ceil();
        }
    }
}
