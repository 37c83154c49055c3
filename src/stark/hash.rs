//! Hashes of one or two elements in batches, and Merkle trees of them.

use crate::error::{Error, Result};
use crate::vector::{Expression, Hash, Layers, Vector};

/// The hash of each element of `inputs`, or of each two neighbours.
pub fn hash(hash: &'static Hash, inputs: Vector) -> Result<Expression> {
    if !inputs.len().is_multiple_of(hash.arity) {
        let problem = format!("has the length {}, which is odd. Give two elements for each pair.", inputs.len());
        return Err(Error::invalid(inputs.name, problem));
    }
    Ok(Layers { hash, levels: 1, keeps_all: false }.above(inputs))
}

/// The root of the tree in which each parent is the hash of its left and its right child.
pub fn merkle_root(hash: &'static Hash, leaves: Vector) -> Result<Expression> {
    let count = leaves.len();
    if !count.is_power_of_two() {
        let mend = format!("Pad it to {} as your protocol does.", count.next_power_of_two());
        return Err(Error::invalid(leaves.name, format!("has the length {count}, which is no power of two. {mend}")));
    }
    Ok(Layers { hash, levels: count.ilog2(), keeps_all: false }.above(leaves))
}
