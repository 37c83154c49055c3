//! Reads job files: public keys, and the ranges that hold them. `docs/inputs.md` has the forms.

mod header;
mod line;

use std::collections::HashMap;

use k256::PublicKey;
use num_bigint::BigUint;

use self::header::{Column, Header};
use self::line::KeyLine;
use super::range::KeyRange;
use super::subject::MAX_KEYS;
use crate::curve::public_key::{lookalike, parse_public_key};
use crate::error::{Error, Result};
use crate::text::bound::{self, Bound};
use crate::text::table::{Row, Table, encoding_note};
use crate::text::{is_gap, is_letter_or_digit, line_place, refuse_line, trim};

pub const MAX_BYTES: usize = 16 << 20;
const NO_END: &str = "reads as the start of a range, but no end follows on the next line. Add the end, or give public \
                      keys only.";
const NO_KEY: &str = "has a range that no public key follows. Put each range above its keys. If the line holds one \
                      number, take the spaces and commas out of it.";

#[derive(Debug, Default, PartialEq)]
pub struct Job {
    /// A plain list of keys has none. Its end is as written, even if the stride steps over it.
    pub range: Option<KeyRange>,
    /// Each key with its label, which may be empty.
    pub keys: Vec<(PublicKey, String)>,
    /// The line of each key.
    pub lines: Vec<usize>,
    /// Whether the bounds were read as hex, and could be decimal as well.
    pub is_digits_only: bool,
}

#[derive(Debug, PartialEq)]
pub struct JobFile {
    /// At least one.
    pub jobs: Vec<Job>,
    pub notes: Vec<String>,
}

/// A range as it is written, with the line of each end.
struct Written {
    ends: [(Bound, usize); 2],
    stride: Option<Bound>,
    radix: u32,
}

impl Written {
    fn on_line([start, end]: [Bound; 2], line: usize, radix: u32) -> Written {
        Written { ends: [(start, line), (end, line)], stride: None, radix }
    }

    /// An error for `line`, which first says what the bounds are if they look like something else.
    fn refuse(&self, line: usize, problem: &str) -> Error {
        match self.ends.each_ref().map(|(bound, _)| lookalike(&bound.text)) {
            [Some(mistake), Some(_)] => {
                refuse_line(self.ends[0].1, format!("{mistake} As a range, line {line} {problem}"))
            }
            _ => refuse_line(line, problem),
        }
    }

    fn job(&self) -> Result<Job> {
        let [(start, first), (end, second)] = &self.ends;
        let stride = self.stride.as_ref().map_or(1u8.into(), |stride| stride.value.clone());
        let range = KeyRange::new(start.value.clone(), end.value.clone(), stride).map_err(|error| {
            let line = if error.argument.as_deref() == Some("start") { *first } else { *second };
            let hint =
                if first == second && start.value > end.value { " Or, if they are one number, join them." } else { "" };
            self.refuse(line, &format!("is a bad bound: {error}{hint}")).with_code(error.code)
        })?;
        // Only the checksum of an Ethereum address mixes capitals and small letters.
        let has =
            |bound: &Bound, letters: std::ops::RangeInclusive<char>| bound.text.contains(|c| letters.contains(&c));
        if [start, end].iter().all(|bound| bound.text.len() == 42 && has(bound, 'a'..='f') && has(bound, 'A'..='F')) {
            return Err(self.refuse(*first, "mixes capitals and small letters."));
        }
        let is_digits_only = self.radix == 16
            && [start, end].iter().any(|bound| bound.is_digits_only() && bound.value > 9u8.into())
            && ![start, end].iter().any(|bound| bound.has_bare_letters());
        Ok(Job { range: Some(KeyRange { end: end.value.clone(), ..range }), is_digits_only, ..Job::default() })
    }
}

