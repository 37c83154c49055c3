//! Merkle trees, and proofs that come from them.

use wasm_bindgen::JsValue;

use super::digests::{OneDigest, packed};
use crate::error::Result;
use crate::js::border::*;
use crate::js::vector::PackedInput;
use crate::tip5::{DIGEST, Digest, merkle};
use crate::vector::ElementSource;

/// The tallest tree that a proof may be about, as in `twenty-first`.
pub const TALLEST_PROVED: usize = 62;
/// The most leaves in one proof.
pub const MOST_PROVED: usize = 1 << 12;

results!(
    pub struct MerkleTree {
        root: OneDigest,
        /// There are 2^height leaves.
        height: u32,
        /// Node i is the five elements from 5i. The root is node 1, and node i has the children 2i and 2i + 1.
        #[ts = "BigUint64Array"]
        nodes: JsValue,
    }

    /// The `MerkleTreeInclusionProof` of `twenty-first`.
    #[name = "MerkleProof<D = Tip5Digest>"]
    pub struct MerkleProof {
        tree_height: u32,
        #[ts = "[index: number, leaf: D][]"]
        indexed_leafs: Vec<JsValue>,
        /// The siblings that cannot be computed from the leaves, by descending node number.
        #[ts = "D[]"]
        authentication_structure: Vec<OneDigest>,
    }
);

pub fn leaf_index(index: &Arg, height: u32) -> Result<u64> {
    index.count(0, (1 << height.min(53)) - 1)
}

pub struct IndexedLeaf(pub u64, pub Digest);

reads!(IndexedLeaf, "[number, Tip5DigestLike]", |pair| match &pair.list(2, Arg::read)?[..] {
    [index, leaf] => Ok(IndexedLeaf(leaf_index(index, u32::MAX)?, OneDigest::read(leaf)?.0)),
    _ => Err(pair.invalid("is no pair. Give [index, digest].")),
});

/// What `merkleTree` gave.
pub struct GivenTree {
    nodes: PackedInput,
    pub height: u32,
}

reads!(GivenTree, "MerkleTree", |tree| {
    let tree_of = |nodes: PackedInput| Some(GivenTree { height: merkle::height(&nodes).ok()? - 1, nodes });
    let nodes = tree.get("nodes");
    let nodes = nodes.typed_array()?.and_then(|_| packed(&nodes, 2 * DIGEST).ok().flatten());
    nodes.and_then(tree_of).ok_or_else(|| tree.invalid("is no Merkle tree. Give what merkleTree() returns."))
});

impl GivenTree {
    fn node(&self, node: u64) -> Result<OneDigest> {
        let mut digest = [0; DIGEST];
        self.nodes.read(DIGEST * node as usize, bytemuck::cast_slice_mut(&mut digest)).map(|()| OneDigest(digest))
    }

    pub fn structure(&self, indices: &[u64]) -> Result<Vec<OneDigest>> {
        merkle::structure_nodes(self.height, indices).into_iter().map(|node| self.node(node)).collect()
    }

    pub fn proof(&self, indices: &[u64]) -> Result<MerkleProof> {
        let leaf =
            |&index: &u64| Ok(write::array([(index as f64).into(), self.node((1 << self.height) + index)?.write()]));
        Ok(MerkleProof {
            tree_height: self.height,
            indexed_leafs: indices.iter().map(leaf).collect::<Result<_>>()?,
            authentication_structure: self.structure(indices)?,
        })
    }
}
