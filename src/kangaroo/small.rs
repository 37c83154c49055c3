//! Baby steps and giant steps, for ranges so small that walkers would trip over each other. It misses no key.

use std::collections::HashMap;

use k256::{ProjectivePoint, Scalar};

use super::keys::Keys;
use crate::curve::secp256k1::{Words, coordinates, progression};
use crate::error::Result;
use crate::run::Control;

/// Ranges of up to 2^this candidates are searched this way.
pub const SMALL_BITS: u32 = 24;
/// The points that share one inversion.
const CHUNK: usize = 128;

pub struct Table {
    /// For the x of i × G, from 1 up to `reach`: i.
    babies: HashMap<Words, u64>,
    reach: u64,
    /// The most that a key is from the middle.
    radius: u64,
    pub operations: f64,
}

impl Table {
    /// The mean steps for `keys` keys among `width` candidates.
    pub fn expected_steps(width: f64, keys: usize) -> f64 {
        (width * keys as f64).sqrt().ceil()
    }

    pub async fn new(width: f64, keys: usize, control: &Control) -> Result<Table> {
        let reach = (Table::expected_steps(width, keys) / 2.0).ceil() as u64;
        let mut babies = HashMap::new();
        let mut multiples = progression(ProjectivePoint::GENERATOR, ProjectivePoint::GENERATOR).take(reach as usize);
        while (babies.len() as u64) < reach {
            let points: Vec<_> = multiples.by_ref().take(CHUNK).collect();
            babies.extend(coordinates(&points).into_iter().map(|[x, _]| x).zip(babies.len() as u64 + 1..));
            control.breathe().await?;
        }
        Ok(Table { babies, reach, radius: width as u64 / 2, operations: reach as f64 })
    }

    /// Solves key `index` if it is in the range.
    pub fn solve(&mut self, keys: &mut Keys, index: usize) {
        let (herd, span) = (index + 1, 2 * self.reach + 1);
        let giant = ProjectivePoint::GENERATOR * Scalar::from(span);
        let mut centre = Scalar::from(self.reach) - Scalar::from(self.radius);
        let mut point = keys.herds()[herd] - ProjectivePoint::GENERATOR * centre;
        let mut left = (2 * self.radius + 1).div_ceil(span) as usize;
        while left > 0 && keys.private_key(index).is_none() {
            let points: Vec<_> = progression(point, -giant).take(left.min(CHUNK)).collect();
            (point, left) = (points[points.len() - 1] - giant, left - points.len());
            self.operations += points.len() as f64;
            // The point at infinity comes out as (0, 0), which is not on the curve.
            for [x, y] in coordinates(&points) {
                if let Some(baby) = self.babies.get(&x).copied().or((y == [0; 8]).then_some(0)).map(Scalar::from)
                    && (keys.propose(herd, centre + baby) || keys.propose(herd, centre - baby))
                {
                    return;
                }
                centre += Scalar::from(span);
            }
        }
    }
}
