//! Tip5's arithmetic.

use fieldhop::field::limbs::Limbs;
use fieldhop::tip5::permutation::{LANES, MDS};
use fieldhop::tip5::shader::link;
use fieldhop::wgsl::Wgsl;

use super::distribution::admitted;
use super::machine::Machine;
use super::value::Value;

const P: u128 = 0xffff_ffff_0000_0001;
/// The matrix, seventh powers and the matrix again. The machine's round constants are zero.
const ROUNDS: &str = "
fn rounds(words: array<vec2u, 16>) -> array<vec2u, 16> {
  var terms: array<Term, 16>;
  for (var i = 0u; i < 16u; i++) { terms[i] = term_of(words[i]); }
  var sums = diffuse(terms, 0u);
  for (var i = 0u; i < 16u; i++) { terms[i] = power7(sums[i]); }
  sums = diffuse(terms, 0u);
  var ends: array<vec2u, 16>;
  for (var i = 0u; i < 16u; i++) { ends[i] = words_of(sums[i]); }
  return ends;
}";

fn diffused(lanes: [u128; LANES]) -> [u128; LANES] {
    std::array::from_fn(|row| {
        (0..LANES).map(|at| u128::from(MDS[(LANES + row - at) % LANES]) * lanes[at]).sum::<u128>() % P
    })
}

fn words(lanes: [u128; LANES]) -> Value {
    Value::List(lanes.map(|lane| Value::List(vec![Value::U32(lane as u32), Value::U32((lane >> 32) as u32)])).into())
}

#[test]
fn two_rounds_are_those_of_wide_integers() {
    let mut random = fastrand::Rng::with_seed(4);
    for (limbs, compilers) in [(Limbs::Float, usize::MAX), (Limbs::Integer, 1)] {
        let source = naga::front::wgsl::parse_str(&link(Wgsl::default().code(ROUNDS), limbs)).unwrap();
        for (compiler, row) in admitted().take(compilers).flat_map(|compiler| [0, 5, 11].map(|row| (compiler, row))) {
            // Words of the largest size, whose signs make one row's sum as large as it can be.
            let lanes = std::array::from_fn(|at| {
                let edge = if MDS[(LANES + row - at) % LANES] > 1 << 15 { 0x7fff_0000 } else { 0x8000_0000 };
                (edge | random.u128(..1 << 16)) << 32 | edge | random.u128(..1 << 16)
            });
            let expected = diffused(diffused(lanes).map(|x| (0..7).fold(1, |power, _| power * x % P)));
            assert_eq!(Machine::run(&source, compiler, "rounds", &[words(lanes)]), words(expected), "{compiler:?}");
        }
    }
}
