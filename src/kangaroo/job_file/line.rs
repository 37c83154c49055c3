//! What one row of a job file says, where no header tells.

use super::header::{Column, Name};
use crate::curve::public_key::{is_key_sized, is_secret_shaped, lookalike, parse_public_key};
use crate::error::Result;
use crate::text::bound::{self, Bound};
use crate::text::table::Row;
use crate::text::{is_blank, is_gap, is_letter_or_digit, is_prose, plain_name, refuse_line, without_0x};

/// What the page writes in place of a private key that it has not found.
const STATUSES: [&str; 2] = ["not-found", "open"];
/// A number of this many digits is no count, year or row number.
const LONG: usize = 6;

fn parts(c: char) -> bool {
    is_gap(c) || c == '|'
}

/// Each word of `text`, after its offset.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let offset = move |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
    text.split(parts).filter(|word| !word.is_empty()).map(move |word| (offset(word), word))
}

fn is_label_word(word: &str) -> bool {
    is_prose(word) && !word.eq_ignore_ascii_case("to") && lookalike(word).is_none()
}

/// `text` up to its first word of prose, and from there on.
fn split_prose(text: &str) -> (&str, &str) {
    text.split_at(words(text).find(|(_, word)| is_label_word(word)).map_or(text.len(), |(at, _)| at))
}

fn is_long_number(word: &str) -> bool {
    let is_long = |bound: &Bound| bound.text.len() >= LONG || bound.text.contains('^');
    word.contains(|c: char| c.is_ascii_digit()) && bound::all(word, 16).is_some_and(|bounds| bounds.iter().any(is_long))
        || word.len() > LONG && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// What the row's first word that is mistaken for a public key looks like.
pub fn mistake(text: &str) -> Option<String> {
    words(text).filter(|(_, word)| word.len() > 20).find_map(|(_, word)| lookalike(word))
}

pub fn first_word<'a>(row: &Row<'a>) -> &'a str {
    words(row.text).next().map_or("", |(_, word)| word)
}

/// Whether the row is words for people, or a rule under them.
pub fn is_title(row: &Row) -> bool {
    let is_data = |word: &str| word.len() > 24 && !word.contains(['/', '_', '-']) || is_long_number(word);
    let first = words(row.text).map(|(_, word)| word).find(|word| word.contains(is_letter_or_digit));
    first.is_none_or(|first| is_prose(first) || first.len() == 1 && words(row.text).any(|(_, word)| is_prose(word)))
        && !words(row.text).any(|(_, word)| is_data(word))
}

/// The numbers on a line without a key, and the name in front of them.
pub fn bounds(row: &Row, radix: u32) -> Result<Option<(Vec<Bound>, Name, u32)>> {
    let text = row.text.trim_matches(parts);
    let ends = text[..text.floor_char_boundary(32)].char_indices().filter(|&(_, c)| parts(c) || c == ':' || c == '=');
    let mut names = ends.map(|(at, c)| (Name::of(&text[..at]), &text[at + c.len_utf8()..]));
    let is_bound = |name: &Name| matches!(name.column, Column::Start | Column::End | Column::Range | Column::Stride);
    let (name, text) = names.rfind(|(name, _)| is_bound(name)).unwrap_or((Name::of(""), text));
    let (numbers, label) = split_prose(text.trim_start_matches(|c| parts(c) || c == ':' || c == '='));
    let radix = name.radix.unwrap_or(radix);
    let numbers = numbers.trim_end_matches(|c| parts(c) || c == '-');
    let Some(bounds) = bound::all(numbers, radix).filter(|bounds| !bounds.is_empty()) else { return Ok(None) };
    let length = bounds[0].text.len();
    let is_number = |word: &str| bound::all(word, 16).is_some() && word.len() >= length.max(3) || is_long_number(word);
    if words(label).any(|(_, word)| is_number(word.trim_matches(['(', ')']))) {
        return Err(refuse_line(row.line, "has a number in the label of a bound. Remove it, or put # in front of it."));
    }
    if radix == 16 && words(label).any(|(_, word)| ["dec", "decimal"].contains(&plain_name(word).as_str())) {
        return Err(refuse_line(row.line, "is marked as decimal, and bounds are read as hex. Choose decimal."));
    }
    Ok(Some((bounds, name, radix)))
}

/// Whether the row is as the page writes its results: a key, the private key or a status, and a label.
pub fn is_result(row: &Row) -> bool {
    let mut words = row.text.splitn(4, ' ');
    let is_private = |word: &str| word.len() == 64 && is_secret_shaped(word);
    words.next().is_some_and(|key| key.len() == 66 && is_key_sized(key))
        && words.next().is_some_and(|word| STATUSES.contains(&word) || is_private(word))
        && !words.next().is_some_and(is_private)
}

/// A row that holds a public key.
pub struct KeyLine<'a> {
    pub key: &'a str,
    pub label: String,
    pub bounds: Option<[Bound; 2]>,
    pub has_row_number: bool,
    pub has_secret: bool,
}

fn tidy(label: &str) -> &str {
    let label = label.trim_start_matches(|c| matches!(c, '#' | '|' | ',' | ';' | '"' | '\'') || is_blank(c));
    label.trim_end_matches(|c| matches!(c, '|' | ',' | ';' | '"') || is_blank(c))
}

