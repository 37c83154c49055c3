// What people type into a kangaroo, and what they must get back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { assertFails, openEngine } from "../support/engine.js";

const ORDER = secp256k1.Point.Fn.ORDER;
const publicKeyOf = (key, compressed = true) => secp256k1.Point.BASE.multiply(key).toHex(compressed);
const { kangaroo } = await openEngine();
const publicKey = publicKeyOf(0x202n);
const puzzle10 = { publicKey, start: "200", end: "3ff" };

async function assertFinds(key, options, on = kangaroo) {
  const result = await on.solve({ publicKey: publicKeyOf(key), ...options });
  assert.deepEqual([result.found, result.key], [true, key]);
  return result;
}

test("tiny ranges give their key at once", async () => {
  assert.ok((await assertFinds(0x202n, puzzle10)).operations < 100);
  await assertFinds(0xffn, { start: "0", end: "ff" });
  await assertFinds(7n, { start: 7n, end: 7n });
});

test("a key at the start, the end or the middle is found, on the GPU and on the CPU", async () => {
  const [start, end] = [1n << 26n, (1n << 27n) - 1n];
  for (const on of [kangaroo, (await openEngine({ backend: "cpu" })).kangaroo]) {
    for (const key of [start, end, (start + end) / 2n, (start + end) / 2n + 1n])
      await assertFinds(key, { start, end }, on);
  }
});

test("an odd width at a 256-bit offset costs only that width", async () => {
  const start = ORDER - 10n ** 20n;
  assert.ok((await assertFinds(start + 33_333_333n, { start, end: start + 50_000_000n })).operations < 60_000);
});

test("a key outside the range ends the search, with a confidence", async () => {
  const absent = await kangaroo.solve({ publicKey: publicKeyOf(1n << 60n), bits: 26 });
  assert.deepEqual(Object.keys(absent), ["found", "confidence", "operations", "seconds"]);
  assert.ok(!absent.found && absent.confidence >= 0.999999 && absent.confidence < 1);
  assert.equal((await kangaroo.solve({ ...puzzle10, start: "300" })).confidence, 1);
  const beside = await kangaroo.solve({ publicKey: publicKeyOf(1n << 26n), bits: 26 });
  assert.deepEqual([beside.found, beside.keyOutsideRange], [false, 1n << 26n]);
});

test("bad bounds are refused by name", async () => {
  const refused = (range, code, message) => assertFails(() => kangaroo.solve({ ...puzzle10, ...range }), code, message);
  await refused({ start: "400" }, "invalid-input", /^start \(400\) is above end/);
  await refused({ start: ORDER - 5n, end: ORDER }, "invalid-input", /^end is at or above the group order/);
  await refused({ start: ORDER, end: ORDER }, "invalid-input", /^start is at or above/);
  await refused({ start: -1n }, "invalid-input", /^start is negative/);
  await refused({ end: 2 ** 60 }, "invalid-input", /^end .* lost precision/);
  await refused({ end: "3fg" }, "invalid-input", /^end has 'g'/);
  await refused({ end: undefined }, "invalid-input", /^end is missing/);
  await refused({ stride: 0n }, "invalid-input", /^stride is 0/);
  await refused({ bits: 10 }, "invalid-input", /^start cannot go with bits/);
  await refused({ start: 1n, end: ORDER - 1n }, "limit", /2e21 years/);
  await refused({ start: "0", end: "f".repeat(64) }, "invalid-input", /group order.* years/);
  assert.equal(kangaroo.range({ start: 1n, end: 1n << 160n }).count, 1n << 160n);
  await refused({ start: 0n, end: 1n << 160n }, "limit", /limit is 2\^160/);
});

test("a public key may be spelled in any usual way", async () => {
  const spellings = [publicKey.toUpperCase(), `0x${publicKey}`, ` ${publicKey}\n`, publicKeyOf(0x202n, false)];
  for (const spelled of [...spellings, Buffer.from(publicKey, "hex")])
    await assertFinds(0x202n, { ...puzzle10, publicKey: spelled });
});

