//! A kangaroo search that watches its own rate.

use fieldhop::kangaroo::coach::{Advice, Judge, Lap};

/// Forty laps of a search whose forecast is 1. `lap` gives each from its number, its kernel and the times that its
/// points were halved. A race is due in the lap `due`. Gives the last kernel, those times, and the number of races.
fn simulate(kernels: usize, due: u32, lap: impl Fn(u32, usize, u32) -> Lap) -> (usize, u32, u32) {
    let (mut judge, mut order) = (Judge::new(1.0, kernels, 2), Vec::from_iter(0..kernels));
    let (mut kernel, mut coarsened, mut races) = (0, 0, 0);
    for number in 0..40 {
        match judge.judge(lap(number, kernel, coarsened), number == due) {
            None => {}
            Some(Advice::Coarsen) => coarsened += 1,
            Some(Advice::Try(index)) => kernel = order[index],
            Some(Advice::Keep(index)) => {
                order.swap(0, index);
                (kernel, races) = (order[0], races + 1);
            }
        }
    }
    (kernel, coarsened, races)
}

fn at(rate: f64) -> Lap {
    Lap { rate, host_share: 0.2, is_alone: true }
}

const NEVER: u32 = u32::MAX;

#[test]
fn a_search_that_keeps_to_its_forecast_is_left_alone() {
    assert_eq!(simulate(3, NEVER, |_, _, _| at(0.95)), (0, 0, 0));
    assert_eq!(simulate(3, NEVER, |number, _, _| at(if number % 2 == 0 { 0.3 } else { 1.0 })), (0, 0, 0));
    assert_eq!(simulate(3, NEVER, |_, _, _| Lap { is_alone: false, ..at(0.5) }), (0, 0, 0));
}

#[test]
fn a_slow_kernel_gives_way_and_one_that_cannot_run_just_loses() {
    assert_eq!(simulate(4, NEVER, |_, kernel, _| at([0.7, 0.0, 1.0, 0.8][kernel])), (2, 0, 1));
}

#[test]
fn a_host_that_cannot_keep_up_gets_fewer_points() {
    let with_host = |most: f64| {
        move |_, _, coarsened: u32| {
            let limit = most * f64::from(1 << coarsened);
            Lap { host_share: 0.8 / limit.max(1.0), ..at(limit.min(1.0)) }
        }
    };
    assert_eq!(simulate(3, NEVER, with_host(0.6)), (0, 1, 0));
    assert_eq!(simulate(3, NEVER, with_host(0.01)), (0, 2, 1));
}

#[test]
fn what_cannot_be_mended_costs_one_race() {
    assert_eq!(simulate(3, NEVER, |_, _, _| at(0.5)), (0, 0, 1));
    assert_eq!(simulate(1, 5, |_, _, _| at(0.5)), (0, 0, 0));
}

#[test]
fn a_race_that_is_due_goes_to_a_clearly_quicker_kernel_and_not_to_a_luckier_one() {
    assert_eq!(simulate(3, 5, |_, kernel, _| at([1.0, 1.1, 1.2][kernel])), (2, 0, 1));
    assert_eq!(simulate(3, 5, |_, kernel, _| at([1.0, 1.02, 0.9][kernel])), (0, 0, 1));
    for slow in [5, 8] {
        let lap = |number, kernel: usize, _| at([1.0, 0.9, 0.9][kernel] * if number == slow { 0.5 } else { 1.0 });
        assert_eq!(simulate(3, 5, lap).0, 0);
    }
}
