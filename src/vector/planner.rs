//! The passes of one operation.

use std::rc::Rc;

use super::memory::{Allocator, Block, Resident};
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
    pub(super) copies: Vec<BlockCopy>,
}

impl Planner<'_> {
    /// Once all passes have run, copies `from` into `to`, from its element `at` on.
    pub fn copy(&mut self, from: &Resident, to: &Resident, at: usize) {
        for (source, _, run) in from.runs(0..from.len) {
            let first = run.start;
            for (target, offset, part) in to.runs(at + first..at + run.end) {
                let ends = [(source.clone(), from.bytes(part.start - at - first)), (target.clone(), offset)];
                self.copies.push((ends, to.bytes(part.len())));
            }
        }
    }
}
