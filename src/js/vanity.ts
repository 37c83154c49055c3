import { later, now } from "./errors.js";
import type { Core } from "./fieldhop.js";
import type { CallOptions, SearchProgress } from "./progress.js";

export type AddressKind = "p2pkh" | "p2sh-p2wpkh" | "p2wpkh" | "p2tr" | "ethereum" | "npub";
export type VanityKind = AddressKind | "x-mask";

/** What an address must look like. */
export interface AddressPattern {
  /** Inferred from the prefix when left out. */
  kind?: AddressKind | undefined;
  /** As the address shows it: `"1Love"`, `"bc1qcat"`, `"0xdead"`, `"npub1me"`. Of a list, any one will do. */
  prefix?: string | readonly string[] | undefined;
  /** The last hex digits. Only Ethereum takes one: the other kinds end in a checksum. */
  suffix?: string | undefined;
  /** The default is `false`, but for an Ethereum pattern without capitals. There, `false` asks for the EIP-55 case. */
  ignoreCase?: boolean | undefined;
  /** `false` gives P2PKH addresses of uncompressed keys. */
  compressed?: boolean | undefined;
}

/** What the public key's x must look like. Give one of the four ways; without any, it is 36 leading ones. */
export interface MaskPattern {
  kind: "x-mask";
  /** A hit has `(top 64 bits of x) & mask === target`. */
  mask?: bigint | string | undefined;
  target?: bigint | string | undefined;
  /** The first hex digits of x. Of a list, any one will do. */
  prefix?: string | readonly string[] | undefined;
  leadingOnes?: number | undefined;
  leadingZeros?: number | undefined;
}

export type VanityPattern = AddressPattern | MaskPattern;

export interface KeyPair {
  /** Hex. It is uncompressed for Ethereum and for `compressed: false`, and else compressed. */
  publicKey: string;
  /** 64 hex digits. Whoever has them has the address. */
  privateKey: string;
}

export interface MaskKey extends KeyPair {
  kind: "x-mask";
}

export interface AddressKey extends KeyPair {
  kind: AddressKind;
  /** An Ethereum address is in its EIP-55 case. */
  address: string;
  /** The private key as Bitcoin wallets import it. For P2TR it is the internal key, as in `tr(wif)`. */
  wif?: string;
  /** The private key as Nostr clients import it. */
  nsec?: string;
}

/** What a split-key search gives. It is no private key, and need not be kept secret. */
export interface PartialKey {
  kind: VanityKind;
  /** What `combine` will give. An x-mask has no address. */
  address?: string;
  publicKey: string;
  /** `"partialkey1…"`, for `combine`. */
  partialKey: string;
  /** The private key is `factor * (the owner's key + offset)`, modulo the group order. */
  offset: bigint;
  factor: bigint;
}

/** A key, and how the search came to it. */
export type VanityResult<Key> = Key & {
  /** The place in the list of the prefix that it matches, or 0. */
  index: number;
  /** The keys tested up to then. */
  operations: number;
  seconds: number;
};

export interface VanityOptions<Key> extends CallOptions<SearchProgress> {
  /** Gets each result as it is found, so that a stopped search loses none. */
  onResult?: ((result: VanityResult<Key>) => void) | undefined;
}

export interface VanityEstimate {
  kind: VanityKind;
  /** The mean number of keys for each hit. */
  difficulty: number;
  /** The same for each prefix by itself. */
  difficulties: number[];
}

/** Keys whose address, or x coordinate, matches a pattern. */
export class Vanity {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /**
   * Finds one key. With `publicKey`, it starts from someone's key and gives only a partial key for them to `combine`.
   *
   * @example
   * const { address, wif } = await engine.vanity.search({ prefix: "1Love" });
   * const { publicKey } = await engine.vanity.search({ kind: "x-mask", leadingZeros: 24 });
   */
  search(options: VanityPattern & { publicKey: string } & VanityOptions<PartialKey>): Promise<VanityResult<PartialKey>>;
  search(options: AddressPattern & VanityOptions<AddressKey>): Promise<VanityResult<AddressKey>>;
  search(options: MaskPattern & VanityOptions<MaskKey>): Promise<VanityResult<MaskKey>>;
  search(options: VanityPattern & VanityOptions<AddressKey | MaskKey>): Promise<VanityResult<AddressKey | MaskKey>>;
  search(options: object): Promise<unknown> {
    return later(this.#core.vanitySearch(options));
  }

  /**
   * Finds `count` keys, each from a random base of its own.
   *
   * @example
   * const keys = await engine.vanity.searchMany({ prefix: ["0xcafe", "0xf00d"], count: 10 });
   */
  searchMany(
    options: AddressPattern & { count: number } & VanityOptions<AddressKey>,
  ): Promise<VanityResult<AddressKey>[]>;
  searchMany(options: MaskPattern & { count: number } & VanityOptions<MaskKey>): Promise<VanityResult<MaskKey>[]>;
  searchMany(
    options: VanityPattern & { count: number } & VanityOptions<AddressKey | MaskKey>,
  ): Promise<VanityResult<AddressKey | MaskKey>[]>;
  searchMany(options: object): Promise<unknown> {
    return later(this.#core.vanitySearchMany(options));
  }

  /**
   * Finds one key for each prefix, all in one pass, and gives them in the order of the prefixes.
   *
   * @example
   * const [ann, ben] = await engine.vanity.searchAll({ prefix: ["1Ann", "1Ben"] });
   */
  searchAll(
    options: AddressPattern & { prefix: readonly string[] } & VanityOptions<AddressKey>,
  ): Promise<VanityResult<AddressKey>[]>;
  searchAll(
    options: MaskPattern & { prefix: readonly string[] } & VanityOptions<MaskKey>,
  ): Promise<VanityResult<MaskKey>[]>;
  searchAll(options: object): Promise<unknown> {
    return later(this.#core.vanitySearchAll(options));
  }

  /**
   * Checks a pattern, and gives its exact difficulty. The mean time is that over the rate of a search.
   *
   * @example
   * engine.vanity.estimate({ prefix: "bc1quantum" }).difficulty; // 2 ** 30
   */
  estimate(pattern: VanityPattern): VanityEstimate {
    return now(() => this.#core.vanityEstimate(pattern));
  }

  /** A random key. Keep its private key, and hand its public key to one split-key search. */
  createKey(): KeyPair {
    return now(() => this.#core.vanityCreateKey());
  }

  /**
   * Completes the result of a split-key search with the private key that it started from: hex, WIF or nsec.
   *
   * @example
   * const mine = engine.vanity.createKey();
   * const { partialKey } = await other.vanity.search({ prefix: "1Love", publicKey: mine.publicKey });
   * const key = engine.vanity.combine({ privateKey: mine.privateKey, partialKey });
   */
  combine(keys: { privateKey: string; partialKey: string }): AddressKey | MaskKey {
    return now(() => this.#core.vanityCombine(keys));
  }

  /**
   * The address of a private key in hex, WIF or nsec, and the key's other forms. Only `compressed: false` gives the
   * uncompressed P2PKH address, whatever a WIF says.
   *
   * @example
   * engine.vanity.derive({ kind: "p2pkh", privateKey: "26eede" }).address; // "1Love5toqW4usAGrUjPZmdrHmfgo2y51K1"
   */
  derive(key: { kind: AddressKind; privateKey: string; compressed?: boolean | undefined }): AddressKey {
    return now(() => this.#core.vanityDerive(key));
  }
}
