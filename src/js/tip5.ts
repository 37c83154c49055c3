import { later, now } from "./errors.js";
import type { Core } from "./fieldhop.js";
import type { CallOptions, SearchProgress } from "./progress.js";

/** Five Goldilocks elements. */
export type Tip5Digest = [bigint, bigint, bigint, bigint, bigint];

/** Goldilocks elements, 8 little-endian bytes each. Leave such an array unchanged until the call has ended. */
export type Tip5Packed = BigUint64Array | Uint8Array;

export type Tip5Elements = readonly bigint[] | Tip5Packed;

/** A digest as an argument: its five elements, or its 80 hex digits. */
export type Tip5DigestLike = Tip5Elements | string;

/** Packed digests, in the kind of array that the input came in. */
type PackedLike<T extends Tip5Packed> = T extends Uint8Array ? Uint8Array : BigUint64Array;

/** Messages back to back in one array. */
export interface Tip5Messages<T extends Tip5Packed> {
  elements: T;
  /** The elements in each message, or one length for them all. */
  lengths: number | readonly number[] | Uint32Array;
}

export interface MerkleTree {
  root: Tip5Digest;
  /** There are 2^height leaves. */
  height: number;
  /** Node i is the five elements from 5i. The root is node 1, and node i has the children 2i and 2i + 1. */
  nodes: BigUint64Array;
}

/** The `MerkleTreeInclusionProof` of `twenty-first`. */
export interface MerkleProof<D = Tip5Digest> {
  treeHeight: number;
  indexedLeafs: [index: number, leaf: D][];
  /** The siblings that cannot be computed from the leaves, by descending node number. */
  authenticationStructure: D[];
}

export interface MineProgress extends SearchProgress {
  /** No nonce of the range below this one is a hit. Give it as `firstNonce` to go on after a stop. */
  nextNonce: bigint;
}

export interface NonceRange extends CallOptions<MineProgress> {
  /** The default is 0. */
  firstNonce?: bigint | undefined;
  /** How many nonces to try. The default is all of them up to p − 1, and more than that is refused. */
  count?: bigint | number | undefined;
}

export interface MineOptions extends NonceRange {
  message: Tip5Elements;
  /** At most p. One nonce in p / target is a hit. */
  target: bigint;
}

export interface MineHit {
  nonce: bigint;
  digest: Tip5Digest;
}

/** The proof-of-work field of a Neptune block header. Each path has 29 digests. */
export interface NeptunePow<D = Tip5Digest> {
  root: D;
  pathA: readonly D[];
  pathB: readonly D[];
  nonce: D;
}

export interface NeptuneTemplate {
  pow: NeptunePow<Tip5DigestLike>;
  /** Neptune's `PowMastPaths`: three, two and one digests. */
  mastPaths: { pow: readonly Tip5DigestLike[]; header: readonly Tip5DigestLike[]; kernel: readonly Tip5DigestLike[] };
}

export interface NeptuneOptions extends NeptuneTemplate, NonceRange {
  /** A block's hash must be at most this. Element 4 is the most significant. */
  target: Tip5DigestLike;
  /**
   * The digest of `pow` whose element 0 runs through the range. With `"nonce"`, the default, a guess takes 39
   * permutations, and with `"root"` it takes 10.
   */
  vary?: "nonce" | "root" | undefined;
}

export interface NeptuneHit extends MineHit {
  /** The template's field, with `nonce` as element 0 of the varied digest. `digest` is the block's hash. */
  pow: NeptunePow;
}

async function digestsFor(input: unknown, call: Promise<unknown>): Promise<Tip5Digest[] | Tip5Packed> {
  if (!Array.isArray(input)) return later(call);
  const packed = await later<BigUint64Array>(call);
  const digest = (at: number) => [packed[at], packed[at + 1], packed[at + 2], packed[at + 3], packed[at + 4]];
  return Array.from({ length: packed.length / 5 }, (_, index) => digest(5 * index) as Tip5Digest);
}

