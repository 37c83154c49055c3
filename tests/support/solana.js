// Solana's keys as other people's libraries derive them.
import assert from "node:assert/strict";
import { ed25519 } from "@noble/curves/ed25519.js";
import { base58, hex } from "@scure/base";
import { createKeyPairFromBytes, getAddressFromPublicKey } from "@solana/kit";

/** The address of a keypair file. Solana's own library checks that its halves match, by signing. */
export async function addressOfFile(text) {
  return getAddressFromPublicKey((await createKeyPairFromBytes(Uint8Array.from(JSON.parse(text)))).publicKey);
}

/** Asserts that every field of a result follows from its seed. */
export async function assertSolana({ index, operations, seconds, ...key }) {
  const seed = hex.decode(key.privateKey);
  const publicKey = ed25519.getPublicKey(seed);
  const pair = [...seed, ...publicKey];
  assert.deepEqual(key, {
    kind: "solana",
    address: base58.encode(publicKey),
    publicKey: hex.encode(publicKey),
    privateKey: hex.encode(seed),
    secretKey: base58.encode(Uint8Array.from(pair)),
    keypairFile: JSON.stringify(pair),
  });
  assert.equal(await addressOfFile(key.keypairFile), key.address);
}
