//! The real walk and ledger on ranges so small that every key can be tried.

use fieldhop::curve::secp256k1::order;
use fieldhop::kangaroo::outcome::Verdict;
use fieldhop::kangaroo::range::KeyRange;
use fieldhop::kangaroo::solve::Terrain;
use num_bigint::BigUint;

use super::solve_on_cpu;

/// A range that walkers search, and all its keys.
fn walked(start: BigUint, count: u32, stride: u64) -> (Terrain, Vec<BigUint>) {
    let keys: Vec<BigUint> = (0..count).map(|at| &start + BigUint::from(at) * stride).collect();
    let range = KeyRange::new(start, keys[keys.len() - 1].clone(), stride.into()).unwrap();
    (Terrain { always_walks: true, ..Terrain::new(range) }, keys)
}

fn assert_all_found(terrain: &Terrain, keys: &[BigUint]) {
    let outcomes = solve_on_cpu(terrain, keys, 1.0 - 1e-12).unwrap();
    for (outcome, key) in outcomes.iter().zip(keys) {
        assert_eq!(outcome.verdict, Verdict::Found(key.clone()), "in {:?}", terrain.range);
    }
}

#[test]
fn every_key_of_small_ranges_and_strides_is_found_alone() {
    let ranges =
        [walked(1u8.into(), 1024, 1), walked(order() - 4000u32, 601, 6), walked(77u8.into(), 555, (1 << 40) + 1)];
    for (terrain, keys) in ranges {
        keys.chunks(1).for_each(|key| assert_all_found(&terrain, key));
    }
}

#[test]
fn every_key_of_wider_ranges_is_found_among_others() {
    for (terrain, keys) in [walked(5u8.into(), 1 << 12, 1), walked(BigUint::from(3u8) << 200, 3001, 256)] {
        assert_all_found(&terrain, &keys);
    }
}
