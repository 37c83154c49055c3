// Field elements for tests, and the outside arithmetic that they are checked against.
import { Field } from "@noble/curves/abstract/modular.js";
import { numberToBytesLE } from "@noble/curves/utils.js";
import fc from "fast-check";

const isPrime = (n) => Array.from({ length: n - 2 }, (_, k) => k + 2).every((divisor) => n % divisor !== 0);
const csidhPrimes = [...Array.from({ length: 371 }, (_, k) => k + 3).filter(isPrime), 587];

/** Each field, from the definition of its prime. */
export const ORACLES = {
  stark252: Field(2n ** 251n + 17n * 2n ** 192n + 1n),
  csidh512: Field(csidhPrimes.reduce((product, prime) => product * BigInt(prime), 4n) - 1n),
  goldilocks: Field(2n ** 64n - 2n ** 32n + 1n),
  secp256k1: Field(2n ** 256n - 2n ** 32n - 977n),
};

/** 0, 1, p − 1 and their like. */
export function edges(p) {
  return [0n, 1n, 2n, 3n, 4n, p - 1n, p - 2n, p - 4n, p / 2n, p / 2n + 1n];
}

/** The values around each border between limbs or words, and around the middle of a limb, where balanced digits turn. */
export function borders(p) {
  const bits = Array.from({ length: p.toString(2).length - 1 }, (_, k) => k + 1);
  const chosen = bits.filter((bit) => [12, 13, 14, 23, 24, 32].some((width) => (bit + 1) % width <= 1));
  return chosen.flatMap((bit) => [1n << BigInt(bit), (1n << BigInt(bit)) - 1n, p - (1n << BigInt(bit))]);
}

/** Seeded values, half of them random and half made of long runs of zeros and ones. */
export function seeded(p, count, seed = 1) {
  const bits = p.toString(2).length;
  const fromCuts = (cuts) => cuts.reduce((value, cut) => value ^ ((1n << BigInt(cut)) - 1n), 0n) % p;
  const runs = fc.array(fc.integer({ min: 1, max: bits }), { minLength: 1, maxLength: 8 }).map(fromCuts);
  return fc.sample(fc.oneof(runs, fc.bigInt(0n, p - 1n)), { numRuns: count, seed, unbiased: true });
}

export function pack(values, bytes) {
  return new Uint8Array(Buffer.concat(values.map((value) => numberToBytesLE(value, bytes))));
}
