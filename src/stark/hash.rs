//! Hashes of one or two elements in batches, and Merkle trees of them.

use crate::error::{Error, Result};
use crate::vector::{Expression, Hash, Vector};

/// The hash of each element of `inputs`, or of each two neighbours.
pub fn hash(hash: &'static Hash, inputs: Vector) -> Result<Expression> {
    if !inputs.len().is_multiple_of(hash.arity) {
        let problem = format!("has the length {}, which is odd. Give two elements for each pair.", inputs.len());
        return Err(Error::invalid(inputs.name, problem));
    }
    Ok(hash.of(inputs))
}

/// The height of the tree over `leaves`.
pub fn merkle_height(leaves: &Vector) -> Result<u32> {
    let count = leaves.len();
    if !count.is_power_of_two() {
        let mend = format!("Pad it to {} as your protocol does.", count.next_power_of_two());
        return Err(Error::invalid(leaves.name, format!("has the length {count}, which is no power of two. {mend}")));
    }
    Ok(count.ilog2())
}

/// Whether `path` leads from `leaf` at `index` to `root`.
pub fn verify_path(hash: &Hash, root: &[u32], index: u64, leaf: Vec<u32>, path: &[Vec<u32>]) -> bool {
    let parent = |node: Vec<u32>, (sibling, level): (&Vec<u32>, u32)| {
        let pair: [&[u32]; 2] = if index >> level & 1 == 0 { [&node, sibling] } else { [sibling, &node] };
        hash.once(&pair.concat())
    };
    index >> path.len() == 0 && path.iter().zip(0..).fold(leaf, parent) == root
}
