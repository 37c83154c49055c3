//! Short multiples of the generator, at one addition for each byte. That makes a point cheap to compute again.

use std::cell::RefCell;
use std::rc::Rc;

use k256::elliptic_curve::BatchNormalize;
use k256::{AffinePoint, ProjectivePoint, Scalar};

use crate::curve::secp256k1::progression;
use crate::error::Result;
use crate::run::Control;

/// Row i holds 0 to 256 times 256^i × G.
#[derive(Clone, Default)]
pub struct Multiples(Vec<Rc<[AffinePoint]>>);

impl Multiples {
    /// For factors of up to `size` bytes. The rows are kept, since searches often come in series.
    pub async fn new(size: usize, control: &Control) -> Result<Multiples> {
        thread_local!(static KEPT: RefCell<Multiples> = RefCell::default());
        let mut rows = KEPT.with_borrow(|kept| kept.0.clone());
        let add_row = |_| {
            let unit = rows.last().map_or(ProjectivePoint::GENERATOR, |row| row[256].into());
            let row: Vec<_> = progression(ProjectivePoint::IDENTITY, unit).take(257).collect();
            let row: Vec<AffinePoint> = ProjectivePoint::batch_normalize(row.as_slice());
            rows.push(row.into());
            Ok(())
        };
        control.each(KEPT.with_borrow(|kept| kept.0.len())..size, add_row).await?;
        KEPT.set(Multiples(rows.clone()));
        Ok(Multiples(rows))
    }

    /// `byte` × 256^`place` × G, for a `byte` of up to 256.
    pub fn entry(&self, place: usize, byte: usize) -> &AffinePoint {
        &self.0[place][byte]
    }

    /// `factor` × G. It is quick if the factor or its negative is short.
    pub fn times(&self, factor: Scalar) -> ProjectivePoint {
        let short = |factor: Scalar| {
            let bytes = factor.to_bytes();
            let (high, low) = bytes.split_at(32 - self.0.len());
            let terms = self.0.iter().zip(low.iter().rev()).filter(|(_, byte)| **byte != 0);
            let sum = || terms.fold(ProjectivePoint::IDENTITY, |sum, (row, &byte)| sum + row[usize::from(byte)]);
            high.iter().all(|&byte| byte == 0).then(sum)
        };
        short(factor).or_else(|| Some(-short(-factor)?)).unwrap_or_else(|| ProjectivePoint::GENERATOR * factor)
    }
}
