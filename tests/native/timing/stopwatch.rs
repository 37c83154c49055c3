//! Timings on a device whose answers come late.

use fieldhop::gpu::{Stopwatch, Timing, round_trip_by};
use futures_util::FutureExt;

/// About a step of a shallow herd on a large GPU.
const REPEAT: f64 = 25e-6;

/// The round trip, the measured share of a repeat's true time, and whether the device's clock was found wrong. `wait`
/// gives the seconds until some work is seen done, and `stamps` follow from its true nanoseconds. No run may come near
/// a reset.
fn time(mut wait: impl FnMut(f64) -> f64, mut stamps: impl FnMut(u64) -> Option<[u64; 2]>) -> (f64, f64, bool) {
    let round_trip = round_trip_by(async || Ok(wait(0.0))).now_or_never().unwrap().unwrap();
    let run = async |repeats| {
        let work = f64::from(repeats) * REPEAT;
        assert!(work < 0.5, "a run takes {work} s");
        Ok(Timing::new(wait(work), stamps((work * 1e9) as u64)))
    };
    let (seconds, is_wrong) = Stopwatch::after(round_trip, false).seconds_by(run).now_or_never().unwrap().unwrap();
    (round_trip, seconds / REPEAT, is_wrong)
}

/// The round trip and the share, on a device without a clock.
fn measure(wait: impl FnMut(f64) -> f64) -> (f64, f64) {
    let (round_trip, share, _) = time(wait, |_| None);
    (round_trip, share)
}

/// The share, and whether the device's clock was found wrong.
fn measure_stamped(wait: impl FnMut(f64) -> f64, mut stamps: impl FnMut(u64) -> [u64; 2]) -> (f64, bool) {
    let (_, share, is_wrong) = time(wait, |span| Some(stamps(span)));
    (share, is_wrong)
}

/// As Chromium gives them, without their low bits.
fn coarse(nanoseconds: u64) -> [u64; 2] {
    const START: u64 = 1_800_000_000_123_456_789;
    [START & !0xffff, (START + nanoseconds) & !0xffff]
}

/// A host whose every core is busy hears up to 60 ms late.
fn on_a_busy_host(seed: u64) -> impl FnMut(f64) -> f64 {
    let mut random = fastrand::Rng::with_seed(seed);
    move |work| work + 3e-4 + 0.06 * random.f64()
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

#[test]
fn the_clock_of_a_device_gives_the_time_that_a_busy_host_cannot() {
    let errors = |share: &dyn Fn(u64) -> f64| (0..1000).map(|seed| (share(seed) - 1.0).abs()).fold(0.0, f64::max);
    assert!(errors(&|seed| measure(on_a_busy_host(seed)).1) > 0.3);
    let error = errors(&|seed| measure_stamped(on_a_busy_host(seed), coarse).0);
    assert!(error < 0.01, "off by {error}");
    for phase in 0..100 {
        let (share, is_wrong) = measure_stamped(on_a_tick(0.1, f64::from(phase) / 1000.0, 0, 0.0), coarse);
        assert!((share - 1.0).abs() < 0.01 && !is_wrong, "{share} at {phase}% of a tick");
    }
}

#[test]
fn a_clock_that_the_host_does_not_bear_out_is_given_up() {
    let clocks: [fn(u64) -> [u64; 2]; 5] =
        [|_| [0, 0], |span| [0, span / 52], |span| [0, span / 3], |span| [0, span * 40], |span| [span, 0]];
    for (at, clock) in clocks.into_iter().enumerate() {
        let (share, is_wrong) = measure_stamped(|work| work + 3e-4, clock);
        assert!((share - 1.0).abs() < 1e-6 && is_wrong, "{share} with clock {at}");
        let (share, is_wrong) = measure_stamped(on_a_tick(0.1, 0.0, 0, 0.0), clock);
        assert!((0.7..1.05).contains(&share) && is_wrong, "{share} with clock {at} on a tick");
    }
}

#[test]
fn a_clock_that_is_reset_once_is_kept() {
    for reset in 0..5 {
        let mut runs = 0..;
        let stamps = |span| if runs.next() == Some(reset) { [u64::MAX / 2, span] } else { coarse(span) };
        let (share, is_wrong) = measure_stamped(|work| work + 3e-4, stamps);
        assert!((share - 1.0).abs() < 0.01 && !is_wrong, "{share} with a reset in run {reset}");
    }
}
