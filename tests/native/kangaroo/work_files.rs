//! Work files: those of every released version, and cut and altered ones.

use std::cell::Cell;

use fieldhop::error::{Code, Result};
use fieldhop::kangaroo::saver::Saver;
use fieldhop::kangaroo::solve::{Merged, merge};
use fieldhop::kangaroo::work::{Contents, Sink, WorkFile, summary, write_now};
use fieldhop::run::Control;
use num_bigint::BigUint;
use proptest::prelude::*;

use super::finish;
use crate::support::seeded;

/// Two runs on puzzle 30. Neither has the key, but their trails meet.
const RUNS: [&[u8]; 2] =
    [include_bytes!("../../fixtures/work-v1-a.bin"), include_bytes!("../../fixtures/work-v1-b.bin")];
const TABLE: &[u8] = include_bytes!("../../fixtures/table-v1.bin");

fn merged(files: &[&[u8]]) -> Result<(Merged, Vec<Option<BigUint>>)> {
    let files: Vec<_> = files.iter().map(|file| file as &dyn WorkFile).collect();
    let merged = finish(merge(&files, None, &Control::default()))?;
    let keys = merged.keys();
    Ok((merged, keys))
}

fn written(work: &Merged) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_now(&work.ledger, Contents::Whole(&work.walkers), &mut bytes).unwrap();
    bytes
}

fn refusal(file: &[u8]) -> String {
    let error = merged(&[RUNS[1], file]).err().expect("a refusal");
    assert_eq!(error.code, Code::InvalidInput);
    error.to_string()
}

/// `file` with both its checksums made right.
fn resealed(mut file: Vec<u8>) -> Vec<u8> {
    for end in [20, file.len() - 4] {
        let checksum = crc32fast::hash(&file[..end]);
        file[end..end + 4].copy_from_slice(&checksum.to_le_bytes());
    }
    file
}

#[test]
fn version_1_runs_merge_into_the_key() {
    assert!(RUNS.iter().all(|run| merged(&[run]).unwrap().1 == [None]));
    let (work, keys) = merged(&RUNS).unwrap();
    assert_eq!(keys, [Some(0x3d94_cd64u32.into())]);
    assert_eq!(merged(&[&written(&work)]).unwrap().1, keys);
}

#[test]
fn a_journal_is_read_as_its_pieces_and_without_a_stump() {
    let (journal, apart) = (RUNS.concat(), written(&merged(&RUNS).unwrap().0));
    assert_eq!(merged(&[&journal]).unwrap().1, [Some(0x3d94_cd64u32.into())]);
    assert_eq!(summary(&journal.as_slice()).unwrap().operations, summary(&apart.as_slice()).unwrap().operations);
    for kept in [1, 8, 23, 24, 25, RUNS[1].len() - 1] {
        let cut = &journal[..RUNS[0].len() + kept];
        assert_eq!(summary(&cut).unwrap(), summary(&RUNS[0]).unwrap());
        assert_eq!(merged(&[cut]).unwrap().1, [None]);
    }
    // A later piece that is whole is checked like the first, and a false length does not make it a stump.
    for at in [3, 14, 200] {
        let mut altered = journal.clone();
        altered[RUNS[0].len() + at] ^= 1;
        assert!(refusal(&altered).contains("damaged"));
    }
    assert!(refusal(&[RUNS[0], TABLE].concat()).contains("another job"));
}

/// Counts the bytes that it is given.
struct Scale<'a>(&'a Cell<usize>);

impl Sink for Scale<'_> {
    fn begin(&mut self, length: usize) -> Result<()> {
        self.0.update(|bytes| bytes + length);
        Ok(())
    }

    fn put(&mut self, _: &[u8]) {}
}

#[test]
fn a_journal_is_replaced_only_once_its_pieces_have_paid_for_that() {
    let (ledger, walkers) = (merged(&RUNS).unwrap().0.ledger, vec![0; 3_000_000]);
    let (replaced, appended) = (Cell::new(0), Cell::new(0));
    let mut saver =
        Saver::new(Some(Box::new(Scale(&replaced))), Some(Box::new(Scale(&appended)))).with_journal(Some(0.0));
    let save = |_| {
        finish(saver.save(&ledger, &walkers, Some(0.0), &Control::default())).unwrap();
        replaced.get() / walkers.len()
    };
    // It may hold twice the 3 MB that count, and 8 MB more.
    assert_eq!([(); 9].map(save), [0, 0, 0, 0, 1, 1, 1, 1, 2]);
    assert_eq!(appended.get() / walkers.len(), 9);
}

#[test]
fn a_file_is_read_whole_and_counts_once() {
    let before = summary(&RUNS[0]).unwrap();
    let again = written(&merged(&[RUNS[0], RUNS[0]]).unwrap().0);
    let after = summary(&again.as_slice()).unwrap();
    assert_eq!(after, before);
    assert_eq!(again.len(), RUNS[0].len());
}

#[test]
fn other_jobs_and_later_versions_are_refused_as_such() {
    assert!(refusal(TABLE).contains("another job"));
    let mut moved = RUNS[0].to_vec();
    moved[24] ^= 1;
    assert!(refusal(&resealed(moved)).contains("the ranges differ"));
    let mut later = RUNS[0].to_vec();
    later[16] = 2;
    assert!(refusal(&resealed(later)).contains("later version"));
    assert!(refusal(&[RUNS[0], &[0]].concat()).contains("damaged"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_cut_file_is_refused_as_cut(length in prop_oneof![0..200usize, 0..RUNS[0].len()]) {
        prop_assert!(refusal(&RUNS[0][..length]).contains("cut short"));
    }

    #[test]
    fn an_altered_file_is_refused_as_damaged(at in prop_oneof![0..200usize, 0..RUNS[0].len()], flip in 1..=255u8) {
        let mut file = RUNS[0].to_vec();
        file[at] ^= flip;
        let cause = if at < 8 { "not a Fieldhop work file" } else { "damaged" };
        prop_assert!(refusal(&file).contains(cause));
    }

    #[test]
    fn a_forged_file_never_gives_a_wrong_key(at in prop_oneof![8..220usize, 8..RUNS[0].len()], flip in 1..=255u8) {
        let mut file = RUNS[0].to_vec();
        file[at] ^= flip;
        match merged(&[&resealed(file), RUNS[1]]) {
            Ok((_, keys)) => prop_assert!(keys == [None] || keys == [Some(0x3d94_cd64u32.into())]),
            Err(error) => prop_assert_eq!(error.code, Code::InvalidInput),
        }
    }
}