test("what is no public key is refused as what it is", async () => {
  const mistakes = [
    ["1BgGZ9tcN4rm9KBzDn7KprQz87SZ26SAMH", /Bitcoin address.*needs the key itself/],
    ["bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", /Bitcoin address/],
    [`0x${"7e".repeat(20)}`, /Ethereum address/],
    ["5a".repeat(32), /private key.*needs the public key/],
    ["KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M7rFU73sVHnoWn", /private key in WIF/],
    [publicKey.slice(0, -1), /65 digits: it is 1 digit short/],
    [`02${"0".repeat(63)}5`, /not on the secp256k1 curve/],
    [`05${publicKey.slice(2)}`, /starts with 05/],
    ["", /is empty/],
  ];
  for (const [mistake, message] of mistakes) {
    await assertFails(() => kangaroo.solve({ ...puzzle10, publicKey: mistake }), "invalid-input", message);
  }
  await assertFails(
    () => kangaroo.solveAll({ ...puzzle10, publicKeys: [publicKey, 5] }),
    "invalid-input",
    /^publicKeys\[1\]/,
  );
});

test("bits and templates become start, end and stride", async () => {
  assert.deepEqual(kangaroo.range({ bits: 10 }), { start: 0x200n, end: 0x3ffn, stride: 1n, count: 512n });
  const range = { start: 0x3f000000a1n, end: 0x3fffffffa1n, stride: 256n, count: 1n << 24n };
  assert.deepEqual(kangaroo.range({ template: "3f??????a1" }), range);
  await assertFinds(0x3f123456a1n, { template: "3f??????a1" });
  await assertFinds((0xabcdef1n << 228n) + 5n, { template: `???????${"0".repeat(56)}5` });
  await assertFails(() => kangaroo.range({ template: "3f??a??1" }), "invalid-input", /separate runs/);
});

test("settings that would outgrow memory are adjusted or refused before the start", async () => {
  const plan = await kangaroo.estimate({ bits: 70, distinguishedBits: 1, memory: 2 ** 26 });
  assert.ok(plan.distinguishedBits > 10 && plan.hostBytes <= 2 ** 26 && plan.seconds > 0);
  await assertFails(() => kangaroo.solve({ publicKey, bits: 70, herd: 2 ** 24 }), "limit", /^herd/);
  await assertFinds(0x5555555n, { bits: 27, herd: 700, distinguishedBits: 2, batchSteps: 3 });
});

test("a job file gives its range and keys, and a bad line is named", async () => {
  const job = kangaroo.parseJob(`\ufeff# mine\r\n200\r\n\r\n3FF\r\n${publicKey} ten\r\n${publicKeyOf(0x300n, false)}`);
  const publicKeys = [publicKey, publicKeyOf(0x300n)];
  assert.deepEqual(job, { start: 0x200n, end: 0x3ffn, publicKeys, labels: ["ten", ""] });
  assert.deepEqual(
    (await kangaroo.solveAll(job)).map((result) => result.key),
    [0x202n, 0x300n],
  );
  assert.deepEqual(kangaroo.parseJob(publicKey), { publicKeys: [publicKey], labels: [""] });
  await assertFails(
    () => kangaroo.parseJob(`200\n3ff\n\n${publicKey.slice(0, -1)}`),
    "invalid-input",
    /line 4 has 65 digits/,
  );
  await assertFails(() => kangaroo.parseJob(`200\n${publicKey}`), "invalid-input", /line 1 .* no end/);
  await assertFails(
    () => kangaroo.parseJob(`${publicKey},${publicKey}`),
    "invalid-input",
    /line 1 has a public key after/,
  );
});

test("many keys come back in order, and each as it is found", async () => {
  const keys = [0x2000001n, 0x3456789n, 0x2000001n, 0x3ffffffn, 0x2f00f00n];
  const heard = [];
  const onResult = (result, index) => heard.push([index, result.key]);
  const results = await kangaroo.solveAll({ publicKeys: keys.map((key) => publicKeyOf(key)), bits: 26, onResult });
  assert.deepEqual(
    results.map((result) => result.key),
    keys,
  );
  assert.deepEqual(heard.sort(), [...keys.entries()]);
  assert.deepEqual(await kangaroo.solveAll({ publicKeys: [], bits: 60 }), []);
});

test("a search reports progress, and rejects with the reason of its abort or of its callback", async () => {
  const stop = new AbortController();
  const reports = [];
  const onProgress = (progress) => reports.push(progress) === 3 && stop.abort("enough");
  await assert.rejects(
    kangaroo.solve({ publicKey, bits: 161, signal: stop.signal, onProgress }),
    (why) => why === "enough",
  );
  assert.ok(reports[2].operations > reports[0].operations && reports[2].rate > 0 && reports[2].probability < 1e-9);
  const broken = () => assert.fail("planted");
  await assert.rejects(kangaroo.solve({ publicKey, bits: 60, onProgress: broken }), /planted/);
});
