//! Chooses how the hashes add, by timing both ways on a search's own work.

use super::grid::{Hit, Tile};
use super::kernel::Kernel;
use super::kind::Digest;
use super::search::Search;
use super::shader::Sums;
use super::sweeper::{Plan, Sweeper};
use crate::engine::Engine;
use crate::error::Result;
use crate::gpu::{Device, Flow, Race, Stint};
use crate::run::Control;

/// A search that ends with its stint.
struct Timed<'a, 'b>(&'a mut Search<'b>, &'a mut Stint);

impl Plan for Timed<'_, '_> {
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>> {
        if self.1.is_over() { Ok(None) } else { self.0.next_tile(units) }
    }

    fn take_hits(&mut self, tile: &Tile, hits: Vec<Hit>, control: &Control) -> Result<Flow> {
        let flow = self.0.take_hits(tile, hits, control)?;
        self.1.mark(self.0.operations(), control);
        Ok(flow)
    }
}

/// Runs `search` to its end.
pub async fn drive(search: &mut Search<'_>, engine: &Engine, device: &Device, control: &Control) -> Result<()> {
    let digest = search.digest();
    let ways: &[Sums] = match digest {
        Digest::KeyHash | Digest::LongKeyHash | Digest::ScriptHash => &[Sums::Added, Sums::Multiplied],
        _ => &[Sums::Added],
    };
    let run = async |way: usize, stint: &mut Stint| {
        let kernel = Kernel::get(device, engine.limbs, digest, ways[way]).await?;
        control.start_rate(search.operations());
        device.drive(control, &mut Sweeper::new(device, &kernel, &mut Timed(search, stint))).await?;
        Ok(search.keys_left())
    };
    device.memo::<Race>(&format!("vanity {digest:?} race")).await?.run(ways.len(), run).await
}
