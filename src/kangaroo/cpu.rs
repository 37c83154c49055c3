//! The CPU twin of `shaders/kangaroo/`: the same walkers, taking the same steps and making the same reports.

use super::position::{LOST_LEVEL, Position, Report, Start};
use super::walk::{COOLING_STEPS, Course, ESCAPES, FIRST_START_JUMP, JUMPS};
use crate::curve::secp256k1::{FieldElement, Words, bytes, words};

/// A mark is kept for this many steps, so cycles of up to one more are found.
const OLDEST: u32 = 15;
const TOO_HOT: u32 = 8;

#[derive(Clone, Default)]
struct Walker {
    x: FieldElement,
    y: FieldElement,
    position: Position,
    next_jump: u32,
    /// The bytes of its start that it has yet to add, besides the next jump.
    windows_left: usize,
    /// The least tag that it has seen lately, and the steps since.
    mark: u32,
    age: u32,
    /// Its escapes from cycles lately.
    heat: u32,
    lost: bool,
}

impl Walker {
    fn start_jump(&self) -> u32 {
        let byte = self.position.distance_bytes(self.windows_left + 1)[self.windows_left];
        FIRST_START_JUMP + 256 * self.windows_left as u32 + u32::from(byte)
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

pub struct CpuHerd<'a> {
    course: &'a Course,
    jumps: Vec<[FieldElement; 2]>,
    walkers: Vec<Walker>,
    steps: u32,
}

fn element(words: &Words) -> FieldElement {
    FieldElement::from_bytes(&bytes(words)).expect("a coordinate is in the field")
}

impl<'a> CpuHerd<'a> {
    /// Every walker must be started before the first step.
    pub fn new(course: &'a Course, size: usize) -> CpuHerd<'a> {
        let jumps = course.jumps.iter().map(|jump| [element(&jump.x), element(&jump.y)]).collect();
        CpuHerd { course, jumps, walkers: vec![Walker::default(); size], steps: 0 }
    }

    pub fn start(&mut self, starts: &[Start]) {
        for &Start { walker, position } in starts {
            let base = self.course.base(position.herd());
            let (x, y, windows_left) = (element(&base.x), element(&base.y), self.course.size - 1);
            let fresh = Walker { x, y, position, windows_left, age: OLDEST, ..Walker::default() };
            self.walkers[walker as usize] = Walker { next_jump: fresh.start_jump(), ..fresh };
        }
    }

    pub fn positions(&self) -> Vec<Position> {
        self.walkers.iter().map(|walker| walker.position).collect()
    }

    /// Moves every walker once, with one inversion for all.
    pub fn step(&mut self, distinguished_bits: u32, reports: &mut Vec<Report>) {
        let run = |walker: &Walker| self.jumps[walker.next_jump as usize][0] + walker.x.negate(1);
        let mut product = FieldElement::ONE;
        let wind = |walker: &Walker| {
            let before = product;
            product *= run(walker);
            before
        };
        let prefixes: Vec<FieldElement> = self.walkers.iter().map(wind).collect();
        let mut inverse = product.invert_vartime().expect("no walker adds a point to itself or its negative");

        for (index, (walker, prefix)) in self.walkers.iter_mut().zip(prefixes).enumerate().rev() {
            let [jump_x, jump_y] = self.jumps[walker.next_jump as usize];
            let slope = (jump_y + walker.y.negate(1)) * (inverse * prefix);
            inverse *= jump_x + walker.x.negate(1);
            walker.x = (slope.square() + (walker.x + jump_x).negate(2)).normalize();
            walker.y = (slope * (jump_x + walker.x.negate(1)) + jump_y.negate(1)).normalize();
            walker.position.add(self.course.jumps[walker.next_jump as usize].distance());

            if self.steps.is_multiple_of(COOLING_STEPS) {
                walker.heat = 0;
            }
            let (x, started) = (words(&walker.x.to_bytes()), walker.windows_left == 0);
            walker.next_jump = walker.choose(&x, walker.y.is_odd().unwrap_u8().into());
            let lost = walker.heat == TOO_HOT || self.course.jumps[walker.next_jump as usize].x[..2] == x[..2];
            let level = (u64::from(x[3]) << 32 | u64::from(x[2])).trailing_zeros();
            if !walker.lost && (lost || (started && level >= distinguished_bits)) {
                let source = index as u32 | if lost { LOST_LEVEL } else { level } << 24;
                reports.push(Report { fingerprint: [x[4], x[5]], source, position: walker.position });
            }
            if lost {
                // It walks on in silence, by a jump that does not divide by zero, until it is started again.
                (walker.lost, walker.windows_left, walker.age, walker.heat) = (true, 0, 0, 0);
                walker.next_jump ^= 2;
            }
        }
        self.steps = self.steps.wrapping_add(1);
    }
}
