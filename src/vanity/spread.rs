//! Runs a search on the engine's workers, one column of a tile a task. They get no secret but Solana's seeds.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break};
use std::rc::Rc;

use super::filter::Filter;
use super::scan::{column, scan_for, shared};
use super::search::Search;
use super::sweeper::Tiling;
use super::tile::{Hit, Tile};
use crate::error::Result;
use crate::gpu::Flow;
use crate::run::Control;
use crate::threads::{Task, Tasks, Threads, drive};

/// The most columns of a tile. A base gives one result, so with one alone each result would waste every task that is
/// out. But each takes a multiplication of a point.
const COLUMNS: usize = 16;

struct Spread<'a, 'b> {
    search: &'a mut Search<'b>,
    control: &'a Control,
    /// The one that the workers have.
    filter: Rc<Filter>,
    tiles: VecDeque<Tile>,
    /// The columns of the newest tile that have gone out, and those of the oldest that are back, with their hits.
    sent: usize,
    back: usize,
    hits: Vec<Hit>,
}

impl Tasks for Spread<'_, '_> {
    fn next(&mut self, units: u64) -> Result<Option<Task>> {
        let unit = self.search.digest().cpu_rows();
        if self.tiles.back().is_none_or(|tile| self.sent == tile.columns()) {
            if !Rc::ptr_eq(&self.filter, &self.search.filter()) {
                return Ok(None);
            }
            let columns = COLUMNS.min(self.search.results_left()).min(self.sent + 2);
            self.tiles.push_back(self.search.tile(columns, units * unit)?);
            self.sent = 0;
        }
        let tile = self.tiles.back().expect("a tile has columns left");
        self.sent += 1;
        Ok(Some(Task {
            units: u64::from(tile.rows.end).div_ceil(unit),
            words: std::mem::take(&mut column(tile, self.sent - 1)),
        }))
    }

    fn absorb(&mut self, answer: &[u32], step: usize) -> Result<ControlFlow<Flow>> {
        if step == 0 {
            self.hits.extend(answer.iter().copied().map(Hit::unpack));
            self.back += 1;
            let Some(tile) = self.tiles.pop_front_if(|tile| tile.columns() == self.back) else {
                return Ok(Break(Flow::Continue));
            };
            self.back = 0;
            self.search.take_hits(tile, std::mem::take(&mut self.hits));
        }
        self.search.check_hit(self.control)
    }
}

pub(super) async fn spread(search: &mut Search<'_>, threads: &dyn Threads, control: &Control) -> Result<()> {
    // The filter changes whenever a prefix has had its key, or a score has been beaten.
    while search.results_left() > 0 {
        let (filter, tiles, hits) = (search.filter(), VecDeque::new(), Vec::new());
        let shared = shared(search.recipe(), &filter);
        let mut job = Spread { search, control, filter, tiles, sent: 0, back: 0, hits };
        drive(threads, scan_for, &shared, &mut job, control).await?;
    }
    Ok(())
}
