//! Times short runs on a device, whose answers may come late.

use std::cell::Cell;

use web_time::Instant;

use super::device::Device;
use crate::error::Result;

impl Device {
    /// The seconds that it takes to hear back from the device. The least timing so far stands, and it is taken again
    /// only while other work has spoilt all of them.
    pub async fn round_trip(&self) -> Result<f64> {
        let known = self.memo::<Cell<Option<(f64, bool)>>>("round trip").await?;
        let (mut least, is_settled) = known.get().unwrap_or((f64::MAX, false));
        if !is_settled {
            let (started, buffer) = (Instant::now(), self.storage(4));
            for _ in 0..3 {
                let from = Instant::now();
                self.read::<u32>(self.commands(), &buffer).await?;
                least = least.min(from.elapsed().as_secs_f64());
            }
            known.set(Some((least, self.idle_since.get() <= started)));
        }
        Ok(least)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    /// The seconds that it takes to hear back from the device.
    pub round_trip: f64,
    /// No shorter run counts.
    enough: f64,
    started: Instant,
}

impl Stopwatch {
    pub async fn new(device: &Device) -> Result<Stopwatch> {
        let (started, round_trip) = (Instant::now(), device.round_trip().await?);
        // A software adapter may also be drawing the page, and then answers late.
        let enough = (3.0 * round_trip).max(if device.is_software() { 0.12 } else { 0.008 });
        Ok(Stopwatch { round_trip, enough, started })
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
        let mut time = async |repeats: f64| {
            let from = Instant::now();
            run(repeats as u32).await.map(|()| from.elapsed().as_secs_f64())
        };
        let mut repeats = 2.0f64;
        loop {
            let mut seconds = time(repeats).await?;
            if seconds >= self.enough {
                // Anything else on the machine can only make a run slower.
                seconds = seconds.min(time(repeats).await?);
            }
            if seconds >= self.enough {
                return Ok((seconds - self.round_trip) / repeats);
            }
            repeats = (repeats * (1.3 * self.enough / seconds).max(1.5).min(16.0)).ceil();
        }
    }
}
