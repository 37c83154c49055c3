//! Timings on a device whose answers come late.

use fieldhop::gpu::{Stopwatch, round_trip_by};
use futures_util::FutureExt;

/// About a step of a shallow herd on a large GPU.
const REPEAT: f64 = 25e-6;

/// The round trip, and the measured share of a repeat's true time. `wait` gives the seconds until some work is seen done.
fn measure(mut wait: impl FnMut(f64) -> f64) -> (f64, f64) {
    let round_trip = round_trip_by(async || Ok(wait(0.0))).now_or_never().unwrap().unwrap();
    let time = async |repeats| Ok(wait(f64::from(repeats) * REPEAT));
    (round_trip, Stopwatch::after(round_trip, false).seconds_by(time).now_or_never().unwrap().unwrap() / REPEAT)
}

/// Waits on a `tick`, from the time `now`. The host is held up for `hold` seconds in the wait of number `held`.
fn on_a_tick(tick: f64, mut now: f64, held: usize, hold: f64) -> impl FnMut(f64) -> f64 {
    let mut waits = 0;
    move |work| {
        let (from, late) = (now, if waits == held { hold } else { 0.0 });
        (now, waits) = (((now + work + 1e-4) / tick).ceil() * tick + late, waits + 1);
        now - from
    }
}

#[test]
fn a_tick_is_never_taken_for_work_wherever_in_it_the_first_read_falls() {
    for tick in [0.025, 0.1] {
        for phase in 0..100 {
            for (held, hold) in [(0, 0.0), (0, 0.9), (1, 0.9), (2, 0.5), (2, 0.9)] {
                let (round_trip, share) = measure(on_a_tick(tick, tick * f64::from(phase) / 100.0, held, hold * tick));
                let case = format!("a tick of {tick} at {phase}%, wait {held} held for {hold} of it");
                assert!((round_trip / tick - 1.0).abs() < 0.01, "a round trip of {round_trip} with {case}");
                assert!((0.7..1.05).contains(&share), "{share} of the true time with {case}");
            }
        }
    }
}

#[test]
fn a_few_late_answers_in_a_row_spoil_no_timing() {
    for first in 2..12 {
        let mut delays = [0.0; 30];
        delays[first..][..3].copy_from_slice(&[0.009, 0.016, 0.012]);
        let mut delays = delays.into_iter();
        let (round_trip, share) = measure(|work| work + 3e-4 + delays.next().unwrap());
        assert!(round_trip == 3e-4 && (share - 1.0).abs() < 0.01, "{round_trip} and {share} from wait {first}");
    }
}

#[test]
fn an_idle_host_takes_three_reads_and_repeats_one_run() {
    let mut works = Vec::new();
    measure(|work| {
        works.push(work);
        work + 3e-4
    });
    let alike: Vec<_> = works.chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
    assert_eq!(alike, [3, 1, 1, 1, 2], "{works:?}");
}
