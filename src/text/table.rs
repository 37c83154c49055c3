//! The one reader of rows and cells. It knows line ends, separators, quotes and comments, and nothing of their meaning.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::{is_blank, trim};
use crate::error::{Error, Result};
use crate::run::memory;

/// Of those that part equally many lines, the first is taken.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// The lines that decide the separator.
const SAMPLE: usize = 1000;
/// The most lines of one quoted cell.
const CELL_LINES: usize = 32;
/// What a spreadsheet leaves in a broken cell. It is no comment.
const BROKEN_CELLS: [&str; 6] = ["#N/A", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#DIV/0!"];

pub struct Row<'a> {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// As it is written, up to its comment.
    pub text: &'a str,
    /// The rest, from its `#` or `//` on.
    pub comment: &'a str,
    /// Without their quotes and the space around them.
    pub cells: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Table<'a> {
    text: &'a str,
    first_line: usize,
    pub separator: u8,
}

/// The first line, and what follows its end.
fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
    (line, rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default())
}

/// The bytes of `text` that are not between double quotes, with their offsets.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut is_quoted, mut quotes_left) = (false, text.matches('"').count());
    text.bytes().enumerate().filter(move |&(_, byte)| {
        if byte == b'"' {
            quotes_left -= 1;
            is_quoted = !is_quoted && quotes_left > 0;
        }
        !is_quoted
    })
}

/// A line's data and its comment.
fn split_comment(line: &str) -> (&str, &str) {
    let starts_comment = |&(at, byte): &(usize, u8)| match byte {
        // `#` by itself heads a column of row numbers.
        b'#' if at == 0 && line[1..].starts_with([',', ';']) => false,
        b'#' => !BROKEN_CELLS.iter().any(|broken| line[at..].starts_with(broken)),
        b'/' => line[at..].starts_with("//") && line[..at].chars().next_back().is_none_or(is_blank),
        _ => false,
    };
    line.split_at(unquoted(line).find(starts_comment).map_or(line.len(), |(at, _)| at))
}

/// The note for a text in which a decoder has replaced bytes.
pub fn encoding_note(text: &str) -> Option<String> {
    let note = "The file is not UTF-8, so some letters show as \u{fffd}. Keys and numbers are not affected.";
    text.contains('\u{fffd}').then(|| note.into())
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str, most_bytes: usize) -> Result<Table<'a>> {
        if text.len() > most_bytes {
            return Err(Error::limit("text", format!("is longer than {} MiB. Split the file.", most_bytes >> 20)));
        }
        if text.contains('\0') {
            let problem = "holds zero bytes, as UTF-16 and binary files do. Save it as UTF-8 text.";
            return Err(Error::invalid("text", problem));
        }
        let text = text.trim_start_matches('\u{feff}');
        let (first, rest) = split_line(text);
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] = *first.trim_matches('"').as_bytes() {
            return Ok(Table { text: rest, first_line: 2, separator });
        }
        let lines = text.split(['\r', '\n']).map(|line| trim(split_comment(line).0)).filter(|line| !line.is_empty());
        let lines: Vec<&str> = lines.take(SAMPLE).collect();
        let parted = |&separator: &u8| lines.iter().filter(|line| unquoted(line).any(|at| at.1 == separator)).count();
        let separator = SEPARATORS.into_iter().rev().filter(|separator| parted(separator) > 0).max_by_key(parted);
        Ok(Table { text, first_line: 1, separator: separator.unwrap_or(b',') })
    }

    /// Every row that holds something other than a Markdown fence.
    pub fn rows(self) -> impl Iterator<Item = Result<Row<'a>>> {
        let (mut rest, mut next_line) = (self.text, self.first_line);
        let mut reader = ReaderBuilder::new().delimiter(self.separator).build();
        std::iter::from_fn(move || {
            while !rest.is_empty() {
                let (line, (record, lines, after)) = (next_line, self.split_record(rest));
                (rest, next_line) = (after, line + lines);
                let (text, comment) = split_comment(record);
                let is_fence = text
                    .strip_prefix("```")
                    .is_some_and(|language| trim(language).bytes().all(|byte| byte.is_ascii_lowercase()));
                if !is_fence && text.contains(|c| !is_blank(c) && c != char::from(self.separator)) {
                    return Some(cells(&mut reader, text).map(|cells| Row { line, text, comment, cells }));
                }
            }
            None
        })
    }

    /// The first record, its number of lines, and the rest. A quote that no later line closes as CSV does is only a
    /// character, so that it swallows no row.
    fn split_record(self, text: &'a str) -> (&'a str, usize, &'a str) {
        let (first, after_first) = split_line(text);
        let (separator, is_odd) = (char::from(self.separator), |line: &str| line.matches('"').count() % 2 == 1);
        let data = split_comment(first).0;
        if is_odd(data) && (data.starts_with('"') || data.contains(&format!("{separator}\""))) {
            let mut rest = after_first;
            for lines in 2..=CELL_LINES {
                let (line, after) = split_line(rest);
                if is_odd(line) {
                    let bare = line.replace("\"\"", "");
                    let tail = bare.split_once('"').map_or("", |(_, tail)| tail);
                    if tail.is_empty() || tail.starts_with(separator) {
                        return (&text[..text.len() - rest.len() + line.len()], lines, after);
                    }
                    break;
                }
                rest = after;
            }
        }
        (first, 1, after_first)
    }
}

fn cells(reader: &mut Reader, record: &str) -> Result<Vec<String>> {
    if record.len() > 1 << 16 {
        memory::expect_room(record.len().saturating_mul(24))?;
    }
    reader.reset();
    let (mut input, mut cells) = (record.as_bytes(), Vec::new());
    let (mut cell, mut length) = (vec![0; record.len() + 1], 0);
    loop {
        let (result, read, written) = reader.read_field(input, &mut cell[length..]);
        (input, length) = (&input[read..], length + written);
        match result {
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::Field { .. } => {
                cells.push(unguarded(trim(&String::from_utf8_lossy(&cell[..length]))).to_owned());
                length = 0;
            }
            ReadFieldResult::OutputFull | ReadFieldResult::End => return Ok(cells),
        }
    }
}

/// A cell without what keeps a spreadsheet from changing it: `="007"`, or `'` in front of a formula.
fn unguarded(cell: &str) -> &str {
    let formula = cell.strip_prefix('\'').filter(|rest| trim(rest).starts_with(['=', '+', '-', '@']));
    formula.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell)
}
