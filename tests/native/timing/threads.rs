//! The number of the kangaroo's workgroups.

use std::ops::Range;

use fieldhop::kangaroo::herd::best_count;
use futures_util::FutureExt;

/// How full the chosen count leaves a GPU of `cores`, if timing number n is `slowness(n)` times too long.
fn fill(cores: u32, mut slowness: impl FnMut(u32) -> f64) -> f64 {
    let mut calls = 0..;
    let time = async |count: u32| Ok(f64::from(count.div_ceil(cores)) * 1e-4 * slowness(calls.next().unwrap()));
    let (count, _) = best_count(2..=256, true, time).now_or_never().unwrap().unwrap();
    f64::from(count) / f64::from(count.next_multiple_of(cores))
}

fn slow_during(calls: Range<u32>, factor: f64) -> impl Fn(u32) -> f64 {
    move |call| if calls.contains(&call) { factor } else { 1.0 }
}

#[test]
fn the_count_fills_the_cores_even_if_one_timing_is_slow() {
    for cores in [20, 46, 84, 114, 132, 170] {
        assert!(fill(cores, |_| 1.0) > 0.96, "{cores} cores");
        for call in 0..20 {
            assert!(fill(cores, slow_during(call..call + 1, 3.0)) > 0.75, "{cores} cores, call {call} slow");
        }
    }
}

#[test]
fn the_count_fills_the_cores_when_every_timing_is_somewhat_slow() {
    let mut random = fastrand::Rng::with_seed(1);
    let fills: Vec<f64> = (8..=170).map(|cores| fill(cores, |_| 1.0 + 0.12 * random.f64())).collect();
    assert!(fills.iter().all(|&fill| fill > 0.8) && fills.iter().sum::<f64>() > 0.98 * fills.len() as f64, "{fills:?}");
}

#[test]
fn the_count_seldom_suffers_from_a_device_that_is_slow_for_a_while() {
    let spells = (0..16).flat_map(|first| (1..=8).map(move |length| first..first + length));
    let fills: Vec<f64> = spells
        .flat_map(|calls| [1.3, 1.6, 2.0, 3.0].map(|factor| fill(132, slow_during(calls.clone(), factor))))
        .collect();
    let poor = fills.iter().filter(|&&fill| fill < 0.9).count();
    assert!(poor < fills.len() / 25, "{poor} of {}", fills.len());
}
