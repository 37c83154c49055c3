//! The ledger by itself, fed with points that `k256` computes.

use fieldhop::curve::secp256k1::{compressed, coordinates, progression};
use fieldhop::error::{Code, Result};
use fieldhop::kangaroo::ledger::{Ledger, Origin, Point, Receipt, Run, Share};
use fieldhop::kangaroo::position::{Position, TAME};
use fieldhop::kangaroo::range::KeyRange;
use fieldhop::kangaroo::solve::merge;
use fieldhop::kangaroo::subject::Subject;
use fieldhop::kangaroo::work::{Contents, WorkFile, write_now};
use fieldhop::run::Control;
use k256::{ProjectivePoint, Scalar};

use super::{finish, public_key};

const BITS: u32 = 26;
const MIDDLE: i64 = 1 << 40;
/// Where each key lies, from the middle. The last is far outside the range.
const KEYS: [i64; 3] = [-1_234_567, 20_000_001, 1 << 36];

fn ledger() -> Ledger {
    let public = KEYS.map(|key| public_key(&((MIDDLE + key) as u64).into()));
    let [start, end] = [-(1 << (BITS - 1)), (1 << (BITS - 1)) - 1].map(|bound: i64| ((MIDDLE + bound) as u64).into());
    let range = KeyRange::new(start, end, 1u8.into()).unwrap();
    let subject = Subject { range, keys: public.iter().map(compressed).collect(), bits: BITS, wide_tames: false };
    let mut ledger = finish(Ledger::new(subject, &public, None, 1 << 26, &Control::default())).unwrap();
    ledger.runs.note(Run { id: 1, operations: 1e5, open_trails: 32.0 }, Origin::Outside).unwrap();
    ledger
}

fn times(factor: i64) -> ProjectivePoint {
    let point = ProjectivePoint::GENERATOR * Scalar::from(factor.unsigned_abs());
    if factor < 0 { -point } else { point }
}

/// `count` true points of `herd`, at the distances `first`, `first + gap` and so on.
fn points(herd: u16, first: i64, gap: i64, count: usize) -> Vec<Point> {
    let key = if herd == TAME { 0 } else { KEYS[usize::from(herd) - 1] };
    let points: Vec<_> = progression(times(key + first), times(gap)).take(count).collect();
    let point = |([x, _], at): ([[u32; 8]; 2], i64)| Point {
        fingerprint: u64::from(x[4]) | u64::from(x[5] & 0xffff) << 32,
        level: x[2].trailing_zeros(),
        position: Position::new(herd, &(first + at * gap).to_le_bytes()),
    };
    coordinates(&points).into_iter().zip(0..).map(point).collect()
}

/// Points all over the tame zone, and all over the zone of the absent key.
fn spread() -> [Vec<Point>; 2] {
    [points(TAME, -4_100_000, 411, 20_000), points(3, -38_000_000, 7602, 10_000)]
}

/// Gives `points` as a source of which nothing is sampled as it comes, and audits the ledger.
fn give(ledger: &mut Ledger, name: &str, points: &[Point]) -> Result<()> {
    let source = ledger.admit(name, Origin::Outside, 0, 0)?;
    points.iter().try_for_each(|point| ledger.take(source, point).map(drop))?;
    finish(ledger.audit(&Control::default()))
}

fn confidence(sources: &[&[Point]]) -> f64 {
    let mut ledger = ledger();
    sources.iter().for_each(|points| give(&mut ledger, "peer", points).unwrap());
    ledger.odds().of(3).confidence
}

fn moved(point: &Point) -> Point {
    let mut wrong = *point;
    wrong.position.add([2, 0, 0, 0, 0, 0]);
    wrong
}

