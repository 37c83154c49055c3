import { later, now } from "./errors.js";
import { Core } from "./fieldhop.js";
import type { CallOptions, Progress } from "./progress.js";

/**
 * 37 bytes as the reference implementation and CIRCL write them, or 74 exponents from -127 to 127, one for each of
 * `csidh.primes`.
 */
export type CsidhPrivateKey = Uint8Array | Int8Array | readonly number[];

/** 64 bytes as the reference implementation and CIRCL write them, or the plain A of y² = x³ + Ax² + x. */
export type CsidhPublicKey = Uint8Array | bigint;

/** `operations` counts keys, and fractions of them. */
export interface CsidhProgress extends Progress {
  /** The value of `operations` at the end. */
  total: number;
  /** Where the work is running. With `backend: "auto"`, a few keys may be quicker on the CPU. */
  backend: "webgpu" | "cpu";
}

export interface CsidhKeyOptions extends CallOptions {
  /** Exponents lie in [-bound, bound]. From 1 to 7. The default, 5, is that of CSIDH-512. */
  bound?: number | undefined;
}

/**
 * The CSIDH-512 class group action, on up to 262,144 keys a call.
 *
 * For research only: it is not constant-time, and the quantum security of CSIDH-512 is disputed.
 */
export class Csidh {
  /** The 74 isogeny degrees, in the order of a key's exponents. */
  readonly primes: readonly number[] = Object.freeze(now<number[]>(Core.csidhPrimes));
  /** 4 times the product of `primes`, less 1. */
  readonly modulus: bigint = now(Core.csidhModulus);
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /**
   * Random private keys, from the platform's cryptographic generator.
   *
   * @example
   * const [alice, bob] = await engine.csidh.generateKeys(2);
   */
  generateKeys(count: number, options?: CsidhKeyOptions): Promise<Uint8Array[]> {
    return later(this.#core.csidhGenerateKeys(count, options));
  }

  /**
   * The public key of each private key.
   *
   * @example
   * const [alicePublic, bobPublic] = await engine.csidh.publicKeys([alice, bob]);
   */
  publicKeys(privateKeys: readonly CsidhPrivateKey[], options?: CallOptions<CsidhProgress>): Promise<Uint8Array[]> {
    return later(this.#core.csidhPublicKeys(privateKeys, options));
  }

  /**
   * The secret that each private key shares with the public key at the same index. The public keys are validated
   * first, and an invalid one rejects the call with its index.
   *
   * @example
   * const [secret, same] = await engine.csidh.sharedSecrets([alice, bob], [bobPublic, alicePublic]);
   */
  sharedSecrets(
    privateKeys: readonly CsidhPrivateKey[],
    publicKeys: readonly CsidhPublicKey[],
    options?: CallOptions<CsidhProgress>,
  ): Promise<Uint8Array[]> {
    return later(this.#core.csidhSharedSecrets(privateKeys, publicKeys, options));
  }

  /**
   * Whether each public key is a supersingular curve, with A below the prime.
   *
   * @example
   * await engine.csidh.validate([alicePublic, 0n, 1n, 2n]); // [true, true, false, false]
   */
  validate(publicKeys: readonly CsidhPublicKey[], options?: CallOptions<CsidhProgress>): Promise<boolean[]> {
    return later(this.#core.csidhValidate(publicKeys, options));
  }

  /**
   * Like `sharedSecrets`, but gives plain coefficients. The base curve is `0n`.
   *
   * @example
   * const step = engine.csidh.primes.map((prime) => (prime === 3 ? 1 : 0));
   * const [a] = await engine.csidh.act([step], [0n]); // 0x53baa451…n
   */
  act(
    exponents: readonly CsidhPrivateKey[],
    curves: readonly CsidhPublicKey[],
    options?: CallOptions<CsidhProgress>,
  ): Promise<bigint[]> {
    return later(this.#core.csidhAct(exponents, curves, options));
  }

  /** The 74 exponents of a private key. */
  toExponents(privateKey: CsidhPrivateKey): number[] {
    return now(() => Core.csidhToExponents(privateKey));
  }

  /** The 37 bytes that hold 74 exponents from -8 to 7. */
  fromExponents(exponents: Int8Array | readonly number[]): Uint8Array {
    return now(() => Core.csidhFromExponents(exponents));
  }

  /** The plain coefficient A of a public key or a shared secret. It does not test for supersingularity. */
  toCoefficient(publicKey: Uint8Array): bigint {
    return now(() => Core.csidhToCoefficient(publicKey));
  }

  /** The 64 bytes that hold the coefficient A. It does not test for supersingularity. */
  fromCoefficient(coefficient: bigint): Uint8Array {
    return now(() => Core.csidhFromCoefficient(coefficient));
  }
}
