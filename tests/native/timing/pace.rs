//! The size of batches.

use fieldhop::gpu::{Burst, Pace};
use fieldhop::run::Budget;

/// The seconds of GPU work in each batch, when three are in flight and their ends are seen every `tick` seconds.
fn simulate(seconds_a_unit: f64, tick: f64) -> Vec<f64> {
    let mut pace = Pace::default();
    let mut flying = std::collections::VecDeque::new();
    let (mut now, mut free_at) = (0.0f64, 0.0f64);
    let mut sizes = Vec::new();
    while sizes.len() < 300 {
        while flying.len() < 3 {
            let work = pace.units() as f64 * seconds_a_unit;
            free_at = free_at.max(now) + work;
            flying.push_back((pace.units(), free_at));
            sizes.push(work);
        }
        let (units, end) = flying.pop_front().unwrap();
        let seen = ((end / tick).ceil() * tick).max(now);
        pace.record(units, seen - now);
        now = seen;
    }
    sizes
}

#[test]
fn a_job_that_knows_its_speed_skips_the_smallest_batches() {
    assert_eq!([Pace::default().units(), Pace::starting_at(0).units()], [1, 1]);
    let mut pace = Pace::starting_at(100);
    assert_eq!(pace.units(), 100);
    // The forecast was ten times too high.
    pace.record(100, 0.4);
    assert_eq!(pace.units(), 10);
}

#[test]
fn batches_settle_near_the_target_and_never_near_a_reset() {
    for (seconds_a_unit, tick) in [(1e-6, 1e-4), (1e-3, 1e-3), (1e-6, 0.1), (1e-3, 0.1)] {
        let sizes = simulate(seconds_a_unit, tick);
        let mean = sizes[200..].iter().sum::<f64>() / sizes[200..].len() as f64;
        assert!((0.02..=0.055).contains(&mean), "mean {mean} with a tick of {tick}");
        let most = if tick < 0.1 { 0.06 } else { 0.2 };
        assert!(sizes.iter().all(|&size| size < most), "{sizes:?}");
    }
}

/// The share of a minute for which the GPU works at a reduced `load`, when the ends of batches are seen on a `tick`.
fn share(load: f64, seconds_a_unit: f64, tick: f64) -> f64 {
    let (mut pace, mut budget) = (Pace::default(), Budget::default());
    let (mut now, mut worked) = (0.0, 0.0);
    while now < 60.0 {
        now += budget.rest(now, load).unwrap_or(0.0);
        let (mut burst, sent, work) = (Burst::new(tick), now, pace.units() as f64 * seconds_a_unit);
        assert!(work < 0.1, "a batch takes {work} s");
        for batch in 1..=burst.batches {
            let seen = ((sent + batch as f64 * work) / tick).ceil() * tick;
            burst.record(pace.units(), seen - now);
            (now, worked) = (seen, worked + work);
        }
        budget = budget.charged(now, burst.end(&mut pace), load);
    }
    worked / now
}

#[test]
fn a_reduced_load_gives_about_that_share_of_the_rate_even_on_a_tick() {
    for (seconds_a_unit, tick) in [(1e-6, 5e-4), (1e-6, 0.025), (1e-6, 0.1), (1e-3, 0.1)] {
        for load in [0.2, 0.5, 0.9] {
            let share = share(load, seconds_a_unit, tick);
            assert!((0.75 * load..=1.1 * load).contains(&share), "{share} at {load}, with a tick of {tick}");
        }
    }
}
