//! `engine.stark`.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::border::*;
use super::transform::NttOptions;
use super::vector::{
    ElementReader, GivenTree, Listed, MOST_LISTED, PackedInput, RowShape, TALLEST_PROVED, VectorStore, leaf_index,
};
use crate::error::{Error, Result};
use crate::field::{Prime, Roots};
use crate::stark::{self, PEDERSEN, PEDERSEN_SORTED, POSEIDON, POSEIDON_SINGLE, POSEIDON_SORTED};
use crate::vector::ntt::{multiply_polynomials, ntt};
use crate::vector::{Evaluator, Hash, Messages, Vector, max_length};

const PRIME: Prime = Prime::Stark252;

aliases!(
    /// An array of pairs, or packed bytes or a vector in which each two neighbours are a pair.
    pub const Pairs: Ts = "readonly (readonly [bigint, bigint])[] | Uint8Array | FieldVector";
    const Rows: Ts = "readonly (readonly bigint[])[]";
);

options!(
    #[extends(call: CallOptions)]
    pub struct MessagesOptions {
        /// The elements in each message.
        #[ts = "number"]
        length: Arg,
    }

    /// How a parent follows from its children.
    pub struct MerkleRule {
        /// The default is `"poseidon"`.
        hash: Option<PairHash>,
        /// Hashes the smaller child first, as starknet.js does.
        sorted: Option<bool>,
    }

    #[extends(call: CallOptions, rule: MerkleRule)]
    pub struct MerkleOptions {}
);

results!(
    #[name = "StarkMerkleTree<N = bigint[]>"]
    pub struct StarkMerkleTree {
        root: Written<u64>,
        /// There are 2^height leaves.
        height: u32,
        /// The root is element 1, and element i has the children 2i and 2i + 1.
        #[ts = "N"]
        nodes: JsValue,
        /// With these two, the tree also serves as the rule for `verifyMerklePath`.
        hash: PairHash,
        sorted: bool,
    }
);

impl MerkleRule {
    fn parts(&self) -> (PairHash, bool) {
        (self.hash.unwrap_or(PairHash::Poseidon), self.sorted == Some(true))
    }

