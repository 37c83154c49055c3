//! Where elements are kept on the GPU: in chunks, from a pool.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::batches::SharedBuffers;
use super::pool::Block;
use super::queue::Epoch;
use super::samples::Witnesses;
use crate::error::Result;
use crate::gpu::{Device, Verdict};

/// A vector on the GPU, in chunks that each fit one binding.
#[derive(Clone)]
pub struct Resident {
    pub(super) device: Rc<Device>,
    pub(super) shared: Rc<SharedBuffers>,
    /// Words in an element.
    pub(super) width: usize,
    pub len: usize,
    /// Elements in each chunk but the last: a power of two, and the same for all the vectors of a field.
    pub chunk_len: usize,
    pub chunks: Vec<Rc<Block>>,
    /// When it was computed. An upload has none.
    pub(super) epoch: OnceCell<Rc<Epoch>>,
    pub(super) witnesses: Rc<Witnesses>,
}

impl Resident {
    /// Each chunk, with the index of its first element and the number of its elements.
    pub fn parts(&self) -> impl Iterator<Item = (&Rc<Block>, usize, usize)> {
        let bases = (0..self.len).step_by(self.chunk_len);
        self.chunks.iter().zip(bases).map(|(chunk, base)| (chunk, base, self.chunk_len.min(self.len - base)))
    }

    /// The part of `range` that is in each chunk: the chunk, the part's first byte in it, and the part.
    pub(super) fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (&Rc<Block>, u64, Range<usize>)> {
        self.parts().filter_map(move |(chunk, base, count)| {
            let run = range.start.max(base)..range.end.min(base + count);
            (!run.is_empty()).then(|| (chunk, self.bytes(run.start - base), run))
        })
    }

    /// The chunk that element `index` is in, and the one after it.
    pub fn chunks_from(&self, index: usize) -> [Option<Rc<Block>>; 2] {
        [0, 1].map(|later| self.chunks.get(index / self.chunk_len + later).cloned())
    }

    pub(super) fn bytes(&self, elements: usize) -> u64 {
        (4 * self.width * elements) as u64
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.len = len;
        self.chunks.truncate(len.div_ceil(self.chunk_len));
    }

    /// Fails if the work that made it is known to have gone wrong.
    pub(super) fn check(&self) -> Result<()> {
        self.epoch.get().and_then(|epoch| epoch.get()).cloned().map_or(Ok(()), Err)
    }
}

/// Gives out a device's memory for the elements of one field, to one call.
pub struct Allocator {
    pub(super) device: Rc<Device>,
    pub(super) shared: Rc<SharedBuffers>,
    pub(super) width: usize,
    pub(super) chunk_len: usize,
    /// The bytes of other sizes that may go on waiting in the pool when a new buffer is made.
    pub(super) spare_bytes: u64,
    /// The new blocks, for which the GPU may have had no room.
    pub(super) unconfirmed: RefCell<Vec<(Rc<Block>, Verdict)>>,
}

impl Allocator {
    fn take(&self, size: usize) -> Rc<Block> {
        let (device, pool) = (&self.device, &self.shared.pool);
        pool.block(size).unwrap_or_else(|| {
            pool.trim(self.spare_bytes);
            let (buffer, verdict) = device.watch(|| device.storage(size as u64));
            let block = pool.adopt(buffer);
            self.unconfirmed.borrow_mut().push((block.clone(), verdict));
            block
        })
    }

    /// Gives `limit` unless the GPU had room for every block. It waits only if some are new, and never for queued work.
    pub(super) async fn confirm(&self) -> Result<()> {
        for (block, verdict) in self.unconfirmed.take() {
            verdict.await?;
            block.is_sound.set(true);
        }
        Ok(())
    }

    /// One binding with room for `len` elements, and any content.
    pub fn block(&self, len: usize) -> Rc<Block> {
        self.take(4 * self.width * len)
    }

    /// One binding that holds `words`.
    pub fn constant(&self, words: &[u32]) -> Rc<Block> {
        let block = self.take(size_of_val(words));
        self.device.write(&block, 0, words);
        block
    }

    /// A vector with any content.
    pub fn vector(&self, len: usize) -> Resident {
        let Allocator { width, chunk_len, .. } = *self;
        let chunks = (0..len).step_by(chunk_len).map(|base| self.block(chunk_len.min(len - base))).collect();
        let (device, shared) = (self.device.clone(), self.shared.clone());
        Resident { device, shared, width, len, chunk_len, chunks, epoch: OnceCell::new(), witnesses: Rc::default() }
    }
}
