// Keys that are partly lost. The native tests try every position and length.
import assert from "node:assert/strict";
import { test } from "node:test";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { createBase58check } from "@scure/base";
import { assertFails, openEngine } from "../support/engine.js";

const { kangaroo } = await openEngine({ backend: "cpu" });
const publicKeyOf = (key) => secp256k1.Point.BASE.multiply(key).toHex();
const KEY = BigInt(`0x${Buffer.from(sha256(Buffer.from("smudge"))).toString("hex")}`);
const publicKey = publicKeyOf(KEY);

function wifOf(key, { version = "80", compressed = true } = {}) {
  const payload = `${version}${key.toString(16).padStart(64, "0")}${compressed ? "01" : ""}`;
  return createBase58check(sha256).encode(Buffer.from(payload, "hex"));
}

const smudged = (text, from, length) => `${text.slice(0, from)}${"?".repeat(length)}${text.slice(from + length)}`;

test("hex with several runs, and a WIF of any network, give their key", async () => {
  const small = { publicKey: publicKeyOf(0x3d94cd64n) };
  const hex = await kangaroo.solve({ ...small, template: "3d??cd??" });
  assert.deepEqual([hex.key, Object.keys(hex)], [0x3d94cd64n, ["found", "key", "operations", "seconds"]]);
  const { key, wif } = await kangaroo.solve({
    ...small,
    template: "KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M8???SC5MyERoW",
  });
  assert.deepEqual([key, wif], [0x3d94cd64n, wifOf(0x3d94cd64n)]);
  for (const wif of [wifOf(KEY, { version: "9e" }), wifOf(KEY, { version: "ef", compressed: false })]) {
    const template = smudged(smudged(smudged(wif, 0, 2), 30, 1), 48, 2);
    assert.equal((await kangaroo.solve({ publicKey, template })).wif, wif);
  }
});

test("a miss is certain, and many keys share one search", async () => {
  const heard = [];
  const publicKeys = [0x3d94cd64n, 0x3e94cd64n, 0x3dffcdffn].map(publicKeyOf);
  const results = await kangaroo.solveAll({
    publicKeys,
    template: "3d??cd??",
    onResult: (result) => heard.push(result),
  });
  assert.deepEqual(
    results.map((result) => result.key ?? result.confidence),
    [0x3d94cd64n, 1, 0x3dffcdffn],
  );
  assert.deepEqual(heard, results);
  assert.equal((await kangaroo.solve({ publicKey, template: "3f???????a1" })).confidence, 1);
  const mistyped = `${smudged(wifOf(KEY), 47, 3).slice(0, -2)}11`;
  assert.equal((await kangaroo.solve({ publicKey, template: mistyped })).keyOutsideRange, KEY);
});

test("meeting in the middle keeps to its memory, reports and stops", async () => {
  const job = { publicKey, template: smudged(wifOf(KEY + 1n), 12, 7), memory: 2 ** 20 };
  const plan = await kangaroo.estimate(job);
  assert.ok(plan.backend === "cpu" && plan.hostBytes <= 2 ** 20 && plan.seconds > 0 && plan.operations > 2 ** 20);
  const stop = new AbortController();
  const onProgress = (progress) => progress.probability > 0 && stop.abort(progress);
  await assert.rejects(kangaroo.solve({ ...job, signal: stop.signal, onProgress }), (progress) => {
    return progress.expectedOperations === plan.operations && progress.hostBytes <= 2 ** 20;
  });
});

test("a longer run is searched as several ranges, and resumes", async () => {
  const job = { publicKey, template: smudged(wifOf(KEY), 15, 8) };
  const summary = { form: "wif", compressed: true, unknown: 8, candidates: 58n ** 8n, certain: false, saves: true };
  assert.deepEqual(kangaroo.parseTemplate(job.template), summary);
  const stop = new AbortController();
  let work;
  const onCheckpoint = (file) => {
    work = file;
  };
  const onProgress = (progress) => progress.points > 0 && stop.abort("enough");
  await assert.rejects(kangaroo.solve({ ...job, signal: stop.signal, onProgress, onCheckpoint }), /enough/);
  const saved = kangaroo.inspect(work);
  assert.ok(saved.publicKeys.length === 8 && saved.operations > 0);
  const result = await kangaroo.solve({ ...job, resume: work, onCheckpoint });
  assert.ok(result.wif === wifOf(KEY) && result.operations > saved.operations);
  assert.equal((await kangaroo.solve({ ...job, resume: work })).key, KEY);
});

test("range() gives a range that holds the key, or says why there is none", async () => {
  const { start, end, stride } = kangaroo.range({ template: smudged(wifOf(KEY), 3, 9) });
  assert.ok(start <= KEY && KEY <= end && (KEY - start) % stride === 0n);
  await assertFails(() => kangaroo.range({ template: smudged(wifOf(KEY), 25, 3) }), "invalid-input", /evenly spaced/);
});

test("what cannot be searched is refused before the start, with the reason", async () => {
  const wif = wifOf(KEY);
  for (const [template, code, message] of [
    [smudged(wif, 28, 10), "limit", /mixed up with the checksum/],
    [smudged(smudged(wif, 3, 6), 30, 6), "limit", /separate runs/],
    [smudged(wif, 10, 42), "limit", /years/],
    [smudged(wif, 5, 3).slice(0, -1), "invalid-input", /starts like no WIF of its length/],
    [`${smudged(wif, 5, 3).slice(0, -1)}0`, "invalid-input", /place 52/],
    [`${smudged(wif, 2, 9).slice(0, -7)}zzzzzzz`, "invalid-input", /flag of a compressed key/],
  ]) {
    await assertFails(() => kangaroo.solve({ publicKey, template }), code, message);
    await assertFails(() => kangaroo.estimate({ template }), code, message);
  }
});
