//! The prover of fri.mjs on all the cores of a CPU. It gives the same proof.

use rayon::prelude::*;
use twenty_first::math::ntt::{intt, par_scaled_zero_padded_ntt};
use twenty_first::math::traits::PrimitiveRootOfUnity;
use twenty_first::prelude::*;

use super::protocol::{BLOWUP, OFFSET, Opening, Proof, Shape, Transcript, fold};

/// The rows that one task takes.
const TASK: usize = 1 << 12;

pub type Matrix = Vec<Vec<BFieldElement>>;

/// The columns of `exampleTrace`.
pub fn example_trace(Shape { log_rows, columns, .. }: Shape) -> Matrix {
    let mut state = 1u32;
    let mut word = || {
        state = state.wrapping_mul(0x2c92_77b5).wrapping_add(1);
        u64::from(if state == u32::MAX { 0 } else { state })
    };
    (0..columns).map(|_| (0..1 << log_rows).map(|_| bfe!(word() | word() << 32)).collect()).collect()
}

fn commit(matrix: Matrix) -> (Matrix, MerkleTree) {
    let height = matrix[0].len();
    let hash = |first: usize| {
        let columns: Vec<_> = matrix.iter().map(|column| &column[first..height.min(first + TASK)]).collect();
        Tip5::hash_rows_of_columns(&columns)
    };
    let leaves: Vec<Digest> = (0..height).into_par_iter().step_by(TASK).flat_map_iter(hash).collect();
    let tree = MerkleTree::par_new(&leaves).expect("the height is a power of two");
    (matrix, tree)
}

/// The values of each column's polynomial on the coset.
pub fn extend(mut trace: Matrix) -> Matrix {
    trace.par_iter_mut().for_each(|column| {
        intt(column);
        let size = BLOWUP * column.len();
        let mut values = Vec::with_capacity(size);
        par_scaled_zero_padded_ntt(column, OFFSET, &mut values.spare_capacity_mut()[..size]);
        // SAFETY: The transform has written them all.
        unsafe { values.set_len(size) };
        *column = values;
    });
    trace
}

pub fn prove(extended: Matrix, shape: Shape) -> Proof {
    let (mut transcript, size, mut offset) = (Transcript::new(shape), BLOWUP << shape.log_rows, OFFSET);
    let mut commitments = vec![commit(extended)];
    transcript.absorb(&commitments[0].1.root().values());
    let terms: Vec<_> = transcript.weights(shape.columns).into_iter().zip(&commitments[0].0).collect();
    let combine = |row: usize| terms.iter().map(|(weight, column)| *weight * column[row]).sum();
    let mut codeword: Vec<XFieldElement> = (0..size).into_par_iter().map(combine).collect();

    while codeword.len() > BLOWUP {
        let (low, high) = codeword.split_at(codeword.len() / 2);
        let column = |at: usize| [low, high][at % 2].par_iter().map(|value| value.coefficients[at / 2]).collect();
        let (matrix, tree) = commit((0..6).map(column).collect());
        let challenge = transcript.absorb(&tree.root().values());
        commitments.push((matrix, tree));
        let step = BFieldElement::primitive_root_of_unity(codeword.len() as u64).expect("it is short enough").inverse();
        let mut folded = low.to_vec();
        folded.par_chunks_mut(TASK).zip(high.par_chunks(TASK)).enumerate().for_each(|(task, (low, high))| {
            let mut x_inverse = offset.inverse() * step.mod_pow((task * TASK) as u64);
            for (plus, &minus) in low.iter_mut().zip(high) {
                (*plus, x_inverse) = (fold([*plus, minus], challenge, x_inverse), x_inverse * step);
            }
        });
        (codeword, offset) = (folded, offset * offset);
    }
    transcript.absorb(&codeword[0].coefficients);

    let positions = transcript.positions(shape.queries, size);
    let open = |(matrix, tree): &(Matrix, MerkleTree)| {
        let rows: Vec<usize> = positions.iter().map(|position| position % matrix[0].len()).collect();
        let values = rows.iter().flat_map(|&row| matrix.iter().map(move |column| column[row])).collect();
        let authentication_structure = tree.authentication_structure(&rows).expect("the rows are in the tree");
        Opening { root: tree.root(), values, authentication_structure }
    };
    Proof { shape, constant: codeword[0], openings: commitments.iter().map(open).collect() }
}
