//! `engine.lists`.

use num_bigint::{BigInt, Sign};
use wasm_bindgen::JsValue;

use super::border::*;
use crate::run::memory;
#[cfg(feature = "zk")]
use crate::text::numbers;
use crate::text::{Listing, words};

/// The text of a file, which may be long.
pub struct FileText(pub String);
reads!(FileText, "string", |arg| {
    let length = wasm_bindgen::JsCast::dyn_ref(&arg.value).map_or(0, js_sys::JsString::length) as usize;
    if length > 1 << 16 {
        memory::expect_room(length.saturating_mul(3))?;
    }
    arg.string().map(FileText)
});

writes!(BigInt, "bigint", |value| {
    let magnitude = write::bigint(value.magnitude());
    if value.sign() == Sign::Minus { -magnitude } else { magnitude }
});

options!(
    pub struct ListOptions {
        /// Whether the first row is a header. If this is left out, rows of words above the data are skipped with a note.
        header: Option<bool>,
    }

    #[extends(list: ListOptions)]
    pub struct WordListOptions {
        /// If a header has a column of this name, only that column is read.
        column: Option<String>,
    }
);

results!(
    #[name = "ParsedList<T>"]
    #[ts = "ParsedList<unknown>"]
    pub struct ParsedList {
        #[ts = "T[]"]
        values: JsValue,
        /// The line of each value, counted from 1.
        lines: Vec<usize>,
        /// What was skipped or assumed, in sentences to show.
        notes: Vec<String>,
        /// The first row is 0, 1, 2 and so on, as pandas heads its columns. It was read as data.
        may_have_header: bool,
    }
);

impl<T: Write> From<Listing<T>> for ParsedList {
    fn from(Listing { values, lines, notes, may_have_header }: Listing<T>) -> ParsedList {
        ParsedList { values: values.write(), lines, notes, may_have_header }
    }
}

pub struct ListsClass;

class!(
    /// Reads lists as people paste them and spreadsheets save them. What is ambiguous is refused by its line.
    #[name = "Lists"]
    impl ListsClass {
        /// Whole numbers, in decimal or in hex after `0x`, row after row.
        ///
        /// @example
        /// engine.lists.numbers("1, 0xff, 3").values; // [1n, 255n, 3n]
        #[cfg(feature = "zk")]
        #[ts = "(text: string, options?: ListOptions): ParsedList<bigint>"]
        fn numbers(&self, text: FileText, options: ListOptions) -> Result<ParsedList> {
            numbers::read(&text.0, options.header).map(ParsedList::from)
        }

        /// Rows of numbers: one in each innermost pair of brackets if no number is outside them, or else one a line.
        #[cfg(feature = "zk")]
        #[ts = "(text: string, options?: ListOptions): ParsedList<bigint[]>"]
        fn rows(&self, text: FileText, options: ListOptions) -> Result<ParsedList> {
            numbers::read_rows(&text.0, options.header).map(ParsedList::from)
        }

        /// Words, such as prefixes or digests in hex.
        ///
        /// @example
        /// const prefix = engine.lists.words("1Ann, 1Ben", { column: "prefix" }).values;
        #[ts = "(text: string, options?: WordListOptions): ParsedList<string>"]
        fn words(&self, text: FileText, options: WordListOptions) -> Result<ParsedList> {
            words::read(&text.0, options.list.header, options.column.as_deref()).map(ParsedList::from)
        }
    }
);
