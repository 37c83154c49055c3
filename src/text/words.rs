//! Lists of words, such as prefixes and digests in hex.

use super::table::{Row, Table, encoding_note};
use super::{Listing, is_gap, is_prose, plain_name, refuse_line};
use crate::error::Result;
use crate::run::memory;

const MAX_BYTES: usize = 128 << 20;
/// A header is among the first this many rows.
const HEAD: usize = 10;

/// Brackets inside a word stay, for whoever reads the word to refuse.
fn words_of(cells: &[String]) -> impl Iterator<Item = &str> {
    let words = cells.iter().flat_map(|cell| cell.split(is_gap));
    words.map(|word| word.trim_matches(['[', ']'])).filter(|word| !word.is_empty())
}

/// Whether each row holds its own number and one word.
fn is_numbered(rows: &[Row]) -> bool {
    let number = |row: &Row| {
        let mut words = words_of(&row.cells);
        let number = words.next()?.trim_end_matches(['.', ')', ':']).parse::<usize>().ok();
        number.filter(|_| words.count() == 1)
    };
    let counts_from = |first| rows.iter().zip(first..).all(|(row, expected)| number(row) == Some(expected));
    rows.len() > 1 && (counts_from(0) || counts_from(1))
}

/// The rows of prose above words that all have a digit near their start, as addresses and hex do.
fn titles(rows: &[Row]) -> usize {
    let is_coded =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) || word.bytes().take(5).any(|b| b == b'1');
    let is_title = |row: &&Row| {
        let mut words = words_of(&row.cells);
        words.next().is_some_and(|word| is_prose(word) && !is_coded(word)) && row.text.trim().contains(' ')
    };
    let count = rows.iter().take_while(is_title).count();
    let is_rest_coded = rows[count..].iter().all(|row| words_of(&row.cells).all(is_coded));
    if count < rows.len() && is_rest_coded { count } else { 0 }
}

/// `header` says whether the first row is one, if that is known. If a header names `column`, only that is read.
pub fn read(text: &str, header: Option<bool>, column: Option<&str>) -> Result<Listing<String>> {
    let mut rows = Vec::new();
    for row in Table::new(text, MAX_BYTES)?.rows() {
        memory::grow(&mut rows, 1)?;
        rows.push(row?);
    }
    let mut list = Listing::new(encoding_note(text).into_iter().collect());
    let name = column.map(plain_name).filter(|_| header != Some(false));
    let is_named = |cell: &String| {
        let cell = plain_name(cell);
        name.as_ref().is_some_and(|name| matches!(cell.strip_prefix(name.as_str()), Some("" | "s" | "es")))
    };
    let named =
        rows.iter().take(HEAD).zip(1..).find_map(|(row, end)| Some((end, row.cells.iter().position(is_named)?)));
    let skipped = match (named, header) {
        (Some((end, _)), _) => end,
        (_, Some(header)) => usize::from(header).min(rows.len()),
        _ => titles(&rows),
    };
    let (head, rows) = rows.split_at(skipped);
    list.notes.extend(head.iter().map(|row| format!("Line {} is skipped as a title or header.", row.line)));
    let named = named.map(|(_, at)| at).filter(|_| head.last().is_some_and(|header| header.cells.len() > 1));
    let is_numbered = named.is_none() && is_numbered(rows);
    if named.is_some() {
        list.notes.push(format!("Only the column {:?} is read.", column.unwrap_or_default()));
    } else if is_numbered {
        list.notes.push("The numbers of the rows are skipped.".into());
    }
    for row in rows {
        let cells = named.map_or(&row.cells[..], |at| row.cells.get(at..=at).unwrap_or_default());
        if let Some(at) = named.filter(|_| words_of(cells).next().is_none()) {
            return Err(refuse_line(
                row.line,
                format!("has nothing in column {}. Fill it, or remove the row.", at + 1),
            ));
        }
        for word in words_of(cells).skip(is_numbered.into()) {
            list.push(word.to_owned(), row.line)?;
        }
    }
    Ok(list)
}
