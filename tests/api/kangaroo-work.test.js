// Saving, resuming and tables.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFails, openEngine } from "../support/engine.js";
import { fixture, publicKeyOf } from "../support/work-files.js";

const gpu = (await openEngine()).kangaroo;
const cpu = (await openEngine({ backend: "cpu" })).kangaroo;
const puzzle30 = { publicKey: publicKeyOf(0x3d94cd64n), bits: 30 };
const endless = { publicKey: publicKeyOf(5n), bits: 64, distinguishedBits: 8, herd: 256, memory: 2 ** 31 };

/** Searches until `enough(progress)`, and gives the last checkpoint and all the pieces. */
async function searchAWhile(kangaroo, options, enough) {
  const stop = new AbortController();
  const saved = { pieces: [] };
  const search = kangaroo.solve({
    ...options,
    signal: stop.signal,
    onProgress: (progress) => enough(progress, saved) && stop.abort(),
    onCheckpoint: (work) => Object.assign(saved, { work }),
    onSave: (piece) => saved.pieces.push(piece),
  });
  await assert.rejects(search, { name: "AbortError" });
  return saved;
}

test("the pieces of a search add up to its last checkpoint, and repeat no point", async () => {
  const { work, pieces } = await searchAWhile(
    gpu,
    endless,
    (progress, saved) => progress.points > 50 && saved.pieces.length > 2,
  );
  const whole = gpu.inspect(work);
  assert.deepEqual([whole.kind, whole.publicKeys, whole.start], ["search", [endless.publicKey], 1n << 63n]);
  assert.equal(
    pieces.reduce((sum, piece) => sum + gpu.inspect(piece.work).points, 0),
    whole.points,
  );
  const merged = await gpu.merge(pieces.map((piece) => piece.work));
  assert.deepEqual([gpu.inspect(merged.work), merged.work.length, merged.keys], [whole, work.length, [null]]);
});

test("work moves between backends, and its walkers go on from where they were", async () => {
  const first = await searchAWhile(gpu, endless, (progress) => progress.points > 20);
  const before = gpu.inspect(first.work);
  // Two resumptions of one file finish the same trails, so they share points that the file does not have.
  const resume = () =>
    searchAWhile(cpu, { ...endless, resume: first.work }, (progress) => progress.points > before.points + 300);
  const [a, b] = [(await resume()).work, (await resume()).work];
  assert.ok(cpu.inspect(a).operations > before.operations);
  const shared = cpu.inspect(a).points + cpu.inspect(b).points - cpu.inspect((await cpu.merge([a, b])).work).points;
  assert.ok(
    shared > before.points + 80 && shared <= before.points + 256 + 8,
    `${shared} shared, ${before.points} before`,
  );
});

test("version 1 work resumes to the key, and gives it at once if it holds it", async () => {
  const [a, b] = [fixture("work-v1-a"), fixture("work-v1-b")];
  const result = await gpu.solve({ ...puzzle30, resume: a });
  assert.ok(result.key === 0x3d94cd64n && result.operations > gpu.inspect(a).operations);
  const both = await gpu.solve({ ...puzzle30, resume: [a, b] });
  assert.deepEqual([both.key, both.operations], [0x3d94cd64n, gpu.inspect(a).operations + gpu.inspect(b).operations]);
});

test("bad work is refused by its cause", async () => {
  const work = fixture("work-v1-a");
  const refused = (options, message) =>
    assertFails(() => gpu.solve({ ...puzzle30, ...options }), "invalid-input", message);
  await refused({ resume: work, bits: 31 }, /^resume is of another job: the ranges differ/);
  await refused({ resume: work, publicKey: publicKeyOf(5n) }, /another job: the public keys/);
  await refused({ resume: [work, work.subarray(0, 999)] }, /^resume\[1\] is cut short/);
  await refused({ resume: "work" }, /Give a Uint8Array/);
  await refused({ table: work }, /^table is the work of a search/);
  await refused({ table: fixture("table-v1"), bits: 40 }, /Make a wider table/);
});

test("a version 1 table still meets today's walk", async () => {
  const keys = Array.from({ length: 30 }, (_, at) => 0x1234567n * BigInt(at + 1));
  const job = { publicKeys: keys.map(publicKeyOf), start: 0n, end: (1n << 30n) - 1n };
  const results = await cpu.solveAll({ ...job, table: fixture("table-v1") });
  assert.deepEqual(
    results.map((result) => result.key),
    keys,
  );
  // These keys take 94,000 ± 12,000 steps with the table, and about 270,000 without it.
  assert.ok(results.reduce((sum, result) => sum + result.operations, 0) < 190_000);
});

test("a table keeps to its size, and serves the other backend", async () => {
  const table = await gpu.makeTable({ bits: 26, memory: 2 ** 16, operations: 5e4 });
  assert.ok(table.length <= 2 ** 16 && table.length > 2 ** 15);
  assert.equal(gpu.inspect(table).kind, "table");
  assert.equal((await cpu.solve({ publicKey: publicKeyOf(0x7654321n), bits: 27, table })).key, 0x7654321n);
});

test("a search that fills its memory thins its points and goes on", async () => {
  const options = { publicKey: publicKeyOf(1n << 90n), bits: 33, memory: 2 ** 20, distinguishedBits: 0 };
  const [points, bytes] = [[], []];
  const onProgress = (progress) => points.push(progress.points) && bytes.push(progress.hostBytes);
  const { distinguishedBits } = await cpu.estimate(options);
  const result = await cpu.solve({ ...options, onProgress });
  assert.ok(!result.found && Math.max(...bytes) <= 2 ** 20);
  assert.ok(result.operations / 2 ** distinguishedBits > 1.5 * Math.max(...points));
});
