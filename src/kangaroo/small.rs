//! Baby steps and giant steps, for ranges so small that walkers would trip over each other. It misses no key.

use std::collections::HashMap;
use std::ops::ControlFlow;

use k256::{ProjectivePoint, Scalar};

use super::choose::time_each;
use super::ledger::{Ledger, Origin, Run};
use super::outcome::{Outcomes, Verdict};
use super::position::{Position, TAME};
use crate::curve::secp256k1::{coordinates, progression};
use crate::error::Result;
use crate::run::{Control, memory};

/// The points that share one inversion.
const CHUNK: usize = 128;

/// The mean steps for `keys` keys among `width` candidates.
pub fn expected_steps(width: f64, keys: usize) -> f64 {
    (width * keys as f64).sqrt().ceil()
}

/// The seconds of one step.
pub async fn time_step(control: &Control) -> Result<f64> {
    let mut points = progression(ProjectivePoint::GENERATOR, ProjectivePoint::GENERATOR);
    time_each(CHUNK, &mut || _ = coordinates(&points.by_ref().take(CHUNK).collect::<Vec<_>>()), control).await
}

/// Gives every key its outcome. The ledger gets a meeting for each that is found.
pub async fn solve(ledger: &mut Ledger, outcomes: &mut Outcomes<'_>, control: &Control) -> Result<()> {
    let (count, width) = (outcomes.list.len(), ledger.subject.range.width());
    let is_known = (1..=count as u16).all(|herd| ledger.keys.is_solved(herd));
    let (reach, radius) =
        (if is_known { 0 } else { (expected_steps(width, count) / 2.0).ceil() as i64 }, width as i64 / 2);

    // For the x of i × G, from 1 up to `reach`: i. The point at infinity comes out with x = 0.
    memory::expect_room(128 * reach as usize)?;
    let mut babies = HashMap::with_capacity(reach as usize + 1);
    babies.insert([0; 8], 0);
    let mut multiples = progression(ProjectivePoint::GENERATOR, ProjectivePoint::GENERATOR).take(reach as usize);
    let add_babies = |first: i64| {
        let points: Vec<_> = multiples.by_ref().take(CHUNK).collect();
        babies.extend(coordinates(&points).into_iter().map(|[x, _]| x).zip(first..));
        Ok(())
    };
    control.each((1..=reach).step_by(CHUNK), add_babies).await?;

    let (span, times) = (2 * reach + 1, |factor: i64| ProjectivePoint::GENERATOR * Scalar::from(factor as u64));
    let (giant, to_first) = (times(span), times(radius) - times(reach));
    // Every such search takes the same steps, so all are one run.
    let mut run = Run { id: 0, operations: reach as f64, open_trails: 0.0 };
    for herd in 1..=count as u16 {
        let mut points = progression(ledger.keys.herds()[usize::from(herd)] + to_first, -giant);
        let mut centres = (reach - radius..=reach + radius).step_by(span as usize);
        let step = || {
            let centres: Vec<i64> = centres.by_ref().take(CHUNK).collect();
            if centres.is_empty() || ledger.keys.is_solved(herd) {
                return Ok(ControlFlow::Break(()));
            }
            run.operations += centres.len() as f64;
            let points: Vec<_> = points.by_ref().take(centres.len()).collect();
            for ([x, _], centre) in coordinates(&points).into_iter().zip(centres) {
                for logarithm in babies.get(&x).into_iter().flat_map(|baby| [centre + baby, centre - baby]) {
                    let meeting = [Position::new(TAME, &logarithm.to_le_bytes()), Position::new(herd, &[0])];
                    if ledger.keys.meet(meeting) {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        control.steps(step).await?;
        ledger.runs.note(run, Origin::Herd)?;
        let (index, operations) = (usize::from(herd) - 1, ledger.runs.operations());
        let key = ledger.keys.private_key(index);
        outcomes.decide(
            index,
            key.map_or(Verdict::Absent(1.0), |key| Verdict::of(key, &ledger.subject.range)),
            operations,
            control,
        );
        outcomes.tell(1);
        outcomes.report_small(operations, expected_steps(width, count), control);
    }
    Ok(())
}
