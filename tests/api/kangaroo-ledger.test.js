// A kangaroo never loses a key or its work, and never says "not found" of a key that is there.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertFails, openEngine } from "../support/engine.js";
import { fixture, forged, misplaced, parse, publicKeyOf, runRecord, saving, stopped } from "../support/work-files.js";

const { kangaroo } = await openEngine({ backend: "cpu" });
/** A short job that is to be stopped runs here, so that its first report comes long before its end. */
const slow = await openEngine({ backend: "cpu" });
slow.setLoad(0.05);
const ABSENT = 1n << 90n;
const puzzle30 = { publicKey: publicKeyOf(0x3d94cd64n), bits: 30 };
const endless = { publicKey: publicKeyOf(ABSENT), bits: 60 };
const [work, table] = [fixture("work-v1-a"), fixture("table-v1")];

const total = (results) => results.reduce((sum, result) => sum + result.operations, 0);
const verdicts = (results) => results.map(({ key, keyOutsideRange }) => key ?? keyOutsideRange ?? null);
const absentKeys = (count) => Array.from({ length: count }, (_, at) => publicKeyOf(ABSENT * BigInt(at + 1)));

/** Searches to the end. Its pieces, and its last checkpoint, must each give every verdict with no further step. */
async function assertEndIsSaved(job, expected, on = kangaroo) {
  const saved = {};
  const results = await on.solveAll({ ...job, ...saving(saved) });
  assert.deepEqual([verdicts(results), total(results)], [expected, kangaroo.inspect(saved.work).operations]);
  for (const resume of [saved.pieces, [saved.work]]) {
    const again = await kangaroo.solveAll({ ...job, resume });
    assert.deepEqual([verdicts(again), total(again)], [expected, total(results)]);
    const { keys, confidences } = await kangaroo.merge(resume, { table: job.table });
    assert.deepEqual(keys, expected);
    assert.ok(Math.min(...confidences) >= 0.999999);
  }
  return saved;
}

describe("the end of a search is saved", () => {
  for (const backend of ["cpu", "webgpu"]) {
    test(`with keys that are found, in the very middle and absent: ${backend}`, async () => {
      const publicKeys = [0x1234567n, 0x1800001n, ABSENT, 0x1234567n].map(publicKeyOf);
      const job = { publicKeys, start: 0x800001n, end: 0x2800000n };
      await assertEndIsSaved(job, [0x1234567n, 0x1800001n, null, 0x1234567n], (await openEngine({ backend })).kangaroo);
    });
  }

  test("when its only key is the middle, and when its range is small", async () => {
    await assertEndIsSaved({ publicKeys: [publicKeyOf(3n << 38n)], bits: 40 }, [3n << 38n]);
    await assertEndIsSaved({ publicKeys: [publicKeyOf(0x202n)], bits: 10 }, [0x202n]);
    await assertEndIsSaved({ publicKeys: [0x8765n, ABSENT].map(publicKeyOf), bits: 16 }, [0x8765n, null]);
  });

  test("when it has thinned its points", async () => {
    const job = { publicKeys: absentKeys(2), bits: 28, memory: 2 ** 20, distinguishedBits: 0 };
    assert.ok(kangaroo.inspect((await assertEndIsSaved(job, [null, null])).work).distinguishedBits > 0);
  });

  test("with a table, on which only its absent keys rest", async () => {
    const job = { publicKeys: [puzzle30.publicKey, endless.publicKey], bits: 30, table };
    const { keys, confidences } = await kangaroo.merge((await assertEndIsSaved(job, [0x3d94cd64n, null])).pieces);
    assert.ok(keys[0] === 0x3d94cd64n && confidences[1] < 0.999999);
    await assertFails(() => kangaroo.merge([work], { table }), "invalid-input", /^table is not of a width/);
  });
});

