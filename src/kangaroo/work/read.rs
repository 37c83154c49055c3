//! Reads and merges work files, and refuses a bad one by its cause.

use std::hash::{DefaultHasher, Hasher};

use bytemuck::Pod;
use k256::PublicKey;
use num_bigint::BigUint;

use super::format::{CHUNK, CRC, Header, MAGIC, Preamble, VERSION};
use crate::error::{Error, Result};
use crate::kangaroo::ledger::{Ledger, Origin, Point, Run, Runs, SAMPLE};
use crate::kangaroo::position::{MAX_DISTINGUISHED_BITS, Position};
use crate::kangaroo::range::{KeyRange, MAX_BITS};
use crate::kangaroo::subject::{MAX_KEYS, SMALL_BITS, Subject};
use crate::run::{Control, memory};

/// The runs, meetings or points of one step. Each may have to be computed again.
const RECORDS: usize = 64;
/// The points that are computed again to tell a bad file from the good ones, shared among all the files.
const FILE_SAMPLES: u64 = 1 << 16;

/// A file's bytes, which may lie outside WASM memory.
pub trait WorkFile {
    /// What to call it in an error.
    fn place(&self) -> &str;
    fn length(&self) -> usize;
    fn copy(&self, offset: usize, to: &mut [u8]);
}

impl WorkFile for &[u8] {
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

#[derive(Clone, Copy)]
struct Input<'a> {
    file: &'a dyn WorkFile,
    length: usize,
    offset: usize,
    /// Where the piece that is being read begins, and where it ends once its frame has been checked.
    piece: (usize, usize),
}

impl<'a> Input<'a> {
    fn new(file: &'a dyn WorkFile) -> Input<'a> {
        Input { file, length: file.length(), offset: 0, piece: (0, 0) }
    }

    fn items<T: Pod>(&mut self, count: usize) -> Result<Vec<T>> {
        if self.file.length() != self.length {
            return Err(self.refuse("changed while it was read. Leave it alone until the call ends."));
        }
        let mut items = vec![T::zeroed(); count];
        self.file.copy(self.offset, bytemuck::cast_slice_mut(&mut items));
        self.offset += size_of::<T>() * count;
        Ok(items)
    }

    /// The next `length` bytes, `most` at a time.
    fn chunks(&mut self, length: usize, most: usize) -> impl Iterator<Item = Result<Vec<u8>>> + use<'a> {
        let mut input = *self;
        self.offset += length;
        (0..length).step_by(most).map(move |at| input.items(most.min(length - at)))
    }

    /// Shows `visit` the next `count` records of `size` bytes, in steps.
    async fn records(
        &mut self,
        (count, size): (u32, usize),
        control: &Control,
        visit: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let chunks = self.chunks(count as usize * size, RECORDS * size);
        if count == 0 {
            Ok(())
        } else {
            control.each(chunks, |chunk| chunk?.chunks(size).try_for_each(&mut *visit)).await
        }
    }

    fn refuse(&self, problem: impl AsRef<str>) -> Error {
        Error::invalid(self.file.place(), problem)
    }

    fn damaged(&self, sign: &str) -> Error {
        self.refuse(format!("is damaged: {sign}. Use another copy, or an earlier one."))
    }

