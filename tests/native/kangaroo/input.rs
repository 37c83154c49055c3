//! Templates and job files.

use fieldhop::curve::secp256k1::compressed;
use fieldhop::kangaroo::job_file;
use fieldhop::kangaroo::range::KeyRange;
use num_bigint::BigUint;
use proptest::prelude::*;

use super::public_key;
use crate::support::seeded;

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_template_holds_exactly_the_keys_that_match_it(key: u128, from in 0usize..32, length in 0usize..32, other: u128) {
        let (digits, to) = (format!("{key:032x}"), 32.min(from + length));
        let range = KeyRange::of_template(&format!("{}{}{}", &digits[..from], "?".repeat(to - from), &digits[to..])).unwrap();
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
        let job = job_file::parse(&(mark.to_owned() + &fields.map(line).concat())).unwrap();
        prop_assert_eq!(job.bounds, Some((10u8.into(), 255u8.into())));
        prop_assert_eq!(job.keys, keys.map(|key| (key, if after.contains("mine") { "mine" } else { "" }.to_owned())));
    }

    #[test]
    fn any_text_is_a_job_or_an_error_that_names_it(text in "([0-9a-f?#x\n\r ,é]{0,70}\n){0,4}") {
        if let Err(error) = job_file::parse(&text) {
            prop_assert_eq!(error.argument.as_deref(), Some("text"));
        }
    }
}
