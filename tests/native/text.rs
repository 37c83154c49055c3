//! Lists of numbers and of words, however they are saved.

use fieldhop::text::{bound, numbers, words};
use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::seeded;

/// One way to save a table.
#[derive(Clone, Debug)]
pub struct Style {
    mark: &'static str,
    pub separator: &'static str,
    quote: &'static str,
    newline: &'static str,
    pub is_upper: bool,
}

pub fn styles() -> impl Strategy<Value = Style> {
    let marks = select(vec!["", "\u{feff}", "# mine\n", "Exported from my sheet\n\n"]);
    let newlines = select(vec!["\n", "\r\n", "\r", "\n\n", " \r\n"]);
    (marks, select(vec![", ", ",", ";", "\t", " ", "|"]), select(vec!["", "\"", "'"]), newlines, any::<bool>())
        .prop_map(|(mark, separator, quote, newline, is_upper)| Style { mark, separator, quote, newline, is_upper })
}

impl Style {
    pub fn save(&self, rows: &[Vec<String>]) -> String {
        let cell = |cell: &String| format!("{0}{cell}{0}", self.quote);
        let row = |row: &Vec<String>| row.iter().map(cell).collect::<Vec<_>>().join(self.separator) + self.newline;
        self.mark.to_owned() + &rows.iter().map(row).collect::<String>()
    }
}

/// Pieces of what readers look for, in any order.
pub fn noise() -> impl Strategy<Value = String> {
    let pieces = "([0-9]{1,4}|[a-f]{1,3}|[,;\t|\n\r \"'#:=.^é\u{a0}\u{feff}\\[\\](){}-]|0x|2\\^|//|sep=|key|start|end|to|bits|prefix){0,30}";
    prop::string::string_regex(pieces).unwrap()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn rows_of_numbers_read_the_same_however_they_are_saved(
        rows in prop::collection::vec(prop::collection::vec(prop_oneof![-99i128..99, any::<i128>()], 1..5), 1..5),
        style in styles(),
        is_hex: bool,
    ) {
        let write = |value: &i128| match (is_hex, if *value < 0 { "-" } else { "" }, value.unsigned_abs()) {
            (true, sign, size) if style.is_upper => format!("{sign}0X{size:X}"),
            (true, sign, size) => format!("{sign}0x{size:x}"),
            _ => value.to_string(),
        };
        let text = style.save(&rows.iter().map(|row| row.iter().map(write).collect()).collect::<Vec<_>>());
        let rows: Vec<Vec<BigInt>> = rows.iter().map(|row| row.iter().map(|&value| value.into()).collect()).collect();
        prop_assert_eq!(numbers::read(&text, None).unwrap().values, rows.concat());
        prop_assert_eq!(numbers::read_rows(&text, None).unwrap().values, rows);
    }

    #[test]
    fn words_read_the_same_however_they_are_saved(
        rows in prop::collection::vec(prop::collection::vec("(1|3|0x|bc1q)[a-zA-Z]{1,6}", 1..4), 1..5),
        style in styles(),
    ) {
        prop_assert_eq!(words::read(&style.save(&rows), None, Some("prefix")).unwrap().values, rows.concat());
    }

    #[test]
    fn a_range_reads_the_same_with_any_link(start: u64, end: u64, link in select(vec![":", "-", "..", "...", " - ", " to ", ",", " ", "…"])) {
        for (text, radix) in [(format!("{start:x}{link}{end:X}"), 16), (format!("{start}{link}{end:#x}"), 10)] {
            let values: Vec<_> = bound::all(&text, radix).unwrap().into_iter().map(|bound| bound.value).collect();
            prop_assert_eq!(values, [start.into(), end.into()]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_is_a_list_or_an_error_that_names_it(text in noise(), header: Option<bool>) {
        let errors = [numbers::read(&text, header).err(), numbers::read_rows(&text, header).err(), words::read(&text, header, Some("prefix")).err()];
        for error in errors.into_iter().flatten() {
            prop_assert_eq!(error.argument.as_deref(), Some("text"));
        }
    }
}