    fn hash(&self) -> &'static Hash {
        match self.parts() {
            (PairHash::Poseidon, false) => &POSEIDON,
            (PairHash::Poseidon, true) => &POSEIDON_SORTED,
            (PairHash::Pedersen, false) => &PEDERSEN,
            (PairHash::Pedersen, true) => &PEDERSEN_SORTED,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum PairHash {
    Poseidon,
    Pedersen,
}

choices!(PairHash { Poseidon: "poseidon", Pedersen: "pedersen" });

const MESSAGES: RowShape = RowShape {
    least: 0,
    most: Messages::LONGEST,
    inner: 0,
    rows: MOST_LISTED,
    room: max_length(PRIME),
    other: |row, _| Err(row.array(Messages::LONGEST).err().unwrap_or_else(|| row.invalid("changed during the call."))),
};

const PAIRS: RowShape = RowShape {
    least: 2,
    most: 2,
    other: |row, _| Err(row.invalid(format!("has the length {}. Give two elements.", row.array(usize::MAX)?.length()))),
    ..MESSAGES
};

pub struct StarkClass {
    engine: Rc<VectorStore>,
    reader: ElementReader,
    roots: Rc<Roots>,
}

impl StarkClass {
    pub fn new(engine: Rc<VectorStore>) -> Rc<StarkClass> {
        Rc::new(StarkClass { engine, reader: ElementReader::of(PRIME), roots: Roots::usual(PRIME).into() })
    }

    async fn vector(&self, call: &Call, name: &'static str, arg: &Arg) -> Result<Vector> {
        self.engine.vectors(call, &self.reader, [(name, arg)]).await.map(|[vector]| vector)
    }

    fn given_tree(&self, tree: &Arg) -> Result<GivenTree> {
        GivenTree::read(&self.engine, (self.reader.clone(), 1), tree, |nodes| {
            PackedInput::bytes(&self.reader, nodes).ok()
        })
    }

    async fn hash_pairs(&self, call: &Call, hash: &'static Hash, pairs: Arg) -> Result<JsValue> {
        let elements = match pairs.value.is_array() {
            true => Listed::rows(&pairs, &PAIRS)?.read(&call.control, &self.reader, "pairs").await?.0,
            false => self.vector(call, "pairs", &pairs).await?,
        };
        self.engine.answer(call, &pairs, stark::hash(hash, elements)?).await
    }

    /// An array of messages, or a vector of messages that all have one `length`.
    async fn messages(&self, call: &Call, messages: &Arg, length: Arg) -> Result<(Vector, Messages)> {
        if messages.value.is_array() {
            return Listed::rows(messages, &MESSAGES)?.read(&call.control, &self.reader, "messages").await;
        }
        let elements = self.vector(call, "messages", messages).await?;
        let (total, length) = (elements.len(), length.count(1, Messages::LONGEST as u64)? as usize);
        if !total.is_multiple_of(length) {
            return Err(messages.invalid(format!("has {total} elements. Give {length} for each message.")));
        }
        if total / length > Messages::MOST {
            let problem = format!("holds {} messages. Give at most {} in one call.", total / length, Messages::MOST);
            return Err(Error::limit("messages", problem));
        }
        Ok((elements, Messages::even(total / length, length)))
    }
}

class!(
    /// Transforms over Stark252, and Starknet's hashes. A result comes in the form of the first argument.
    #[name = "Stark"]
    impl StarkClass {
        /// The values of a polynomial at the powers of ω = 3^((p − 1)/n), where n is a power of two. Both are in natural
        /// order.
        ///
        /// @example
        /// const values = await engine.stark.ntt([1n, 2n, 3n, 4n]);
        /// await engine.stark.ntt(values, { inverse: true }); // [1n, 2n, 3n, 4n]
        #[ts = "<T extends Elements>(values: T, options?: NttOptions): Promise<SameForm<T>>"]
        async fn ntt(&self, call: &Call, values: Arg, options: NttOptions) -> Result<JsValue> {
            let transform = options.transform(&self.reader)?;
            let transformed = ntt(&self.roots, self.vector(call, "values", &values).await?, transform)?;
            self.engine.answer(call, &values, transformed).await
        }

        /// The product of two polynomials of any lengths. Coefficients go from the constant term up.
        ///
        /// @example
        /// await engine.stark.multiplyPolynomials([1n, 1n], [1n, 2n, 1n]); // [1n, 3n, 3n, 1n]
        #[ts = "<T extends Elements>(a: T, b: Elements, options?: CallOptions): Promise<SameForm<T>>"]
        async fn multiply_polynomials(&self, call: &Call, a: Arg, b: Arg, options: CallOptions) -> Result<JsValue> {
            let [left, right] = self.engine.vectors(call, &self.reader, [("a", &a), ("b", &b)]).await?;
            self.engine.answer(call, &a, multiply_polynomials(&self.roots, left, right)?).await
        }

        /// Starknet's `poseidon_hash` of each pair. It is not `poseidonMany` of the two elements.
        ///
        /// @example
        /// const [hash] = await engine.stark.poseidon([[1n, 2n]]);
        #[ts = "<T extends Pairs | Rows>(pairs: T, options?: CallOptions): Promise<SameForm<T>>"]
        async fn poseidon(&self, call: &Call, pairs: Arg, options: CallOptions) -> Result<JsValue> {
            self.hash_pairs(call, &POSEIDON, pairs).await
        }

        /// Starknet's `poseidon_hash_single` of each element.
        #[ts = "<T extends Elements>(values: T, options?: CallOptions): Promise<SameForm<T>>"]
        async fn poseidon_single(&self, call: &Call, values: Arg, options: CallOptions) -> Result<JsValue> {
            let hashes = stark::hash(&POSEIDON_SINGLE, self.vector(call, "values", &values).await?)?;
            self.engine.answer(call, &values, hashes).await
        }

        /// Starknet's `poseidon_hash_many` of each message. In packed bytes or a vector, all have the same `length`.
        ///
        /// @example
        /// const hashes = await engine.stark.poseidonMany([[1n, 2n, 3n], []]);
        #[ts = "(messages: Rows, options?: CallOptions): Promise<bigint[]>"]
        #[ts = "<T extends Uint8Array | FieldVector>(messages: T, options: MessagesOptions): Promise<SameForm<T>>"]
        async fn poseidon_many(&self, call: &Call, messages: Arg, options: MessagesOptions) -> Result<JsValue> {
            let (elements, borders) = self.messages(call, &messages, options.length).await?;
            self.engine.answer(call, &messages, stark::poseidon_many(elements, borders)).await
        }

        /// Starknet's Pedersen hash of each pair.
        #[ts = "<T extends Pairs | Rows>(pairs: T, options?: CallOptions): Promise<SameForm<T>>"]
        async fn pedersen(&self, call: &Call, pairs: Arg, options: CallOptions) -> Result<JsValue> {
            self.hash_pairs(call, &PEDERSEN, pairs).await
        }

        /// The root of the tree in which a parent is the two-input hash of its left and right child. The leaves are taken
        /// as they are, and their number is a power of two.
        ///
        /// @example
        /// const root = await engine.stark.merkleRoot([1n, 2n, 3n, 4n], { hash: "pedersen" });
        async fn merkle_root(
            &self,
            call: &Call,
            #[ts = "Elements"] leaves: Arg,
            options: MerkleOptions,
        ) -> Result<Written<u64>> {
            let leaves = self.vector(call, "leaves", &leaves).await?;
            stark::merkle_height(&leaves)?;
            self.engine.element(call, &options.rule.hash().root(leaves)).await
        }

        /// The whole of that tree, for paths. Its nodes come in the form of the leaves, so they can stay on the GPU.
        ///
        /// @example
        /// const tree = await engine.stark.merkleTree([1n, 2n, 3n, 4n], { sorted: true });
        /// engine.stark.verifyMerklePath(tree.root, 2, 3n, engine.stark.merklePath(tree, 2), tree); // true
        #[ts = "<T extends Elements>(leaves: T, options?: MerkleOptions): Promise<StarkMerkleTree<SameForm<T>>>"]
        async fn merkle_tree(&self, call: &Call, leaves: Arg, options: MerkleOptions) -> Result<StarkMerkleTree> {
            let vector = self.vector(call, "leaves", &leaves).await?;
            let (height, (hash, sorted)) = (stark::merkle_height(&vector)?, options.rule.parts());
            let evaluator = Evaluator::new(&self.engine, &call.control);
            let (nodes, root) =
                self.engine.tree((call, &evaluator), &leaves, options.rule.hash().tree(vector)?, 1).await?;
            Ok(StarkMerkleTree { root: Written::new(root.get(0)), height, nodes, hash, sorted })
        }

        /// A leaf's authentication path: its sibling first, and a child of the root last. A resident tree gives a promise.
        #[ts = "(tree: StarkMerkleTree<readonly bigint[] | Uint8Array>, index: number): bigint[]"]
        #[ts = "(tree: StarkMerkleTree<FieldVector>, index: number): Promise<bigint[]>"]
        fn merkle_path(&self, tree: Arg, index: Arg) -> Result<JsValue> {
            self.given_tree(&tree)?.open_path(&index)
        }

        /// The paths of many leaves. Of a resident tree, only they leave the GPU.
        #[ts = "(tree: StarkMerkleTree<Elements>, indices: Indices, options?: CallOptions): Promise<bigint[][]>"]
        async fn merkle_paths(&self, call: &Call, tree: Arg, indices: Arg, options: CallOptions) -> Result<JsValue> {
            self.given_tree(&tree)?.paths(call, &indices).await
        }

        /// Whether `path` leads from `leaf` at `index` to `root`. Its length is taken for the tree's height.
        fn verify_merkle_path(
            &self,
            #[ts = "bigint"] root: Arg,
            #[ts = "number"] index: Arg,
            #[ts = "bigint"] leaf: Arg,
            #[ts = "readonly bigint[]"] path: Arg,
            options: MerkleRule,
        ) -> Result<bool> {
            let element = |arg: &Arg| self.reader.element(arg);
            let (root, index, leaf) = (element(&root)?, leaf_index(&index, u32::MAX)?, element(&leaf)?);
            Ok(stark::verify_path(options.hash(), &root, index, leaf, &path.list(TALLEST_PROVED, element)?))
        }
    }
);
