//! Text as people type it and spreadsheets save it. `docs/inputs.md` has the rules.
//!
//! Whatever is pasted may be a secret, so a message names a line and a cause, and repeats one character at most.

pub mod bound;
pub mod numbers;
pub mod table;
pub mod words;

use crate::error::{Error, Result};
use crate::run::memory;

/// What a list holds, and what was understood on the way.
#[derive(Debug, PartialEq)]
pub struct Listing<T> {
    pub values: Vec<T>,
    /// The line of each value.
    pub lines: Vec<usize>,
    pub notes: Vec<String>,
    /// Whether the first row was read as data, and may be a header all the same.
    pub may_have_header: bool,
}

impl<T> Listing<T> {
    fn new(notes: Vec<String>) -> Listing<T> {
        Listing { values: Vec::new(), lines: Vec::new(), notes, may_have_header: false }
    }

    fn push(&mut self, value: T, line: usize) -> Result<()> {
        memory::grow(&mut self.values, 1)?;
        memory::grow(&mut self.lines, 1)?;
        self.values.push(value);
        self.lines.push(line);
        Ok(())
    }
}

pub fn line_place(line: usize) -> String {
    format!("text line {line}")
}

pub fn refuse_line(line: usize, problem: impl AsRef<str>) -> Error {
    Error::invalid(line_place(line), problem)
}

/// White space, and the marks that copying leaves behind unseen.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{1a}')
}

pub fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`' | '“' | '”' | '‘' | '’')
}

/// Whether `c` parts the words of any list.
pub fn is_gap(c: char) -> bool {
    is_blank(c) || is_quote(c) || matches!(c, ',' | ';')
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_blank)
}

pub fn without_0x(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

/// Hex as people paste it, without its spaces and `0x`.
pub fn bare_hex(text: &str) -> String {
    let text = text.replace(is_blank, "");
    without_0x(&text).unwrap_or(&text).to_owned()
}

/// By the blocks of Unicode that hold the living scripts. Its own table of letters would add 2 kB to each module.
pub fn is_letter(c: char) -> bool {
    let is_script = matches!(c, 'À'..='\u{1fff}' | '\u{3040}'..='\u{d7ff}' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ');
    c.is_ascii_alphabetic() || (is_script && !c.is_numeric() && !matches!(c, '×' | '÷'))
}

pub fn is_letter_or_digit(c: char) -> bool {
    is_letter(c) || c.is_numeric()
}

/// Whether `word` is plainly language, and no number with a slip in it.
pub fn is_prose(word: &str) -> bool {
    let word = word.trim_matches(|c| !is_letter_or_digit(c));
    let (length, past_hex) = (word.chars().count(), word.chars().filter(|&c| is_letter(c) && !c.is_ascii_hexdigit()));
    word.starts_with(is_letter) && (2..25).contains(&length) && 4 * past_hex.count() >= length
}

/// A column's name without its case, spaces and punctuation.
pub fn plain_name(cell: &str) -> String {
    cell.chars().filter(|&c| is_letter_or_digit(c)).map(|c| c.to_ascii_lowercase()).collect()
}
