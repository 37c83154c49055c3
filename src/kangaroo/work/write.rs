//! Writes work files, a chunk at a time, so that a large one needs no second copy in WASM memory.

use std::borrow::Cow;

use super::format::{CHUNK, CRC, Header, MAGIC, Preamble, VERSION};
use crate::error::Result;
use crate::field::to_words;
use crate::kangaroo::ledger::{Ledger, Point};
use crate::run::Control;

/// Which part of the work goes into a file. Each part is a valid file, and merging the parts gives the whole.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    /// All the points, and these stored walkers.
    Whole(&'a [u8]),
    /// These stored points, and no walkers.
    Points(&'a [u8]),
    /// These stored walkers, and no points.
    Herd(&'a [u8]),
}

impl<'a> Contents<'a> {
    /// Its stored walkers, and the number of its points.
    fn parts(self, ledger: &Ledger) -> (&'a [u8], usize) {
        match self {
            Contents::Whole(walkers) => (walkers, ledger.points.total() as usize),
            Contents::Points(entries) => (&[], entries.len() / Point::bytes(ledger.subject.size())),
            Contents::Herd(walkers) => (walkers, 0),
        }
    }

    fn header(self, ledger: &Ledger) -> Header {
        let (subject, range, (walkers, points)) = (&ledger.subject, &ledger.subject.range, self.parts(ledger));
        let words = |value| to_words(value, 8).try_into().expect("eight words");
        Header {
            start: words(&range.start),
            end: words(&range.end),
            stride: words(&range.stride),
            bits: subject.bits as u8,
            wide_tames: subject.wide_tames.into(),
            distinguished_bits: ledger.finest_bits() as u8,
            reserved: 0,
            keys: subject.keys.len() as u32,
            runs: ledger.runs.list().len() as u32,
            meetings: ledger.keys.meetings().len() as u32,
            walkers: (walkers.len() / subject.position_bytes()) as u32,
            points: points as u32,
        }
    }

    /// The bytes of its file.
    pub fn length(self, ledger: &Ledger) -> f64 {
        self.header(ledger).length() as f64
    }
}

/// Receives files, one after another.
pub trait Sink {
    /// Comes first, with the length of the whole file. Any file that was not ended is void.
    fn begin(&mut self, length: usize) -> Result<()>;
    fn put(&mut self, bytes: &[u8]);
    fn end(&mut self, _contents: Contents) {}
}

/// Holds the last file.
impl Sink for Vec<u8> {
    fn begin(&mut self, length: usize) -> Result<()> {
        crate::run::memory::reserve(length).map(|room| *self = room)
    }

    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// Begins the file, and gives the steps that write it.
fn steps<'a>(
    ledger: &'a Ledger,
    contents: Contents<'a>,
    sink: &'a mut dyn Sink,
) -> Result<impl Iterator<Item = ()> + 'a> {
    let (subject, meetings, header) = (&ledger.subject, ledger.keys.meetings(), contents.header(ledger));
    let (walkers, _) = contents.parts(ledger);
    let (entries, pages): (&[u8], _) = match contents {
        Contents::Whole(_) => (&[], ledger.points.pages()),
        Contents::Points(entries) => (entries, 0..0),
        Contents::Herd(_) => (&[], 0..0),
    };
    let mut preamble = Preamble { magic: MAGIC, length: header.length(), version: VERSION, checksum: 0 };
    preamble.checksum = preamble.right_checksum();
    sink.begin(preamble.length as usize)?;

    let head = [bytemuck::bytes_of(&preamble), bytemuck::bytes_of(&header), subject.keys.as_flattened()].concat();
    let stored = subject.stored_meetings(meetings);
    let cut = |bytes: &'a [u8]| bytes.chunks(CHUNK).map(Cow::Borrowed);
    let chunks = [head.into()].into_iter().chain(cut(bytemuck::cast_slice(ledger.runs.list()))).chain([stored.into()]);
    let chunks =
        chunks.chain(cut(walkers)).chain(cut(entries)).chain(pages.map(|page| ledger.points.stored(page).into()));
    let mut checksum = CRC.digest();
    Ok(chunks.map(Some).chain([None]).map(move |chunk| match chunk {
        Some(chunk) => {
            checksum.update(&chunk);
            sink.put(&chunk);
        }
        None => {
            sink.put(&checksum.clone().finalize().to_le_bytes());
            sink.end(contents);
        }
    }))
}

pub async fn write(ledger: &Ledger, contents: Contents<'_>, sink: &mut dyn Sink, control: &Control) -> Result<()> {
    control.each(steps(ledger, contents, sink)?, Ok).await
}

/// Writes a small file in one step.
pub fn write_now(ledger: &Ledger, contents: Contents, sink: &mut dyn Sink) -> Result<()> {
    steps(ledger, contents, sink).map(|steps| steps.for_each(drop))
}
