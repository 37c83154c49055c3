//! The size of batches.

use fieldhop::gpu::Pace;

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
fn batches_settle_near_the_target_and_never_near_a_reset() {
    for (seconds_a_unit, tick) in [(1e-6, 1e-4), (1e-3, 1e-3), (1e-6, 0.1), (1e-3, 0.1)] {
        let sizes = simulate(seconds_a_unit, tick);
        let mean = sizes[200..].iter().sum::<f64>() / sizes[200..].len() as f64;
        assert!((0.02..=0.055).contains(&mean), "mean {mean} with a tick of {tick}");
        let most = if tick < 0.1 { 0.06 } else { 0.2 };
        assert!(sizes.iter().all(|&size| size < most), "{sizes:?}");
    }
}
