// What the kangaroo's benchmarks search for. Every key that they find is compared with the one that they started from.
import { publicKeyOf, randomBelow } from "./secp256k1.js";

/**
 * A random key in a range of 2^bits candidates.
 * @param {number} bits
 */
export function randomJob(bits) {
  const start = 1n << BigInt(bits);
  const key = start + randomBelow(bits);
  return { key, start, end: 2n * start - 1n, publicKey: publicKeyOf(key) };
}

/**
 * @param {import("fieldhop").SolveResult | undefined} result
 * @param {bigint} key
 */
export function checked(result, key) {
  if (!result?.found || result.key !== key) throw new Error(`The search missed the key ${key.toString(16)}.`);
  return result;
}