/** Tip5 over Goldilocks, p = 2^64 − 2^32 + 1. Every result equals that of the Rust crate `twenty-first`. */
export class Tip5 {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /**
   * Hashes messages of any lengths.
   *
   * @example
   * const [a, b] = await engine.tip5.hashVarlen([[1n, 2n, 3n], []]);
   * const rows = await engine.tip5.hashVarlen({ elements: new BigUint64Array(8000), lengths: 8 });
   */
  hashVarlen(messages: readonly Tip5Elements[], options?: CallOptions): Promise<Tip5Digest[]>;
  hashVarlen<T extends Tip5Packed>(messages: Tip5Messages<T>, options?: CallOptions): Promise<PackedLike<T>>;
  hashVarlen(messages: unknown, options?: CallOptions): Promise<unknown> {
    return digestsFor(messages, this.#core.tip5HashVarlen(messages, options));
  }

  /**
   * Hashes inputs of exactly ten elements. This is a different hash from `hashVarlen` of the same ten.
   *
   * @example
   * const [digest] = await engine.tip5.hash10([Array(10).fill(0n)]);
   */
  hash10(inputs: readonly Tip5Elements[], options?: CallOptions): Promise<Tip5Digest[]>;
  hash10<T extends Tip5Packed>(inputs: T, options?: CallOptions): Promise<PackedLike<T>>;
  hash10(inputs: unknown, options?: CallOptions): Promise<unknown> {
    return digestsFor(inputs, this.#core.tip5Hash10(inputs, options));
  }

  /**
   * Hashes pairs of digests as a Merkle tree does, which is `hash10` of their elements.
   *
   * @example
   * const [parent] = await engine.tip5.hashPairs([[left, right]]);
   */
  hashPairs(pairs: readonly (readonly Tip5DigestLike[])[], options?: CallOptions): Promise<Tip5Digest[]>;
  hashPairs<T extends Tip5Packed>(pairs: T, options?: CallOptions): Promise<PackedLike<T>>;
  hashPairs(pairs: unknown, options?: CallOptions): Promise<unknown> {
    return digestsFor(pairs, this.#core.tip5HashPairs(pairs, options));
  }

  /**
   * The root over a power of two of digests.
   *
   * @example
   * const root = await engine.tip5.merkleRoot(await engine.tip5.hashVarlen([[1n], [2n]]));
   */
  merkleRoot(leaves: readonly Tip5DigestLike[] | Tip5Packed, options?: CallOptions): Promise<Tip5Digest> {
    return later(this.#core.tip5MerkleRoot(leaves, options));
  }

  /**
   * The whole tree, for paths and proofs.
   *
   * @example
   * const tree = await engine.tip5.merkleTree(leaves);
   * const path = engine.tip5.merklePath(tree, 3);
   * engine.tip5.verifyMerklePath(tree.root, 3, leaves[3], path); // true
   */
  merkleTree(leaves: readonly Tip5DigestLike[] | Tip5Packed, options?: CallOptions): Promise<MerkleTree> {
    return later(this.#core.tip5MerkleTree(leaves, options));
  }

  /** A leaf's authentication path: its sibling first, and a child of the root last. */
  merklePath(tree: MerkleTree, index: number): Tip5Digest[] {
    return now(() => this.#core.tip5MerklePath(tree, index));
  }

  /** Whether `path` leads from `leaf` at `index` to `root`. Its length is taken for the tree's height. */
  verifyMerklePath(
    root: Tip5DigestLike,
    index: number,
    leaf: Tip5DigestLike,
    path: readonly Tip5DigestLike[],
  ): boolean {
    return now(() => this.#core.tip5VerifyMerklePath(root, index, leaf, path));
  }

  /**
   * One proof for several leaves, with no digest in it twice.
   *
   * @example
   * engine.tip5.verifyMerkleProof(tree.root, engine.tip5.merkleProof(tree, [0, 2, 3])); // true
   */
  merkleProof(tree: MerkleTree, indices: readonly number[]): MerkleProof {
    return now(() => this.#core.tip5MerkleProof(tree, indices));
  }

  /** Whether the proof's leaves are in the tree with this root. A proof of no leaves gives `false`. */
  verifyMerkleProof(root: Tip5DigestLike, proof: MerkleProof<Tip5DigestLike>): boolean {
    return now(() => this.#core.tip5VerifyMerkleProof(root, proof));
  }

  /**
   * The lowest nonce of a range with `hashVarlen([...message, nonce])[0] < target`, or `null`.
   *
   * @example
   * const hit = await engine.tip5.mine({ message: [1n, 2n, 3n], target: 2n ** 58n }); // hit.nonce is 52n
   */
  mine(options: MineOptions): Promise<MineHit | null> {
    return later(this.#core.tip5Mine(options));
  }

  /**
   * The lowest guess of a range that gives a Neptune block a hash of at most `target`, or `null`.
   *
   * @example
   * const hit = await engine.tip5.mineNeptune({ pow, mastPaths, target, vary: "root" });
   */
  mineNeptune(options: NeptuneOptions): Promise<NeptuneHit | null> {
    return later(this.#core.tip5MineNeptune(options));
  }

  /** The hash of the Neptune block with this proof-of-work field. It is computed on the CPU. */
  hashNeptune(template: NeptuneTemplate): Promise<Tip5Digest> {
    return later(this.#core.tip5HashNeptune(template));
  }

  /** A digest as `twenty-first` and Neptune print it: each element as 8 little-endian bytes. */
  toHex(digest: Tip5DigestLike): string {
    return now(() => this.#core.tip5ToHex(digest));
  }
}
