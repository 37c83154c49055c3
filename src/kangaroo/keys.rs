//! Turns meetings of walkers into private keys, each verified against its public key.

use k256::elliptic_curve::point::AffineCoordinates;
use k256::{ProjectivePoint, PublicKey, Scalar};
use num_bigint::BigUint;

use super::position::{Position, Report};
use super::range::Range;
use crate::curve::secp256k1::{integer, scalar, words};
use crate::error::Result;
use crate::run::Control;

/// The most public keys in one search.
pub const MAX_KEYS: usize = 10_000;

/// Two positions whose points have the same x.
pub type Meeting = [Position; 2];

/// The keys of a search, seen from the middle of the range and in units of its stride.
pub struct Keys {
    middle: Scalar,
    stride: Scalar,
    public: Vec<PublicKey>,
    /// For each herd, the point that it starts from, and that point's logarithm once it is known.
    herds: Vec<ProjectivePoint>,
    logarithms: Vec<Option<Scalar>>,
    /// Meetings of two herds that are both unsolved.
    waiting: Vec<Meeting>,
    /// The keys that have been solved since [`Keys::take_solved`].
    solved: Vec<usize>,
}

impl Keys {
    pub async fn new(range: &Range, public: &[PublicKey], control: &Control) -> Result<Keys> {
        let (middle, stride) = (scalar(&range.middle()), scalar(&range.stride));
        let (shift, scale) =
            (ProjectivePoint::GENERATOR * middle, stride.invert().expect("a stride is below the order"));
        let (herds, logarithms) = (vec![ProjectivePoint::IDENTITY], vec![Some(Scalar::ZERO)]);
        let mut keys = Keys {
            middle,
            stride,
            public: public.to_vec(),
            herds,
            logarithms,
            waiting: Vec::new(),
            solved: Vec::new(),
        };
        for key in public {
            let centred = key.to_projective() - shift;
            keys.herds.push(if stride == Scalar::ONE { centred } else { centred * scale });
            keys.logarithms.push(None);
            if centred == ProjectivePoint::IDENTITY {
                keys.propose(keys.herds.len() - 1, Scalar::ZERO);
            }
            control.breathe().await?;
        }
        Ok(keys)
    }

    /// The point that each herd starts from. The tame herd's is the point at infinity.
    pub fn herds(&self) -> &[ProjectivePoint] {
        &self.herds
    }

    pub fn private_key(&self, index: usize) -> Option<BigUint> {
        self.logarithms[index + 1].map(|logarithm| integer(&(self.middle + logarithm * self.stride)))
    }

    pub fn take_solved(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.solved)
    }

    /// Takes `logarithm` for a wild herd's, if the private key that it stands for gives that herd's public key.
    pub fn propose(&mut self, herd: usize, logarithm: Scalar) -> bool {
        let key = self.middle + logarithm * self.stride;
        let is_right = ProjectivePoint::GENERATOR * key == self.public[herd - 1].to_projective();
        if is_right {
            self.logarithms[herd] = Some(logarithm);
            self.solved.push(herd - 1);
        }
        is_right
    }

    /// Learns what it can from `meeting`, and tells whether it is worth keeping.
    pub fn meet(&mut self, meeting: Meeting) -> bool {
        let waiting = self.waiting.len();
        if !self.solve_by(meeting) {
            return self.waiting.len() > waiting;
        }
        // Each new key may unlock meetings that were waiting for it.
        while std::mem::take(&mut self.waiting).into_iter().fold(false, |any, meeting| self.solve_by(meeting) | any) {}
        true
    }

    /// Whether `meeting` gives a new key. It says that key a + distance a = ±(key b + distance b).
    fn solve_by(&mut self, meeting @ [a, b]: Meeting) -> bool {
        let (herd_a, herd_b) = (usize::from(a.herd()), usize::from(b.herd()));
        match (self.logarithms[herd_a], self.logarithms[herd_b]) {
            (Some(_), Some(_)) => false,
            (Some(_), None) => self.solve_by([b, a]),
            (None, Some(known)) => {
                let point = known + b.distance();
                self.propose(herd_a, point - a.distance()) || self.propose(herd_a, -point - a.distance())
            }
            (None, None) if herd_a == herd_b => {
                let half = Scalar::from(2u32).invert().expect("the order is odd");
                a != b && self.propose(herd_a, -(a.distance() + b.distance()) * half)
            }
            (None, None) => {
                self.waiting.push(meeting);
                false
            }
        }
    }

    /// Whether the point at a report's position is the one that it names.
    pub fn confirms(&self, report: &Report) -> bool {
        let Some(key) = self.herds.get(usize::from(report.position.herd())) else { return false };
        let point = (ProjectivePoint::GENERATOR * report.position.distance() + key).to_affine();
        words(&point.x())[4..6] == report.fingerprint
    }
}
