//! What every herd does, and what it asks of whoever leads it.

use crate::error::Result;
use crate::gpu::Flow;
use crate::kangaroo::position::{Position, Report, Start};
use crate::kangaroo::scatter::Scatter;
use crate::run::Control;

/// One batch: some walkers start again, and then all of them take some steps.
pub struct Orders {
    pub starts: Vec<Start>,
    pub steps: u64,
    /// Once the batch has ended, if the herd was halted: the steps that its walkers left out between them.
    pub untaken: Option<u32>,
}

pub trait Shepherd {
    fn distinguished_bits(&self) -> u32;

    /// The next batch, or `None` if the herd is to stand still. A herd may ask again before it has reported.
    fn orders(&mut self, most_starts: usize, most_steps: u64) -> Option<Orders>;

    /// Asks one more zero bit of new points.
    fn coarsen(&mut self);

    /// Takes a few thousand reports at most, of the oldest batch that has not ended.
    fn hear(&mut self, reports: &[Report]) -> Result<()>;

    fn end_batch(&mut self, orders: &Orders) -> Result<Flow>;
}

pub trait Herd {
    fn size(&self) -> usize;

    /// Starts every walker.
    fn scatter(&mut self, scatter: &Scatter) -> impl Future<Output = Result<()>>;

    fn start(&mut self, starts: &[Start]) -> impl Future<Output = Result<()>>;

    /// Walks until `shepherd` has no orders, or stops it.
    fn walk(&mut self, shepherd: &mut dyn Shepherd, control: &Control) -> impl Future<Output = Result<()>>;

    /// Shows `visit` where each walker is, in order.
    fn positions(&self, visit: &mut dyn FnMut(Position)) -> impl Future<Output = Result<()>>;
}