#[derive(Default)]
struct Reading {
    radix: u32,
    is_result: bool,
    jobs: Vec<Job>,
    notes: Vec<String>,
    header: Option<Header>,
    /// A start that waits for its end, and a range that waits for its first key.
    start: Option<(Bound, usize)>,
    range: Option<Written>,
    /// The line of the range above the keys, if there is one.
    block: Option<usize>,
    /// The job of each range that stands on a key's own row.
    by_range: HashMap<[BigUint; 3], usize>,
    /// Prose below a key. It heads the next job, or else it is a key gone wrong, and this is the error.
    stray: Option<Error>,
}

impl Reading {
    fn note(&mut self, note: String) {
        if self.notes.len() < 20 && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn row(&mut self, row: &Row) -> Result<()> {
        let has_key = row.text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word.len() > 64);
        if let Some(header) = (!has_key).then(|| Header::of(row)).flatten() {
            self.note(format!("Line {} is read as a header.", row.line));
            let ignored: Vec<String> = header.ignored().iter().map(usize::to_string).collect();
            if !ignored.is_empty() {
                self.note(format!("These columns are not read: {}.", ignored.join(", ")));
            }
            (self.header, self.stray) = (Some(header).filter(Header::is_telling), None);
            return Ok(());
        }
        if !row.text.contains(is_letter_or_digit) {
            return Ok(());
        }
        if let Some(header) = self.header.take() {
            let outcome = self.headed_row(&header, row);
            self.header = Some(header);
            return outcome;
        }
        if let Some(key) = KeyLine::of(row, self.radix, self.is_result)? {
            if key.has_row_number {
                self.note("The numbers of the rows are skipped.".into());
            }
            if key.has_secret {
                self.note("What looks like a private key beside a public key is not read.".into());
            }
            let range = key.bounds.map(|bounds| Written::on_line(bounds, row.line, self.radix));
            return self.key(row.line, key.key, key.label, range);
        }
        match line::bounds(row, self.radix)?.filter(|_| !has_key) {
            Some((bounds, name, radix)) => self.bounds(row.line, bounds, name.column, radix),
            None => self.other(row),
        }
    }

    /// A row with neither a key nor a bound.
    fn other(&mut self, row: &Row) -> Result<()> {
        let word = line::first_word(row);
        let is_key_due = self.range.is_some() || !self.jobs.is_empty();
        let is_bound = word.starts_with(|c: char| c.is_ascii_digit() || c == '[') && word.len() < 50 && !is_key_due;
        let error = match line::mistake(row.text) {
            Some(mistake) => refuse_line(row.line, mistake),
            None if is_bound || self.start.is_some() || row.text.contains(['+', '^']) => {
                refuse_line(row.line, bound::fault(row.text, self.radix))
            }
            None => {
                parse_public_key(&line_place(row.line), word).err().unwrap_or_else(|| refuse_line(row.line, NO_KEY))
            }
        };
        if !line::is_title(row) || self.start.is_some() {
            return Err(error);
        }
        self.note(format!("Line {} is skipped as a title.", row.line));
        if self.range.is_none() && !self.jobs.is_empty() {
            self.stray.get_or_insert(error);
        }
        Ok(())
    }

    fn bounds(&mut self, line: usize, bounds: Vec<Bound>, name: Column, radix: u32) -> Result<()> {
        self.stray = None;
        match (&mut self.range, self.start.take(), name, &bounds[..]) {
            (Some(range), _, Column::Stride, [stride]) if range.stride.is_none() => range.stride = Some(stride.clone()),
            (_, _, Column::Stride, _) => {
                return Err(refuse_line(line, "has a stride. Put one right below a start and an end."));
            }
            (Some(range), ..) => {
                let problem = format!("{NO_KEY} Line {line} has another number.");
                return Err(range.job().err().unwrap_or_else(|| range.refuse(range.ends[1].1, &problem)));
            }
            (_, None, Column::End, _) => {
                return Err(refuse_line(line, "has an end with no start above it. Put the start first."));
            }
            (_, None, _, [start]) => self.start = Some((start.clone(), line)),
            (_, None, _, [start, end]) => {
                self.range = Some(Written::on_line([start.clone(), end.clone()], line, radix))
            }
            (_, Some(start), Column::End | Column::Other, [end]) => {
                self.range = Some(Written { ends: [start, (end.clone(), line)], stride: None, radix });
            }
            (_, Some((_, line)), _, [_]) => return Err(refuse_line(line, NO_END)),
            _ => {
                let mend = "Write one bound a line, or start:end, with no spaces or commas inside a number.";
                return Err(refuse_line(line, format!("has {} numbers, which is too many here. {mend}", bounds.len())));
            }
        }
        Ok(())
    }

