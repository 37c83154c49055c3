// What the calls of calls.js must give.
import assert from "node:assert/strict";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { Fp251, poseidonHash } from "@scure/starknet";
import { open } from "../../pkg/index.js";
import { assertGenuine } from "../support/addresses.js";
import { singleSteps } from "../support/csidh-vectors.js";
import { FACTORS, MINE, PUZZLE } from "./calls.js";

export async function assertAnswers({ key, vanity, inverses, poseidon, nonce, curves }) {
  assert.equal(secp256k1.Point.BASE.multiply(BigInt(key)).toHex(true), PUZZLE.publicKey);
  assert.match(vanity.address, /^bc1qca/);
  assertGenuine(vanity, "p2wpkh");
  assert.deepEqual(
    inverses.map(BigInt),
    FACTORS.map((factor) => Fp251.inv(factor)),
  );
  assert.deepEqual(poseidon.map(BigInt), [poseidonHash(FACTORS[0], FACTORS[1])]);
  assert.deepEqual(curves.map(BigInt), [singleSteps[0].curve]);
  // The native tests hold Tip5's CPU twin to twenty-first.
  const cpu = await open({ backend: "cpu" });
  assert.equal(BigInt(nonce), (await cpu.tip5.mine(MINE)).nonce);
  cpu.close();
}

export async function assertPlatform({ info, tested, results }) {
  assert.equal(info.backend, "webgpu");
  assert.deepEqual(tested, ["kangaroo", "vanity", "fields", "stark", "tip5", "csidh"]);
  await assertAnswers(results);
}
