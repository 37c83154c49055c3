//! Reads and merges work files, and refuses a bad one by its cause.

use bytemuck::Pod;
use num_bigint::BigUint;

use super::format::{CHUNK, Header, MAGIC, Preamble, VERSION};
use super::{Run, Subject, Work};
use crate::error::{Error, Result};
use crate::kangaroo::keys::MAX_KEYS;
use crate::kangaroo::plan::MAX_DISTINGUISHED_BITS;
use crate::kangaroo::points::Point;
use crate::kangaroo::position::Position;
use crate::kangaroo::range::{MAX_BITS, Range};
use crate::run::Control;

/// A file's bytes, which may lie outside WASM memory.
pub trait Source {
    /// What to call it in an error.
    fn place(&self) -> &str;
    fn length(&self) -> usize;
    fn copy(&self, offset: usize, to: &mut [u8]);
}

impl Source for &[u8] {
    fn place(&self) -> &str {
        "work"
    }

    fn length(&self) -> usize {
        self.len()
    }

    fn copy(&self, offset: usize, to: &mut [u8]) {
        to.copy_from_slice(&self[offset..offset + to.len()]);
    }
}

struct Input<'a> {
    source: &'a dyn Source,
    offset: usize,
}

impl Input<'_> {
    fn items<T: Pod>(&mut self, count: usize) -> Vec<T> {
        let mut items = vec![T::zeroed(); count];
        self.source.copy(self.offset, bytemuck::cast_slice_mut(&mut items));
        self.offset += size_of::<T>() * count;
        items
    }

    fn refuse(&self, problem: impl AsRef<str>) -> Error {
        Error::invalid(self.source.place(), problem)
    }

    fn damaged(&self, sign: &str) -> Error {
        self.refuse(format!("is damaged: {sign}. Use another copy, or an earlier one."))
    }

    /// Checks the frame that every version has: the magic, the version, the length and the checksums.
    fn check_frame(&mut self) -> Result<()> {
        let length = self.source.length();
        let cut = |whole: String| format!("is cut short: it has {length} bytes{whole}. Copy or download it again.");
        let mut magic = vec![0; MAGIC.len().min(length)];
        self.source.copy(0, &mut magic);
        if !MAGIC.starts_with(&magic) {
            return Err(self.refuse("is not a Fieldhop work file. Give a file that Fieldhop saved."));
        }
        if length < size_of::<Preamble>() {
            return Err(self.refuse(cut(String::new())));
        }
        let preamble: Preamble = self.items(1)[0];
        if preamble.checksum != preamble.right_checksum() || preamble.version == 0 {
            return Err(self.damaged("its first bytes do not match their checksum"));
        }
        if preamble.version > VERSION {
            let version = preamble.version;
            return Err(
                self.refuse(format!("has a later version, {version}, than this release reads. Update Fieldhop."))
            );
        }
        if (length as u64) < preamble.length {
            return Err(self.refuse(cut(format!(" of {}", preamble.length))));
        }
        if length as u64 > preamble.length || length < size_of::<Preamble>() + size_of::<Header>() + 4 {
            return Err(self.damaged("it is not of the length that it states"));
        }
        let (mut all, mut checksum) = (Input { source: self.source, offset: 0 }, crc32fast::Hasher::new());
        while all.offset < length - 4 {
            checksum.update(&all.items::<u8>(CHUNK.min(length - 4 - all.offset)));
        }
        if checksum.finalize() != all.items::<u32>(1)[0] {
            return Err(self.damaged("its contents do not match their checksum"));
        }
        Ok(())
    }

    /// Reads up to the meetings.
    fn summary(&mut self) -> Result<(Header, Summary)> {
        self.check_frame()?;
        let header: Header = self.items(1)[0];
        let [start, end, stride] = [header.start, header.end, header.stride].map(|words| BigUint::from_slice(&words));
        let (bits, wide_tames) = (u32::from(header.bits), header.wide_tames == 1);
        let range = Range::new(start, end, stride).ok().filter(|range| {
            (if wide_tames {
                (range.bits()..=MAX_BITS).contains(&bits)
            } else {
                range.bits() == bits && header.keys > 0
            }) && bits > crate::kangaroo::small::SMALL_BITS
                && header.length() == self.source.length() as u64
                && header.keys as usize <= MAX_KEYS
                && u32::from(header.distinguished_bits) <= MAX_DISTINGUISHED_BITS
        });
        let range = range.ok_or_else(|| self.damaged("its header contradicts itself"))?;
        let keys = self.items::<u8>(33 * header.keys as usize).as_chunks().0.to_vec();
        let runs: Vec<Run> = self.items(header.runs as usize);
        if !runs.iter().all(|run| [run.operations, run.open_trails].iter().all(|count| (0.0..1e60).contains(count))) {
            return Err(self.damaged("it counts an impossible number of steps"));
        }
        let subject = Subject { range, keys, bits, wide_tames };
        Ok((
            header,
            Summary { subject, runs, points: header.points, distinguished_bits: header.distinguished_bits.into() },
        ))
    }

    /// The next `count` stored positions, as bytes.
    fn positions(&mut self, count: usize, work: &Work) -> Result<Vec<u8>> {
        let bytes = self.items::<u8>(count * work.walker_bytes());
        let is_known = |stored| usize::from(Position::load(stored).herd()) <= work.subject.keys.len();
        if bytes.chunks(work.walker_bytes()).all(is_known) {
            Ok(bytes)
        } else {
            Err(self.damaged("it names an unknown key"))
        }
    }
}

