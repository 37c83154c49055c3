import assert from "node:assert/strict";
import { test } from "node:test";
import { sha512 } from "@noble/hashes/sha2.js";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";
import { wasmExports } from "../support/instance.js";
import { assertSolana } from "../support/solana.js";

/** The GPU's device, its small buffers, which are kept from being destroyed, and all that was written to them. */
const seen = { buffers: [], writes: [] };
const gpu = await watchedGpu((device) => {
  const write = device.queue.writeBuffer.bind(device.queue);
  seen.device = device;
  device.queue.writeBuffer = (buffer, offset, data, ...rest) => {
    if (!seen.buffers.includes(buffer)) seen.buffers.push(Object.assign(buffer, { destroy() {} }));
    seen.writes.push(
      Buffer.from(
        ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : data.slice(),
      ),
    );
    write(buffer, offset, data, ...rest);
  };
});
const engines = {
  webgpu: await openEngine({ gpu, limits: "default" }),
  cpu: await openEngine({ backend: "cpu" }),
  threads: await openEngine({ backend: "cpu", threads: 2 }),
};
const kind = "solana";
/** The part of a seed that its base shares. */
const baseOf = ({ privateKey }) => Buffer.from(privateKey.slice(0, 48), "hex");

for (const [backend, { vanity }] of Object.entries(engines)) {
  test(`${backend}: other libraries derive each address from its seed`, async () => {
    for (const [pattern, shape] of [
      [{ prefix: "Ab" }, /^Ab/],
      [{ prefix: "1" }, /^1/],
      [{ prefix: "z" }, /^z/],
      [{ suffix: "Zz" }, /Zz$/],
      [{ prefix: "b", suffix: "x", ignoreCase: true }, /^b.*x$/i],
    ]) {
      const key = await vanity.search({ kind, ...pattern });
      assert.match(key.address, shape);
      await assertSolana(key);
    }
  });

  test(`${backend}: each result has a base of its own, even when most keys are hits`, async () => {
    const keys = await vanity.searchMany({ kind, prefix: [..."23456789ABCDEFGH"], count: 20 });
    for (const key of keys) await assertSolana(key);
    assert.equal(new Set(keys.map((key) => baseOf(key).toString("hex"))).size, 20);
  });

  test(`${backend}: no seed, base or scalar stays in the module's memory`, async () => {
    const keys = await vanity.searchMany({ kind, prefix: "Ab", count: 2 });
    for (const privateKey of [keys[0].secretKey, keys[0].keypairFile]) vanity.derive({ kind, privateKey });
    const memory = Buffer.from(wasmExports().memory.buffer);
    assert.ok(memory.includes("is not a Solana key"), "this is the module's memory");
    for (const key of keys) {
      const scalar = Buffer.from(sha512(Buffer.from(key.privateKey, "hex")).subarray(8, 24));
      const texts = [key.privateKey, key.secretKey, key.keypairFile].map((text) => text.slice(10, 40));
      const bytes = [baseOf(key), scalar].flatMap((part) => [part, Buffer.from(part).swap64()]);
      for (const trace of [...bytes, ...texts]) assert.ok(!memory.includes(trace));
    }
  });
}

test("a base reaches the GPU, and is wiped there when the search ends", async () => {
  seen.buffers = [];
  const base = baseOf(await engines.webgpu.vanity.search({ kind, prefix: "A" }));
  assert.ok(seen.writes.some((bytes) => bytes.includes(base)));
  const { device, buffers } = seen;
  const settings = buffers.find(({ size }) => size > 10_000);
  const [copy, commands] = [device.createBuffer({ size: settings.size, usage: 1 | 8 }), device.createCommandEncoder()];
  commands.copyBufferToBuffer(settings, 0, copy, 0, settings.size);
  device.queue.submit([commands.finish()]);
  await copy.mapAsync(1);
  assert.ok(new Uint8Array(copy.getMappedRange()).every((byte) => byte === 0));
});

const { vanity } = engines.cpu;

test("derive gives the key of RFC 8032, and reads back each form that it writes", async () => {
  const key = vanity.derive({ kind, privateKey: "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60" });
  assert.equal(key.publicKey, "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  await assertSolana(key);
  const spaced = JSON.stringify(JSON.parse(key.keypairFile), null, 2);
  for (const privateKey of [`0x${key.privateKey}`, ` ${key.secretKey}\r\n`, key.keypairFile, `\ufeff${spaced}`]) {
    assert.deepEqual(vanity.derive({ kind, privateKey }), key);
  }
  for (const [privateKey, message] of [
    [key.keypairFile.replace("[157", "[158"), /halves do not match/],
    [key.keypairFile.replace("[157", "[257"), /not a Solana key/],
    [key.keypairFile.replace("[", "[0,"), /not a Solana key/],
    [key.address, /not a Solana key/],
    [key.privateKey.slice(1), /not a Solana key/],
    ["", /not a Solana key/],
  ]) {
    await assertFails(() => vanity.derive({ kind, privateKey }), "invalid-input", message);
  }
});

test("what Solana cannot have is refused by name", async () => {
  for (const [pattern, message, code = "invalid-input"] of [
    [{ prefix: "Sol" }, /^prefix has 'l', which Base58 lacks/],
    [{ suffix: "0" }, /^suffix has '0', which Base58 lacks/],
    [{ suffix: "a?" }, /Wildcards/],
    [{ prefix: "z".repeat(44) }, /^prefix is a start that no address can have/],
    [{ prefix: "2".repeat(45) }, /^prefix is longer than the 44/],
    [{ suffix: "a".repeat(12) }, /^suffix takes 2\^70/, "limit"],
    [{}, /^prefix is missing/],
    [{ prefix: "A", network: "testnet" }, /^network is for Bitcoin's/],
    [
      { prefix: "A", publicKey: vanity.createKey().publicKey },
      /^publicKey is not for solana, whose keys cannot be split/,
    ],
  ]) {
    await assertFails(() => vanity.search({ kind, ...pattern }), code, message);
  }
});
