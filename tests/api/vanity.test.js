import assert from "node:assert/strict";
import { test } from "node:test";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { assertGenuine, assertUnrelated, expectedKey, images, ORDER } from "../support/addresses.js";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";
import { wasmExports } from "../support/instance.js";

const engines = { webgpu: await openEngine({ limits: "default" }), cpu: await openEngine({ backend: "cpu" }) };
const NEVER = { kind: "x-mask", leadingZeros: 64 };

/** A pattern, its kind, what its address or public key must look like, and its network. */
const PATTERNS = [
  [{ prefix: "1Lo" }, "p2pkh", /^1Lo/],
  [{ prefix: "11" }, "p2pkh", /^11/],
  [{ prefix: "1hop", ignoreCase: true }, "p2pkh", /^1hop/i],
  [{ prefix: "1Ab", compressed: false }, "p2pkh", /^1Ab/],
  [{ prefix: "3D2" }, "p2sh-p2wpkh", /^3D2/],
  [{ prefix: " BC1QCA\r\n" }, "p2wpkh", /^bc1qca/],
  [{ prefix: "bc1pc" }, "p2tr", /^bc1pc/],
  [{ prefix: "0xde", suffix: "a" }, "ethereum", /^0xde.*a$/i],
  [{ prefix: "0xD", suffix: "e" }, "ethereum", /^0xD.*e$/],
  [{ suffix: "00" }, "ethereum", /00$/],
  [{ prefix: "npub1me" }, "npub", /^npub1me/],
  [{ kind: "x-mask", prefix: "0xC0D" }, "x-mask", /^0[23]c0d/],
  [{ kind: "x-mask", leadingOnes: 9 }, "x-mask", /^0[23]ff[89a-f]/],
  [{ kind: "x-mask", leadingZeros: 8 }, "x-mask", /^0[23]00/],
  [{ kind: "x-mask", mask: 0x0f0000000000000fn, target: "0a00000000000005" }, "x-mask", /^0[23].a.{13}5/],
  [{ prefix: "0x?a??b" }, "ethereum", /^0x.a..b/i],
  [{ prefix: `0x${"?".repeat(20)}D`, suffix: "7?" }, "ethereum", /^0x.{20}D.*7.$/],
  [
    { kind: "ethereum", mask: (1n << 159n) | (15n << 80n) | 15n, target: 9n << 80n },
    "ethereum",
    /^0x[0-7].{18}9.{19}0$/,
  ],
  [{ prefix: `bc1q${"?".repeat(30)}me` }, "p2wpkh", /^bc1q.{30}me/],
  [{ prefix: `npub1m${"?".repeat(49)}es` }, "npub", /^npub1m.{49}es/],
  [{ kind: "x-mask", prefix: `${"?".repeat(62)}c0` }, "x-mask", /c0$/],
  [{ prefix: "tb1qca" }, "p2wpkh", /^tb1qca/, "testnet"],
  [{ prefix: "n2" }, "p2pkh", /^n2/, "testnet"],
  [{ prefix: "2N" }, "p2sh-p2wpkh", /^2N/, "testnet"],
  [{ prefix: "lab", network: "litecoin", ignoreCase: true }, "p2pkh", /^Lab/i, "litecoin"],
  [{ prefix: "ltc1pc" }, "p2tr", /^ltc1pc/, "litecoin"],
  [{ prefix: "DHo" }, "p2pkh", /^DHo/, "dogecoin"],
];

// Each kernel takes seconds to compile without a GPU. tests/gpu shows that these three find what the CPU finds.
const isSlowToCompile = ({ prefix, compressed }) => compressed === false || /^(2|3|bc1p|ltc1p)/.test(prefix);

