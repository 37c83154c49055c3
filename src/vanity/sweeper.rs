//! Runs tiles on the GPU. A tile with more hits than the buffer holds is run again in halves, so none is lost.

use std::rc::Rc;

use super::filter::Filter;
use super::grid::{Hit, Tile};
use super::kernel::Kernel;
use super::shader::WORKGROUP_SIZE;
use super::tables::POINT_BYTES;
use crate::curve::secp256k1::coordinates;
use crate::error::{Error, Result};
use crate::gpu::{Batch, Buffer, Commands, Device, Flow, Job};
use crate::run::Control;

/// More than the keys of one row.
const CAPACITY: usize = 2047;
/// The words of the kernel's `Tile` before its centres, and of each centre.
const HEADER_WORDS: usize = 12;
const CENTRE_WORDS: usize = 24;
const MAX_COLUMNS: usize = 128;

/// Where tiles come from, and where their hits go.
pub trait Plan {
    /// A tile of about `units`. One unit is one column for a workgroup of rows.
    fn next_tile(&mut self, units: u64) -> Result<Option<Tile>>;

    /// Takes all the hits of a tile, or of some of its rows.
    fn take_hits(&mut self, tile: &Tile, hits: Vec<Hit>, control: &Control) -> Result<Flow>;
}

pub struct Sweeper<'a> {
    device: &'a Device,
    kernel: &'a Kernel,
    plan: &'a mut dyn Plan,
    /// The parts of tiles that overflowed.
    again: Vec<Tile>,
    settings: Buffer,
    hits: Buffer,
    /// It grows with the tiles, so a small GPU keeps a small table.
    rows: Option<Buffer>,
    /// The latest filter, with its cells and spans.
    filter: Option<(Rc<Filter>, [Buffer; 2])>,
}

fn halves(number: u64) -> [u32; 2] {
    [(number >> 32) as u32, number as u32]
}

fn settings(tile: &Tile) -> Vec<u32> {
    let Tile { filter, centres, rows, .. } = tile;
    let mut words = vec![rows.start, rows.len() as u32, centres.len() as u32, filter.spans.len() as u32];
    words.extend(halves(filter.head_mask));
    words.extend([filter.tail_mask, filter.tail, 32 - filter.cell_bits(), 1]);
    words.resize(HEADER_WORDS, 0);
    let both_signs: Vec<_> = centres.iter().flat_map(|&centre| [centre, -centre]).collect();
    for [[x, y], [_, minus_y]] in coordinates(&both_signs).as_chunks().0 {
        words.extend([x, y, minus_y].into_iter().flatten());
    }
    words
}

impl<'a> Sweeper<'a> {
    pub fn new(device: &'a Device, kernel: &'a Kernel, plan: &'a mut dyn Plan) -> Sweeper<'a> {
        let settings = device.storage(4 * (HEADER_WORDS + MAX_COLUMNS * CENTRE_WORDS) as u64);
        let hits = device.storage(4 * (1 + CAPACITY) as u64);
        Sweeper { device, kernel, plan, again: Vec::new(), settings, hits, rows: None, filter: None }
    }
}

impl Job for Sweeper<'_> {
    type Ticket = Tile;

    fn encode(&mut self, commands: &mut Commands, units: u64) -> Result<Option<Batch<'_, Tile>>> {
        let Some(tile) = self.again.pop().map_or_else(|| self.plan.next_tile(units), |tile| Ok(Some(tile)))? else {
            return Ok(None);
        };
        let Sweeper { device, kernel, .. } = *self;
        self.rows.take_if(|rows| rows.size() < u64::from(tile.rows.end) * POINT_BYTES);
        let rows = self.rows.get_or_insert_with(|| kernel.tables.rows(device, commands, tile.rows.end));
        self.filter.take_if(|(filter, _)| !Rc::ptr_eq(filter, &tile.filter));
        let (_, [cells, spans]) = self.filter.get_or_insert_with(|| {
            let spans: Vec<_> = tile.filter.spans.iter().map(|span| [span.first, span.last].map(halves)).collect();
            (tile.filter.clone(), [device.upload(&tile.filter.cells()), device.upload(&spans)])
        });

        device.write(&self.settings, 0, &settings(&tile));
        let mut buffers = vec![&self.settings, rows, cells, spans, &self.hits];
        buffers.extend(&kernel.windows);
        commands.clear(&self.hits, 4);
        let workgroups = (tile.rows.len() as u32).div_ceil(WORKGROUP_SIZE);
        commands.dispatch(&kernel.pipeline, &device.bind(&kernel.pipeline, &buffers), workgroups);
        let units = u64::from(workgroups) * tile.centres.len() as u64;
        Ok(Some(Batch { units, output: (&self.hits, self.hits.size()), ticket: tile }))
    }

    fn absorb(&mut self, tile: Tile, output: &[u32], control: &Control) -> Result<Flow> {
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
        self.plan.take_hits(&tile, hits, control)
    }
}