test("a table that is stopped goes on from its pieces or its checkpoint", async () => {
  const order = { bits: 34, operations: 1.2e5 };
  const make = (options) => kangaroo.makeTable({ ...order, ...options });
  const saved = await stopped(
    (options) => slow.kangaroo.makeTable({ ...order, ...options }),
    ({ points }) => points > 0,
  );
  const before = parse(saved.work);
  assert.ok(before.points.length > 0 && before.walkers.length > 0);
  for (const resume of [saved.pieces, saved.work]) {
    const made = await make({ resume });
    const after = new Set(parse(made).points.map((point) => point.toString("hex")));
    assert.ok(before.points.every((point) => after.has(point.toString("hex"))));
    assert.ok(kangaroo.inspect(made).operations < 1.15 * order.operations);
    assert.deepEqual(kangaroo.inspect(await make({ resume: made })), kangaroo.inspect(made));
    assert.equal((await kangaroo.solve({ ...puzzle30, table: made })).key, 0x3d94cd64n);
  }
  await assertFails(() => make({ resume: table }), "invalid-input", /^resume is of another job/);
  await assertFails(() => make({ resume: work }), "invalid-input", /one is a table and the other a search/);
  const large = await kangaroo.makeTable({ bits: 26, operations: 2e4 });
  assert.ok((await kangaroo.makeTable({ bits: 26, memory: 2 ** 16, resume: large })).length <= 2 ** 16);
});

describe("a callback that fails stops its call, which saves first", () => {
  const planted = new Error("planted");
  const failures = { throws: () => assert.fail(planted), rejects: () => Promise.reject(planted) };
  const middle = { publicKeys: [publicKeyOf(3n << 38n)], bits: 40 };

  for (const [name, fail] of Object.entries(failures)) {
    test(`one that ${name}`, async () => {
      const calls = [
        (options) => kangaroo.solve({ ...endless, ...options, onSave: fail }),
        (options) => kangaroo.solve({ ...puzzle30, ...options, resume: [work, fixture("work-v1-b")], onSave: fail }),
        (options) => kangaroo.solveAll({ ...middle, ...options, onResult: fail }),
        (options) => kangaroo.makeTable({ bits: 60, ...options, onProgress: fail }),
      ];
      for (const call of calls) {
        const saved = {};
        await assert.rejects(call(saving(saved)), (error) => error === planted);
        await kangaroo.merge([saved.work]);
      }
      const engine = await openEngine({ backend: "cpu" });
      const closing = engine.kangaroo.solve({ ...endless, onProgress: () => engine.close(), onCheckpoint: fail });
      await assert.rejects(closing, (error) => error === planted);
    });
  }
});

describe("files of unlike distinguished bits", () => {
  const withBits = (file, bits) => forged(file, ({ header }) => header.writeUInt8(bits, 122));

  test("all keep their points, and the fine ones still meet", async () => {
    const saved = {};
    await kangaroo.solve({ ...puzzle30, distinguishedBits: 8, ...saving(saved) });
    const coarse = forged(saved.work, (parts) =>
      Object.assign(parts, { meetings: [], points: parts.points.slice(0, 8) }),
    );
    const merged = await kangaroo.merge([work, coarse]);
    assert.ok(kangaroo.inspect(merged.work).points >= kangaroo.inspect(work).points);
    assert.deepEqual((await kangaroo.merge([merged.work, fixture("work-v1-b")])).keys, [0x3d94cd64n]);
  });

  test("are judged by their points, whatever their headers say", async () => {
    const honest = await kangaroo.merge([work]);
    const empty = forged(withBits(work, 20), (parts) => Object.assign(parts, { points: [] }));
    for (const resume of [[withBits(work, 0)], [withBits(work, 20)], [empty, work]]) {
      const merged = await kangaroo.merge(resume);
      assert.deepEqual([merged.confidences, merged.work.length], [honest.confidences, honest.work.length]);
      assert.equal((await kangaroo.solve({ ...puzzle30, resume })).key, 0x3d94cd64n);
    }
    await assertFails(() => kangaroo.merge([work, withBits(work, 40)]), "invalid-input", /^works\[1\] is damaged/);
  });
});

