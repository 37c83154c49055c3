//! Runs every isogeny routine on a model of the machine, against the affine formulas in the papers.

use fieldhop::csidh::assembler::*;
use fieldhop::csidh::params::{DEGREES, DEPTH, PRIMES};
use fieldhop::csidh::points::{CONSTANTS, CURVE, POINT, REGISTERS, waiting};
use fieldhop::csidh::program::assemble;
use fieldhop::field::Prime;
use fieldhop::field::cpu::{Csidh512 as Fp, Field, invert_all};
use num_bigint::BigUint;

type Point = [Fp; 2];

/// Gives the number of instructions.
fn run(routine: &[u32], registers: &mut [Point]) -> usize {
    for (done, &instruction) in routine.iter().enumerate() {
        let named = |at: u32| (instruction >> (REGISTER_BITS * at)) as usize % (1 << REGISTER_BITS);
        let has = |flag: u32| instruction & flag != 0;
        let left = [(0, LOAD_X), (1, LOAD_Z)].map(|(half, flag)| registers[if has(flag) { named(0) } else { 0 }][half]);
        let half = |[x, z]: Point, at: u32| [x, z, x + z, x - z][(instruction >> (HALVES_SHIFT + 2 * at)) as usize % 4];
        let [x, z] = [0, 1].map(|at| half(left, at) * half(registers[named(1)], 2 + at));
        registers[0] = if has(SUBTRACT) { [x - z; 2] } else { [x, z] };
        for (half, _) in [STORE_X, STORE_Z].into_iter().enumerate().filter(|&(_, flag)| has(flag)) {
            registers[named(2)][half] = registers[0][half];
        }
        if has(RETURN) {
            return done + 1;
        }
    }
    panic!("the routine never returns");
}

fn double([x, z]: Point, a: Fp) -> Point {
    [(x * x - z * z).square(), Fp::from(4) * x * z * (x * x + a * x * z + z * z)]
}

fn add([x1, z1]: Point, [x2, z2]: Point, [x, z]: Point) -> Point {
    [z * (x1 * x2 - z1 * z2).square(), x * (x1 * z2 - z1 * x2).square()]
}

fn ladder(point: Point, scalar: &BigUint, a: Fp) -> Point {
    let step = |(low, high), bit| match scalar.bit(bit) {
        true => (add(low, high, point), double(high, a)),
        false => (double(low, a), add(low, high, point)),
    };
    (0..scalar.bits() - 1).rev().fold((point, double(point, a)), step).0
}

/// The x of half the multiples of `kernel`.
fn half_of_kernel(kernel: Point, degree: u32, a: Fp) -> Vec<Fp> {
    let mut multiples = vec![kernel, double(kernel, a)];
    for at in 2..degree as usize / 2 {
        multiples.push(add(multiples[at - 1], kernel, multiples[at - 2]));
    }
    let mut inverses: Vec<Fp> = multiples[..degree as usize / 2].iter().map(|point| point[1]).collect();
    invert_all(&mut inverses);
    multiples.iter().zip(inverses).map(|(point, inverse)| point[0] * inverse).collect()
}

#[test]
fn every_isogeny_routine_gives_the_curve_and_the_points_of_costello_and_hisil() {
    let (words, order) = (assemble().words, Prime::Csidh512.modulus() + 1u8);
    let (mut a, two) = (Fp::ZERO, Fp::from(2));
    for (prime, degree) in DEGREES.into_iter().enumerate() {
        let multiple = |x| ladder([Fp::from(x), Fp::ONE], &(&order / degree), a);
        let kernel = (2..).map(multiple).find(|point| point[1] != Fp::ZERO).unwrap();
        let xs = half_of_kernel(kernel, degree, a);
        let mut inverses = xs.clone();
        invert_all(&mut inverses);
        let sum = xs.iter().zip(inverses).fold(Fp::ZERO, |sum, (&x, inverse)| sum + inverse - x);
        let image = (Fp::from(6) * sum + a) * xs.iter().fold(Fp::ONE, |product, &x| product * x).square();
        let map = |point: Point| {
            let times = |[x, z]: Point, &k: &Fp| {
                [x * (point[0] * k - point[1]).square(), z * (point[0] - point[1] * k).square()]
            };
            xs.iter().fold(point, times)
        };
        // The last is the point at infinity.
        let points = [[5, 7], [11, 3], [1, 0]].map(|point| point.map(Fp::from));

        for depth in 0..=DEPTH {
            let mut registers: Vec<Point> = (0..REGISTERS as u32).map(|at| [at + 9, at + 99].map(Fp::from)).collect();
            registers[CONSTANTS.register as usize][0] = Fp::ONE;
            registers[CURVE.register as usize] = [a + two, two - a];
            registers[POINT.register as usize] = kernel;
            for level in 0..depth {
                registers[waiting(level).register as usize] = points[level];
            }
            let length = run(&words[words[PRIMES + prime * (DEPTH + 1) + depth] as usize..], &mut registers);

            let is_ratio = |pair: Pair, [x, z]: Point| {
                let found = registers[pair.register as usize];
                found != [Fp::ZERO; 2] && found[0] * z == found[1] * x
            };
            assert!(is_ratio(CURVE, [image + two, two - image]), "{degree} at depth {depth}");
            assert!((0..depth).all(|level| is_ratio(waiting(level), map(points[level]))), "{degree} at depth {depth}");
            let one_by_one = degree as usize / 2 * (4 + 2 * depth);
            assert!(degree < 200 || 4 * length < 3 * one_by_one, "{degree} at depth {depth} takes {length}");
        }
        a = image;
    }
}