    /// Moves on to the piece after the one whose frame was checked, unless the file ends there or within that piece.
    /// A writer that is killed leaves such a stump, which holds nothing that had been saved.
    fn next_piece(self) -> Result<Option<Input<'a>>> {
        let (start, left) = (self.piece.1, self.length - self.piece.1);
        let next = Input { offset: start, piece: (start, start), ..self };
        if !MAGIC.starts_with(&{ next }.items(MAGIC.len().min(left))?) {
            return Err(self.damaged("it is not of the length that it states"));
        }
        let is_stump = |head: Preamble| head.checksum == head.right_checksum() && head.length > left as u64;
        Ok((left >= size_of::<Preamble>() && !is_stump({ next }.items(1)?[0])).then_some(next))
    }

    /// Checks the frame that every version has: the magic, the version and the length, and then in steps the checksum.
    fn check_frame(&mut self) -> Result<impl Iterator<Item = Result<()>> + use<'a>> {
        let (length, mut all) = (self.length - self.offset, *self);
        let cut = |whole: String| format!("is cut short: it has {length} bytes{whole}. Copy or download it again.");
        if !MAGIC.starts_with(&{ all }.items(MAGIC.len().min(length))?) {
            return Err(self.refuse("is not a Fieldhop work file. Give a file that Fieldhop saved."));
        }
        if length < size_of::<Preamble>() {
            return Err(self.refuse(cut(String::new())));
        }
        let preamble: Preamble = self.items(1)?[0];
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
        let length = preamble.length as usize;
        self.piece.1 += length;
        if length < size_of::<Preamble>() + size_of::<Header>() + 4 {
            return Err(self.damaged("it is not of the length that it states"));
        }
        let (chunks, mut checksum) = (all.chunks(length - 4, CHUNK), CRC.digest());
        Ok(chunks.map(Some).chain([None]).map(move |chunk| match chunk {
            Some(chunk) => chunk.map(|chunk| checksum.update(&chunk)),
            None if all.items::<u32>(1)? == [checksum.clone().finalize()] => Ok(()),
            None => Err(all.damaged("its contents do not match their checksum")),
        }))
    }

    /// Reads from the frame up to the runs.
    fn head(&mut self) -> Result<(Header, Subject)> {
        let header: Header = self.items(1)?[0];
        let [start, end, stride] = [header.start, header.end, header.stride].map(|words| BigUint::from_slice(&words));
        let (bits, wide_tames) = (u32::from(header.bits), header.wide_tames == 1);
        let range = KeyRange::new(start, end, stride).ok().filter(|range| {
            (if wide_tames {
                (range.bits().max(SMALL_BITS + 1)..=MAX_BITS).contains(&bits)
            } else {
                range.bits().max(SMALL_BITS) == bits && header.keys > 0
            }) && header.length() == (self.piece.1 - self.piece.0) as u64
                && header.keys as usize <= MAX_KEYS
                && u32::from(header.distinguished_bits) < bits.min(MAX_DISTINGUISHED_BITS + 1)
        });
        let range = range.ok_or_else(|| self.damaged("its header contradicts itself"))?;
        let keys = self.items::<u8>(33 * header.keys as usize)?.as_chunks().0.to_vec();
        Ok((header, Subject { range, keys, bits, wide_tames }))
    }

    fn position(&self, record: &[u8], keys: usize) -> Result<Position> {
        let position = Position::load(record);
        if usize::from(position.herd()) <= keys { Ok(position) } else { Err(self.damaged("it names an unknown key")) }
    }

    fn run(&self, record: &[u8]) -> Result<Run> {
        let run: Run = bytemuck::pod_read_unaligned(record);
        if run.is_possible() { Ok(run) } else { Err(self.damaged("it counts an impossible number of steps")) }
    }
}

/// What a file says of itself.
#[derive(Debug, PartialEq)]
pub struct Summary {
    pub subject: Subject,
    pub operations: f64,
    pub points: u32,
    pub distinguished_bits: u32,
}

pub fn summary(file: &dyn WorkFile) -> Result<Summary> {
    let (mut next, mut runs, mut all) = (Some(Input::new(file)), Runs::default(), None::<Summary>);
    while let Some(mut input) = next {
        input.check_frame()?.collect::<Result<()>>()?;
        let (header, subject) = input.head()?;
        for record in input.chunks(header.runs as usize * size_of::<Run>(), size_of::<Run>()) {
            runs.note(input.run(&record?)?, Origin::Outside)?;
        }
        let all = all.get_or_insert(Summary { subject, operations: 0.0, points: 0, distinguished_bits: 0 });
        (all.operations, all.distinguished_bits) = (runs.operations(), header.distinguished_bits.into());
        all.points = all.points.saturating_add(header.points);
        next = input.next_piece()?;
    }
    Ok(all.expect("a file has a piece"))
}

/// A hash of the length of `file` and of up to `ends` bytes at each of its ends, under a secret `key`. Unlike a CRC, it cannot be mended after a change.
///
/// Each block goes through UMAC's NH, at one product for 8 bytes, and two blocks collide with a chance of 2^−32.
pub async fn digest(file: &dyn WorkFile, key: u64, ends: usize, control: &Control) -> Result<u64> {
    const BLOCK: usize = 2048;
    let (mut random, mut hasher) = (fastrand::Rng::with_seed(key), DefaultHasher::new());
    let pads: [[u32; 2]; BLOCK / 8] = std::array::from_fn(|_| [random.u32(..), random.u32(..)]);
    let product = |(bytes, [a, b]): (&[u8; 8], &[u32; 2])| {
        let word = u64::from_le_bytes(*bytes);
        u64::from((word as u32).wrapping_add(*a)) * u64::from(((word >> 32) as u32).wrapping_add(*b))
    };
    hasher.write_u64(key ^ file.length() as u64);
    let absorb = |chunk: Result<Vec<u8>>| {
        for (words, rest) in chunk?.chunks(BLOCK).map(<[u8]>::as_chunks) {
            hasher.write_u64(words.iter().zip(&pads).map(product).fold(0, u64::wrapping_add));
            hasher.write(rest);
        }
        Ok(())
    };
    let (mut input, head) = (Input::new(file), ends.min(file.length()));
    let (first, tail) = (input.chunks(head, CHUNK), ends.min(input.length - head));
    input.offset = input.length - tail;
    control.each(first.chain(input.chunks(tail, CHUNK)), absorb).await?;
    Ok(hasher.finish())
}

