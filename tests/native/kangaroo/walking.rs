//! The walk, and whole searches, on the CPU twin.

use std::collections::HashMap;
use std::rc::Rc;

use fieldhop::curve::secp256k1::order;
use fieldhop::engine::Engine;
use fieldhop::field::Prime;
use fieldhop::field::limbs::{Layout, Limbs};
use fieldhop::kangaroo::herd::{CpuHerd, Gait, sources};
use fieldhop::kangaroo::outcome::Verdict;
use fieldhop::kangaroo::position::{Position, Start};
use fieldhop::kangaroo::range::KeyRange;
use fieldhop::kangaroo::saver::Saver;
use fieldhop::kangaroo::solve::Terrain;
use fieldhop::kangaroo::table::{TableOrder, make_table};
use fieldhop::kangaroo::walk::Course;
use fieldhop::run::Control;
use k256::{ProjectivePoint, Scalar};
use num_bigint::BigUint;
use proptest::prelude::*;

use super::{finish, solve_on_cpu};
use crate::support::{seeded, validate_wgsl};

fn request(start: impl Into<BigUint>, count: u64, stride: u64) -> Terrain {
    let start = start.into();
    let range = KeyRange::new(start.clone(), start + BigUint::from(count - 1) * stride, stride.into()).unwrap();
    Terrain::new(range)
}

/// The steps to find all of `keys`.
fn steps(request: &Terrain, keys: &[BigUint]) -> f64 {
    let outcomes = solve_on_cpu(request, keys, 1.0 - 1e-12).unwrap();
    let found = keys.iter().cloned().map(Verdict::Found);
    assert!(outcomes.iter().map(|outcome| outcome.verdict.clone()).eq(found), "{keys:?}: {outcomes:?}");
    outcomes.iter().map(|outcome| outcome.operations).sum()
}

fn random_keys(bits: u32, count: usize) -> Vec<BigUint> {
    let mut random = fastrand::Rng::with_seed(5);
    (0..count).map(|_| random.u64(1..1 << bits).into()).collect()
}

#[test]
fn naga_accepts_the_kernels() {
    for (limbs, gait) in [(Limbs::Float, Gait::SMALL), (Limbs::Float, Gait::LARGE), (Limbs::Integer, Gait::ROOMY)] {
        sources(&Layout::new(Prime::Secp256k1, limbs), gait).unwrap().iter().for_each(|source| validate_wgsl(source));
    }
}

