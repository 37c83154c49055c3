//! Lists of whole numbers, and rows of them.

use num_bigint::{BigInt, BigUint, Sign};

use super::table::{Row, Table, encoding_note};
use super::{Listing, is_blank, is_gap, is_letter, is_prose, is_quote, plain_name, refuse_line, trim, without_0x};
use crate::error::{Error, Result};
use crate::run::memory;

const MAX_BYTES: usize = 256 << 20;
const MAX_DIGITS: usize = 4096;
const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];
/// What may stand between the thousands of a number.
const GROUP_MARKS: [char; 6] = [',', '\'', '’', '\u{a0}', '\u{202f}', '\u{2009}'];
const THOUSANDS: &str = "may hold one number with a thousands separator, or several numbers. Leave separators out of \
                         a number, or put a comma and a space between elements.";

fn is_bracket(c: char) -> bool {
    OPENING.contains(&c) || CLOSING.contains(&c)
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` is like `7,654,321`, with `mark` for its commas.
fn is_grouped(text: &str, mark: char) -> bool {
    let Some((first, rest)) = text.trim_start_matches('-').split_once(mark) else { return false };
    let is_lead = is_decimal(first) && first.len() <= 3 && !first.starts_with('0');
    is_lead && rest.split(mark).all(|group| group.len() == 3 && is_decimal(group))
}

/// Whether `text` has something like `1,000`, which nobody means as 1 and 0.
fn has_padded_group(text: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric();
    text.match_indices([',', ' ']).any(|(at, _)| {
        let after =
            text[at + 1..].split(|c| !is_part(c)).next().filter(|after| after.len() == 3 && after.starts_with('0'));
        let is_lead = |before: &str| is_decimal(before) && before.len() <= 3 && !before.starts_with('0');
        after.is_some_and(is_decimal) && text[..at].rsplit(|c| !is_part(c)).next().is_some_and(is_lead)
    })
}

fn integer(word: &str) -> Option<BigInt> {
    let (sign, word) = match word.strip_prefix(['-', '−']) {
        Some(word) => (Sign::Minus, word),
        None => (Sign::Plus, word.strip_prefix('+').unwrap_or(word)),
    };
    let word = word.strip_suffix(['n', 'N']).unwrap_or(word);
    let (digits, radix) = without_0x(word).map_or((word, 10), |digits| (digits, 16));
    let is_plain = digits.len() <= MAX_DIGITS && digits.chars().all(|c| c.is_digit(radix) || c == '_');
    Some(BigInt::from_biguint(sign, is_plain.then(|| BigUint::parse_bytes(digits.as_bytes(), radix))??))
}

/// Whether a row above the data is a title or a header.
fn is_heading(row: &Row) -> bool {
    let words = || row.cells.iter().flat_map(|cell| cell.split(is_gap)).filter(|word| !word.is_empty());
    let is_name = |word: &str| is_prose(word) || word.starts_with(is_letter) && word.len() <= 2 && word != "ff";
    let numbers = || words().filter(|word| integer(word.trim_matches(is_bracket)).is_some()).count();
    words().find(|&word| word != "#").is_some_and(|word| is_name(word) && word != "NaN" && word != "NA")
        && numbers() < words().filter(|word| is_name(word)).count()
}

/// What the whole text shows about how to read its rows.
#[derive(Default)]
struct Nesting {
    /// The rows above the data.
    skipped: usize,
    /// The leading columns that hold no data.
    margin: usize,
    /// The cells of the widest row that ends in a number.
    width: usize,
    has_brackets: bool,
    /// Whether some number has two commas in it, so that commas are no decimal marks.
    has_millions: bool,
}

struct Reading {
    shape: Nesting,
    separator: u8,
    is_flat: bool,
    list: Listing<BigInt>,
    /// The first value and the line of each row.
    rows: Vec<(usize, usize)>,
    /// The same for each innermost pair of brackets, and the values that those hold in all.
    groups: Vec<(usize, usize)>,
    grouped: usize,
    /// Each open bracket's kind, line and first value, and whether it is the innermost so far.
    open: Vec<(usize, usize, usize, bool)>,
}

/// Looks over the table, and takes commas for parts of numbers if it shows that they are.
fn survey(table: &mut Table, header: Option<bool>, is_flat: bool, notes: &mut Vec<String>) -> Result<Nesting> {
    let (mut shape, mut headings) = (Nesting { margin: usize::MAX, ..Nesting::default() }, Vec::new());
    let (mut rows, mut words, mut commas, mut grouped) = (0, 0, 0, None);
    let (mut are_separators, mut has_short_lead) = (table.separator != b',', false);
    for row in table.rows() {
        let row = row?;
        if rows == 0 && (header != Some(false) && is_heading(&row) || header == Some(true) && headings.is_empty()) {
            notes.push(format!("Line {} is skipped as a title or header.", row.line));
            headings.push(row);
            continue;
        }
        rows += 1;
        shape.has_brackets |= row.text.contains(is_bracket);
        shape.margin = shape.margin.min(row.cells.iter().take_while(|cell| cell.is_empty()).count());
        shape.width = shape.width.max(row.cells.last().filter(|cell| !cell.is_empty()).map_or(0, |_| row.cells.len()));
        shape.has_millions |= row.cells.iter().any(|cell| cell.len() > 7 && is_grouped(cell, ','));
        for word in row.text.split(is_blank).map(|word| word.trim_end_matches(',')).filter(|word| !word.is_empty()) {
            words += 1;
            has_short_lead |= word.split(',').next().is_some_and(|lead| lead.len() < 3 || lead == word);
            if is_grouped(word, ',') {
                (commas, grouped) = (commas + word.matches(',').count(), grouped.or(Some(row.line)));
            } else {
                are_separators |= word.contains(',');
            }
        }
    }
    if rows == 0 && header.is_none() {
        (headings, *notes) = (Vec::new(), Vec::new());
    }
    (shape.skipped, shape.margin) = (headings.len(), if rows > 1 { shape.margin } else { 0 });
    let names = headings.last().map_or(&[][..], |header| &header.cells);
    let has_columns = names.len() > 1 && names.len() == shape.width;
    let is_index = |name: &String| ["", "index", "unnamed0", "no", "row", "id"].contains(&plain_name(name).as_str());
    if has_columns && names.get(shape.margin).is_some_and(is_index) {
        notes.push("The first column is skipped, as the numbers of the rows.".into());
        shape.margin += 1;
    }
    if let Some(line) = grouped.filter(|_| !are_separators && !has_columns && !shape.has_brackets) {
        if !(has_short_lead && commas > 1 && words > if is_flat { 1 } else { rows }) {
            return Err(refuse_line(line, THOUSANDS));
        }
        notes.push("Commas inside a number are read as thousands separators.".into());
        (table.separator, shape.width) = (b'\t', 0);
    }
    Ok(shape)
}

impl Reading {
    fn new(text: &str, header: Option<bool>, is_flat: bool) -> Result<Reading> {
        let (mut table, mut notes) = (Table::new(text, MAX_BYTES)?, Vec::new());
        let shape = survey(&mut table, header, is_flat, &mut notes)?;
        let (skipped, list) = (shape.skipped, Listing::new(encoding_note(text).into_iter().chain(notes).collect()));
        let (separator, rows, groups, open) = (table.separator, Vec::new(), Vec::new(), Vec::new());
        let mut reading = Reading { shape, separator, is_flat, list, rows, groups, grouped: 0, open };
        table.rows().skip(skipped).try_for_each(|row| reading.row(&row?))?;
        if let Some(&(_, line, ..)) = reading.open.last() {
            return Err(refuse_line(line, "opens a bracket that is never closed. Check that the list is whole."));
        }
        // pandas heads its columns 0, 1, 2 and so on.
        let first_row = reading.rows.get(1).filter(|_| skipped == 0 && !reading.shape.has_brackets);
        let counts_up = |&(end, _): &(usize, usize)| (0..end).all(|at| reading.list.values[at] == at.into());
        reading.list.may_have_header = first_row.is_some_and(counts_up);
        Ok(reading)
    }

    fn refuse_element(&self, line: usize, problem: &str) -> Error {
        let rows =
            if self.open.is_empty() { self.rows.last().map(|row| row.0) } else { self.open.last().map(|at| at.2) };
        let index = self.list.values.len() - rows.filter(|_| !self.is_flat).unwrap_or(0);
        Error::invalid(format!("text line {line}, element {index},"), problem)
    }

    fn empty_cell(&self, line: usize, column: usize) -> Error {
        let is_corner = column == 0 && self.rows.len() == 1;
        let mend = if is_corner { "If the row is a header, skip it." } else { "Fill it, or remove it." };
        refuse_line(line, format!("has an empty cell in column {}. {mend}", column + 1))
    }

    fn row(&mut self, row: &Row) -> Result<()> {
        memory::grow(&mut self.rows, 1)?;
        self.rows.push((self.list.values.len(), row.line));
        let repeats = |inside: &str| {
            inside.split_once(']').is_some_and(|(inside, _)| {
                inside
                    .split_once(';')
                    .is_some_and(|(value, count)| [value, count].iter().all(|at| integer(trim(at)).is_some()))
            })
        };
        if row.text.split('[').skip(1).any(repeats) {
            let problem =
                "has [a; n], which may be two elements, or n copies of one. Write the elements out with commas.";
            return Err(refuse_line(row.line, problem));
        }
        if self.separator == b',' && !row.text.contains('"') && has_padded_group(row.text) {
            return Err(refuse_line(row.line, THOUSANDS));
        }
        // Source code ends its lines in commas, and a spreadsheet fills its short rows up with them.
        let filled = row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(1, |last| last + 1);
        let is_gapped = self.is_flat && !self.shape.has_brackets && row.cells.len() == self.shape.width;
        let end = if is_gapped && !row.text.contains(' ') { row.cells.len() } else { filled };
        for (column, cell) in row.cells.iter().enumerate().take(end).skip(self.shape.margin) {
            if cell.chars().all(is_gap) && (column > 0 || self.open.is_empty()) {
                return Err(self.empty_cell(row.line, column));
            }
            let mut parts = cell.split([',', ';']).skip(1).collect::<Vec<_>>();
            parts.pop();
            if parts.iter().any(|part| trim(part).is_empty()) {
                return Err(self.empty_cell(row.line, column));
            }
            // Between separators, a space groups thousands as a comma does.
            let is_spaced = self.separator != b',' && row.cells.len() > 1 && is_grouped(cell, ' ');
            self.cell(&if is_spaced { cell.replace(' ', "") } else { cell.clone() }, row.line)?;
        }
        Ok(())
    }

    fn cell(&mut self, cell: &str, line: usize) -> Result<()> {
        for piece in cell.split_inclusive(|c| is_bracket(c) || c == ';' || c.is_ascii_whitespace()) {
            let phrase = piece.trim_end_matches(is_bracket).trim_matches(is_gap);
            match GROUP_MARKS.into_iter().find(|&mark| is_grouped(phrase, mark)) {
                // Where semicolons part the cells, the comma is usually the decimal mark.
                Some(',') if self.separator == b';' && !self.shape.has_millions => {
                    let problem = "may be a fraction, or have a thousands separator. Write it without its comma.";
                    return Err(self.refuse_element(line, problem));
                }
                Some(mark) => self.word(&phrase.replace(mark, ""), line)?,
                None if phrase
                    .split_once(',')
                    .is_some_and(|(whole, part)| integer(whole).is_some() && is_decimal(part))
                    && phrase == cell.trim_matches(is_quote) =>
                {
                    return Err(self.refuse_element(line, "is a fraction. Give whole numbers."));
                }
                None => {
                    phrase.split(is_gap).filter(|word| !word.is_empty()).try_for_each(|word| self.word(word, line))?
                }
            }
            if let Some(bracket) = piece.chars().next_back().filter(|&c| is_bracket(c)) {
                self.bracket(bracket, line)?;
            }
        }
        Ok(())
    }

    fn word(&mut self, word: &str, line: usize) -> Result<()> {
        let Some(value) = integer(word) else {
            let mend = if word.contains("E+") {
                "A spreadsheet has rounded it: format the column as text, and enter it again."
            } else if word.contains('.') {
                "Fractions, exponents and points between thousands are not read."
            } else {
                "Write it in decimal, or in hex after 0x."
            };
            return Err(self.refuse_element(line, &format!("is not a whole number. {mend}")));
        };
        self.list.push(value, line)
    }

    fn bracket(&mut self, bracket: char, line: usize) -> Result<()> {
        let count = self.list.values.len();
        if let Some(kind) = OPENING.iter().position(|&opening| opening == bracket) {
            self.open.last_mut().into_iter().for_each(|outer| outer.3 = false);
            memory::grow(&mut self.open, 1)?;
            self.open.push((kind, line, count, true));
            return Ok(());
        }
        let Some((_, line, first, is_innermost)) = self.open.pop().filter(|open| CLOSING[open.0] == bracket) else {
            return Err(refuse_line(line, format!("has {bracket:?}, which closes no bracket of its kind.")));
        };
        if is_innermost {
            memory::grow(&mut self.groups, 1)?;
            self.groups.push((first, line));
            self.grouped += count - first;
        }
        Ok(())
    }
}

/// All the numbers, row after row. `header` says whether the first row is one, if that is known.
pub fn read(text: &str, header: Option<bool>) -> Result<Listing<BigInt>> {
    Reading::new(text, header, true).map(|reading| reading.list)
}

/// One row for each innermost pair of brackets if no number is outside them, or else one for each line.
pub fn read_rows(text: &str, header: Option<bool>) -> Result<Listing<Vec<BigInt>>> {
    let Reading { list, rows, groups, grouped, .. } = Reading::new(text, header, false)?;
    let (count, mut values) = (list.values.len(), list.values.into_iter());
    let starts = if !groups.is_empty() && grouped == count { groups } else { rows };
    let mut rows = Listing { may_have_header: list.may_have_header, ..Listing::new(list.notes) };
    for (at, &(first, line)) in starts.iter().enumerate() {
        let end = starts.get(at + 1).map_or(count, |next| next.0);
        rows.push(values.by_ref().take(end - first).collect(), line)?;
    }
    Ok(rows)
}
