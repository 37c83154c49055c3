//! Runs tiles on the GPU. A tile with more hits than the buffer holds is run again in halves, so none is lost.

use std::ops::ControlFlow;
use std::rc::Rc;

use bytemuck::Zeroable;

use super::filter::{Filter, Span};
use super::grid::{Hit, Tile};
use super::shader::{PackedSpan, PackedTile, WORKGROUP_SIZE};
use super::tables::{POINT_BYTES, Tables};
use crate::curve::secp256k1::coordinates;
use crate::error::{Error, Result};
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job, Pipeline};
use crate::run::Control;
use crate::wgsl::Vec2;

/// More than the keys of one row.
const CAPACITY: usize = 2047;

pub struct SweepKernel {
    pub(super) pipeline: Pipeline,
    pub(super) tables: Rc<Tables>,
    /// For Taproot.
    pub(super) windows: Option<Buffer>,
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
    hits: Buffer,
    /// It grows with the tiles, so a small GPU keeps a small table.
    rows: Option<Buffer>,
    /// The latest filter, with its cells and spans.
    filter: Option<(Rc<Filter>, [Buffer; 2])>,
}

fn halves(number: u64) -> Vec2 {
    Vec2([(number >> 32) as u32, number as u32])
}

fn pack(Tile { filter, centres, rows, .. }: &Tile) -> PackedTile {
    let mut packed = PackedTile {
        first_row: rows.start,
        rows: rows.len() as u32,
        columns: centres.len() as u32,
        span_count: filter.spans.len() as u32,
        head_mask: halves(filter.head_mask),
        tail_mask: filter.tail_mask,
        tail: filter.tail,
        cell_shift: 32 - filter.cell_bits(),
        one: 1,
        ..PackedTile::zeroed()
    };
    let both_signs: Vec<_> = centres.iter().flat_map(|&centre| [centre, -centre]).collect();
    for (centre, &[[x, y], [_, minus_y]]) in packed.centres.iter_mut().zip(coordinates(&both_signs).as_chunks().0) {
        (centre.x, centre.y) = (bytemuck::cast(x), bytemuck::cast([y, minus_y]));
    }
    packed
}

impl<'a> Sweeper<'a> {
    pub fn new(device: &'a Device, kernel: &'a SweepKernel, tiling: &'a mut dyn Tiling) -> Sweeper<'a> {
        let settings = device.storage(size_of::<PackedTile>() as u64);
        let hits = device.storage(4 * (1 + CAPACITY) as u64);
        Sweeper { device, kernel, tiling, again: Vec::new(), has_hits: false, settings, hits, rows: None, filter: None }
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
        let rows = self.rows.get_or_insert_with(|| kernel.tables.rows(device, commands, tile.rows.end));
        self.filter.take_if(|(filter, _)| !Rc::ptr_eq(filter, &tile.filter));
        let (_, [cells, spans]) = self.filter.get_or_insert_with(|| {
            let pack = |span: &Span| PackedSpan { first: halves(span.first), last: halves(span.last) };
            let spans: Vec<_> = tile.filter.spans.iter().map(pack).collect();
            (tile.filter.clone(), [device.upload(&tile.filter.cells()), device.upload(&spans)])
        });

        device.write(&self.settings, 0, &[pack(&tile)]);
        let mut buffers = vec![&self.settings, rows, cells, spans, &self.hits];
        buffers.extend(&kernel.windows);
        commands.clear(&self.hits, 4);
        let workgroups = (tile.rows.len() as u32).div_ceil(WORKGROUP_SIZE);
        commands.dispatch(&kernel.pipeline, &device.bind(&kernel.pipeline, &buffers), workgroups);
        let units = u64::from(workgroups) * tile.centres.len() as u64;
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