/// What a file says of itself.
pub struct Summary {
    pub subject: Subject,
    pub runs: Vec<Run>,
    pub points: u32,
    pub distinguished_bits: u32,
}

impl Summary {
    pub fn operations(&self) -> f64 {
        self.runs.iter().fold(0.0, |sum, run| sum + run.operations)
    }
}

pub fn summary(source: &dyn Source) -> Result<Summary> {
    Ok(Input { source, offset: 0 }.summary()?.1)
}

impl Work {
    /// Merges `files`, which must all be on one subject. `None` if there are none.
    ///
    /// A file that is given twice counts once. The walkers are those of the file with the most work behind it.
    pub async fn read(files: &[&dyn Source], budget: u64, control: &Control) -> Result<Option<Work>> {
        let mut merged: Option<Work> = None;
        let (mut level, mut behind_walkers) = (0, 0.0);
        for &source in files {
            let mut input = Input { source, offset: 0 };
            let (header, summary) = input.summary()?;
            let work = merged.get_or_insert_with(|| Work::new(summary.subject.clone(), budget));
            if let Some(difference) = work.subject.difference(&summary.subject) {
                return Err(input.refuse(format!("is of another job than the first file: {difference}. Leave it out.")));
            }
            level = level.max(summary.distinguished_bits);
            for run in &summary.runs {
                match work.runs.iter_mut().find(|known| known.id == run.id) {
                    Some(known) if known.operations < run.operations => *known = *run,
                    Some(_) => {}
                    None => work.runs.push(*run),
                }
            }

            let stored = work.walker_bytes();
            let meetings = input.positions(2 * header.meetings as usize, work)?;
            work.meetings
                .extend(meetings.chunks(2 * stored).map(|pair| [&pair[..stored], &pair[stored..]].map(Position::load)));
            let walkers = input.positions(header.walkers as usize, work)?;
            if !walkers.is_empty() && summary.operations() >= behind_walkers {
                (work.walkers, behind_walkers) = (walkers, summary.operations());
            }

            let (entry_bytes, mut left) = (Point::bytes(work.subject.size()), header.points as usize);
            while left > 0 {
                let count = left.min(CHUNK / entry_bytes);
                for entry in input.items::<u8>(count * entry_bytes).chunks(entry_bytes) {
                    let point = Point::load(entry)
                        .filter(|point| usize::from(point.position.herd()) <= work.subject.keys.len());
                    work.merge_point(&point.ok_or_else(|| input.damaged("it holds an impossible point"))?);
                }
                left -= count;
                control.breathe().await?;
                if source.length() as u64 != header.length() {
                    return Err(input.refuse("changed while it was read. Leave it alone until the call ends."));
                }
            }
            work.meetings.sort_unstable();
            work.meetings.dedup();
        }
        // The coarsest file sets the level last, so that finer ones have met each other first.
        merged.iter_mut().for_each(|work| work.points.raise(level));
        Ok(merged)
    }
}