/// What stands on one side of the key: its numbers, and its words.
fn side(text: &str, cells: Option<&[String]>) -> (String, String) {
    let Some(cells) = cells else {
        let (numbers, prose) = split_prose(text);
        return (numbers.into(), tidy(prose).into());
    };
    let cells = cells.iter().map(String::as_str).filter(|cell| !cell.is_empty());
    let is_numeric = |cell: &&str| {
        words(cell).all(|(_, word)| !is_label_word(word) && (is_long_number(word) || lookalike(word).is_none()))
    };
    let (numbers, prose): (Vec<_>, Vec<_>) = cells.partition(is_numeric);
    (numbers.join(" "), prose.join(" "))
}

/// The two ends, if `bounds` are more than small numbers that a label may hold.
fn as_range(bounds: &[Bound]) -> Option<[Bound; 2]> {
    let [start, end] = bounds else { return None };
    let is_marked = |bound: &Bound| without_0x(&bound.text).is_some() || bound.text.contains('^');
    let has_digit = start.text.contains(|c: char| c.is_ascii_digit());
    let is_range = is_marked(end)
        || end.text.len() >= LONG
        || has_digit && (end.text.len() > 2 || end.has_bare_letters()) && start.value <= end.value;
    is_range.then(|| [start.clone(), end.clone()])
}

impl<'a> KeyLine<'a> {
    /// `is_result` says that the whole file is the page's results.
    pub fn of(row: &Row<'a>, radix: u32, is_result: bool) -> Result<Option<KeyLine<'a>>> {
        let Some((at, key)) = words(row.text).find(|(_, word)| is_key_sized(word)) else { return Ok(None) };
        let (before, after) = (&row.text[..at], &row.text[at + key.len()..]);
        let mut line = KeyLine { key, label: String::new(), bounds: None, has_row_number: false, has_secret: false };
        if is_result {
            let (outcome, label) = after[1..].split_once(' ').unwrap_or((&after[1..], ""));
            (line.label, line.has_secret) = ([label, row.comment].concat(), !STATUSES.contains(&outcome));
            return Ok(Some(line));
        }
        let cell = row.cells.iter().position(|cell| cell.trim_matches(is_gap) == key).filter(|_| row.cells.len() > 1);
        let cells = [cell.map(|at| &row.cells[..at]), cell.map(|at| &row.cells[at + 1..])];
        let refuse = |problem: &str| Err(refuse_line(row.line, problem));
        let mut label = Vec::new();
        for (is_after, text, cells) in [(false, before, cells[0]), (true, after, cells[1])] {
            let (numbers, prose) = side(text, cells);
            let mut bounds = bound::all(&numbers, radix);
            let number = words(&numbers).next().map_or("", |(_, word)| word);
            let is_row_number = number.len() <= LONG && number.trim_end_matches(['.', ')', ':']).parse::<u32>().is_ok();
            if !is_after && is_row_number && bounds.as_ref().is_none_or(|bounds| bounds.len() != 2) {
                bounds = bound::all(numbers.split_once(number).map_or("", |(_, rest)| rest), radix);
                line.has_row_number = true;
            }
            let range = bounds.as_deref().and_then(as_range);
            let long = |text: &str| words(text).filter(|(_, word)| is_long_number(word)).count();
            let secret = words(text).next().filter(|(_, word)| range.is_none() && is_secret_shaped(word));
            if let Some((at, secret)) = secret.filter(|_| long(text) <= 1) {
                line.has_secret = true;
                label.push(tidy(&text[at + secret.len()..]).to_owned());
            } else if range.is_some() && line.bounds.is_none() {
                line.bounds = range;
                label.push(prose);
            } else if bounds.is_none() && long(&numbers) > 0 && words(&numbers).count() > 1 {
                return refuse(&bound::fault(&numbers, radix));
            } else if range.is_some() || long(text) > usize::from(is_after) {
                return refuse(
                    "has numbers beside its key that are no start and end. Add a header that names the columns, or put # in front of a label.",
                );
            } else if line.has_row_number && !is_after && bounds.is_some_and(|bounds| bounds.is_empty()) {
                label.push(prose);
            } else {
                let filled: Vec<&String> = cells.into_iter().flatten().filter(|cell| !cell.is_empty()).collect();
                let is_quoted_cell = filled.len() == 1 && text.contains('"') && !filled[0].starts_with('"');
                label.push(if is_quoted_cell { filled[0].clone() } else { tidy(text).into() });
            }
        }
        label.retain(|part| !part.is_empty());
        let comment = row.comment.strip_prefix("//").unwrap_or(row.comment);
        line.label = match (label.join(" "), tidy(comment)) {
            (label, "") => label,
            (label, comment) if label.is_empty() => comment.into(),
            (label, _) => format!("{label}{}{}", &row.text[row.text.trim_end().len()..], row.comment.trim_end()),
        };
        if words(&line.label).any(|(_, word)| word.len() >= 66 && parse_public_key("", word).is_ok()) {
            return refuse("has a public key after its first field. Start a line with each key.");
        }
        Ok(Some(line))
    }
}
