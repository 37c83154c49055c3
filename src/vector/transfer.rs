//! Moves elements to and from the GPU in pieces, through a ring of mapped buffers. Bytes in JavaScript's memory never
//! pass through this module's.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use futures_util::future::try_join3;
use futures_util::lock::Mutex;
use js_sys::Uint8Array;

use super::memory::Resident;
use super::pool::Block;
use super::samples::{disagreement, random};
use crate::error::{Error, Result};
use crate::gpu::{Direction, Staging, Verdict};
use crate::run::Control;

/// The words that one step copies or checks.
pub const STEP_WORDS: usize = 1 << 18;
/// The bytes in a piece, and the pieces that are under way at once.
const PIECE: usize = 1 << 23;
const RING: usize = 4;
/// Fewer bytes are simply written, which takes the browser a copy more.
pub const LEAST_STAGED: usize = 1 << 20;
/// What such a write counts for in the queue.
const UNITS_A_BYTE: f64 = 1.0 / (32 << 20) as f64;

/// Takes a part of a result, and the index of that part's first word. Parts come in any order, and may come again.
pub type WordSink<'a> = &'a dyn Fn(usize, &[u32]);

/// Where the elements of a read go.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Words(WordSink<'a>),
    /// If its owner takes it away or shortens it meanwhile, what does not fit is left out.
    Bytes(&'a Uint8Array),
}

impl Target<'_> {
    pub fn put(self, first: usize, words: &[u32]) {
        match self {
            Target::Words(sink) => sink(first, words),
            Target::Bytes(all) if (all.length() as usize) < 4 * (first + words.len()) => {}
            Target::Bytes(all) => {
                all.subarray(4 * first as u32, 4 * (first + words.len()) as u32).copy_from(bytemuck::cast_slice(words))
            }
        }
    }
}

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

/// Where a vector's words are.
#[derive(Clone)]
pub(super) enum Storage {
    Host(Rc<Vec<u32>>),
    /// This many bytes in JavaScript's memory, which the GPU checks as they arrive. Only an engine with a GPU has them.
    Packed(Uint8Array, usize),
    Device(Rc<Resident>),
}

impl Storage {
    pub fn host(&self) -> Option<&[u32]> {
        if let Storage::Host(words) = self { Some(words) } else { None }
    }

    pub fn resident(&self) -> Option<Rc<Resident>> {
        if let Storage::Device(resident) = self { Some(resident.clone()) } else { None }
    }

    /// In elements of `width` words.
    pub fn len(&self, width: usize) -> usize {
        match self {
            Storage::Host(words) => words.len() / width,
            Storage::Packed(_, size) => size / 4 / width,
            Storage::Device(resident) => resident.len,
        }
    }

    /// Hands the elements in `range`, of `width` words each, to `target`, which counts from the first of them.
    pub async fn download(&self, control: &Control, range: Range<usize>, width: usize, to: Target<'_>) -> Result<()> {
        if let Storage::Device(resident) = self {
            return resident.download(control, range, to).await;
        }
        let words = &self.host().unwrap_or_default()[range.start * width..range.end * width];
        pour(control, 0, words, &|first, part| to.put(first, part)).await
    }

    /// The words of a short `range`.
    pub async fn words(&self, control: &Control, range: Range<usize>, width: usize) -> Result<Vec<u32>> {
        let words = std::cell::RefCell::new(crate::run::memory::zeros(range.len() * width)?);
        let sink = |first: usize, part: &[u32]| words.borrow_mut()[first..][..part.len()].copy_from_slice(part);
        self.download(control, range, width, Target::Words(&sink)).await?;
        Ok(words.into_inner())
    }

    /// Copies its bytes from `from` on into `mapped`.
    fn fill(&self, from: usize, mapped: &Uint8Array) -> Result<()> {
        let end = from + mapped.length() as usize;
        match self {
            Storage::Packed(bytes, size) if bytes.length() as usize != *size => {
                return Err(Error::invalid("values", "was transferred or resized. Leave it until the call has ended."));
            }
            Storage::Packed(bytes, _) => mapped.set(&bytes.subarray(from as u32, end as u32), 0),
            _ => mapped.copy_from(&bytemuck::cast_slice(self.host().unwrap_or_default())[from..end]),
        }
        Ok(())
    }
}

fn words_in(bytes: &Uint8Array, range: Range<usize>) -> Vec<u32> {
    let mut words = vec![0; range.len()];
    bytes.subarray(4 * range.start as u32, 4 * range.end as u32).copy_to(bytemuck::cast_slice_mut(&mut words));
    words
}

/// A chunk, an offset in it, and the bytes of the whole vector that lie there.
struct Piece<'a>(&'a Block, usize, Range<usize>);

impl Piece<'_> {
    /// Staging buffers come in few sizes.
    fn room(&self) -> usize {
        self.2.len().next_power_of_two().max(1 << 12)
    }
}

