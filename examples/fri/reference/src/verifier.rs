//! Checks a proof. Whoever relies on it must also check that its shape and its first root are those that they expect.

use twenty_first::math::traits::PrimitiveRootOfUnity;
use twenty_first::prelude::*;

use super::protocol::{BLOWUP, OFFSET, Opening, Proof, Shape, Transcript, fold};

/// The opened rows of a matrix of this size, if they are in its tree.
fn rows<'a>(
    opening: &'a Opening,
    (height, width): (usize, usize),
    positions: &[usize],
) -> Result<Vec<&'a [BFieldElement]>, &'static str> {
    if opening.values.len() != width * positions.len() {
        return Err("an opening has the wrong length");
    }
    let rows: Vec<_> = opening.values.chunks(width).collect();
    let proof = MerkleTreeInclusionProof {
        tree_height: height.ilog2(),
        indexed_leafs: positions.iter().zip(&rows).map(|(at, row)| (at % height, Tip5::hash_varlen(row))).collect(),
        authentication_structure: opening.authentication_structure.clone(),
    };
    if proof.verify(opening.root) { Ok(rows) } else { Err("a row is not in its tree") }
}

pub fn verify(proof: &Proof) -> Result<(), &'static str> {
    let Shape { log_rows, columns, queries } = proof.shape;
    let Some((trace, layers)) = proof.openings.split_first().filter(|(_, layers)| layers.len() == log_rows as usize)
    else {
        return Err("the number of folds is wrong");
    };
    let (mut transcript, mut length, mut offset) = (Transcript::new(proof.shape), BLOWUP << log_rows, OFFSET);
    transcript.absorb(&trace.root.values());
    let weights = transcript.weights(columns);
    let challenges: Vec<_> = layers.iter().map(|layer| transcript.absorb(&layer.root.values())).collect();
    transcript.absorb(&proof.constant.coefficients);
    let positions = transcript.positions(queries, length);

    let combine = |row: &[BFieldElement]| weights.iter().zip(row).map(|(&weight, &value)| weight * value).sum();
    let mut expected: Vec<XFieldElement> =
        rows(trace, (length, columns), &positions)?.into_iter().map(combine).collect();
    for (layer, challenge) in layers.iter().zip(challenges) {
        let (half, root) = (length / 2, BFieldElement::primitive_root_of_unity(length as u64).ok_or("it is too long")?);
        for ((row, position), value) in rows(layer, (half, 6), &positions)?.iter().zip(&positions).zip(&mut expected) {
            let pair = [0, 1].map(|side| XFieldElement::new([row[side], row[2 + side], row[4 + side]]));
            if pair[position % length / half] != *value {
                return Err("a codeword does not follow from the one before it");
            }
            *value = fold(pair, challenge, (offset * root.mod_pow((position % half) as u64)).inverse());
        }
        (length, offset) = (half, offset * offset);
    }
    if expected.iter().all(|&value| value == proof.constant) {
        Ok(())
    } else {
        Err("the last codeword is not constant")
    }
}
