//! Chooses how the hashes add, by timing both ways on a search's own work.

use std::cell::Cell;

use super::grid::{Hit, Tile};
use super::kernel::Kernel;
use super::kind::Digest;
use super::search::Search;
use super::shader::Sums;
use super::sweeper::{Plan, Sweeper};
use crate::engine::Engine;
use crate::error::Result;
use crate::gpu::{Control, Device, Flow};

/// Seconds for tiles to reach their size, and then seconds that are timed.
const SETTLING: f64 = 0.3;
const TIMED: f64 = 0.7;
/// A search with fewer seconds than this ahead of it would not win back the time to compile a second kernel.
const WORTHWHILE: f64 = 20.0;

/// A search that ends after a while, if it is timed.
struct Stint<'a, 'b> {
    search: &'a mut Search<'b>,
    is_timed: bool,
    started: f64,
    /// The seconds and operations at the ends of the first and last tiles that were timed.
    marks: Option<[(f64, f64); 2]>,
}

impl Plan for Stint<'_, '_> {
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>> {
        let is_over = self.is_timed && self.marks.is_some_and(|[first, last]| last.0 - first.0 >= TIMED);
        if is_over { Ok(None) } else { self.search.next_tile(units) }
    }

    fn take_hits(&mut self, tile: &Tile, hits: Vec<Hit>, control: &Control) -> Result<Flow> {
        let flow = self.search.take_hits(tile, hits, control)?;
        let now = (control.seconds(), self.search.operations());
        if now.0 >= self.started + SETTLING {
            self.marks.get_or_insert([now; 2])[1] = now;
        }
        Ok(flow)
    }
}

/// Runs `search` to its end.
pub async fn drive(search: &mut Search<'_>, engine: &Engine, device: &Device, control: &Control) -> Result<()> {
    let digest = search.digest();
    // Gives the keys a second, and the seconds that the search may still take at that rate. `None` once it is done.
    let mut stint = async |sums, is_timed| -> Result<Option<(f64, f64)>> {
        let kernel = Kernel::get(device, engine.limbs, digest, sums).await?;
        control.start_rate(search.operations());
        let mut stint = Stint { search: &mut *search, is_timed, started: control.seconds(), marks: None };
        device.drive(control, &mut Sweeper::new(device, &kernel, &mut stint)).await?;
        let rate = stint.marks.map(|[first, last]| (last.1 - first.1) / (last.0 - first.0));
        Ok(rate.zip(search.keys_left()).map(|(rate, keys)| (rate, keys / rate)))
    };

    if !matches!(digest, Digest::KeyHash | Digest::LongKeyHash | Digest::ScriptHash) {
        return stint(Sums::Added, false).await.map(drop);
    }
    let winner = device.kernel("vanity sums", async { Ok(Cell::new(None)) }).await?;
    if winner.get().is_none() {
        let Some((added, seconds_left)) = stint(Sums::Added, true).await? else { return Ok(()) };
        if seconds_left >= WORTHWHILE {
            let Some((multiplied, _)) = stint(Sums::Multiplied, true).await? else { return Ok(()) };
            winner.set(Some(if multiplied > added { Sums::Multiplied } else { Sums::Added }));
        }
    }
    stint(winner.get().unwrap_or(Sums::Added), false).await.map(drop)
}
