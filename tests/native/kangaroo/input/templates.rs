//! Templates of every position and length, against the key that they were made from.

use fieldhop::engine::Engine;
use fieldhop::error::Code;
use fieldhop::kangaroo::outcome::Verdict;
use fieldhop::kangaroo::plan::Tuning;
use fieldhop::kangaroo::solve::Quarry;
use fieldhop::kangaroo::template::{self, Method, Template};
use fieldhop::run::Control;
use num_bigint::BigUint;

use crate::kangaroo::{finish, public_key};

/// A random key, and its text: hex, or a WIF of one of several networks.
fn spelled(random: &mut fastrand::Rng, length: usize) -> (BigUint, String) {
    let mut bytes: Vec<u8> = (0..32).map(|_| random.u8(..)).collect();
    // Keys at the edges of a version, where a carry changes it.
    match random.u8(..6) {
        0 => bytes[..random.usize(..28)].fill(0),
        1 => bytes[..random.usize(..15)].fill(0xff),
        _ => {}
    }
    let key = BigUint::from_bytes_be(&bytes);
    if length == 64 {
        return (key, hex::encode(bytes));
    }
    bytes.extend((length == 52).then_some(1));
    (key, bs58::encode(bytes).with_check_version(random.choice([0x80, 0xef, 0xb0, 0x9e]).unwrap()).into_string())
}

fn smudged(text: &str, is_lost: impl Fn(usize) -> bool) -> Template {
    Template::parse(&text.chars().enumerate().map(|(at, c)| if is_lost(at) { '?' } else { c }).collect::<String>())
        .unwrap()
}

fn verdicts(template: &Template, keys: &[&BigUint]) -> Vec<Verdict> {
    let (keys, control): (Vec<_>, _) = (keys.iter().map(|key| public_key(key)).collect(), Control::default());
    let (engine, quarry) = (Engine::default(), Quarry::new(&keys, 0.999_999));
    let outcomes = finish(template::solve(&engine, template, (Tuning::default(), None), quarry, &control));
    outcomes.unwrap().into_iter().map(|outcome| outcome.verdict).collect()
}

#[test]
fn short_runs_at_every_position_give_their_key_and_no_other() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in [51, 52] {
        for from in 0..length {
            let ((key, text), run) = (spelled(&mut random, length), from..from + 1 + from % 3);
            let template = smudged(&text, |at| run.contains(&at));
            let other = spelled(&mut random, length).0;
            assert_eq!(
                verdicts(&template, &[&other, &key]),
                [Verdict::Absent(1.0), Verdict::Found(key.clone())],
                "{run:?} of {text}"
            );
            assert_eq!(template.complete(&key), Some(text));
        }
    }
}

#[test]
fn scattered_characters_give_their_key() {
    let mut random = fastrand::Rng::with_seed(2);
    for case in 0..90 {
        let length = [51, 52, 64][case % 3];
        // Half of the cases crowd into the version and the checksum.
        let place = |_| if case % 2 == 0 { random.usize(..length) } else { (length + 2 - random.usize(..12)) % length };
        let lost: Vec<usize> = (0..4).map(place).collect();
        let (key, text) = spelled(&mut random, length);
        assert_eq!(
            verdicts(&smudged(&text, |at| lost.contains(&at)), &[&key]),
            [Verdict::Found(key)],
            "{lost:?} of {text}"
        );
    }
}

#[test]
fn a_run_of_any_position_and_length_is_refused_or_its_ranges_hold_the_key() {
    let mut random = fastrand::Rng::with_seed(3);
    for length in [51, 52, 64] {
        for (from, to) in (0..length).flat_map(|from| (from + 1..=length).map(move |to| (from, to))) {
            let (key, text) = spelled(&mut random, length);
            let (template, case) = (smudged(&text, |at| (from..to).contains(&at)), format!("{from}..{to} of {text}"));
            assert!(template.range().map_or(true, |range| range.contains(&key)), "{case}");
            match template.method() {
                Ok(Method::Middle) => assert!(to - from <= 8 || length - from <= 14, "{case}"),
                Ok(Method::Range(range)) => assert!(range.contains(&key), "{case}"),
                Ok(Method::Derived(cover)) => assert!(cover.contains(&key), "{case}"),
                Err(error) => {
                    // A key near zero may have either of two versions, which doubles its ranges.
                    let known = 8..if key.bits() < 240 { 20 } else { 19 };
                    let is_in_checksum = length < 64 && known.contains(&(length - to)) && to - from > 8;
                    assert!(error.code == Code::Limit && (is_in_checksum || to - from > 20), "{case}: {error}");
                }
            }
        }
    }
}

#[test]
fn the_ranges_of_a_run_with_stray_characters_hold_the_key() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut searchable = 0;
    for case in 0..300 {
        let length = [51, 52, 64][case % 3];
        let ((key, text), from) = (spelled(&mut random, length), random.usize(..20));
        let (stray, end) = (random.usize(..length), length - random.usize(..2) * random.usize(..7));
        match smudged(&text, |at| (from..from + 12).contains(&at) || at == stray || at >= end).method() {
            Ok(Method::Range(range)) => assert!(range.contains(&key), "{case}"),
            Ok(Method::Derived(cover)) => assert!(cover.contains(&key), "{case}"),
            _ => continue,
        }
        searchable += 1;
    }
    assert!(searchable > 100, "{searchable}");
}
