//! The passes of one operation.

use std::ops::Range;
use std::rc::Rc;

use super::memory::{Allocator, Resident};
use super::pool::Block;
use crate::field::limbs::Layout;

/// One kernel over a range of threads, which may be dispatched in any number of parts.
#[derive(Default)]
pub struct Pass {
    /// The place of the entry point in its shader.
    pub entry: usize,
    pub threads: usize,
    /// The products that the busiest thread does.
    pub products: usize,
    /// A struct of [`span!`](crate::span).
    pub span: Vec<u32>,
    /// It takes the place of the shader's own.
    pub table: Option<Rc<Block>>,
    pub list: Option<Rc<Block>>,
    pub left: Option<Rc<Block>>,
    pub right: Option<Rc<Block>>,
    pub output: Option<Rc<Block>>,
    pub spare: Option<Rc<Block>>,
}

impl Pass {
    pub const WORKGROUP_SIZE: usize = super::shader::WORKGROUP_SIZE;
}

/// Two blocks, each with an offset, and the bytes that go from the first to the second.
pub(super) type BlockCopy = ([(Rc<Block>, u64); 2], u64);

pub struct Planner<'a> {
    pub layout: &'a Layout,
    pub memory: &'a Allocator,
    /// Which of the operation's parts is being planned.
    pub part: usize,
    /// They run in order.
    pub passes: Vec<Pass>,
    /// For an operation that does one thing again and again: the result of each time. Its [`Spot`](super::Spot)s are
    /// then those of one stage, on the stage before it or the first input.
    pub stages: Vec<Rc<Resident>>,
    pub(super) copies: Vec<BlockCopy>,
}

impl Planner<'_> {
    /// Once all passes have run, copies `range` of `from` into `to`, from its element `at` on.
    pub fn copy(&mut self, from: &Resident, range: Range<usize>, to: &Resident, mut at: usize) {
        for (source, mut source_offset, run) in from.runs(range) {
            for (target, offset, part) in to.runs(at..at + run.len()) {
                self.copies.push(([(source.clone(), source_offset), (target.clone(), offset)], to.bytes(part.len())));
                source_offset += to.bytes(part.len());
            }
            at += run.len();
        }
    }
}
