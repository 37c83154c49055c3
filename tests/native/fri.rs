//! The proof of `examples/fri.mjs`, which `tests/api/fri.test.js` holds to the fixture, before the verifier on `twenty-first`.

#[path = "../../examples/fri/reference/src/protocol.rs"]
mod protocol;
#[path = "../../examples/fri/reference/src/prover.rs"]
mod prover;
#[path = "../../examples/fri/reference/src/verifier.rs"]
mod verifier;

use twenty_first::prelude::*;

use self::protocol::Proof;
use self::verifier::verify;

fn example() -> Proof {
    Proof::parse(include_str!("../fixtures/fri-proof.json")).unwrap()
}

#[test]
fn the_example_s_proof_is_accepted_and_is_that_of_twenty_first() {
    let proof = example();
    assert_eq!(verify(&proof), Ok(()));
    assert_eq!(prover::prove(prover::extend(prover::example_trace(proof.shape)), proof.shape), proof);
}

/// Every element of a proof.
fn elements(proof: &mut Proof) -> impl Iterator<Item = &mut BFieldElement> {
    let opened = proof.openings.iter_mut().flat_map(|opening| {
        let digests = opening.authentication_structure.iter_mut().chain([&mut opening.root]);
        digests.flat_map(|digest| &mut digest.0).chain(&mut opening.values)
    });
    opened.chain(&mut proof.constant.coefficients)
}

#[test]
fn a_changed_proof_is_rejected() {
    let proof = example();
    for at in (0..elements(&mut example()).count()).rev().step_by(7) {
        let mut changed = proof.clone();
        *elements(&mut changed).nth(at).unwrap() += bfe!(1);
        assert!(verify(&changed).is_err(), "element {at}");
    }
    let mut short = proof;
    short.openings.pop();
    assert_eq!(verify(&short), Err("the number of folds is wrong"));
}

#[test]
fn a_column_of_too_high_a_degree_is_rejected() {
    let shape = example().shape;
    let mut extended = prover::extend(prover::example_trace(shape));
    extended[5].iter_mut().for_each(|value| *value *= *value);
    assert_eq!(verify(&prover::prove(extended, shape)), Err("the last codeword is not constant"));
}
