//! The CPU twin of `shaders/kangaroo/`: the same walkers, taking the same steps and making the same reports.

use crate::curve::coordinate::{Affine, inverses};
use crate::curve::secp256k1::Words;
use crate::error::Result;
use crate::kangaroo::position::{LOST_LEVEL, Position, Report, Start};
use crate::kangaroo::walk::{COOLING_STEPS, Course, ESCAPES, FIRST_START_JUMP, Hop, JUMPS};
use crate::run::{Control, memory};
use crate::threads::Threads;

/// The walkers that move in one turn, with one inversion.
pub const GROUP: usize = 2048;
/// A mark is kept for this many steps, so cycles of up to one more are found.
const OLDEST: u32 = 15;
const TOO_HOT: u32 = 8;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Walker {
    point: Affine,
    pub(super) position: Position,
    next_jump: u32,
    /// The bytes of its start that it has yet to add, besides the next jump.
    windows_left: u32,
    /// The least tag that it has seen lately, and the steps since.
    mark: u32,
    age: u32,
    /// Its escapes from cycles lately.
    heat: u32,
    /// 1 once it has reported that it is lost.
    lost: u32,
}

impl Walker {
    fn start_jump(&self) -> u32 {
        let window = self.windows_left as usize;
        FIRST_START_JUMP + 256 * self.windows_left + u32::from(self.position.distance_bytes(window + 1)[window])
    }

    /// The jump from the point with this `x`. An `odd` y takes the jump's negative, so that P and -P move alike.
    ///
    /// That lets a walker fall into short cycles. It leaves one from the point with the least tag, so walkers that
    /// have met leave it together, wherever each came in.
    fn choose(&mut self, x: &Words, odd: u32) -> u32 {
        if self.windows_left > 0 {
            self.windows_left -= 1;
            return self.start_jump();
        }
        let tag = x[1];
        if tag == self.mark {
            (self.age, self.heat) = (OLDEST, TOO_HOT.min(self.heat + 1));
            return 2 * (JUMPS + (x[0] >> 16) % ESCAPES) + odd;
        }
        (self.mark, self.age) =
            if tag < self.mark || self.age == OLDEST { (tag, 0) } else { (self.mark, self.age + 1) };
        2 * (x[0] % JUMPS) + odd
    }
}

/// Moves `walkers` once. The `first` of them has that number in a herd that has taken `steps` steps.
pub(super) fn advance(
    hops: &[Hop],
    walkers: &mut [Walker],
    first: u32,
    steps: u32,
    distinguished_bits: u32,
    reports: &mut Vec<Report>,
) {
    // None is zero, since no walker adds a point to itself or its negative.
    let runs: Vec<_> =
        walkers.iter().map(|walker| &hops[walker.next_jump as usize].point.x - &walker.point.x).collect();
    let inverses = inverses(&runs);
    for (index, walker) in walkers.iter_mut().enumerate() {
        let hop = &hops[walker.next_jump as usize];
        walker.point = walker.point.plus(&hop.point, &inverses[index]);
        walker.position.add(hop.distance);

        if steps.is_multiple_of(COOLING_STEPS) {
            walker.heat = 0;
        }
        let (x, low_bits, started) = (walker.point.x.words(), walker.point.x.low_bits(), walker.windows_left == 0);
        walker.next_jump = walker.choose(&x, walker.point.y.low_bits() % 2);
        let clashes = |jump: u32| {
            let other = &hops[jump as usize].point.x;
            other.low_bits() == low_bits && other.words()[..2] == x[..2]
        };
        let lost = walker.heat == TOO_HOT || clashes(walker.next_jump);
        let level = (u64::from(x[3]) << 32 | u64::from(x[2])).trailing_zeros();
        if walker.lost == 0 && (lost || (started && level >= distinguished_bits)) {
            let source = (first + index as u32) | if lost { LOST_LEVEL } else { level } << 24;
            reports.push(Report { fingerprint: [x[4], x[5]], source, position: walker.position });
        }
        if lost {
            // It walks on in silence, by a jump that does not divide by zero, until it is started again.
            (walker.lost, walker.windows_left, walker.age, walker.heat) = (1, 0, 0, 0);
            walker.next_jump ^= 2;
            // Only a tiny walk has so few distances that two neighbours are alike.
            while clashes(walker.next_jump) {
                walker.next_jump = (walker.next_jump + 2) % (2 * JUMPS);
            }
        }
    }
}

pub struct CpuHerd<'a> {
    pub(super) course: &'a Course,
    pub(super) walkers: Vec<Walker>,
    /// The steps that all the walkers have taken, and the walkers that have taken one more.
    pub(super) steps: u32,
    moved: usize,
    pub(super) threads: Option<&'a dyn Threads>,
}

impl<'a> CpuHerd<'a> {
    pub fn new(course: &'a Course, size: usize) -> Result<CpuHerd<'a>> {
        Ok(CpuHerd { course, walkers: memory::zeros(size)?, steps: 0, moved: 0, threads: None })
    }

    /// The same herd, which [`Herd::walk`] moves on these workers if there are any.
    pub fn on(self, threads: Option<&'a dyn Threads>) -> CpuHerd<'a> {
        CpuHerd { threads, ..self }
    }

    pub fn place(&mut self, starts: &[Start]) {
        for &Start { walker, position } in starts {
            let (point, windows_left) =
                (Affine::new(self.course.bases[usize::from(position.herd())]), self.course.size as u32 - 1);
            let fresh = Walker { point, position, windows_left, age: OLDEST, ..Walker::default() };
            self.walkers[walker as usize] = Walker { next_jump: fresh.start_jump(), ..fresh };
        }
    }

    /// Moves the next group of walkers once, and tells whether that ends a step of the whole herd.
    pub fn advance(&mut self, distinguished_bits: u32, reports: &mut Vec<Report>) -> bool {
        let (first, end) = (self.moved, self.walkers.len().min(self.moved + GROUP));
        advance(
            &self.course.hops,
            &mut self.walkers[first..end],
            first as u32,
            self.steps,
            distinguished_bits,
            reports,
        );
        self.moved = end % self.walkers.len();
        self.steps = self.steps.wrapping_add(u32::from(self.moved == 0));
        self.moved == 0
    }

    /// The reports of some steps of the whole herd.
    pub async fn reports(&mut self, steps: u32, distinguished_bits: u32, control: &Control) -> Result<Vec<Report>> {
        let (groups, mut reports) = (steps as usize * self.walkers.len().div_ceil(GROUP), Vec::new());
        control.each(0..groups, |_| Ok(_ = self.advance(distinguished_bits, &mut reports))).await?;
        Ok(reports)
    }
}
