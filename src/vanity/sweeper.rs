//! Runs tiles on the GPU. A tile with more hits than the buffer holds is run again in halves, so none is lost.

use std::ops::ControlFlow;
use std::rc::Rc;

use bytemuck::Zeroable;

use super::digest::Digest;
use super::filter::{Filter, Span};
use super::secret::scrubbed;
use super::shader::{PackedSpan, PackedTile, WORKGROUP_SIZE};
use super::tables::{POINT_BYTES, Tables};
use super::tile::{Centres, Hit, Tile};
use crate::curve::secp256k1::coordinates;
use crate::error::{Error, Result};
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job, Pipeline};
use crate::run::Control;
use crate::wgsl::Vec2;

/// More than the keys of one row.
const CAPACITY: usize = 2047;

pub struct SweepKernel {
    pub(super) pipeline: Pipeline,
    /// For the points of secp256k1.
    pub(super) tables: Option<Rc<Tables>>,
    /// For the scalar products of Taproot and Solana.
    pub(super) windows: Option<Buffer>,
    pub(super) window_bits: u32,
}

/// Where tiles come from, and where their hits go.
pub trait Tiling {
    /// A tile of about `units`. One unit is one column for a workgroup of rows.
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>>;

    /// Takes all the hits of a tile, or of some of its rows.
    fn take_hits(&mut self, tile: Tile, hits: Vec<Hit>);

    /// A step of the CPU's work on those hits.
    fn check_hit(&mut self, _control: &Control) -> Result<ControlFlow<Flow>> {
        Ok(ControlFlow::Break(Flow::Continue))
    }
}

pub struct Sweeper<'a> {
    device: &'a Device,
    kernel: &'a SweepKernel,
    tiling: &'a mut dyn Tiling,
    /// The parts of tiles that overflowed.
    again: Vec<Tile>,
    /// Whether the latest tile had any. If not, it needs no turn on the CPU.
    has_hits: bool,
    settings: Buffer,
    /// Whether those have held seeds.
    has_secrets: bool,
    hits: Buffer,
    /// It grows with the tiles, so a small GPU keeps a small table.
    rows: Option<Buffer>,
    /// The latest filter, with its cells, spans and stencils.
    filter: Option<(Rc<Filter>, [Buffer; 3])>,
}

fn halves(number: u64) -> Vec2 {
    Vec2([(number >> 32) as u32, number as u32])
}

fn pack(tile: &Tile, window_bits: u32) -> PackedTile {
    let Tile { filter, recipe, centres, rows, .. } = tile;
    let mut packed = PackedTile {
        first_row: rows.start,
        rows: rows.len() as u32,
        columns: tile.columns() as u32,
        span_count: filter.spans.len() as u32,
        stencil_count: filter.stencils.len() as u32,
        cell_shift: 32 - filter.cell_bits(),
        one: 1,
        window_bits,
        demands: filter.demands,
        recipe: **recipe,
        ..PackedTile::zeroed()
    };
    match centres {
        Centres::Points(centres) => {
            let both_signs: Vec<_> = centres.iter().flat_map(|&centre| [centre, -centre]).collect();
            for (centre, &[[x, y], [_, minus_y]]) in
                packed.centres.iter_mut().zip(coordinates(&both_signs).as_chunks().0)
            {
                (centre.x, centre.y) = (bytemuck::cast(x), bytemuck::cast([y, minus_y]));
            }
        }
        Centres::Counters(bases) => {
            packed
                .centres
                .iter_mut()
                .zip(bases.borrow().iter())
                .for_each(|(centre, &base)| centre.x = bytemuck::cast(base));
        }
    }
    packed
}

impl<'a> Sweeper<'a> {
    pub fn new(device: &'a Device, kernel: &'a SweepKernel, tiling: &'a mut dyn Tiling) -> Sweeper<'a> {
        let settings = device.storage(size_of::<PackedTile>() as u64);
        let hits = device.storage(4 * (1 + CAPACITY) as u64);
        let (again, has_hits, has_secrets) = (Vec::new(), false, false);
        Sweeper { device, kernel, tiling, again, has_hits, settings, has_secrets, hits, rows: None, filter: None }
    }
}

impl Drop for Sweeper<'_> {
    fn drop(&mut self) {
        if self.has_secrets && !self.device.is_lost() {
            let mut commands = self.device.commands();
            commands.clear(&self.settings, self.settings.size());
            drop(self.device.submit(commands));
        }
    }
}

impl Job for Sweeper<'_> {
    type Ticket = Tile;

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, Tile>>> {
        let Some(tile) = self.again.pop().map_or_else(|| self.tiling.next_tile(units), |tile| Ok(Some(tile)))? else {
            return Ok(None);
        };
        let Sweeper { device, kernel, .. } = *self;
        self.rows.take_if(|rows| rows.size() < u64::from(tile.rows.end) * POINT_BYTES);
        if let Some(tables) = &kernel.tables {
            self.rows.get_or_insert_with(|| tables.rows(device, commands, tile.rows.end));
        }
        self.filter.take_if(|(filter, _)| !Rc::ptr_eq(filter, &tile.filter));
        let (_, [cells, spans, stencils]) = self.filter.get_or_insert_with(|| {
            let pack = |span: &Span| PackedSpan { first: halves(span.first), last: halves(span.last) };
            let spans: Vec<_> = tile.filter.spans.iter().map(pack).collect();
            (
                tile.filter.clone(),
                [device.upload(&tile.filter.cells()), device.upload(&spans), device.upload(&tile.filter.stencils)],
            )
        });

        self.has_secrets = tile.digest == Digest::Seed;
        scrubbed(|| device.write(&self.settings, 0, &[pack(&tile, kernel.window_bits)]));
        let mut buffers = vec![&self.settings, cells, spans, stencils, &self.hits];
        buffers.extend(self.rows.iter().chain(&kernel.windows));
        commands.clear(&self.hits, 4);
        let workgroups = (tile.rows.len() as u32).div_ceil(WORKGROUP_SIZE);
        // A thread takes every point of its row, but the counters of one column only.
        let layers = if tile.digest.is_counted() { tile.columns() as u32 } else { 1 };
        commands.dispatch_grid(&kernel.pipeline, &device.bind(&kernel.pipeline, &buffers), workgroups, layers);
        let units = u64::from(workgroups) * tile.columns() as u64;
        Ok(Some(Batch { units, output: (&self.hits, self.hits.size()), ticket: tile }))
    }

    fn absorb(&mut self, tile: Tile, output: &[u32], _: &Control) -> Result<Flow> {
        let count = output[0] as usize;
        if count > CAPACITY && tile.rows.len() > 1 {
            let (first, end) = (tile.rows.start, tile.rows.end);
            let middle = first.midpoint(end);
            self.again.extend([middle..end, first..middle].map(|rows| Tile { rows, ..tile.clone() }));
            return Ok(Flow::Continue);
        }
        let hits: Vec<Hit> = output[1..].iter().take(count).copied().map(Hit::unpack).collect();
        if count > CAPACITY || !hits.iter().all(|hit| tile.holds(hit)) {
            return Err(Error::self_test("the GPU reported keys that it was not given"));
        }
        self.has_hits = !hits.is_empty();
        self.tiling.take_hits(tile, hits);
        Ok(Flow::Continue)
    }

    async fn catch_up(&mut self, control: &Control) -> Result<Flow> {
        match self.has_hits {
            true => control.steps(|| self.tiling.check_hit(control)).await,
            false => Ok(self.tiling.check_hit(control)?.break_value().unwrap_or(Flow::Continue)),
        }
    }
}
