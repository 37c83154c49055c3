//! The calls of `engine.tip5`.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::batches::{self, Batch, INPUTS, LEAVES, PAIRS};
use super::digests::{OneDigest, digests};
use super::proofs::{IndexedLeaf, MerkleTree, Tip5TreeOptions, given_tree, proof};
use super::searches::{MineHit, MineOptions, NeptuneHit, NeptuneOptions, NeptuneTemplate, saturating, search};
use crate::error::{Error, Result};
use crate::js::border::*;
use crate::js::vector::{MOST_PROVED, PackedResult, RowShape, TALLEST_PROVED, VectorStore, leaf_index};
use crate::tip5::neptune::Vary;
use crate::tip5::{self, Chain, DIGEST, DigestTarget, HASH10, P, PRIME, merkle};
use crate::vector::{Evaluator, Vector};

/// The tallest tree that is kept whole: 1.3 GB.
const TALLEST: u32 = 24;

pub struct Tip5Class {
    pub engine: Rc<VectorStore>,
}

impl Tip5Class {
    async fn hash_rows(&self, call: &Call, rows: (&'static str, &Arg), shape: &'static RowShape) -> Result<JsValue> {
        let inputs = match Batch::read(&self.engine, call, rows, Some(shape)).await? {
            Batch::Resident(inputs) => return self.engine.keep(call, &HASH10.of(inputs)).await,
            Batch::Given(inputs) => inputs,
        };
        let digests = PackedResult::zeros(PRIME, inputs.count() / 2)?;
        tip5::hash10(&Evaluator::new(&self.engine, &call.control), &*inputs, &digests.sink()).await?;
        batches::answer(call, rows.1, digests).await
    }

    /// The digests that are given, or those of the rows of a matrix, and the height of their tree.
    async fn leaves(
        &self,
        evaluator: &Evaluator<'_>,
        call: &Call,
        leaves: &Arg,
        options: Tip5TreeOptions,
    ) -> Result<(Batch, u32)> {
        let shape = options.columns.is_none().then_some(&LEAVES);
        let batch = Batch::read(&self.engine, call, ("leaves", leaves), shape).await?;
        let Some(Count(columns)) = options.columns else {
            return merkle::height(batch.count()).map(|height| (batch, height));
        };
        let height = merkle::matrix_height(batch.count(), columns as usize)?;
        let rows = |matrix| merkle::row_digests(matrix, columns as usize);
        let digests = match batch {
            Batch::Resident(matrix) => Batch::Resident(evaluator.keep(&rows(matrix)).await?),
            Batch::Given(matrix) => {
                let matrix =
                    Vector::load(&call.control, PRIME, &*matrix, std::slice::from_ref(&(0..matrix.count()))).await?;
                Batch::Given(Box::new(Vector::new(PRIME, "leaves", evaluator.fetch(&rows(matrix)).await?)))
            }
        };
        Ok((digests, height))
    }
}

class!(
    /// Tip5 over Goldilocks, p = 2^64 − 2^32 + 1. Every result equals that of the Rust crate `twenty-first`.
    #[name = "Tip5"]
    impl Tip5Class {
        /// Hashes messages of any lengths.
        ///
        /// @example
        /// const [a, b] = await engine.tip5.hashVarlen([[1n, 2n, 3n], []]);
        /// const rows = await engine.tip5.hashVarlen({ elements: new BigUint64Array(8000), lengths: 8 });
        #[ts = "(messages: Tip5Messages<FieldVector>, options?: CallOptions): Promise<FieldVector>"]
        #[ts = "(messages: readonly Tip5Elements[], options?: CallOptions): Promise<Tip5Digest[]>"]
        #[ts = "<T extends Tip5Packed>(messages: Tip5Messages<T>, options?: CallOptions): Promise<PackedLike<T>>"]
        async fn hash_varlen(&self, call: &Call, messages: Arg, options: CallOptions) -> Result<JsValue> {
            let (elements, messages, form) = batches::messages(&self.engine, call, messages).await?;
            let elements = match elements {
                Batch::Resident(all) => {
                    return self.engine.keep(call, &tip5::hash_messages(all.into(), messages)).await;
                }
                Batch::Given(elements) => elements,
            };
            let digests = PackedResult::zeros(PRIME, DIGEST * messages.count())?;
            let evaluator = Evaluator::new(&self.engine, &call.control);
            tip5::hash_varlen(&evaluator, &*elements, &messages, &digests.sink()).await?;
            batches::answer(call, &form, digests).await
        }

        /// Hashes inputs of exactly ten elements. This is a different hash from `hashVarlen` of the same ten.
        ///
        /// @example
        /// const [digest] = await engine.tip5.hash10([Array(10).fill(0n)]);
        #[ts = "(inputs: FieldVector, options?: CallOptions): Promise<FieldVector>"]
        #[ts = "(inputs: readonly Tip5Elements[], options?: CallOptions): Promise<Tip5Digest[]>"]
        #[ts = "<T extends Tip5Packed>(inputs: T, options?: CallOptions): Promise<PackedLike<T>>"]
        async fn hash10(&self, call: &Call, inputs: Arg, options: CallOptions) -> Result<JsValue> {
            self.hash_rows(call, ("inputs", &inputs), &INPUTS).await
        }

        /// Hashes pairs of digests as a Merkle tree does, which is `hash10` of their elements.
        ///
        /// @example
        /// const [parent] = await engine.tip5.hashPairs([[left, right]]);
        #[ts = "(pairs: FieldVector, options?: CallOptions): Promise<FieldVector>"]
        #[ts = "(pairs: readonly (readonly Tip5DigestLike[])[], options?: CallOptions): Promise<Tip5Digest[]>"]
        #[ts = "<T extends Tip5Packed>(pairs: T, options?: CallOptions): Promise<PackedLike<T>>"]
        async fn hash_pairs(&self, call: &Call, pairs: Arg, options: CallOptions) -> Result<JsValue> {
            self.hash_rows(call, ("pairs", &pairs), &PAIRS).await
        }

        /// The root over a power of two of digests, or of the rows of a matrix.
        ///
        /// @example
        /// const root = await engine.tip5.merkleRoot(await engine.tip5.hashVarlen([[1n], [2n]]));
        async fn merkle_root(
            &self,
            call: &Call,
            #[ts = "readonly Tip5DigestLike[] | Tip5Elements | FieldVector"] leaves: Arg,
            options: Tip5TreeOptions,
        ) -> Result<OneDigest> {
            let evaluator = Evaluator::new(&self.engine, &call.control);
            Ok(OneDigest(match self.leaves(&evaluator, call, &leaves, options).await?.0 {
                Batch::Resident(leaves) => {
                    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&evaluator.fetch(&HASH10.root(leaves)).await?))
                }
                Batch::Given(leaves) => merkle::build(&evaluator, &*leaves, None).await?,
            }))
        }