/// Walkers of other herds, with other numbers and histories, are put on the trails of a first herd or their mirror
/// images. They must all follow those trails, in and out of cycles.
#[test]
fn walkers_that_meet_never_part() {
    const WALKERS: u32 = 64;
    let herds = [ProjectivePoint::IDENTITY, ProjectivePoint::GENERATOR * Scalar::from(1000u32)];
    let course = finish(Course::new(60, &herds, &Control::default())).unwrap();
    let trails = |starts: Vec<Position>, steps: u32| {
        let (mut herd, mut trails) = (CpuHerd::new(&course, starts.len()).unwrap(), vec![Vec::new(); starts.len()]);
        herd.place(
            &starts.into_iter().zip(0..).map(|(position, walker)| Start { walker, position }).collect::<Vec<_>>(),
        );
        let reports = finish(herd.reports(steps, 0, &Control::default())).unwrap();
        reports.into_iter().for_each(|report| trails[report.walker() as usize].push(report));
        trails
    };
    let mut random = fastrand::Rng::with_seed(9);
    let first = trails((0..WALKERS).map(|_| Position::random(0, 1e17, course.size, &mut random)).collect(), 1200);

    let mut joins = Vec::new();
    for (walker, trail) in first.iter().enumerate() {
        let cycle = (0..900).find(|&at| trail[at].fingerprint == trail[at + 2].fingerprint);
        joins.extend(cycle.into_iter().flat_map(|at| [at.saturating_sub(3), at, at + 1]).map(|at| (walker, at)));
    }
    assert!(joins.len() >= 30, "only {} joins at cycles", joins.len());
    let mirror = |&(walker, at): &(usize, usize)| {
        let distance = i64::from_le_bytes(first[walker][at].position.distance_bytes(8).try_into().unwrap());
        Position::new(1, &(-distance - 1000).to_le_bytes())
    };
    for (&(walker, _), second) in joins.iter().zip(trails(joins.iter().map(mirror).collect(), 120)) {
        let mut visits = HashMap::new();
        second.iter().for_each(|report| *visits.entry(report.fingerprint).or_insert(0) += 1);
        assert!(visits.len() > 60, "it is still in the cycle");
        assert!(visits.keys().all(|seen| first[walker].iter().any(|report| report.fingerprint == *seen)));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_key_of_any_range_is_found(
        offset: [u32; 8], shift in 1u32..256, bits in 0u32..28, count: u64, at: u64, edge in 0..6, stride in 1u64..1 << 40,
    ) {
        let count = 1 + count % (1 << bits) + (1 << bits) / 2;
        let request = request((BigUint::from_slice(&offset) >> shift) + 1u8, count, if edge % 2 == 0 { 1 } else { stride });
        let at = [0, count - 1, count / 2].get(edge as usize).copied().unwrap_or(at % count);
        steps(&request, &[&request.range.start + &request.range.stride * at]);
    }
}

#[test]
fn the_ends_of_the_group_are_searched() {
    steps(&request(0u8, 1 << 26, 1), &[1u8.into(), 2u8.into()]);
    steps(&request(order() - (1u32 << 26), 1 << 26, 1), &[order() - 1u8]);
}

#[test]
fn a_search_takes_few_steps_and_many_keys_share_them() {
    let (request, keys, root) = (request(0u8, 1 << 30, 1), random_keys(30, 64), 2f64.powi(15));
    let apart: f64 = keys.chunks(1).map(|key| steps(&request, key)).sum();
    // The mean of 64 has a standard deviation of 0.08, and the method without the negation map takes 2.
    assert!(apart / 64.0 < 1.6 * root, "K = {}", apart / 64.0 / root);
    let together = steps(&request, &keys);
    assert!(together < 64.0 * 1.15 * root / 4.0, "{} roots for 64 keys", together / root);
}

#[test]
fn a_key_outside_the_range_ends_the_search_and_spares_the_others() {
    let keys = [BigUint::from(1u64 << 50), 12345u32.into(), (1u32 << 28).into()];
    let outcomes = solve_on_cpu(&request(0u8, 1 << 28, 1), &keys, 0.999_999).unwrap();
    assert!(matches!(outcomes[0].verdict, Verdict::Absent(confidence) if (0.999_999..1.0).contains(&confidence)));
    assert_eq!(outcomes[1].verdict, Verdict::Found(keys[1].clone()));
    assert_eq!(outcomes[2].verdict, Verdict::Outside(keys[2].clone()));
}

#[test]
fn the_confidence_holds_for_the_least_lucky_keys() {
    let request = request(1u8, 1 << 25, 1);
    let is_missed =
        |key: &u32| matches!(solve_on_cpu(&request, &[(*key).into()], 0.8).unwrap()[0].verdict, Verdict::Absent(_));
    let misses = [1, 1 << 25].iter().cycle().take(200).filter(|key| is_missed(key)).count();
    // At exactly one in five, 65 would be more than four standard deviations out.
    assert!((1..65).contains(&misses), "{misses} misses");
}

#[test]
fn a_table_shortens_searches_anywhere() {
    let order = TableOrder {
        bits: 34,
        bytes: 1 << 22,
        steps: Some(1.5e6),
        resume: &[],
        saver: Saver::default(),
        observer: &(),
    };
    let table = finish(make_table(&Engine::default(), order, &Control::default())).unwrap();
    let request = Terrain { table: Some(Rc::new(table)), ..request(1u128 << 100, 1 << 34, 1) };
    let keys: Vec<BigUint> = random_keys(34, 20).into_iter().map(|key| key + (1u128 << 100)).collect();
    let mean = keys.chunks(1).map(|key| steps(&request, key)).sum::<f64>() / 20.0;
    assert!(mean < 2f64.powi(17) / 5.0, "{mean} steps a key");
    steps(&request, &keys);
}
