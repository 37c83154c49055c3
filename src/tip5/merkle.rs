//! Merkle trees, numbered as in `twenty-first`: the root is node 1, and node i has the children 2i and 2i + 1.

use std::cell::RefCell;

use super::elements::{PRIME, WIDTH};
use super::layer::layers;
use super::permutation::{DIGEST, Digest, hash_pair};
use super::sponge::hash_messages;
use crate::error::{Error, Result};
use crate::run::memory;
use crate::sorted::sorted;
use crate::vector::{ElementSource, Evaluator, Expression, Messages, Vector, WordSink, max_length, moves};

/// The most layers that are hashed before their highest comes back to the host.
const MOST_LEVELS: u32 = 8;

/// The height of the tree whose leaves have this many `elements`.
pub fn height(elements: usize) -> Result<u32> {
    let count = elements / DIGEST;
    if count.is_power_of_two() {
        return Ok(count.ilog2());
    }
    let next = count.next_power_of_two();
    Err(Error::invalid("leaves", format!("has {count} digests. A tree needs a power of two, so pad them to {next}.")))
}

/// The same for the rows of a matrix of this many `elements`.
pub fn matrix_height(elements: usize, columns: usize) -> Result<u32> {
    let (rows, most) = (elements / columns, max_length(PRIME));
    if rows * columns != elements || !rows.is_power_of_two() {
        let problem = format!("has {elements} elements, which are not {columns} columns with a power of two of rows.");
        return Err(Error::invalid("leaves", format!("{problem} Pad each column.")));
    }
    if elements > most || rows > Messages::MOST {
        return Err(Error::limit(
            "leaves",
            format!("has over {most} elements or {} rows. Give fewer.", Messages::MOST),
        ));
    }
    Ok(rows.ilog2())
}

/// `hash_varlen` of each row of a matrix that is `columns` equal runs.
pub fn row_digests(matrix: Vector, columns: usize) -> Expression {
    let rows = Messages::even(matrix.len() / columns, columns);
    hash_messages(moves::transpose(matrix.into(), columns), rows)
}

/// Gives the root, and hands every node to `nodes` if there is one.
pub async fn build(
    evaluator: &Evaluator<'_>,
    leaves: &dyn ElementSource,
    nodes: Option<WordSink<'_>>,
) -> Result<Digest> {
    let (mut height, mut layer) = (height(leaves.count())?, None::<Vec<u64>>);
    while height > 0 {
        let levels = height.min(MOST_LEVELS);
        let top = RefCell::new(memory::zeros(DIGEST << (height - levels))?);
        let sink = |level: u32, first: usize, digests: &[u32]| {
            if let Some(nodes) = nodes {
                nodes(((DIGEST * WIDTH) << (height - level)) + first, digests);
            }
            if level == levels {
                bytemuck::cast_slice_mut(&mut top.borrow_mut())[first..][..digests.len()].copy_from_slice(digests);
            }
        };
        layers(evaluator, layer.as_ref().map_or(leaves, |layer| layer), (levels, nodes.is_some()), &sink).await?;
        (layer, height) = (Some(top.into_inner()), height - levels);
    }
    let mut root = [0; DIGEST];
    layer.as_ref().map_or(leaves, |layer| layer).read(0, bytemuck::cast_slice_mut(&mut root))?;
    if let Some(nodes) = nodes {
        nodes(DIGEST * WIDTH, bytemuck::cast_slice(&root));
    }
    Ok(root)
}

/// Climbs from leaves, which are below 2^`height`, to the root. Their values are joined by `join`, and `sibling` is
/// asked for each node that cannot be computed, in descending order. `None` if two leaves disagree, or there is none.
fn climb<T: Copy + PartialEq>(
    height: u32,
    leaves: impl Iterator<Item = (u64, T)>,
    mut sibling: impl FnMut(u64) -> Option<T>,
    join: impl Fn(&T, &T) -> T,
) -> Option<T> {
    let leaves: Vec<(u64, T)> = leaves.collect();
    // In descending order, which it keeps as each parent joins at the back.
    let mut known = std::collections::VecDeque::new();
    for (index, at) in sorted(leaves.iter().map(|leaf| leaf.0).zip(0usize..)).into_iter().rev() {
        let leaf = ((1 << height) + index, leaves[at].1);
        match known.back() {
            Some(&(node, other)) if node == leaf.0 => (other == leaf.1).then_some(())?,
            _ => known.push_back(leaf),
        }
    }
    loop {
        let (node, value) = known.pop_front()?;
        if node == 1 {
            return Some(value);
        }
        let other = known.pop_front_if(|next| next.0 == node ^ 1).map(|next| next.1).or_else(|| sibling(node ^ 1))?;
        known.push_back((node / 2, if node % 2 == 0 { join(&value, &other) } else { join(&other, &value) }));
    }
}

/// The nodes that prove these leaves. For one leaf, that is its authentication path from the bottom up.
pub fn structure_nodes(height: u32, indices: &[u64]) -> Vec<u64> {
    let mut nodes = Vec::new();
    let sibling = |node| {
        nodes.push(node);
        Some([0; DIGEST])
    };
    climb(height, indices.iter().map(|&index| (index, [0; DIGEST])), sibling, |left, _| *left);
    nodes
}

/// Whether `structure` proves that the tree with this root has these leaves. A proof of no leaves proves nothing.
pub fn verify(root: &Digest, height: u32, leaves: &[(u64, Digest)], structure: &[Digest]) -> bool {
    let mut structure = structure.iter().copied();
    leaves.iter().all(|(index, _)| index >> height == 0)
        && climb(height, leaves.iter().copied(), |_| structure.next(), hash_pair) == Some(*root)
        && structure.next().is_none()
}
