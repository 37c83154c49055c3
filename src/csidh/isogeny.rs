//! An isogeny as a routine for the machine, in baby and giant steps. `docs/csidh.md` derives the formulas.
//!
//! A point (x : z) has u = x + z and v = x - z, with the squares U and V, and t = U - V and w = uv.

use super::assembler::Half::{Difference, Sum, X, Z};
use super::assembler::{Assembler, BOTH, LAST, ONLY_X, ONLY_Z, Pair, SUBTRACT, register};
use super::params::{DEGREES, DEPTH};
use super::points::{CURVE, EVEN, ODD, ONES, POINT, SCRATCH, SPARE, waiting};

/// Each takes a register, and more would save under 1% of the products.
const MOST_BABIES: usize = 6;

/// The products of u and of v over half the kernel.
const PRODUCTS: Pair = register(SPARE);
/// Twice the kernel's generator, and later the stride between giants.
const STEP: Pair = register(SPARE + 1);
/// What a giant multiplies a baby's squares by, for the u and the v of their sum and difference.
const ROWS: [Pair; 2] = [register(SPARE + 2), register(SPARE + 3)];

/// The factors that have been gathered for a waiting point, and that point's (U, V).
fn factors(level: usize) -> Pair {
    register(SPARE + 4 + 2 * level)
}

fn squares(level: usize) -> Pair {
    register(SPARE + 5 + 2 * level)
}

/// The part of a factor that is odd in the waiting point: without the giant's w, and with it. Two levels share each.
fn odd_parts(level: usize) -> [Pair; 2] {
    [0, 1].map(|at| register(SPARE + 4 + 2 * DEPTH + level / 2 * 2 + at))
}

fn half_of(level: usize) -> u32 {
    [ONLY_X, ONLY_Z][level % 2]
}

/// 2 × `at` + 1 times the generator, and later its (U, V).
fn baby(at: usize) -> Pair {
    if at == 0 { POINT } else { register(SPARE + REGISTERS - at) }
}

pub const REGISTERS: usize = 4 + 2 * DEPTH + DEPTH.next_multiple_of(2) + MOST_BABIES - 1;

/// The number of babies that takes the fewest instructions for `multiples` of the generator, which may be none.
fn best_babies(multiples: usize, depth: usize) -> usize {
    let alone = 4 + 2 * depth;
    let cost = |&babies: &usize| {
        let Some(giants) = multiples.checked_div(2 * babies) else { return multiples * alone };
        let (each_baby, each_giant) = if depth == 0 { (4, 6) } else { (8, 7 + depth.div_ceil(2)) };
        let steps = babies * each_baby + giants * (each_giant + babies * (alone - 1));
        3 + 3 * depth + steps + (multiples - 2 * babies * giants) * alone
    };
    (0..=MOST_BABIES).filter(|&babies| babies != 1).min_by_key(cost).unwrap_or(0)
}

struct Isogeny<'a> {
    code: &'a mut Assembler,
    /// The number of waiting points.
    depth: usize,
    /// Whether nothing has been gathered yet.
    is_fresh: bool,
}

