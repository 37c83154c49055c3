//! Where elements are kept: vectors in chunks on the GPU, and buffers that wait to be used again.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, Range};
use std::rc::{Rc, Weak};

use gloo_timers::callback::Timeout;

use crate::gpu::{Buffer, Device};

/// Smaller buffers are cheap to make.
pub(super) const LEAST_POOLED: u64 = 1 << 20;
/// How long a buffer waits for another use before its memory is freed.
const LINGER_MS: u32 = 1000;

/// Buffers that were dropped a moment ago. Making a large one takes longer than most operations on it.
#[derive(Default)]
pub struct Pool {
    idle: RefCell<Vec<(u64, Buffer)>>,
    last_id: Cell<u64>,
    timer: RefCell<Option<Timeout>>,
}

impl Pool {
    /// A buffer of `size` bytes, with any content.
    fn take(self: &Rc<Pool>, device: &Device, size: u64) -> Rc<Block> {
        let mut idle = self.idle.borrow_mut();
        let (id, buffer) = match idle.iter().position(|(_, buffer)| buffer.size() == size) {
            Some(at) => idle.swap_remove(at),
            None => {
                // Waiting buffers must never be why the GPU runs out of memory.
                idle.retain(|_| size < LEAST_POOLED);
                self.last_id.update(|id| id + 1);
                (self.last_id.get(), device.storage(size))
            }
        };
        Rc::new(Block { id, buffer: Some(buffer), pool: Rc::downgrade(self) })
    }

    pub fn clear(&self) {
        self.idle.borrow_mut().clear();
    }
}

/// A buffer that goes back to its pool.
pub struct Block {
    /// Tells its buffer from every other of the device.
    pub(super) id: u64,
    buffer: Option<Buffer>,
    pool: Weak<Pool>,
}

impl Deref for Block {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        self.buffer.as_ref().expect("the buffer stays until the drop")
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let Some(pool) = self.pool.upgrade().filter(|_| self.size() >= LEAST_POOLED) else { return };
        pool.idle.borrow_mut().extend(self.buffer.take().map(|buffer| (self.id, buffer)));
        let later = self.pool.clone();
        pool.timer.replace(Some(Timeout::new(LINGER_MS, move || _ = later.upgrade().map(|pool| pool.clear()))));
    }
}

/// A vector on the GPU, in chunks that each fit one binding.
pub struct Resident {
    pub(super) device: Rc<Device>,
    /// Words in an element.
    pub(super) width: usize,
    pub len: usize,
    /// Elements in each chunk but the last: a power of two, and the same for all the vectors of a field.
    pub chunk_len: usize,
    pub chunks: Vec<Rc<Block>>,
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
}

/// Gives out a device's memory for the elements of one field.
#[derive(Clone)]
pub struct Allocator {
    pub(super) device: Rc<Device>,
    pub(super) pool: Rc<Pool>,
    pub(super) width: usize,
    pub(super) chunk_len: usize,
}

impl Allocator {
    /// One binding with room for `len` elements.
    pub fn block(&self, len: usize) -> Rc<Block> {
        self.pool.take(&self.device, (4 * self.width * len) as u64)
    }

    /// One binding that holds `words`.
    pub fn constant(&self, words: &[u32]) -> Rc<Block> {
        let block = self.pool.take(&self.device, size_of_val(words) as u64);
        self.device.write(&block, 0, words);
        block
    }

    /// A vector with any content.
    pub fn vector(&self, len: usize) -> Resident {
        let Allocator { width, chunk_len, .. } = *self;
        let chunks = (0..len).step_by(chunk_len).map(|base| self.block(chunk_len.min(len - base))).collect();
        Resident { device: self.device.clone(), width, len, chunk_len, chunks }
    }
}