        /// The whole tree, for paths and proofs. That of a resident vector stays on the GPU: dispose of its `nodes`.
        ///
        /// @example
        /// const tree = await engine.tip5.merkleTree(leaves);
        /// const path = engine.tip5.merklePath(tree, 3);
        /// engine.tip5.verifyMerklePath(tree.root, 3, leaves[3], path); // true
        #[ts = "(leaves: FieldVector, options?: Tip5TreeOptions): Promise<MerkleTree<FieldVector>>"]
        #[ts = "(leaves: readonly Tip5DigestLike[] | Tip5Elements, options?: Tip5TreeOptions): Promise<MerkleTree>"]
        async fn merkle_tree(&self, call: &Call, leaves: Arg, options: Tip5TreeOptions) -> Result<MerkleTree> {
            let evaluator = Evaluator::new(&self.engine, &call.control);
            let (leaves, height) = match self.leaves(&evaluator, call, &leaves, options).await? {
                (Batch::Given(digests), height) => (digests, height),
                (Batch::Resident(digests), height) => {
                    let (nodes, root) =
                        self.engine.tree((call, &evaluator), &leaves, HASH10.tree(digests)?, DIGEST).await?;
                    return Ok(MerkleTree { root: OneDigest::read(&Arg::new("root", root.into()))?, height, nodes });
                }
            };
            if height > TALLEST {
                let problem = format!("has over 2^{TALLEST} digests. Use merkleRoot, or build the subtrees apart.");
                return Err(Error::limit("leaves", problem));
            }
            let nodes = PackedResult::zeros(PRIME, DIGEST << (height + 1))?;
            let root = merkle::build(&evaluator, &*leaves, Some(&nodes.sink())).await?;
            Ok(MerkleTree { root: OneDigest(root), height, nodes: nodes.as_u64s() })
        }

        /// A leaf's authentication path: its sibling first, and a child of the root last. A resident tree gives a promise.
        #[ts = "(tree: MerkleTree<FieldVector>, index: number): Promise<Tip5Digest[]>"]
        #[ts = "(tree: MerkleTree, index: number): Tip5Digest[]"]
        fn merkle_path(&self, tree: Arg, index: Arg) -> Result<JsValue> {
            given_tree(&self.engine, &tree)?.open_path(&index)
        }