describe("a file whose checksum is right", () => {
  const forgeries = {
    "every distance wrong": misplaced(work),
    "one distance wrong": misplaced(work, 1e6),
    "levels too high": forged(work, ({ points }) => points.map((point) => point.writeUInt8(20, 6))),
    "wrong fingerprints": forged(work, ({ points }) => points.map((point) => point.writeUInt8(point[0] ^ 1, 0))),
    "herds swapped": forged(work, ({ points }) => points.map((point) => point.writeUInt8(point[7] ^ 1, 7))),
    "a false meeting": forged(work, (parts) => {
      const positions = [0, 1].map((herd) => parts.points.find((point) => point[7] === herd).subarray(7));
      parts.meetings = [Buffer.concat(positions)];
    }),
    "wrong points among copies of a true one": forged(misplaced(work), (parts) => {
      parts.points = [...Array(50_000).fill(parse(work).points[0]), ...parts.points.slice(1, 30)];
    }),
  };

  for (const [name, file] of Object.entries(forgeries)) {
    test(`is refused with ${name}, and nothing is saved over good work`, async () => {
      const saved = {};
      const resume = () => kangaroo.solve({ ...puzzle30, resume: file, ...saving(saved) });
      await assertFails(resume, "invalid-input", /^resume holds wrong points/);
      assert.deepEqual(saved, { pieces: [] });
      await assertFails(() => kangaroo.merge([work, file]), "invalid-input", /^works\[1\] holds wrong points/);
    });
  }

  test("is named among hundreds of tiny pieces", async () => {
    const piece = (point) => forged(work, (parts) => Object.assign(parts, { walkers: [], points: [point] }));
    const pieces = parse(work).points.map(piece);
    assert.deepEqual((await kangaroo.merge(pieces)).confidences, (await kangaroo.merge([work])).confidences);
    pieces[77] = misplaced(pieces[77]);
    await assertFails(() => kangaroo.merge(pieces), "invalid-input", /^works\[77\] holds wrong points/);
  });

  test("cannot end a search, or keep it from ending, by the steps that it claims", async () => {
    for (const openTrails of [0, 1e20]) {
      const boast = (parts) => Object.assign(parts, { runs: [runRecord(1, 1e20, openTrails)] });
      assert.equal((await kangaroo.solve({ ...puzzle30, resume: forged(work, boast) })).key, 0x3d94cd64n);
    }
    const job = { ...endless, bits: 26 };
    const { work: begun } = await stopped((options) => slow.kangaroo.solve({ ...job, ...options }), Boolean);
    const resume = forged(begun, (parts) => Object.assign(parts, { runs: [runRecord(1, 1e12, 1e20)], points: [] }));
    assert.equal((await kangaroo.solve({ ...job, resume })).found, false);
  });

  test("merges its runs, however many", async () => {
    const runs = Array.from({ length: 100_000 }, (_, id) => runRecord(id, 2, 0));
    const many = forged(work, (parts) => Object.assign(parts, { runs }));
    assert.equal(kangaroo.inspect((await kangaroo.merge([many, many])).work).operations, 200_000);
  });
});

test("a table is known by its contents: a wrong one is refused, before and after the good one serves", async () => {
  const reused = Buffer.from(table);
  for (const nth of [1, 25]) {
    reused.set(misplaced(table, nth));
    await assertFails(() => kangaroo.solve({ ...puzzle30, table: reused }), "invalid-input", /^table holds wrong/);
    reused.set(table);
    assert.equal((await kangaroo.solve({ ...puzzle30, table: reused })).key, 0x3d94cd64n);
  }
});

describe("a search with a table ends", async () => {
  const range = { start: 1n, end: 1n << 28n };
  const strong = await kangaroo.makeTable({ bits: 28, operations: 1e5 });

  async function assertEnds(options, absent) {
    const publicKeys = [publicKeyOf(0xabcdef1n), ...absentKeys(absent)];
    const results = await kangaroo.solveAll({ ...range, publicKeys, ...options });
    assert.deepEqual(verdicts(results), [0xabcdef1n, ...Array(absent).fill(null)]);
  }

  test("with more distinguished bits than the table has", () => assertEnds({ table: strong, distinguishedBits: 5 }, 1));
  test("when its points outgrow the memory", () => assertEnds({ table: strong, memory: 2 ** 20 }, 8));
  test("when the table is too weak to settle it", async () => {
    await assertEnds({ table: await kangaroo.makeTable({ bits: 28, operations: 1.5e4 }) }, 1);
  });
});

test("thousands of keys take about the steps that were foretold", async () => {
  const keys = Array.from({ length: 2000 }, (_, at) => (1n << 25n) + 16_001n * BigInt(at));
  const results = await kangaroo.solveAll({ publicKeys: keys.map(publicKeyOf), bits: 26 });
  assert.deepEqual(verdicts(results), keys);
  const { operations } = await kangaroo.estimate({ bits: 26, keys: keys.length });
  assert.ok(total(results) < 1.3 * operations, `${total(results)} steps for ${operations}`);
});
