//! Templates and job files.

mod templates;

use fieldhop::curve::secp256k1::compressed;
use fieldhop::kangaroo::job_file;
use fieldhop::kangaroo::template::Template;
use num_bigint::BigUint;
use proptest::prelude::*;

use super::public_key;
use crate::support::seeded;
use crate::text::{noise, styles};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_template_holds_exactly_the_keys_that_match_it(key: u128, from in 0usize..32, length in 0usize..32, other: u128) {
        let (digits, to) = (format!("{key:032x}"), 32.min(from + length));
        let range = Template::parse(&format!("{}{}{}", &digits[..from], "?".repeat(to - from), &digits[to..])).unwrap().range().unwrap();
        prop_assert_eq!(range.count(), BigUint::from(1u8) << (4 * (to - from)));
        prop_assert!(range.contains(&key.into()));
        let changed = key ^ (15 << (4 * (other % 32)));
        prop_assert_eq!(range.contains(&changed.into()), (from..to).contains(&(31 - other as usize % 32)));
    }

    #[test]
    fn a_job_file_reads_the_same_however_it_is_saved(
        mark in prop::sample::select(vec!["", "\u{feff}"]),
        newline in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n", "\r\n  \r\n# note\r\n"]),
        prefix in prop::sample::select(vec!["", "0x", "  ", "\t0X"]),
        after in prop::sample::select(vec!["", " ", ",", " # mine", "\tmine", ";\"mine\""]),
        upper: bool,
    ) {
        let keys = [5u8, 6].map(|key| public_key(&key.into()));
        let fields = ["0a".into(), "ff".into(), hex::encode(compressed(&keys[0])), hex::encode(compressed(&keys[1]))];
        let line = |field: String| format!("{prefix}{}{after}{newline}", if upper { field.to_uppercase() } else { field });
        let job = job_file::parse(&(mark.to_owned() + &fields.map(line).concat()), 16).unwrap().jobs.remove(0);
        prop_assert_eq!(job.range.map(|range| (range.start, range.end)), Some((10u8.into(), 255u8.into())));
        prop_assert_eq!(job.keys, keys.map(|key| (key, if after.contains("mine") { "mine" } else { "" }.to_owned())));
    }

    #[test]
    fn any_text_is_a_job_or_an_error_that_names_it(text in "([0-9a-f?#x\n\r ,é]{0,70}\n){0,4}") {
        if let Err(error) = job_file::parse(&text, 16) {
            prop_assert_eq!(error.argument.as_deref(), Some("text"));
        }
    }

    #[test]
    fn jobs_read_the_same_in_any_table(
        ranges in prop::collection::btree_set((1u64 << 20..1 << 60, 1u64..1 << 60), 1..4),
        layout in 0..5,
        order in Just(vec![0, 1, 2]).prop_shuffle(),
        style in styles(),
    ) {
        let jobs: Vec<_> = ranges.iter().zip(1u8..).map(|(&(start, width), key)| (start, start + width, public_key(&key.into()))).collect();
        let mut rows = Vec::new();
        let ordered = |cells: [String; 3]| order.iter().map(|&at: &usize| cells[at].clone()).collect::<Vec<_>>();
        rows.extend((layout == 0).then(|| ordered(["pubkey", "Start", "END"].map(String::from))));
        for ((start, end, key), number) in jobs.iter().zip(1..) {
            let cells = [hex::encode(compressed(key)), format!("{start:x}"), format!("{end:x}")];
            let [key, start, end] = cells.map(|cell| if style.is_upper { cell.to_uppercase() } else { cell });
            rows.extend(match layout {
                0 => vec![ordered([key, start, end])],
                1 => vec![vec![key, start, end]],
                2 => vec![vec![number.to_string(), start, end, key]],
                3 => vec![vec![start, end], vec![key]],
                _ => vec![vec![start], vec![end], vec![number.to_string(), key]],
            });
        }
        let read = job_file::parse(&style.save(&rows), 16).unwrap().jobs;
        let read: Vec<_> = read.into_iter().map(|job| (job.range.map(|range| (range.start, range.end)), job.keys)).collect();
        let jobs: Vec<_> = jobs.into_iter().map(|(start, end, key)| (Some((start.into(), end.into())), vec![(key, String::new())])).collect();
        prop_assert_eq!(read, jobs);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_text_around_a_key_panics_or_has_its_secret_repeated(noise in [noise(), noise(), noise()], has_secret: bool, is_decimal: bool) {
        let (key, secret) = ("030d282cf2ff536d2c42f105d0b8588821a915dc3f9a05bd98bb23af67a2e92a5b", "5a".repeat(32));
        let text = [noise[0].as_str(), if has_secret { &secret } else { "" }, &noise[1], " ", key, &noise[2]].concat();
        if let Err(error) = job_file::parse(&text, if is_decimal { 10 } else { 16 }) {
            prop_assert_eq!(error.argument.as_deref(), Some("text"));
            prop_assert!(!error.message.contains("5a5a"));
        }
    }

    #[test]
    fn any_text_is_a_template_or_an_error_that_names_it(text in "[0-9a-f?é]{0,66}|[5KLc9?][1-9a-kA-H?]{49,52}") {
        if let Err(error) = Template::parse(&text).and_then(|template| template.range()) {
            prop_assert_eq!(error.argument.as_deref(), Some("template"));
        }
    }
}
