//! Moves elements to and from the GPU in pieces, so that neither the thread nor the browser's own copies grow with them.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use futures_util::future::try_join3;
use futures_util::lock::Mutex;

use super::memory::{Block, LEAST_POOLED, Resident};
use crate::error::Result;
use crate::run::{Control, memory};

/// The words that one step copies or checks.
pub const STEP_WORDS: usize = 1 << 18;
/// The words that are sent before the GPU is waited for.
const SENT_WORDS: usize = 1 << 22;
/// The words in one read from the GPU.
const READ_WORDS: usize = 1 << 21;

/// Takes a part of a result, and the index of that part's first word. Parts come in any order, and may come again.
pub type WordSink<'a> = &'a dyn Fn(usize, &[u32]);

/// Hands `words` to `sink` in steps, as the part from `first` on.
pub async fn pour(control: &Control, first: usize, words: &[u32], sink: WordSink<'_>) -> Result<()> {
    let pour = |(part, first)| {
        sink(first, part);
        Ok(())
    };
    control.each(words.chunks(STEP_WORDS).zip((first..).step_by(STEP_WORDS)), pour).await
}

/// Takes items from `next` one at a time, and finishes them. With `overlap`, three are under way at once, so that the
/// thread works on one while the GPU has the others.
pub async fn stream<T>(
    overlap: bool,
    next: impl AsyncFnMut() -> Result<Option<T>>,
    finish: impl AsyncFn(T) -> Result<()>,
) -> Result<()> {
    let next = Mutex::new(next);
    let take = async || (*next.lock().await)().await;
    let lane = async |is_open: bool| {
        while is_open && let Some(item) = take().await? {
            finish(item).await?;
        }
        Ok(())
    };
    try_join3(lane(true), lane(overlap), lane(overlap)).await.map(drop)
}

impl Resident {
    /// It leaves the last piece on its way.
    pub(super) async fn upload(&self, control: &Control, words: &[u32]) -> Result<()> {
        let most = SENT_WORDS / self.width;
        for first in (0..self.len).step_by(most) {
            if first > 0 {
                self.arrival(first - 1).await?;
            }
            for (chunk, offset, run) in self.runs(first..first + most) {
                let parts = words[run.start * self.width..run.end * self.width].chunks(STEP_WORDS);
                let write = |(part, offset)| {
                    self.device.write(chunk, offset, part);
                    Ok(())
                };
                control.each(parts.zip((offset..).step_by(4 * STEP_WORDS)), write).await?;
            }
        }
        Ok(())
    }

    /// Waits for what was sent up to element `index`, which tells whether the GPU had room for it.
    pub(super) async fn arrival(&self, index: usize) -> Result<()> {
        if let Some(chunk) = self.chunks.get(index / self.chunk_len).filter(|chunk| chunk.size() >= LEAST_POOLED) {
            self.device.read_part::<u32>(self.device.commands(), chunk, 0, 4).await?;
        }
        Ok(())
    }
}

/// Where a vector's words are.
#[derive(Clone)]
pub(super) enum Storage {
    Host(Rc<Vec<u32>>),
    Device(Rc<Resident>),
}

impl Storage {
    pub fn host(&self) -> Option<&[u32]> {
        if let Storage::Host(words) = self { Some(words) } else { None }
    }

    pub fn resident(&self) -> Option<Rc<Resident>> {
        if let Storage::Device(resident) = self { Some(resident.clone()) } else { None }
    }

    /// Hands the elements in `range`, of `width` words each, to `sink`, which counts from the first of them.
    pub async fn download(
        &self,
        control: &Control,
        range: Range<usize>,
        width: usize,
        sink: WordSink<'_>,
    ) -> Result<()> {
        let resident = match self {
            Storage::Host(words) => {
                return pour(control, 0, &words[range.start * width..range.end * width], sink).await;
            }
            Storage::Device(resident) => resident,
        };
        let (device, most) = (&resident.device, READ_WORDS / width);
        let mut runs = range.clone().step_by(most).flat_map(|first| resident.runs(first..range.end.min(first + most)));
        let read = async |(chunk, offset, run): (&Rc<Block>, u64, Range<usize>)| {
            let words = device.read_part(device.commands(), chunk, offset, resident.bytes(run.len())).await?;
            pour(control, (run.start - range.start) * width, &words, sink).await
        };
        stream(true, async || Ok(runs.next()), read).await
    }

    /// All the words of a short vector.
    pub async fn words(&self, control: &Control) -> Result<Rc<Vec<u32>>> {
        let (len, width) = match self {
            Storage::Host(words) => return Ok(words.clone()),
            Storage::Device(resident) => (resident.len, resident.width),
        };
        let words = RefCell::new(memory::zeros(len * width)?);
        let sink = |first: usize, part: &[u32]| words.borrow_mut()[first..][..part.len()].copy_from_slice(part);
        self.download(control, 0..len, width, &sink).await?;
        Ok(Rc::new(words.into_inner()))
    }
}