    fn headed_row(&mut self, header: &Header, row: &Row) -> Result<()> {
        let cells = header.cells(row).ok_or_else(|| {
            let mend = "Put a cell that holds the separator in quotes.";
            refuse_line(row.line, format!("has more cells than the header on line {}. {mend}", header.line))
        })?;
        let cell = |column| {
            header.find(column).map(|(at, name)| (cells[at].as_str(), at + 1, name.radix.unwrap_or(self.radix)))
        };
        let filled = |column| cell(column).filter(|cell| !cell.0.is_empty());
        let numbers = |column, count: usize| {
            let Some((text, at, radix)) = filled(column) else { return Ok(None) };
            // The cell shows that its digits belong together.
            let text = if count == 1 { text.replace([' ', ','], "") } else { text.to_owned() };
            let radix = if column == Column::Bits { 10 } else { radix };
            let bounds = bound::all(&text, radix).filter(|bounds| bounds.len() == count);
            let place = format!("{}, column {at},", line_place(row.line));
            bounds.map(Some).ok_or_else(|| Error::invalid(place, bound::fault(&text, radix)))
        };
        let ends = match (numbers(Column::Start, 1)?, numbers(Column::End, 1)?) {
            (Some(start), Some(end)) => Some([start, end].concat()),
            (None, None) if filled(Column::Range).is_some() => numbers(Column::Range, 2)?,
            (None, None) => numbers(Column::Bits, 1)?.map(|bits| {
                let bits = u32::try_from(&bits[0].value).unwrap_or(0);
                bound::all(&format!("2^{}:2^{bits}-1", bits.wrapping_sub(1)), 10).unwrap_or_default()
            }),
            _ => return Err(refuse_line(row.line, "has only one end of its range. Fill in the other.")),
        };
        let ends = ends.map(|ends| {
            <[Bound; 2]>::try_from(ends)
                .map_err(|_| refuse_line(row.line, "has no such number of bits. Give 1 to 161."))
        });
        let radix = filled(Column::Start).or(filled(Column::Range)).map_or(10, |cell| cell.2);
        let stride = numbers(Column::Stride, 1)?.and_then(|mut stride| stride.pop());
        if stride.is_some() && ends.is_none() {
            return Err(refuse_line(row.line, "has a stride and no range. Add its start and end."));
        }
        let range = ends.transpose()?.map(|ends| Written { stride, ..Written::on_line(ends, row.line, radix) });
        let (key, label) = (cell(Column::Key).map_or("", |cell| cell.0), cell(Column::Label).map_or("", |cell| cell.0));
        // A label that is not in quotes may hold a #.
        let is_last = header.find(Column::Label).is_some_and(|(at, _)| at + 1 >= row.cells.len());
        if !row.comment.is_empty() && !is_last && row.cells.len() < cells.len() {
            return Err(refuse_line(
                row.line,
                "has a # that hides some of its cells. Put the cell that holds it in quotes.",
            ));
        }
        let gap = &row.text[row.text.trim_end().len()..];
        let label = if is_last { [label, gap, row.comment].concat() } else { label.to_owned() };
        self.key(row.line, key.trim_matches(is_gap), trim(&label).to_owned(), range)
    }

