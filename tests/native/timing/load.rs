//! The share of the time that an engine works for.

use fieldhop::run::Budget;

/// The share of ten minutes in which turns of `busy` seconds run, when each rests as it is told and timers are `late`.
fn share(load: f64, busy: f64, late: f64) -> f64 {
    let (mut budget, mut now, mut worked) = (Budget::default(), 0.0, 0.0);
    while now < 600.0 {
        now += budget.rest(now, load).map_or(0.0, |rest| rest + late) + busy;
        worked += busy;
        budget = budget.charged(now, busy, load);
    }
    worked / now
}

#[test]
fn turns_of_any_length_keep_to_the_load() {
    for load in [0.05, 0.3, 0.9, 1.0] {
        for busy in [1e-4, 0.002, 0.02, 0.1] {
            let share = share(load, busy, 0.001);
            assert!((0.88 * load..=1.01 * load).contains(&share), "{share} at {load}, in turns of {busy} s");
        }
    }
}

#[test]
fn idle_time_is_not_saved_up_and_a_full_load_ends_a_rest() {
    let budget = Budget::default().charged(1000.0, 0.02, 0.05);
    assert!((budget.rest(1000.0, 0.05).unwrap() - 0.38).abs() < 1e-9);
    assert_eq!((budget.rest(1000.4, 0.05), budget.rest(1000.0, 1.0)), (None, None));
}
