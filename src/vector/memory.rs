//! Where elements are kept: vectors in chunks on the GPU, and buffers that wait to be used again.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, Range};
use std::rc::{Rc, Weak};

use gloo_timers::callback::Timeout;

use crate::error::{Code, Error, Result};
use crate::gpu::{Buffer, Device};
use crate::run::Control;

/// Smaller buffers are cheap to make.
const LEAST_POOLED: u64 = 1 << 20;
/// How long a buffer waits for another use before its memory is freed.
const LINGER_MS: u32 = 1000;
/// The words that move to or from the GPU at a time.
const PIECE: usize = 1 << 22;

/// Room for `count` items, or an error in place of running out of memory.
pub fn reserve<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    let message = "WebAssembly is out of memory. Use smaller vectors, or dispose of some.";
    items.try_reserve_exact(count).map_err(|_| Error::new(Code::Limit, message))?;
    Ok(items)
}

/// Buffers that were dropped a moment ago. Making a large one takes longer than most operations on it.
#[derive(Default)]
pub struct Pool {
    idle: RefCell<Vec<(u64, Buffer)>>,
    last_id: Cell<u64>,
    timer: RefCell<Option<Timeout>>,
}

impl Pool {
    /// A buffer of `size` bytes, with any content.
    pub fn take(self: &Rc<Pool>, device: &Device, size: u64) -> Rc<Block> {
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

    pub fn truncate(&mut self, len: usize) {
        self.len = len;
        self.chunks.truncate(len.div_ceil(self.chunk_len));
    }

    pub(super) fn is_lost(&self) -> bool {
        self.device.is_lost()
    }

    pub(super) async fn fill(&self, words: &[u32], control: &Control) -> Result<()> {
        for (chunk, words) in self.chunks.iter().zip(words.chunks(self.chunk_len * self.width)) {
            for (index, piece) in words.chunks(PIECE).enumerate() {
                control.check()?;
                self.device.write(chunk, (4 * index * PIECE) as u64, piece);
                // Waiting keeps the browser's own copy small, and tells whether the GPU had room.
                if chunk.size() >= LEAST_POOLED {
                    self.device.read_part::<u32>(self.device.commands(), chunk, 0, 4).await?;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn download(&self, range: Range<usize>, control: &Control) -> Result<Vec<u32>> {
        let mut words = reserve(range.len() * self.width)?;
        let mut next = range.start;
        while next < range.end {
            control.check()?;
            let (chunk, first) = (&self.chunks[next / self.chunk_len], next % self.chunk_len);
            let count = (range.end - next).min(self.chunk_len - first).min(PIECE / self.width);
            let [offset, size] = [first, count].map(|elements| (4 * self.width * elements) as u64);
            words.append(&mut self.device.read_part(self.device.commands(), chunk, offset, size).await?);
            next += count;
        }
        Ok(words)
    }
}