    fn key(&mut self, line: usize, key: &str, label: String, own: Option<Written>) -> Result<()> {
        self.expect_nothing_loose()?;
        let key = parse_public_key(&line_place(line), key)?;
        let is_plain = |job: &Job| job.range.is_none();
        if let Some(range) = self.range.take() {
            self.block = Some(range.ends[0].1);
            self.jobs.push(range.job()?);
        }
        let at = match (own, self.block) {
            (Some(_), Some(block)) => {
                let mend = "Remove one of them, or put # in front of a label.";
                return Err(refuse_line(line, format!("has a range of its own, below that of line {block}. {mend}")));
            }
            (Some(own), None) => {
                let job = own.job()?;
                let KeyRange { start, end, stride } = job.range.clone().expect("it has one");
                *self.by_range.entry([start, end, stride]).or_insert_with(|| {
                    self.jobs.push(job);
                    self.jobs.len() - 1
                })
            }
            (None, None) if !self.jobs.last().is_some_and(is_plain) => {
                self.jobs.push(Job::default());
                self.jobs.len() - 1
            }
            (None, _) => self.jobs.len() - 1,
        };
        let job = &mut self.jobs[at];
        if job.keys.len() == MAX_KEYS {
            return Err(Error::limit(
                line_place(line),
                format!("is past the limit of {MAX_KEYS} keys. Split the file."),
            ));
        }
        job.keys.push((key, label));
        job.lines.push(line);
        let mut ends = [self.jobs.first(), self.jobs.last()].into_iter().flatten();
        match ends.find(|job| is_plain(job)).filter(|_| self.jobs.len() > 1) {
            Some(plain) => {
                Err(refuse_line(plain.lines[0], "has a key with no range, though other keys have one. Add its range."))
            }
            None => Ok(()),
        }
    }

    fn expect_nothing_loose(&mut self) -> Result<()> {
        if let Some((start, line)) = &self.start {
            // Below a key, a short line is most likely another key that is cut off.
            let as_key = parse_public_key(&line_place(*line), &start.text).err();
            let is_key = lookalike(&start.text).is_some() || !self.jobs.is_empty() && start.text.starts_with('0');
            return Err(as_key.filter(|_| is_key).unwrap_or_else(|| refuse_line(*line, NO_END)));
        }
        self.stray.take().map_or(Ok(()), Err)
    }
}

/// Bounds of plain digits are in `radix`.
pub fn parse(text: &str, radix: u32) -> Result<JobFile> {
    let table = Table::new(text, MAX_BYTES)?;
    let is_result = table.rows().all(|row| row.is_ok_and(|row| line::is_result(&row)));
    let notes = encoding_note(text).into_iter().collect();
    let mut reading = Reading { radix, is_result, notes, ..Reading::default() };
    table.rows().try_for_each(|row| reading.row(&row?))?;
    reading.expect_nothing_loose()?;
    if let Some(range) = &reading.range {
        range.job()?;
        if !reading.jobs.is_empty() || lookalike(&range.ends[0].0.text).is_some() {
            return Err(range.refuse(range.ends[1].1, NO_KEY));
        }
    }
    if reading.jobs.is_empty() {
        let problem = "has no public key. Give start, end, and then one public key a line, in hex.";
        return Err(Error::invalid("text", problem));
    }
    Ok(JobFile { jobs: reading.jobs, notes: reading.notes })
}

/// A range that is written in one piece, such as `20000000:3fffffff`.
pub fn parse_range(text: &str, radix: u32) -> Result<KeyRange> {
    match bound::all(text, radix).as_deref() {
        Some([start, end]) => KeyRange::new(start.value.clone(), end.value.clone(), 1u8.into())
            .map_err(|error| Error::invalid("text", format!("is a bad range: {error}")).with_code(error.code)),
        Some(_) => Err(Error::invalid("text", "does not hold two numbers. Write the range as start:end.")),
        None => Err(Error::invalid("text", bound::fault(text, radix))),
    }
}
