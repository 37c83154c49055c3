//! Merkle trees and their proofs.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::values::{Input, Packed, digest, write_digest};
use crate::error::{Error, Result};
use crate::js::engine::Core;
use crate::js::read::Arg;
use crate::js::write;
use crate::tip5::{DIGEST, Digest, Elements, merkle};

/// The tallest tree that is kept whole: 1.3 GB.
const TALLEST: u32 = 24;
/// The tallest tree that a proof may be about, as in `twenty-first`.
const TALLEST_PROVED: usize = 62;
/// The most leaves in one proof.
const MOST_PROVED: usize = 1 << 12;

fn read_leaves(leaves: JsValue) -> Result<Input> {
    Input::of(&Arg::new("leaves", leaves), DIGEST, |leaf, all| digest(leaf).map(|leaf| all.extend(leaf)))
}

fn read_index(index: &Arg, height: u32) -> Result<u64> {
    index.count(0, (1 << height.min(53)) - 1)
}

/// What `merkleTree` gave.
struct Tree {
    nodes: Packed,
    height: u32,
}

impl Tree {
    fn read(tree: JsValue) -> Result<Tree> {
        let tree = Arg::new("tree", tree);
        let nodes = Packed::of(&tree.get("nodes"), 2 * DIGEST).ok().flatten();
        let tree_of = |nodes: Packed| Some(Tree { height: merkle::height(&nodes).ok()? - 1, nodes });
        nodes.and_then(tree_of).ok_or_else(|| tree.invalid("is no Merkle tree. Give what merkleTree() returns."))
    }

    fn node(&self, node: u64) -> Result<JsValue> {
        let mut digest = [0; DIGEST];
        self.nodes.read(DIGEST * node as usize, &mut digest).map(|()| write_digest(&digest))
    }

    fn structure(&self, indices: &[u64]) -> Result<JsValue> {
        let nodes = merkle::structure_nodes(self.height, indices).into_iter().map(|node| self.node(node));
        Ok(write::array(nodes.collect::<Result<Vec<_>>>()?))
    }
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = tip5MerkleRoot)]
    pub fn tip5_merkle_root(&self, leaves: JsValue, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let leaves = read_leaves(leaves)?;
            Ok(write_digest(&merkle::build(&call.engine, &call.control, leaves.elements(), None).await?))
        })
    }

    #[wasm_bindgen(js_name = tip5MerkleTree)]
    pub fn tip5_merkle_tree(&self, leaves: JsValue, options: JsValue) -> Promise {
        self.call(options, async |call| {
            let leaves = read_leaves(leaves)?;
            let height = merkle::height(leaves.elements())?;
            if height > TALLEST {
                let problem = format!("has over 2^{TALLEST} digests. Use merkleRoot, or build the subtrees apart.");
                return Err(Error::limit("leaves", problem));
            }
            let nodes = Packed::zeros(DIGEST << (height + 1), false)?;
            let sink = &mut |first, part: &[u64]| nodes.write(first, part);
            let root = merkle::build(&call.engine, &call.control, leaves.elements(), Some(sink)).await?;
            Ok(write::object([("root", write_digest(&root)), ("height", height.into()), ("nodes", nodes.into_value())]))
        })
    }

    #[wasm_bindgen(js_name = tip5MerklePath)]
    pub fn tip5_merkle_path(&self, tree: JsValue, index: JsValue) -> Result<JsValue> {
        let tree = Tree::read(tree)?;
        tree.structure(&[read_index(&Arg::new("index", index), tree.height)?])
    }

    #[wasm_bindgen(js_name = tip5MerkleProof)]
    pub fn tip5_merkle_proof(&self, tree: JsValue, indices: JsValue) -> Result<JsValue> {
        let tree = Tree::read(tree)?;
        let indices = Arg::new("indices", indices).list(MOST_PROVED, |index| read_index(index, tree.height))?;
        let leaf = |&index: &u64| Ok(write::array([(index as f64).into(), tree.node((1 << tree.height) + index)?]));
        Ok(write::object([
            ("treeHeight", tree.height.into()),
            ("indexedLeafs", write::array(indices.iter().map(leaf).collect::<Result<Vec<_>>>()?)),
            ("authenticationStructure", tree.structure(&indices)?),
        ]))
    }

    #[wasm_bindgen(js_name = tip5VerifyMerklePath)]
    pub fn tip5_verify_merkle_path(&self, root: JsValue, index: JsValue, leaf: JsValue, path: JsValue) -> Result<bool> {
        let (root, leaf) = (digest(&Arg::new("root", root))?, digest(&Arg::new("leaf", leaf))?);
        let index = read_index(&Arg::new("index", index), u32::MAX)?;
        let path = Arg::new("path", path).list(TALLEST_PROVED, digest)?;
        Ok(merkle::verify(&root, path.len() as u32, &[(index, leaf)], &path))
    }

    #[wasm_bindgen(js_name = tip5VerifyMerkleProof)]
    pub fn tip5_verify_merkle_proof(&self, root: JsValue, proof: JsValue) -> Result<bool> {
        let (root, proof) = (digest(&Arg::new("root", root))?, Arg::new("proof", proof));
        let height = proof.get("treeHeight").count(0, TALLEST_PROVED as u64)? as u32;
        let leaf = |pair: &Arg| -> Result<(u64, Digest)> {
            match &pair.list(2, |item| Ok(item.clone()))?[..] {
                [index, leaf] => Ok((read_index(index, u32::MAX)?, digest(leaf)?)),
                _ => Err(pair.invalid("is no pair. Give [index, digest].")),
            }
        };
        let leaves = proof.get("indexedLeafs").list(MOST_PROVED, leaf)?;
        let structure = proof.get("authenticationStructure").list(MOST_PROVED * TALLEST_PROVED, digest)?;
        Ok(merkle::verify(&root, height, &leaves, &structure))
    }
}