impl Isogeny<'_> {
    /// Multiplies `products` by `factor`.
    fn gather(&mut self, factor: Pair, products: Pair) {
        self.code.mul(factor, if self.is_fresh { ONES } else { products }).keep_in(products);
    }

    /// Gathers the first `count` multiples of `base` one by one, as Vélu does.
    fn gather_multiples(&mut self, base: Pair, count: usize) {
        let place = |multiple: usize| if multiple == 1 { base } else { [EVEN, ODD][multiple % 2] };
        for multiple in 1..=count {
            let at_hand = match multiple {
                1 => base,
                2 => {
                    self.code.double(base).keep_in(EVEN);
                    LAST
                }
                _ => {
                    self.code.add(place(multiple - 1), base, place(multiple - 2)).keep_in(place(multiple));
                    LAST
                }
            };
            self.gather(at_hand.mixed(), PRODUCTS);
            for level in 0..self.depth {
                self.code.cross(place(multiple), waiting(level));
                self.gather(LAST.mixed(), factors(level));
            }
            self.is_fresh = false;
        }
    }

    /// Leaves the babies in their registers, the first giant in `EVEN`, and twice that in `STEP`.
    fn take_baby_steps(&mut self, babies: usize) {
        for at in 1..babies {
            let before = if at == 1 { POINT } else { LAST };
            self.code.add(before, STEP, baby(at.saturating_sub(2))).keep_in(baby(at));
        }
        match babies % 2 {
            0 => self.code.add(baby(babies / 2), baby(babies / 2 - 1), STEP),
            _ => self.code.double(baby(babies / 2)),
        };
        self.code.keep_in(EVEN).double(LAST).keep_in(STEP);
    }

    /// Leaves w in both halves.
    fn w_of(&mut self, point: Pair) -> &mut Assembler {
        self.code.mul(point.twice(Sum), point.twice(Difference))
    }

    /// Replaces each baby by its squares. For waiting points, these are scaled so that all the babies have the same w,
    /// which then goes into each point's odd part.
    fn square_babies(&mut self, babies: usize) {
        // The w of baby `at`, beside that of the baby as far from the other end.
        let ends = |at: usize| {
            let pair = [ODD, ROWS[0], ROWS[1]][at.min(babies - 1 - at)];
            if 2 * at < babies { pair } else { pair.swapped() }
        };
        for at in 0..babies {
            if self.depth > 0 {
                let halves = if 2 * at + 1 == babies { BOTH } else { half_of(usize::from(2 * at >= babies)) };
                self.w_of(baby(at)).store(halves, ends(at));
            }
            self.code.square(baby(at).mixed()).keep_in(baby(at));
        }
        if self.depth == 0 {
            return;
        }
        // The products of the first and of the last `at` values of w.
        let mut running = ends(0);
        for at in 1..babies {
            for (scaled, half) in [(baby(at), X), (baby(babies - 1 - at), Z)] {
                self.code.mul(scaled, running.twice(half)).keep_in(scaled);
            }
            self.code.mul(running, ends(at)).keep_in(SCRATCH);
            running = SCRATCH;
        }
        self.code.mul(LAST, CURVE.twice(Sum)).keep_in(SCRATCH);
        for level in 0..self.depth {
            self.w_of(waiting(level)).mul(LAST, SCRATCH.twice(Sum)).store(half_of(level), odd_parts(level)[0]);
            self.code.square(waiting(level).mixed()).keep_in(squares(level));
        }
    }

    /// Gathers the sum and the difference of `giant` and each baby.
    fn gather_around(&mut self, giant: Pair, babies: usize) {
        for [without, with] in (0..self.depth).step_by(2).map(odd_parts) {
            self.w_of(giant).mul(LAST, without).keep_in(with);
        }
        self.code.square_on_curve(giant).keep_in(ROWS[0]);
        self.code.mul(SCRATCH.read(Difference, Z), CURVE.read(X, Sum)).keep_in(ROWS[1]);
        for baby in (0..babies).map(baby) {
            // The product of their two u, and minus that of their two v.
            self.code.mul(ROWS[0], baby.read(X, Difference)).flag(SUBTRACT).store(ONLY_X, SCRATCH);
            self.code.mul(ROWS[1], baby.read(Difference, Z)).flag(SUBTRACT);
            if self.depth > 0 {
                self.code.store(ONLY_Z, SCRATCH);
            }
            self.gather(SCRATCH.beside_last(ONLY_X), PRODUCTS);
            for level in 0..self.depth {
                self.code.mul(SCRATCH, squares(level).swapped()).flag(SUBTRACT);
                self.gather(odd_parts(level)[1].beside_last(half_of(level)).mixed(), factors(level));
            }
            self.is_fresh = false;
        }
    }

    /// The giants and the babies give the odd multiples from 1 up. The others are the negatives of the first even ones.
    fn gather_in_steps(&mut self, multiples: usize, babies: usize) {
        self.code.double(POINT).keep_in(STEP);
        self.gather_multiples(STEP, multiples % (2 * babies));
        self.take_baby_steps(babies);
        self.square_babies(babies);
        let giant = |at: usize| [EVEN, ODD][at % 2];
        for at in 0..multiples / (2 * babies) {
            if at > 0 {
                self.code.add(giant(at - 1), STEP, giant(at.saturating_sub(2))).keep_in(giant(at));
            }
            self.gather_around(giant(at), babies);
        }
    }
}

impl Assembler {
    /// Takes `CURVE` to its quotient by `POINT`, and `depth` waiting points with it.
    pub(super) fn isogeny(&mut self, prime: usize, depth: usize) {
        let (degree, mut isogeny) = (DEGREES[prime], Isogeny { code: self, depth, is_fresh: true });
        let multiples = degree as usize / 2;
        match best_babies(multiples, depth) {
            0 => isogeny.gather_multiples(POINT, multiples),
            babies => isogeny.gather_in_steps(multiples, babies),
        }
        for level in 0..depth {
            self.square(factors(level)).mul(LAST, waiting(level)).keep_in(waiting(level));
        }
        self.square(PRODUCTS).square(LAST).square(LAST).keep_in(PRODUCTS);
        let mut power = CURVE;
        for bit in (0..degree.ilog2()).rev() {
            self.square(std::mem::replace(&mut power, LAST));
            if degree >> bit & 1 == 1 {
                self.mul(LAST, CURVE);
            }
        }
        self.mul(LAST, PRODUCTS).keep_in(CURVE);
    }
}
