import { later } from "./errors.js";
import type { Core } from "./fieldhop.js";
import type { CallOptions } from "./progress.js";
import { Courier, type Elements, type FieldVector, type SameForm } from "./vector.js";

const MAX_MESSAGE = 2 ** 20;

/** An array of pairs, or packed bytes or a vector in which each two neighbours are a pair. */
export type Pairs = readonly (readonly [bigint, bigint])[] | Uint8Array | FieldVector;

export interface NttOptions extends CallOptions {
  /** Goes from values to coefficients. */
  inverse?: boolean | undefined;
  /** Takes the points `offset`·ωⁱ, a coset, in place of ωⁱ. */
  offset?: bigint | undefined;
  /** Pads the coefficients with zeros to this power of two. */
  size?: number | undefined;
}

export interface MessagesOptions extends CallOptions {
  /** The elements in each message. */
  length: number;
}

export interface MerkleOptions extends CallOptions {
  /** The hash of two children. The default is `"poseidon"`. */
  hash?: "poseidon" | "pedersen" | undefined;
}

/** Transforms over Stark252, and Starknet's hashes. A result comes in the form of the first argument. */
export class Stark {
  readonly #courier: Courier;

  /** @internal */
  constructor(core: Core) {
    this.#courier = new Courier(core, "stark252");
  }

  /** `sent` holds the arguments as the module takes them. */
  #call<T>(operation: string, first: T, sent: unknown[], options: object | undefined): Promise<SameForm<T>> {
    const courier = this.#courier;
    return courier.receive(first, (keep) => courier.core.starkCall(operation, sent[0], sent[1], keep, options));
  }

  /**
   * The values of a polynomial at the powers of ω = 3^((p − 1)/n), where n is a power of two. Both are in natural order.
   *
   * @example
   * const values = await engine.stark.ntt([1n, 2n, 3n, 4n]);
   * await engine.stark.ntt(values, { inverse: true }); // [1n, 2n, 3n, 4n]
   */
  ntt<T extends Elements>(values: T, options?: NttOptions): Promise<SameForm<T>> {
    return this.#call("ntt", values, [this.#courier.send(values)], options);
  }

  /**
   * The product of two polynomials of any lengths. Coefficients go from the constant term up.
   *
   * @example
   * await engine.stark.multiplyPolynomials([1n, 1n], [1n, 2n, 1n]); // [1n, 3n, 3n, 1n]
   */
  multiplyPolynomials<T extends Elements>(a: T, b: Elements, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("multiplyPolynomials", a, [this.#courier.send(a), this.#courier.send(b)], options);
  }

  /**
   * Starknet's `poseidon_hash` of each pair. It is not `poseidonMany` of the two elements.
   *
   * @example
   * const [hash] = await engine.stark.poseidon([[1n, 2n]]);
   */
  poseidon<T extends Pairs>(pairs: T, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("poseidon", pairs, [this.#courier.send(pairs, 2)], options);
  }

  /** Starknet's `poseidon_hash_single` of each element. */
  poseidonSingle<T extends Elements>(values: T, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("poseidonSingle", values, [this.#courier.send(values)], options);
  }

  /**
   * Starknet's `poseidon_hash_many` of each message. In packed bytes or a vector, all have the same `length`.
   *
   * @example
   * const hashes = await engine.stark.poseidonMany([[1n, 2n, 3n], []]);
   */
  poseidonMany(messages: readonly (readonly bigint[])[], options?: CallOptions): Promise<bigint[]>;
  poseidonMany<T extends Uint8Array | FieldVector>(messages: T, options: MessagesOptions): Promise<SameForm<T>>;
  poseidonMany(messages: unknown, options?: CallOptions): Promise<unknown> {
    return this.#call("poseidonMany", messages, this.#courier.sendRows(messages, MAX_MESSAGE), options);
  }

  /** Starknet's Pedersen hash of each pair. */
  pedersen<T extends Pairs>(pairs: T, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("pedersen", pairs, [this.#courier.send(pairs, 2)], options);
  }

  /**
   * The root of the tree in which a parent is the two-input hash of its left and right child. The leaves are taken as
   * they are, and their number is a power of two.
   *
   * @example
   * const root = await engine.stark.merkleRoot([1n, 2n, 3n, 4n], { hash: "pedersen" });
   */
  async merkleRoot(leaves: Elements, options?: MerkleOptions): Promise<bigint> {
    const courier = this.#courier;
    const call = courier.core.starkCall("merkleRoot", courier.send(leaves), undefined, false, options);
    return courier.unpack(await later(call))[0] as bigint;
  }
}