impl Resident {
    fn pieces(&self, range: Range<usize>) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        for (chunk, offset, run) in self.runs(range) {
            let (start, end) = (4 * self.width * run.start, 4 * self.width * run.end);
            for at in (start..end).step_by(PIECE) {
                pieces.push(Piece(chunk, offset as usize + at - start, at..end.min(at + PIECE)));
            }
        }
        pieces
    }

    /// Sends a piece through `staging` if that is mapped, and else through a new buffer, which takes its place.
    fn send(&self, source: &Storage, piece: &Piece, staging: Option<Staging>) -> Result<(Staging, Verdict)> {
        let Piece(chunk, offset, part) = piece;
        let (staging, verdict) = self.device.watch(|| {
            let (staging, mapped) = match staging.and_then(|staging| Some((staging.bytes(part.len())?, staging))) {
                Some((mapped, staging)) => (staging, mapped),
                None => {
                    let staging = Staging::new(&self.device, Direction::Up, piece.room())?;
                    let mapped = staging.bytes(part.len()).ok_or_else(|| self.device.lose())?;
                    (staging, mapped)
                }
            };
            source.fill(part.start, &mapped)?;
            if part.start == 0 {
                let at = random(part.len() / 4);
                self.witnesses.borrow_mut().push((at, words_in(&mapped, at..at + 1)));
            }
            staging.exchange(&self.device, chunk, *offset, part.len());
            Ok(staging)
        });
        staging.map(|staging| (staging, verdict))
    }

    /// Gives the buffers back, once WebGPU has accepted what was sent through them.
    pub(super) async fn sent(&self, pieces: impl IntoIterator<Item = (Staging, Verdict)>) -> Result<()> {
        for (staging, verdict) in pieces {
            verdict.await?;
            self.shared.pool.put_staging(staging);
        }
        Ok(())
    }

    /// Copies `source` before it returns, into as many staging buffers as that takes.
    pub(super) fn send_at_once(&self, source: &Storage) -> Result<Vec<(Staging, Verdict)>> {
        let send = |piece: &Piece| self.send(source, piece, self.shared.pool.staging(Direction::Up, piece.room()));
        self.pieces(0..self.len).iter().map(send).collect()
    }

    /// It leaves the last pieces on their way.
    pub(super) async fn upload(&self, control: &Control, source: &Storage) -> Result<()> {
        let (pool, queue, size) = (&self.shared.pool, &self.shared.queue, self.bytes(self.len) as usize);
        if let Some(words) = source.host().filter(|_| size < LEAST_STAGED) {
            let _room = queue.admit(&self.device, size as f64 * UNITS_A_BYTE).await?;
            for Piece(chunk, offset, part) in self.pieces(0..self.len) {
                self.device.write(chunk, offset as u64, &words[part.start / 4..part.end / 4]);
            }
            queue.push(&Rc::default(), 0.0, size as f64 * UNITS_A_BYTE);
            let at = random(words.len());
            self.witnesses.borrow_mut().extend(words.get(at).map(|&word| (at, vec![word])));
            return Ok(());
        }
        let mut flying = VecDeque::new();
        for piece in self.pieces(0..self.len) {
            if flying.len() == RING {
                self.sent(flying.pop_front()).await?;
            }
            let staging = pool.staging(Direction::Up, piece.room());
            if let Some(staging) = &staging {
                staging.mapped().await;
            }
            flying.push_back(control.step(|| self.send(source, &piece, staging)).await??);
        }
        self.sent(flying).await
    }

    async fn download(&self, control: &Control, range: Range<usize>, to: Target<'_>) -> Result<()> {
        let (device, pool, queue) = (&self.device, &self.shared.pool, &self.shared.queue);
        let ask = |piece @ Piece(chunk, offset, part): &Piece| {
            let (staging, verdict) = device.watch(|| {
                let staging = pool.staging(Direction::Down, piece.room());
                let staging = staging.map_or_else(|| Staging::new(device, Direction::Down, piece.room()), Ok)?;
                staging.exchange(device, chunk, *offset, part.len());
                Ok(staging)
            });
            staging.map(|staging| (staging, verdict, part.start / 4..part.end / 4))
        };
        let (pieces, first, mark) = (self.pieces(range.clone()), range.start * self.width, queue.mark());
        let mut asked = pieces.iter().map(ask);
        let mut flying: VecDeque<_> = asked.by_ref().take(RING).collect::<Result<_>>()?;
        queue.settle(device).await?;
        self.check()?;
        while let Some((staging, verdict, part)) = flying.pop_front() {
            verdict.await?;
            staging.mapped().await;
            queue.retire(mark);
            let copy = || {
                let mapped = staging.bytes(4 * part.len()).ok_or_else(|| device.lose())?;
                self.compare(&mapped, &part)?;
                match to {
                    Target::Bytes(all) if (all.length() as usize) < 4 * (part.end - first) => {}
                    Target::Bytes(all) => all.set(&mapped, 4 * (part.start - first) as u32),
                    Target::Words(sink) => sink(part.start - first, &words_in(&mapped, 0..part.len())),
                }
                Ok::<_, Error>(())
            };
            control.step(copy).await??;
            pool.put_staging(staging);
            flying.extend(asked.next().transpose()?);
        }
        Ok(())
    }

    /// Fails if the words in `part`, which are `mapped`, differ from a witness.
    fn compare(&self, mapped: &Uint8Array, part: &Range<usize>) -> Result<()> {
        for (first, words) in self.witnesses.borrow().iter() {
            let (start, end) = (part.start.max(*first), part.end.min(first + words.len()));
            if start < end
                && words_in(mapped, start - part.start..end - part.start) != words[start - first..end - first]
            {
                return Err(disagreement("a batch"));
            }
        }
        Ok(())
    }
}
