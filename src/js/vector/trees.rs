//! The nodes of a Merkle tree, in any form, and the paths that are read from them.

use std::rc::Rc;

use js_sys::{Array, Reflect};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::future_to_promise;

use super::elements::{ElementReader, PackedInput, PackedResult};
use super::resident::VectorStore;
use crate::error::Result;
use crate::js::border::*;
use crate::run::Control;
use crate::vector::{ElementSource, Evaluator, Vector, moves};

/// The tallest tree that a proof may be about, as in `twenty-first`.
pub const TALLEST_PROVED: usize = 62;
/// The most leaves in one proof, and paths in one call.
pub const MOST_PROVED: usize = 1 << 12;

pub fn leaf_index(index: &Arg, height: u32) -> Result<u64> {
    index.count(0, (1 << height.min(53)) - 1)
}

enum Nodes {
    Listed(Arg),
    Packed(PackedInput),
    Resident(Vector),
}

/// What `merkleTree` gave. The root is node 1, and node i has the children 2i and 2i + 1.
pub struct GivenTree {
    engine: Rc<VectorStore>,
    reader: ElementReader,
    nodes: Nodes,
    /// The elements in a node.
    digest: usize,
    pub height: u32,
}

impl GivenTree {
    /// `packed` reads nodes that are a typed array.
    pub fn read(
        engine: &Rc<VectorStore>,
        (reader, digest): (ElementReader, usize),
        tree: &Arg,
        packed: impl FnOnce(&Arg) -> Option<PackedInput>,
    ) -> Result<GivenTree> {
        let refusal = || tree.invalid("is no Merkle tree. Give what merkleTree() returns.");
        let given = tree.get("nodes");
        let (count, nodes) = if let Some(vector) = engine.resident(&reader, "tree", &given).transpose() {
            engine.control(()).check().and(vector).map(|vector| (vector.len(), Nodes::Resident(vector)))?
        } else if given.typed_array()?.is_some() {
            packed(&given).map(|packed| (packed.count(), Nodes::Packed(packed))).ok_or_else(refusal)?
        } else {
            (given.array(usize::MAX).map_err(|_| refusal())?.length() as usize, Nodes::Listed(given))
        };
        let leaves = count / 2 / digest;
        if count != 2 * digest * leaves || !leaves.is_power_of_two() {
            return Err(refusal());
        }
        Ok(GivenTree { engine: engine.clone(), reader, nodes, digest, height: leaves.ilog2() })
    }

    /// The leaves that `indices` names.
    pub fn indices(&self, indices: &Arg) -> Result<Vec<u64>> {
        let is_typed = indices.typed_array()?.is_some() && indices.get("length").count(0, MOST_PROVED as u64).is_ok();
        let list =
            Arg::new(&indices.place, if is_typed { Array::from(&indices.value).into() } else { indices.value.clone() });
        list.list(MOST_PROVED, |index| leaf_index(index, self.height))
    }

    /// The nodes on a leaf's authentication path: its sibling first, and a child of the root last.
    pub fn path(&self, index: u64) -> impl Iterator<Item = u64> + use<> {
        let leaf = (1 << self.height) + index;
        (0..self.height).map(move |level| (leaf >> level) ^ 1)
    }

    fn places(&self, nodes: &[u64]) -> Vec<u32> {
        nodes
            .iter()
            .flat_map(|&node| (0..self.digest).map(move |at| (node as usize * self.digest + at) as u32))
            .collect()
    }

    fn at_hand(&self, places: &[u32]) -> Result<PackedResult> {
        let mut words = Vec::new();
        for &at in places {
            let mut element = vec![0; self.reader.prime.words()];
            match &self.nodes {
                Nodes::Packed(packed) => packed.read(at as usize, &mut element)?,
                Nodes::Listed(list) => {
                    let value = Reflect::get_u32(&list.value, at).unwrap_or_default();
                    element = self.reader.element(&Arg { value, place: format!("nodes[{at}]") })?;
                }
                Nodes::Resident(_) => unreachable!("those are gathered"),
            }
            words.append(&mut element);
        }
        PackedResult::of(self.reader.prime, &words)
    }

    async fn digests(&self, control: &Control, nodes: &[u64]) -> Result<Array> {
        let places = self.places(nodes);
        let packed = match &self.nodes {
            Nodes::Resident(vector) => {
                let gathered = moves::gather(vector.clone().into(), places);
                PackedResult::of(self.reader.prime, &Evaluator::new(&self.engine, control).fetch(&gathered).await?)?
            }
            _ => self.at_hand(&places)?,
        };
        packed.list(control, self.row()).await
    }

    /// A digest of one element is no array.
    fn row(&self) -> usize {
        if self.digest == 1 { 0 } else { self.digest }
    }

    /// What `write` makes of the digests of `nodes`. It is a promise if the tree is a resident vector.
    pub fn open(self, nodes: Vec<u64>, write: impl FnOnce(Array) -> JsValue + 'static) -> Result<JsValue> {
        if let Nodes::Resident(_) = self.nodes {
            let later = async move { Ok(write(self.digests(&self.engine.control(()), &nodes).await?)) };
            return Ok(future_to_promise(later).into());
        }
        Ok(write(self.at_hand(&self.places(&nodes))?.list_at_once(self.row())))
    }

    pub fn open_path(self, index: &Arg) -> Result<JsValue> {
        let nodes = self.path(leaf_index(index, self.height)?).collect();
        self.open(nodes, JsValue::from)
    }

    pub async fn paths(&self, call: &Call, indices: &Arg) -> Result<JsValue> {
        let indices = self.indices(indices)?;
        let nodes: Vec<u64> = indices.iter().flat_map(|&index| self.path(index)).collect();
        let (all, height) = (self.digests(&call.control, &nodes).await?, self.height);
        Ok(write::array((0..indices.len() as u32).map(|at| all.slice(at * height, (at + 1) * height).into())))
    }
}
