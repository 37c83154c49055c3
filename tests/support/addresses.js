// Addresses and key formats as other people's libraries derive them.
import assert from "node:assert/strict";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { ripemd160 } from "@noble/hashes/legacy.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { keccak_256 } from "@noble/hashes/sha3.js";
import { bech32, createBase58check, hex } from "@scure/base";
import { NETWORK, p2pkh, p2sh, p2tr, p2wpkh, TEST_NETWORK } from "@scure/btc-signer";

export const base58check = createBase58check(sha256);

function ethereum(publicKey) {
  const digits = hex.encode(keccak_256(publicKey.subarray(1)).subarray(12));
  const check = hex.encode(keccak_256(new TextEncoder().encode(digits)));
  return `0x${[...digits].map((digit, at) => (check[at] >= "8" ? digit.toUpperCase() : digit)).join("")}`;
}

/** The last two are from each chain's chainparams.cpp. */
export const NETWORKS = {
  bitcoin: NETWORK,
  testnet: TEST_NETWORK,
  litecoin: { bech32: "ltc", pubKeyHash: 48, scriptHash: 50, wif: 176 },
  dogecoin: { pubKeyHash: 30, wif: 158 },
};

const ADDRESSES = {
  p2pkh: (key, network) =>
    key.length === 33
      ? p2pkh(key, network).address
      : base58check.encode(Uint8Array.of(network.pubKeyHash, ...ripemd160(sha256(key)))),
  "p2sh-p2wpkh": (key, network) => p2sh(p2wpkh(key, network), network).address,
  p2wpkh: (key, network) => p2wpkh(key, network).address,
  p2tr: (key, network) => p2tr(key.subarray(1), undefined, network).address,
  ethereum,
  npub: (key) => bech32.encodeFromBytes("npub", key.subarray(1)),
};

/** All that a result of this kind must hold for `privateKey`, which is 64 hex digits. */
export function expectedKey(kind, privateKey, compressed = kind !== "ethereum", network = "bitcoin") {
  assert.match(privateKey, /^[0-9a-f]{64}$/);
  const secret = hex.decode(privateKey);
  const publicKey = secp256k1.getPublicKey(secret, compressed);
  const key = { kind, publicKey: hex.encode(publicKey), privateKey };
  if (kind !== "x-mask") key.address = ADDRESSES[kind](publicKey, NETWORKS[network]);
  if (network !== "bitcoin") key.network = network;
  if (kind === "npub") key.nsec = bech32.encodeFromBytes("nsec", secret);
  if (kind.startsWith("p2"))
    key.wif = base58check.encode(Uint8Array.of(NETWORKS[network].wif, ...secret, ...(compressed ? [1] : [])));
  return key;
}

/** Asserts that every field of a result follows from its private key. */
export function assertGenuine({ index, operations, seconds, score, ...key }, kind, compressed, network) {
  assert.deepEqual(key, expectedKey(kind, key.privateKey, compressed, network));
}

const { Fn } = secp256k1.Point;
export const ORDER = Fn.ORDER;
const LAMBDA = Fn.pow(3n, (ORDER - 1n) / 3n);

/** A private key times each of the sixth roots of 1: the keys that the curve's symmetries give away with it. */
export function images(privateKey) {
  const turned = [1n, LAMBDA, Fn.sqr(LAMBDA)].map((root) => Fn.mul(root, BigInt(`0x${privateKey}`)));
  return turned.flatMap((key) => [key, ORDER - key]);
}

export function assertUnrelated(results) {
  const keys = results.flatMap(({ privateKey }) => images(privateKey)).sort((a, b) => (a < b ? -1 : 1));
  for (let at = 1; at < keys.length; at++) assert.ok(keys[at] - keys[at - 1] > 2n ** 200n, "two keys are neighbours");
}
