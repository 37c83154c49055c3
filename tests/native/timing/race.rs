//! Kernels that take turns at a long job.

use fieldhop::error::{Code, Error, Result};
use fieldhop::gpu::{Race, Stint};
use futures_util::FutureExt;

/// Runs `total` operations on kernels with these rates and shares of the GPU, and gives the kernel of each stint.
/// A kernel without a rate fails its self-test.
fn simulate(race: &Race, kernels: &[(f64, f64)], total: f64) -> Result<Vec<usize>> {
    let (mut seconds, mut done, mut stints) = (0.0, 0.0, Vec::new());
    let run = async |kernel: usize, stint: &mut Stint| {
        stints.push(kernel);
        let (rate, share) = kernels[kernel];
        if rate == 0.0 {
            return Err(Error::self_test("planted"));
        }
        // Compiling takes long, and is no part of a kernel's rate.
        seconds += 5.0 * kernel as f64;
        while done < total && !stint.is_over() {
            (seconds, done) = (seconds + 0.04, done + 0.04 * rate * share);
            stint.mark_at(seconds, done, share);
        }
        Ok((done < total).then_some(total - done))
    };
    race.run(kernels.len(), run).now_or_never().expect("nothing waits")?;
    Ok(stints)
}

#[test]
fn a_long_job_ends_on_the_quickest_kernel_and_the_next_starts_on_it() {
    let (race, kernels) = (Race::default(), [(1.0, 1.0), (1.2, 1.0), (0.9, 1.0)]);
    assert_eq!(simulate(&race, &kernels, 60.0).unwrap(), [0, 1, 2, 1]);
    assert_eq!(simulate(&race, &kernels, 2.0).unwrap(), [1]);
}

#[test]
fn short_jobs_compile_no_second_kernel_until_they_add_up() {
    let (race, kernels) = (Race::default(), [(1.0, 1.0), (2.0, 1.0)]);
    let first_tried = (0..10).position(|_| simulate(&race, &kernels, 6.0).unwrap().contains(&1));
    assert_eq!((first_tried, race.winner()), (Some(3), 1));
}

#[test]
fn a_kernel_does_not_lose_for_having_shared_the_gpu() {
    assert_eq!(simulate(&Race::default(), &[(1.0, 1.0), (1.2, 0.5)], 60.0).unwrap(), [0, 1, 1]);
}

#[test]
fn a_failed_self_test_ends_the_job_only_if_it_is_the_first_kernels() {
    assert_eq!(simulate(&Race::default(), &[(1.0, 1.0), (0.0, 1.0)], 60.0).unwrap(), [0, 1, 0]);
    assert_eq!(simulate(&Race::default(), &[(0.0, 1.0), (1.0, 1.0)], 60.0).unwrap_err().code, Code::SelfTest);
}
