//! Runs a search on either backend. On the GPU, the ways in which the hashes add race on the search's own work.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use super::scan::{column, scan};
use super::search::Search;
use super::spread::spread;
use super::sums::Sums;
use super::sweeper::{SweepKernel, Sweeper, Tiling};
use super::tile::{Hit, Tile};
use crate::engine::Engine;
use crate::error::Result;
use crate::gpu::{Device, Flow, Race, Stint};
use crate::run::Control;

/// A search that ends with its stint.
struct Timed<'a, 'b>(&'a mut Search<'b>, &'a mut Stint, &'a Control);

impl Tiling for Timed<'_, '_> {
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>> {
        if self.1.is_over() { Ok(None) } else { self.0.next_tile(units) }
    }

    fn take_hits(&mut self, tile: Tile, hits: Vec<Hit>) {
        self.0.take_hits(tile, hits);
        self.1.mark(self.0.operations(), self.2);
    }

    fn check_hit(&mut self, control: &Control) -> Result<ControlFlow<Flow>> {
        self.0.check_hit(control)
    }
}

impl Search<'_> {
    pub async fn run(mut self, engine: &Engine, control: &Control) -> Result<()> {
        let Some(keys) = self.keys_left() else { return Ok(()) };
        self.report(control);
        match (&engine.gpu, engine.threads_for(keys * self.digest().cpu_seconds())) {
            (Some(gpu), _) => gpu.run(control, async |device| self.on_gpu(engine, device, control).await).await,
            (_, Some(threads)) => spread(&mut self, threads, control).await,
            _ => control.steps(|| self.cpu_step(control)).await,
        }
    }

    fn cpu_step(&mut self, control: &Control) -> Result<ControlFlow<()>> {
        match self.check_hit(control)? {
            Break(Flow::Stop) => return Ok(Break(())),
            Break(Flow::Continue) => {
                let tile = self.tile(1, self.digest().cpu_rows())?;
                let hits = scan(&tile.recipe, &tile.filter, &column(&tile, 0));
                self.take_hits(tile, hits.into_iter().map(Hit::unpack).collect());
            }
            Continue(()) => {}
        }
        Ok(Continue(()))
    }

    async fn on_gpu(&mut self, engine: &Engine, device: &Rc<Device>, control: &Control) -> Result<()> {
        let (digest, ways) = (self.digest(), Sums::ranked(device, self.digest()).await?);
        let run = async |way: usize, stint: &mut Stint| {
            let kernel = SweepKernel::get(device, engine.limbs, digest, ways[way]).await?;
            control.start_rate(self.operations());
            device.drive(control, &mut Sweeper::new(device, &kernel, &mut Timed(self, stint, control))).await?;
            Ok(self.keys_left())
        };
        device.memo::<Race>(&format!("vanity {digest:?} race")).await?.run(ways.len(), run).await
    }
}
