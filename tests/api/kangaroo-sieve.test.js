// Short searches on the GPU, whose points stay there. The host hears of meetings, and of a few of the points.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openEngine, watchedGpu } from "../support/engine.js";
import { publicKeyOf, saving } from "../support/work-files.js";

const [HEAD, UNTAKEN, HALTED, SOURCE, REPORT_WORDS, MET_LEVEL] = [5, 1, 2, 2, 9, 254];
/** What has crossed between the host and the GPU. */
let seen;
const watch = () => {
  seen = { meetings: 0, halts: 0, untaken: 0, written: 0 };
};
watch();
/** While this is set, the host hears of no point, and so can find a key only by the sieve. */
let isDeaf = false;

function hear(words) {
  if (words.length % REPORT_WORDS !== HEAD) return;
  const firsts = Array.from({ length: Math.min(words[0], Math.floor(words.length / REPORT_WORDS)) });
  const reports = firsts.map((_, at) => words.slice(HEAD + at * REPORT_WORDS, HEAD + (at + 1) * REPORT_WORDS));
  const meetings = reports.filter((report) => report[SOURCE] >>> 24 === MET_LEVEL);
  seen.meetings += meetings.length;
  seen.halts += words[HALTED];
  seen.untaken += words[UNTAKEN];
  if (isDeaf) {
    words[0] = meetings.length;
    for (const [at, report] of meetings.entries()) words.set(report, HEAD + at * REPORT_WORDS);
  }
}

function spy(device) {
  const [create, write] = [device.createBuffer.bind(device), device.queue.writeBuffer.bind(device.queue)];
  device.queue.writeBuffer = (buffer, offset, data, ...rest) => {
    seen.written += data.byteLength;
    write(buffer, offset, data, ...rest);
  };
  device.createBuffer = (descriptor) => {
    const buffer = create(descriptor);
    const mapped = buffer.getMappedRange.bind(buffer);
    buffer.getMappedRange = (...range) => {
      const bytes = mapped(...range);
      hear(new Uint32Array(bytes));
      return bytes;
    };
    return buffer;
  };
}

const { kangaroo } = await openEngine({ gpu: await watchedGpu(spy), limits: "default" });
const cpu = (await openEngine({ backend: "cpu" })).kangaroo;
const keysOf = (count) => Array.from({ length: count }, (_, at) => (1n << 27n) + 3_333_331n * BigInt(at + 1));
await kangaroo.solve({ publicKey: publicKeyOf(0x2345678n), bits: 26 });

async function bySieveAlone(call) {
  watch();
  isDeaf = true;
  try {
    return await call(AbortSignal.timeout(60_000));
  } finally {
    isDeaf = false;
  }
}

test("the sieve alone gives a key, halts the herd at it, and leaves work that holds it", async () => {
  let untaken = 0;
  for (const key of keysOf(6)) {
    const [job, saved] = [{ publicKey: publicKeyOf(key), bits: 28 }, {}];
    const result = await bySieveAlone((signal) => kangaroo.solve({ ...job, ...saving(saved), signal }));
    assert.deepEqual([result.key, seen.halts > 0], [key, true]);
    untaken += seen.untaken;
    for (const resume of [saved.work, saved.pieces]) {
      const again = await cpu.solve({ ...job, resume });
      assert.deepEqual([again.key, again.operations], [key, result.operations]);
    }
  }
  assert.ok(untaken > 0);
});

test("the sieve alone gives many keys, and does not halt for them", async () => {
  const keys = keysOf(12);
  const results = await bySieveAlone((signal) =>
    kangaroo.solveAll({ publicKeys: keys.map(publicKeyOf), bits: 28, signal }),
  );
  assert.deepEqual([results.map(({ key }) => key), seen.halts], [keys, 0]);
});

test("a table goes to the GPU once, and another takes its place", async () => {
  const tables = [];
  for (const bits of [28, 29]) tables.push(await cpu.makeTable({ bits, operations: 1.5e5 }));
  const keys = keysOf(30);
  const written = [];
  for (const table of [tables[0], tables[0].slice(), tables[1], tables[0]]) {
    const job = { publicKeys: keys.map(publicKeyOf), bits: 28, table };
    const results = await bySieveAlone((signal) => kangaroo.solveAll({ ...job, signal }));
    assert.deepEqual(
      results.map(({ key }) => key),
      keys,
    );
    written.push(seen.written);
  }
  const least = 16 * cpu.inspect(tables[0]).points;
  assert.ok(written[1] < Math.min(written[0], written[3]) - least, `${written} bytes`);
});

test("a search with a sieve that is stopped goes on from its work", async () => {
  const [stop, saved] = [new AbortController(), {}];
  const job = { publicKey: publicKeyOf(1n << 90n), bits: 29 };
  const onProgress = ({ points }) => points > 0 && stop.abort();
  const engine = await openEngine();
  engine.setLoad(0.2);
  await assert.rejects(engine.kangaroo.solve({ ...job, ...saving(saved), signal: stop.signal, onProgress }));
  const { operations, points, distinguishedBits } = cpu.inspect(saved.work);
  assert.ok(distinguishedBits > 0 && points > 0);
  const result = await kangaroo.solve({ ...job, resume: saved.work });
  assert.ok(!result.found && result.confidence >= 0.999999 && result.operations > operations);
});