        /// The paths of many leaves. Of a resident tree, only they leave the GPU.
        #[ts = "(tree: MerkleTree<BigUint64Array | FieldVector>, indices: Indices, options?: CallOptions): Promise<Tip5Digest[][]>"]
        async fn merkle_paths(&self, call: &Call, tree: Arg, indices: Arg, options: CallOptions) -> Result<JsValue> {
            given_tree(&self.engine, &tree)?.paths(call, &indices).await
        }

        /// Whether `path` leads from `leaf` at `index` to `root`. Its length is taken for the tree's height.
        fn verify_merkle_path(
            &self,
            root: OneDigest,
            #[ts = "number"] index: Arg,
            leaf: OneDigest,
            #[ts = "readonly Tip5DigestLike[]"] path: Arg,
        ) -> Result<bool> {
            let (index, path) = (leaf_index(&index, u32::MAX)?, digests(&path, TALLEST_PROVED)?);
            Ok(merkle::verify(&root.0, path.len() as u32, &[(index, leaf.0)], &path))
        }

        /// One proof for several leaves, with no digest in it twice. A resident tree gives a promise.
        ///
        /// @example
        /// engine.tip5.verifyMerkleProof(tree.root, engine.tip5.merkleProof(tree, [0, 2, 3])); // true
        #[ts = "(tree: MerkleTree<FieldVector>, indices: Indices): Promise<MerkleProof>"]
        #[ts = "(tree: MerkleTree, indices: Indices): MerkleProof"]
        fn merkle_proof(&self, tree: Arg, indices: Arg) -> Result<JsValue> {
            proof(given_tree(&self.engine, &tree)?, &indices)
        }

        /// Whether the proof's leaves are in the tree with this root. A proof of no leaves gives `false`.
        fn verify_merkle_proof(
            &self,
            root: OneDigest,
            #[ts = "MerkleProof<Tip5DigestLike>"] proof: Arg,
        ) -> Result<bool> {
            let height = proof.get("treeHeight").count(0, TALLEST_PROVED as u64)? as u32;
            let leaf = |pair: &Arg| IndexedLeaf::read(pair).map(|IndexedLeaf(index, leaf)| (index, leaf));
            let leaves = proof.get("indexedLeafs").list(MOST_PROVED, leaf)?;
            let structure = digests(&proof.get("authenticationStructure"), MOST_PROVED * TALLEST_PROVED)?;
            Ok(merkle::verify(&root.0, height, &leaves, &structure))
        }

        /// The lowest nonce of a range with `hashVarlen([...message, nonce])[0] < target`, or `null`.
        ///
        /// @example
        /// const hit = await engine.tip5.mine({ message: [1n, 2n, 3n], target: 2n ** 58n }); // hit.nonce is 52n
        async fn mine(&self, call: &Call, options: MineOptions) -> Result<Nullable<MineHit>> {
            let message = batches::source(call, &options.message, None).await?;
            let (bound, range) = (saturating(options.target.bigint()?), options.range.counters()?);
            if bound > P {
                let problem = "is above p = 2^64 - 2^32 + 1. Give at most p, which every nonce meets.";
                return Err(options.target.invalid(problem));
            }
            let chain = Chain::varlen(&*message, &[], &call.control).await?;
            search(&self.engine, call, &chain, DigestTarget::FirstBelow(bound), range).await.map(Nullable)
        }

        /// The lowest guess of a range that gives a Neptune block a hash of at most `target`, or `null`.
        ///
        /// @example
        /// const hit = await engine.tip5.mineNeptune({ pow, mastPaths, target, vary: "root" });
        async fn mine_neptune(&self, call: &Call, options: NeptuneOptions) -> Result<Nullable<NeptuneHit>> {
            let ((mut pow, paths), range) = (options.template.parts(), options.range.counters()?);
            let vary = options.vary.unwrap_or(Vary::Nonce);
            let chain = pow.chain(&paths, vary, &call.control).await?;
            let hit = search(&self.engine, call, &chain, DigestTarget::AtMost(options.target.0), range).await?;
            Ok(Nullable(hit.map(|hit| {
                *pow.counter(vary) = hit.nonce;
                NeptuneHit { hit, pow }
            })))
        }

        /// The hash of the Neptune block with this proof-of-work field. It is computed on the CPU.
        async fn hash_neptune(&self, call: &Call, template: NeptuneTemplate) -> Result<OneDigest> {
            let (pow, paths) = template.parts();
            Ok(OneDigest(pow.chain(&paths, Vary::Nonce, &call.control).await?.digest(pow.nonce[0])))
        }

        /// A digest as `twenty-first` and Neptune print it: each element as 8 little-endian bytes.
        fn to_hex(&self, digest: OneDigest) -> Result<String> {
            Ok(hex::encode(bytemuck::cast_slice(&digest.0)))
        }
    }
);
