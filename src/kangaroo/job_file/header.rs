//! The names that people give to columns, and put in front of bounds.

use crate::text::table::Row;
use crate::text::{is_gap, plain_name};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Key,
    Start,
    End,
    Range,
    Stride,
    Bits,
    Label,
    Other,
}

/// Of two names in one header, the earlier here is taken.
const NAMES: [(Column, &[&str]); 7] = [
    (Column::Key, &["publickey", "pubkey", "public", "pub", "pubk", "key", "point", "target"]),
    (Column::Start, &["start", "from", "begin", "min", "minimum", "low", "lower", "lo"]),
    (Column::End, &["end", "to", "stop", "max", "maximum", "high", "upper", "hi"]),
    (Column::Range, &["range", "keyrange", "keyspace", "interval", "privatekeyrange"]),
    (Column::Stride, &["stride", "step"]),
    (Column::Bits, &["bits", "bit", "bitrange"]),
    (Column::Label, &["label", "name", "comment", "note", "description", "title", "puzzle"]),
];

#[derive(Clone, Copy)]
pub struct Name {
    pub column: Column,
    /// The base, if the name says it, as "start (dec)" does.
    pub radix: Option<u32>,
    rank: usize,
}

impl Name {
    pub fn of(text: &str) -> Name {
        let mut name = plain_name(text);
        let mut strip = |word: &str| {
            let rest = name.strip_suffix(word).or(name.strip_prefix(word)).filter(|rest| !rest.is_empty());
            rest.map(str::to_owned).map(|rest| name = rest).is_some()
        };
        let radix = if strip("decimal") || strip("dec") { Some(10) } else { strip("hex").then_some(16) };
        _ = strip("uncompressed") || strip("compressed");
        let find = |name: &str| {
            NAMES.iter().find_map(|(column, names)| Some((*column, names.iter().position(|known| *known == name)?)))
        };
        let bound = ["keyrange", "range", "bound", "key"].iter().find_map(|word| {
            let found = find(name.strip_prefix(word).or(name.strip_suffix(word))?);
            found.filter(|found| matches!(found.0, Column::Start | Column::End))
        });
        let (column, rank) =
            find(&name).or(bound).or_else(|| find(name.strip_suffix('s')?)).unwrap_or((Column::Other, 0));
        Name { column, radix, rank }
    }
}

pub struct Header {
    pub line: usize,
    names: Vec<Name>,
    /// Whether spaces part its columns.
    is_spaced: bool,
}

fn words(row: &Row) -> Vec<String> {
    row.text.split(is_gap).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl Header {
    /// `row`, if it names a column of public keys.
    pub fn of(row: &Row) -> Option<Header> {
        let header = |cells: &[String], is_spaced| {
            let header = Header { line: row.line, names: cells.iter().map(|cell| Name::of(cell)).collect(), is_spaced };
            header.find(Column::Key).map(|_| header)
        };
        // Prose is no header for having "key" in it.
        let spaced = || header(&words(row), true).filter(|header| header.has_range() && header.ignored().is_empty());
        header(&row.cells, false).or_else(spaced)
    }

    /// The place of a column, and its name.
    pub fn find(&self, column: Column) -> Option<(usize, Name)> {
        self.names
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, name)| name.column == column)
            .min_by_key(|(_, name)| name.rank)
    }

    pub fn has_range(&self) -> bool {
        [Column::Start, Column::End, Column::Range, Column::Bits].into_iter().any(|column| self.find(column).is_some())
    }

    /// Whether it says more than a row would show by itself.
    pub fn is_telling(&self) -> bool {
        self.names.len() > 1
    }

    /// The columns that nothing is read from, counted from 1.
    pub fn ignored(&self) -> Vec<usize> {
        let is_read = |at: usize| {
            self.find(self.names[at].column).is_some_and(|(first, name)| first == at && name.column != Column::Other)
        };
        (0..self.names.len()).filter(|&at| !is_read(at)).map(|at| at + 1).collect()
    }

    /// The cells of `row` under this header, unless there are too many. A last label takes what is left over.
    pub fn cells(&self, row: &Row) -> Option<Vec<String>> {
        let mut cells = if self.is_spaced { words(row) } else { row.cells.clone() };
        let width = self.names.len();
        let extra = cells.split_off(width.min(cells.len()));
        cells.resize(width, String::new());
        for extra in extra.iter().filter(|extra| !extra.is_empty()) {
            let label = cells.last_mut().filter(|_| self.is_spaced && self.names[width - 1].column == Column::Label)?;
            *label = format!("{label} {extra}");
        }
        Some(cells)
    }
}
