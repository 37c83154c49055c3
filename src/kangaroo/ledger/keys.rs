//! Turns meetings of walkers into private keys, and tells true points from wrong ones.

use std::collections::VecDeque;

use k256::{ProjectivePoint, PublicKey, Scalar};
use num_bigint::BigUint;

use super::points::Point;
use crate::curve::secp256k1::{coordinates, integer, scalar};
use crate::error::Result;
use crate::kangaroo::multiples::Multiples;
use crate::kangaroo::position::{Position, TAME};
use crate::kangaroo::subject::Subject;
use crate::run::{Control, memory};

/// Two positions whose points have the same x.
pub type Meeting = [Position; 2];

#[derive(Clone, Default)]
struct Knowledge {
    logarithm: Option<Scalar>,
    /// A herd that it is linked with by meetings, and that is nearer to the one which stands for all of those.
    leader: u16,
    /// Unsolved herds that it has met. The logarithm of each is this one's times a sign, plus an offset.
    followers: Vec<(u16, Scalar, Scalar)>,
}

/// The keys of a search, seen from the middle of the range and in units of its stride.
pub struct Keys {
    middle: Scalar,
    stride: Scalar,
    multiples: Multiples,
    /// The point that each herd starts from.
    herds: Vec<ProjectivePoint>,
    knowledge: Vec<Knowledge>,
    /// The meetings that gave a key, or may yet: at most two for each key.
    meetings: Vec<Meeting>,
    /// The keys that have been solved and that [`Keys::next_solved`] has yet to give.
    solved: VecDeque<usize>,
}

impl Keys {
    pub async fn new(subject: &Subject, public: &[PublicKey], control: &Control) -> Result<Keys> {
        memory::expect_room(public.len() * 512)?;
        let (middle, stride) = (scalar(&subject.range.middle()), scalar(&subject.range.stride));
        let (shift, scale) =
            (ProjectivePoint::GENERATOR * middle, stride.invert().expect("a stride is below the order"));
        let centred = public.iter().map(|key| key.to_projective() - shift);
        let scaled = centred.map(|point| if stride == Scalar::ONE { point } else { point * scale });
        let herds = control.collect([ProjectivePoint::IDENTITY].into_iter().chain(scaled)).await?;
        let knowledge = (0..herds.len() as u16).map(|leader| Knowledge { leader, ..Knowledge::default() }).collect();
        let multiples = Multiples::new(subject.size(), control).await?;
        let mut keys =
            Keys { middle, stride, multiples, herds, knowledge, meetings: Vec::new(), solved: VecDeque::new() };
        // That holds for the tame herd, and for a key in the very middle.
        let solve_zero = |herd: u16| {
            keys.solve(herd, Scalar::ZERO);
            Ok(())
        };
        control.each(0..=public.len() as u16, solve_zero).await?;
        Ok(keys)
    }

    /// The point that each herd starts from. The tame herd's is the point at infinity.
    pub fn herds(&self) -> &[ProjectivePoint] {
        &self.herds
    }

    pub fn meetings(&self) -> &[Meeting] {
        &self.meetings
    }

    pub fn is_solved(&self, herd: u16) -> bool {
        self.knowledge[usize::from(herd)].logarithm.is_some()
    }

    pub fn private_key(&self, index: usize) -> Option<BigUint> {
        self.knowledge[index + 1].logarithm.map(|logarithm| integer(&(self.middle + logarithm * self.stride)))
    }

    pub fn next_solved(&mut self) -> Option<usize> {
        self.solved.pop_front()
    }

    fn point(&self, position: Position) -> ProjectivePoint {
        self.multiples.times(position.distance()) + self.herds[usize::from(position.herd())]
    }

    /// The points that are truly at `positions`.
    pub fn recompute(&self, positions: &[Position]) -> Vec<Point> {
        let points: Vec<_> = positions.iter().map(|&position| self.point(position)).collect();
        let point = |([x, _], &position): ([[u32; 8]; 2], _)| Point {
            fingerprint: u64::from(x[4]) | u64::from(x[5] & 0xffff) << 32,
            level: (u64::from(x[2]) | u64::from(x[3]) << 32).trailing_zeros(),
            position,
        };
        if points.is_empty() {
            Vec::new()
        } else {
            coordinates(&points).into_iter().zip(positions).map(point).collect()
        }
    }

    fn leader(&mut self, mut herd: u16) -> u16 {
        while self.knowledge[usize::from(herd)].leader != herd {
            let next = self.knowledge[usize::from(self.knowledge[usize::from(herd)].leader)].leader;
            (self.knowledge[usize::from(herd)].leader, herd) = (next, next);
        }
        herd
    }

    /// Whether `meeting`, if it is true, tells something new.
    pub fn is_news(&mut self, [a, b]: Meeting) -> bool {
        let (a, b, is_mirrored) = (a.herd(), b.herd(), a.herd() == b.herd() && a != b);
        !(self.is_solved(a) && self.is_solved(b)) && (is_mirrored || self.leader(a) != self.leader(b))
    }

    /// Takes `logarithm` for a herd's if it gives that herd's point, and then solves the herds that were waiting for it.
    fn solve(&mut self, herd: u16, logarithm: Scalar) {
        let mut proposals = vec![(herd, logarithm)];
        while let Some((herd, logarithm)) = proposals.pop() {
            let known = &mut self.knowledge[usize::from(herd)];
            if known.logarithm.is_none() && self.multiples.times(logarithm) == self.herds[usize::from(herd)] {
                known.logarithm = Some(logarithm);
                let followers = std::mem::take(&mut known.followers).into_iter();
                proposals.extend(followers.map(|(other, sign, offset)| (other, sign * logarithm + offset)));
                self.solved.extend((herd != TAME).then(|| usize::from(herd) - 1));
            }
        }
    }

    /// Learns what it can from `meeting`, and tells whether it is true: key a + distance a = ±(key b + distance b).
    pub fn meet(&mut self, meeting @ [a, b]: Meeting) -> bool {
        let [known_a, known_b] = meeting.map(|position| self.knowledge[usize::from(position.herd())].logarithm);
        let (to_a, to_b) = (a.distance(), b.distance());
        if let (Some(known_a), Some(known_b)) = (known_a, known_b) {
            return [known_b + to_b, -(known_b + to_b)].contains(&(known_a + to_a));
        }
        let (point_a, point_b) = (self.point(a), self.point(b));
        let sign = match () {
            () if point_a == point_b => Scalar::ONE,
            () if point_a == -point_b => -Scalar::ONE,
            () => return false,
        };
        if !self.is_news(meeting) {
            return true;
        }
        self.meetings.push(meeting);
        let (herd_a, herd_b, offset_a, offset_b) = (a.herd(), b.herd(), sign * to_b - to_a, sign * to_a - to_b);
        match (known_a, known_b) {
            (Some(known), _) => self.solve(herd_b, sign * known + offset_b),
            (_, Some(known)) => self.solve(herd_a, sign * known + offset_a),
            _ if herd_a == herd_b => {
                self.solve(herd_a, offset_a * Scalar::from(2u32).invert().expect("the order is odd"))
            }
            _ => {
                let leader = usize::from(self.leader(herd_a));
                self.knowledge[leader].leader = self.leader(herd_b);
                self.knowledge[usize::from(herd_a)].followers.push((herd_b, sign, offset_b));
                self.knowledge[usize::from(herd_b)].followers.push((herd_a, sign, offset_a));
            }
        }
        true
    }
}