for (const [backend, { vanity }] of Object.entries(engines)) {
  const isRun = (pattern) => backend === "cpu" || !isSlowToCompile(pattern);

  test(`${backend}: another library derives each kind of address from the key that is found`, async () => {
    for (const [pattern, kind, shape, network] of PATTERNS.filter(([pattern]) => isRun(pattern))) {
      const result = await vanity.search(pattern);
      assertGenuine(result, kind, pattern.compressed, network);
      assert.match(result.address ?? result.publicKey, shape);
      assert.ok(result.operations > 0);
    }
  });

  test(`${backend}: results are unrelated, even when every key is a hit`, async () => {
    const streamed = [];
    const results = await vanity.searchMany({ prefix: "npub1", count: 30, onResult: (key) => streamed.push(key) });
    assert.deepEqual([results.length, results], [30, streamed]);
    for (const result of results) assertGenuine(result, "npub");
    const later = await vanity.searchMany({ prefix: "1Ab", count: 12 });
    for (const result of later) assertGenuine(result, "p2pkh");
    assertUnrelated([...results, ...later]);
  });

  test(`${backend}: searchAll gives each prefix a key of its own, in order`, async () => {
    const prefix = ["1Ab", "1", "1A", "1Ab", "1z"];
    const results = await vanity.searchAll({ prefix });
    assert.deepEqual(
      results.map(({ address, index }) => [address.slice(0, prefix[index].length), index]),
      prefix.map((text, index) => [text, index]),
    );
    assertUnrelated(results);
    assert.deepEqual(await vanity.searchAll({ prefix: [] }), []);
    assert.deepEqual(await vanity.searchMany({ prefix: "1A", count: 0 }), []);
  });

  test(`${backend}: a split-key search gives what only the owner can complete`, async () => {
    const prefixes = ["1A", "3A", "bc1qa", "bc1pa", "0xa", "npub1a", "1B", "1C", "0xb", "DA", "tb1qa", "La"];
    for (const prefix of prefixes.filter((prefix) => isRun({ prefix }))) {
      const owner = vanity.createKey();
      const { partialKey, offset, factor, ...partial } = await vanity.search({ prefix, publicKey: owner.publicKey });
      const fields = Object.keys(partial).filter((name) => name !== "network");
      assert.deepEqual(fields, ["kind", "address", "publicKey", "index", "operations", "seconds"]);
      assert.match(partialKey, /^partialkey1/);
      const whole = vanity.combine({ privateKey: owner.privateKey, partialKey });
      assertGenuine(whole, partial.kind, undefined, partial.network);
      assert.deepEqual([whole.address, whole.publicKey], [partial.address, partial.publicKey]);
      assert.equal(whole.address.slice(0, prefix.length).toLowerCase(), prefix.toLowerCase());
      assert.equal(BigInt(`0x${whole.privateKey}`), (factor * (BigInt(`0x${owner.privateKey}`) + offset)) % ORDER);
    }
  });

  test(`${backend}: a search reports its progress, and stops when told`, async () => {
    const stop = new AbortController();
    const reports = [];
    const onProgress = (progress) => reports.push(progress) > 2 && stop.abort("enough");
    await assert.rejects(vanity.search({ ...NEVER, signal: stop.signal, onProgress }), (reason) => reason === "enough");
    const { operations, probability, rate } = reports.at(-1);
    assert.ok(operations > 0 && rate > 0);
    assert.ok(Math.abs(probability / (operations / 2 ** 64) - 1) < 1e-9);
  });

  test(`${backend}: no key, and no base near one, stays in the module's memory`, async () => {
    const results = await vanity.searchMany({ prefix: "1A", count: 3 });
    results.push(await vanity.search({ prefix: "npub1a" }), vanity.createKey());
    const { partialKey } = await vanity.search({ prefix: "1A", publicKey: results[0].publicKey });
    results.push(vanity.combine({ privateKey: results[0].wif, partialKey }));
    vanity.derive({ kind: "npub", privateKey: results[3].nsec });
    await assertFails(
      () => vanity.combine({ privateKey: results[1].privateKey, partialKey }),
      "invalid-input",
      /not the/,
    );

    const memory = Buffer.from(wasmExports().memory.buffer);
    assert.ok(memory.includes("is a partial key"), "this is the module's memory");
    for (const { privateKey, wif, nsec } of results) {
      const tops = images(privateKey).map((key) => Buffer.from(key.toString(16).padStart(64, "0").slice(0, 32), "hex"));
      const texts = [privateKey, wif, nsec].filter(Boolean).map((text) => text.slice(20, 44));
      for (const trace of [...tops, ...tops.map((top) => top.toReversed()), ...texts])
        assert.ok(!memory.includes(trace));
    }
  });
}

test("one pass finds any of 10,000 prefixes", async () => {
  const prefix = Array.from(
    { length: 10_000 },
    (_, at) => `0x${((at * 1_000_003) % 2 ** 24).toString(16).padStart(6, "0")}`,
  );
  for (const result of await engines.webgpu.vanity.searchMany({ prefix, count: 5 })) {
    assertGenuine(result, "ethereum");
    assert.ok(result.address.toLowerCase().startsWith(prefix[result.index]));
  }
});

test("a partial key is never taken for a private key, nor combined with the wrong one", async () => {
  const { vanity } = engines.cpu;
  const { privateKey, publicKey } = vanity.createKey();
  assert.equal(publicKey, expectedKey("x-mask", privateKey).publicKey);
  const { partialKey } = await vanity.search({
    prefix: "1A",
    publicKey: secp256k1.Point.fromHex(publicKey).toHex(false),
  });
  const mistyped = partialKey.replace(/.$/, (last) => (last === "q" ? "p" : "q"));
  for (const [call, message] of [
    [() => vanity.combine({ privateKey: partialKey, partialKey: privateKey }), /^privateKey is a partial key/],
    [() => vanity.combine({ privateKey: "1", partialKey }), /^privateKey is not the key that this search started/],
    [() => vanity.combine({ privateKey, partialKey: mistyped }), /^partialKey .* mistyped/],
    [() => vanity.search({ prefix: "1A", publicKey: privateKey }), /^publicKey looks like a private key/],
    [() => vanity.searchMany({ prefix: "1A", publicKey, count: 2 }), /^publicKey gives one result/],
  ]) {
    await assertFails(call, "invalid-input", message);
  }
});

/** An engine on a GPU whose devices pass through `change`. */
async function openAltered(change) {
  return openEngine({ gpu: await watchedGpu(change), limbs: "float" });
}

test("a search carries on when its device is lost", async () => {
  const devices = [];
  const { vanity } = await openAltered((device) => void devices.push(device));
  const onResult = () => devices.length === 1 && devices[0].destroy();
  const results = await vanity.searchMany({ prefix: "npub1mee", count: 8, onResult });
  assert.deepEqual([devices.length, results.length], [2, 8]);
  for (const result of results) assertGenuine(result, "npub");
  assertUnrelated(results);
});

test("a GPU that computes wrongly fails the self-test", async () => {
  const { vanity } = await openAltered((device) => {
    const compile = device.createShaderModule.bind(device);
    device.createShaderModule = ({ code }) =>
      compile({ code: code.replace("Digest(x[7], x[6],", "Digest(x[7], x[6] | 64u,") });
  });
  await assertFails(() => vanity.search({ prefix: "npub1m" }), "self-test", /wrong addresses/);
});