/// Files on one subject, whose frames and headers are sound.
pub struct Bundle<'a> {
    pub subject: Subject,
    /// Each piece of each, read up to its runs.
    files: Vec<(Input<'a>, Header)>,
}

impl<'a> Bundle<'a> {
    /// `None` if there are no files.
    pub async fn open(files: &[&'a dyn WorkFile], control: &Control) -> Result<Option<Bundle<'a>>> {
        let (mut first, mut opened) = (None::<Subject>, Vec::new());
        for &file in files {
            let mut next = Some(Input::new(file));
            while let Some(mut input) = next {
                control.each(input.check_frame()?, |step| step).await?;
                let (header, subject) = input.head()?;
                if let Some(difference) = first.as_ref().and_then(|first| first.difference(&subject)) {
                    return Err(
                        input.refuse(format!("is of another job than the first file: {difference}. Leave it out."))
                    );
                }
                first.get_or_insert(subject);
                memory::grow(&mut opened, 1)?;
                opened.push((input, header));
                next = input.next_piece()?;
            }
        }
        Ok(first.map(|subject| Bundle { subject, files: opened }))
    }

    /// Refuses work on anything but `subject`.
    pub fn expect(&self, subject: &Subject) -> Result<()> {
        let refuse = |difference| {
            Err(Error::invalid("resume", format!("is of another job: {difference}. Give the job's own work.")))
        };
        subject.difference(&self.subject).map_or(Ok(()), refuse)
    }

    pub async fn public_keys(&self, control: &Control) -> Result<Vec<PublicKey>> {
        let keys = control.collect(self.subject.keys.iter().map(|key| PublicKey::from_sec1_bytes(key).ok())).await?;
        keys.into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| self.files[0].0.damaged("it holds a key that is off the curve"))
    }

    /// Gives all their work to `ledger`, where a file that comes twice counts once. Gives back the walkers of the file
    /// with the most steps behind it, as [`Position::store`] writes them.
    pub async fn read_into(&self, ledger: &mut Ledger, control: &Control) -> Result<Vec<u8>> {
        let (stored, keys) = (self.subject.position_bytes(), self.subject.keys.len());
        let sample = (FILE_SAMPLES / self.files.len() as u64).clamp(8, SAMPLE as u64);
        let admit = |(input, header): &(Input, Header)| {
            ledger.admit(input.file.place(), Origin::Outside, header.points.into(), sample)
        };
        let sources = control.collect(self.files.iter().map(admit)).await?;

        let (mut best, mut behind_best) = (None, 0.0);
        for (&(mut input, header), source) in self.files.iter().zip(sources) {
            let (source, file, mut operations) = (source?, input, 0.0);
            let mut take_run = |record: &[u8]| {
                let run = file.run(record)?;
                operations += run.operations;
                ledger.runs.note(run, Origin::Outside)
            };
            input.records((header.runs, size_of::<Run>()), control, &mut take_run).await?;

            let mut take_meeting = |pair: &[u8]| {
                ledger.take_meeting(
                    source,
                    [file.position(&pair[..stored], keys)?, file.position(&pair[stored..], keys)?],
                )
            };
            input.records((header.meetings, 2 * stored), control, &mut take_meeting).await?;

            if header.walkers > 0 && operations >= behind_best {
                (best, behind_best) = (Some((input, header.walkers)), operations);
            }
            input.offset += header.walkers as usize * stored;

            let mut take_point = |entry: &[u8]| {
                let point = Point::load(entry).filter(|point| usize::from(point.position.herd()) <= keys);
                ledger.take(source, &point.ok_or_else(|| file.damaged("it holds an impossible point"))?).map(drop)
            };
            input.records((header.points, Point::bytes(self.subject.size())), control, &mut take_point).await?;
            ledger.verify()?;
            if ledger.points.least_level() > MAX_DISTINGUISHED_BITS {
                return Err(file.damaged("it holds more rare points than any search can find"));
            }
            if header.points > 0 {
                ledger.name_bits(header.distinguished_bits.into());
            }
        }
        ledger.audit(control).await?;

        let Some((mut input, count)) = best else { return Ok(Vec::new()) };
        let (mut walkers, file) = (memory::reserve(count as usize * stored)?, input);
        let mut take_walker = |walker: &[u8]| file.position(walker, keys).map(|_| walkers.extend_from_slice(walker));
        input.records((count, stored), control, &mut take_walker).await?;
        Ok(walkers)
    }
}