#[test]
fn shares_together_give_what_the_whole_gives() {
    // The first key meets only the second, and the second meets a tame point.
    let links = [
        points(1, KEYS[1] - KEYS[0] + 10, 1, 1),
        points(2, 10, 1, 1),
        points(2, 1001 - KEYS[1], 1, 1),
        points(TAME, -1001, 1, 1),
    ];
    let all = [spread().concat(), links.concat()].concat();
    let file = |share| {
        let (mut ledger, mut file) = (ledger(), Vec::new());
        ledger.share = share;
        give(&mut ledger, "herd", &all).unwrap();
        write_now(&ledger, Contents::Whole(&[]), &mut file).unwrap();
        (file, ledger.points.total())
    };
    let merged = |files: &[(Vec<u8>, u64)]| {
        let files: Vec<&[u8]> = files.iter().map(|file| file.0.as_slice()).collect();
        let files: Vec<_> = files.iter().map(|file| file as &dyn WorkFile).collect();
        let merged = finish(merge(&files, None, &Control::default())).unwrap();
        (merged.keys(), merged.ledger.points.total(), merged.confidences)
    };
    let (whole, shares) = (merged(&[file(Share::WHOLE)]), [0, 1, 2].map(|index| file(Share { index, count: 3 })));
    let [first, second, _] = KEYS.map(|key| Some(((MIDDLE + key) as u64).into()));
    assert_eq!(whole.0, [first, second, None]);
    assert!(whole.2[2] > 0.5);
    assert_eq!(merged(&shares), whole);
    assert!(shares.iter().all(|share| share.1.abs_diff(whole.1 / 3) < 500));
    assert_eq!(shares.iter().map(|share| share.1).sum::<u64>(), whole.1);
}

#[test]
fn wrong_points_are_found_even_if_only_one_key_or_level_has_them() {
    let [tame, wild] = spread();
    let of_one_key: Vec<Point> = points(1, 0, 2, 12).iter().map(moved).collect();
    let overrated: Vec<Point> = points(TAME, 7, 1, 12).iter().map(|&point| Point { level: 20, ..point }).collect();
    let one_in_32: Vec<Point> =
        points(2, 0, 2, 20_000).chunks(32).flat_map(|run| [&[moved(&run[0])], &run[1..]].concat()).collect();
    for wrong in [of_one_key, overrated, one_in_32] {
        let diluted = [&tame[..], &wild, &wrong, &tame].concat();
        assert_eq!(give(&mut ledger(), "peer", &diluted).unwrap_err().code, Code::InvalidInput);
    }
}

#[test]
fn a_failed_meeting_counts_against_whoever_gave_the_wrong_point() {
    let true_point = points(TAME, 5, 1, 1)[0];
    let forged = Point { position: Position::new(1, &[8]), ..true_point };
    for (first, second, code, argument) in
        [(true_point, forged, Code::InvalidInput, Some("peer")), (forged, true_point, Code::SelfTest, None)]
    {
        let mut ledger = ledger();
        let (herd, peer) =
            (ledger.admit("", Origin::Herd, 0, 0).unwrap(), ledger.admit("peer", Origin::Outside, 0, 0).unwrap());
        // A herd is forgiven a stray fault, which makes way for the true point.
        let round = |_| {
            ledger.points.remove(&true_point);
            assert_eq!(ledger.take(herd, &first).unwrap(), Receipt::Stored);
            ledger.take(peer, &second).map(|_| assert!(ledger.points.holds(&true_point) && ledger.needs_audit()))
        };
        let error = (0..3).try_for_each(round).unwrap_err();
        assert_eq!((error.code, error.argument.as_deref()), (code, argument));
    }
}

#[test]
fn a_stray_fault_in_much_work_costs_only_that_point() {
    let (mut ledger, all) = (ledger(), spread().concat());
    let stray = moved(&points(1, 0, 2, 1)[0]);
    let source = ledger.admit("peer", Origin::Outside, all.len() as u64, 0).unwrap();
    all.iter().chain([&stray]).for_each(|point| _ = ledger.take(source, point).unwrap());
    finish(ledger.audit(&Control::default())).unwrap();
    assert!(!ledger.points.holds(&stray) && !ledger.needs_audit());
    assert_eq!(ledger.points.total(), all.len() as u64);
}

#[test]
fn true_points_count_once_and_only_as_far_as_they_cover_their_zone() {
    let [tame, wild] = spread();
    let honest = confidence(&[&tame, &wild]);
    assert!(honest > 0.5 && honest == confidence(&[&tame, &wild, &tame, &wild]));
    assert_eq!(honest, confidence(&[&tame, &wild, &points(TAME, 30_000_000, 1, 200)]));
    assert_eq!(confidence(&[&tame, &points(3, 0, 2, 10_000)]), 0.0);
    assert_eq!(confidence(&[&points(TAME, -4_100_000, 412, 20_000), &wild]), 0.0);
    assert!(give(&mut ledger(), "peer", &points(TAME, 30_000_000, 1, 500)).unwrap_err().message.contains("no walker"));
}
