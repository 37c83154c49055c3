//! Writes work files, a chunk at a time, so that a large one needs no second copy in WASM memory.

use super::Work;
use super::format::{CHUNK, Header, MAGIC, Preamble, VERSION};
use crate::field::to_words;
use crate::kangaroo::points::Point;

pub trait Sink {
    /// Comes first, with the length of the whole file.
    fn reserve(&mut self, length: usize);
    fn put(&mut self, bytes: &[u8]);
}

impl Sink for Vec<u8> {
    fn reserve(&mut self, length: usize) {
        Vec::reserve(self, length);
    }

    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// Which part of the work goes into a file. Each part is a valid file, and merging the parts gives the whole.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    Whole,
    /// These stored points, and no walkers.
    Points(&'a [u8]),
    /// The walkers, and no points.
    Herd,
}

struct Output<'a> {
    sink: &'a mut dyn Sink,
    pending: Vec<u8>,
    checksum: crc32fast::Hasher,
}

impl Output<'_> {
    fn put(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(CHUNK) {
            self.pending.extend_from_slice(chunk);
            if self.pending.len() >= CHUNK {
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        self.checksum.update(&self.pending);
        self.sink.put(&self.pending);
        self.pending.clear();
    }
}

impl Work {
    pub fn write(&self, contents: Contents, sink: &mut dyn Sink) {
        let (subject, range) = (&self.subject, &self.subject.range);
        let (walkers, points): (&[u8], u64) = match contents {
            Contents::Whole => (&self.walkers, self.points.total()),
            Contents::Points(entries) => (&[], (entries.len() / Point::bytes(subject.size())) as u64),
            Contents::Herd => (&self.walkers, 0),
        };
        let words = |value| to_words(value, 8).try_into().expect("eight words");
        let header = Header {
            start: words(&range.start),
            end: words(&range.end),
            stride: words(&range.stride),
            bits: subject.bits as u8,
            wide_tames: subject.wide_tames.into(),
            distinguished_bits: self.points.least_level() as u8,
            reserved: 0,
            keys: subject.keys.len() as u32,
            runs: self.runs.len() as u32,
            meetings: self.meetings.len() as u32,
            walkers: (walkers.len() / self.walker_bytes()) as u32,
            points: points as u32,
        };
        let mut preamble = Preamble { magic: MAGIC, length: header.length(), version: VERSION, checksum: 0 };
        preamble.checksum = preamble.right_checksum();

        sink.reserve(preamble.length as usize);
        let mut output = Output { sink, pending: Vec::new(), checksum: crc32fast::Hasher::new() };
        output.put(bytemuck::bytes_of(&preamble));
        output.put(bytemuck::bytes_of(&header));
        output.put(subject.keys.as_flattened());
        output.put(bytemuck::cast_slice(&self.runs));
        let mut stored = vec![0; self.walker_bytes()];
        for position in self.meetings.as_flattened() {
            position.store(&mut stored);
            output.put(&stored);
        }
        output.put(walkers);
        match contents {
            Contents::Whole => self.points.entries().for_each(|entry| output.put(entry)),
            Contents::Points(entries) => output.put(entries),
            Contents::Herd => {}
        }
        output.flush();
        output.sink.put(&output.checksum.finalize().to_le_bytes());
    }
}
