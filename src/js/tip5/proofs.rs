//! Merkle trees, and proofs that come from them.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::digests::{OneDigest, packed, reader};
use crate::error::Result;
use crate::js::border::*;
use crate::js::vector::{GivenTree, VectorStore, leaf_index};
use crate::tip5::{DIGEST, Digest, merkle};

options!(
    #[extends(call: CallOptions)]
    pub struct Tip5TreeOptions {
        /// The input is a matrix: this many equal runs, one after another. Leaf i is `hashVarlen` of their elements i.
        columns: Option<Count<1, { 1 << 20 }>>,
    }
);

results!(
    #[name = "MerkleTree<N = BigUint64Array>"]
    pub struct MerkleTree {
        root: OneDigest,
        /// There are 2^height leaves.
        height: u32,
        /// Node i is the five elements from 5i. The root is node 1, and node i has the children 2i and 2i + 1.
        #[ts = "N"]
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
        authentication_structure: JsValue,
    }
);

pub struct IndexedLeaf(pub u64, pub Digest);

reads!(IndexedLeaf, "[number, Tip5DigestLike]", |pair| match &pair.list(2, Arg::read)?[..] {
    [index, leaf] => Ok(IndexedLeaf(leaf_index(index, u32::MAX)?, OneDigest::read(leaf)?.0)),
    _ => Err(pair.invalid("is no pair. Give [index, digest].")),
});

pub fn given_tree(engine: &Rc<VectorStore>, tree: &Arg) -> Result<GivenTree> {
    GivenTree::read(engine, (reader(), DIGEST), tree, |nodes| packed(nodes, 2 * DIGEST).ok().flatten())
}

pub fn proof(tree: GivenTree, indices: &Arg) -> Result<JsValue> {
    let (indices, tree_height) = (tree.indices(indices)?, tree.height);
    let leaves = indices.iter().map(|index| (1 << tree_height) + index);
    let nodes = leaves.chain(merkle::structure_nodes(tree_height, &indices)).collect();
    tree.open(nodes, move |digests| {
        let leaf = |(&index, at): (&u64, u32)| write::array([(index as f64).into(), digests.get(at)]);
        let authentication_structure = digests.slice(indices.len() as u32, digests.length()).into();
        MerkleProof {
            tree_height,
            indexed_leafs: indices.iter().zip(0..).map(leaf).collect(),
            authentication_structure,
        }
        .write()
    })
}
