//! Follows `float.wgsl` with magnitudes and errors in place of values, and so proves its carries right for any input.
//!
//! Each `f32` operation may round to either neighbour, `fma` may be unfused, and the terms of a sum may be added in any
//! order. A compiler that distributes products over sums could pass the bound, and is not given this shader.

use fieldhop::tip5::mds::{self, BLOCK, CENTRE};
use fieldhop::tip5::permutation::MDS;

const TWO_15: f64 = 32768.0;
const TWO_16: f64 = 65536.0;
const TWO_32: f64 = TWO_16 * TWO_16;

/// An `f32` that is within `error` of a number of magnitude at most `most`.
#[derive(Clone, Copy, Debug)]
struct Size {
    most: f64,
    error: f64,
}

/// The most that one rounding moves a value of at most `magnitude`.
fn rounding(magnitude: f64) -> f64 {
    (magnitude.log2().ceil() - 24.0).exp2()
}

/// An integer that an `f32` holds exactly.
fn exact(most: f64) -> Size {
    assert!(most <= 24f64.exp2());
    Size { most, error: 0.0 }
}

fn converted(most: f64) -> Size {
    Size { most, error: rounding(most) }
}

impl Size {
    /// By a power of two, which does not round.
    fn scaled(self, by: f64) -> Size {
        Size { most: self.most * by, error: self.error * by }
    }

    /// By a number that an `f32` holds exactly.
    fn times(self, by: f64) -> Size {
        let Size { most, error } = self.scaled(by.abs());
        Size { most, error: error + rounding(most + error) }
    }
}

/// In any tree of additions, the j-th smallest partial sum has at most j + 1 terms.
fn sum(mut terms: Vec<Size>) -> Size {
    terms.sort_by(|a, b| b.most.total_cmp(&a.most));
    let slack: f64 = terms.iter().map(|term| term.error).sum();
    let mut total = Size { most: terms[0].most, error: slack };
    for term in &terms[1..] {
        total.most += term.most;
        total.error += rounding(total.most + total.error);
    }
    total
}

/// The terms of the two sums of a `Wide`. They stay apart, since a compiler may mix them with those of `carry`.
type Wide = [Vec<Size>; 2];

/// Magnitudes. Those of both words' `hi` are the same.
#[derive(Clone, Copy)]
struct Limbs {
    lo: [f64; 2],
    hi: f64,
}

fn carry(wide: Wide) -> Limbs {
    let [x, y] = wide.map(|terms| {
        let excess = sum([terms, vec![exact(TWO_15).scaled(TWO_16)]].concat());
        // The low half word is not taken off, so it counts as error.
        assert!(excess.error + TWO_16 < 3.0 * 29f64.exp2(), "{excess:?} cannot tell the multiple of 2^32");
        assert!(
            (excess.most + excess.error) / 29f64.exp2() + 4.0 < 22f64.exp2(),
            "{excess:?} leaves the rounder's range"
        );
        (excess.most / TWO_32).ceil()
    });
    Limbs { lo: [TWO_16 + y, TWO_16 + x + y], hi: TWO_15 }
}

fn balance(a: Limbs) -> Limbs {
    Limbs { lo: [TWO_15; 2], hi: a.hi + (a.lo[1] / TWO_16).ceil() + 1.0 }
}

fn join(a: Limbs) -> [Size; 2] {
    a.lo.map(|lo| sum(vec![exact(a.hi).scaled(TWO_16), exact(lo)]))
}

fn multiply(a: Limbs, b: Limbs) -> Wide {
    let once = join(b);
    let shifted = [1, 2].map(|his| sum([vec![exact(b.lo[his - 1]).scaled(TWO_16)], vec![exact(b.hi); his]].concat()));
    let product = |factor: Size, limb: f64| factor.times(exact(limb).most);
    let top = vec![product(once[1], a.lo[1]), product(shifted[1], a.hi)];
    let own = |word: usize| vec![product(once[word], a.lo[0]), product(shifted[word], a.hi)];
    [[top.clone(), own(0)].concat(), [top, own(1), vec![product(once[0], a.lo[1]), product(shifted[0], a.hi)]].concat()]
}

/// What `float.wgsl` promises of a `Term`.
const TERM: Size = Size { most: TWO_32 / 2.0 + 1048576.0, error: 256.0 };

fn assert_term(words: [Size; 2]) {
    assert!(words.iter().all(|word| word.most <= TERM.most && word.error <= TERM.error), "{words:?}");
}

/// The terms of one lane of `convolve_sizes`, whose inputs are each the sum of `width` terms.
fn cyclic(column: &[f64], width: usize) -> Vec<Size> {
    let products = |column: &[f64], width| column.iter().map(|&entry| sum(vec![TERM; width]).times(entry)).collect();
    if column.len() == BLOCK {
        return products(column, width);
    }
    let (even, odd) = mds::halve(column);
    assert!(even.iter().chain(&odd).all(|&entry| f64::from(entry as f32) == entry));
    [cyclic(&even, 2 * width), products(&odd, 2 * width)].concat()
}

/// Each kind of `Sum`: from `diffuse`, `add_multiple` and `sum_of`.
fn sums() -> [Wide; 3] {
    let total = vec![sum(vec![TERM; 16]).scaled(CENTRE.into())];
    assert_term(join(carry([total.clone(), total])));
    let column: Vec<f64> = mds::column(CENTRE).into_iter().map(f64::from).collect();
    let constant = converted(TWO_32);
    let kinds =
        [[cyclic(&column, 1), vec![TERM, constant]].concat(), vec![TERM.times(TWO_16), constant], vec![constant]];
    kinds.map(|terms| [terms.clone(), terms])
}

#[test]
fn every_carry_of_the_seventh_power_is_exact() {
    for lane in sums() {
        let x = balance(carry(lane));
        let third = balance(carry(multiply(carry(multiply(x, x)), x)));
        assert_term(join(carry(multiply(carry(multiply(third, third)), x))));
    }
}

#[test]
fn a_lookup_reads_canonical_words_and_gives_a_term() {
    for lane in sums() {
        // Then the low word borrows at most one, and the whole is less than p from zero.
        assert!(join(carry(lane)).iter().all(|word| word.most < TWO_32 - 2.0));
    }
    // The size leaves out what the top bits add back.
    let word = converted(TWO_32 / 2.0);
    assert_term([Size { most: word.most + 2.0, error: word.error + 2.0 }; 2]);
}

#[test]
fn the_integer_sums_fit_an_i32() {
    let row: i64 = MDS.iter().map(|&entry| i64::from(entry)).sum();
    let most = row * 0x7ff;
    assert!(most + ((most + (most >> 11)) >> 11) <= i32::MAX.into());
}
