// Pause, load and turns hold for all the calls of an engine together. These tests count turns, and time none.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { JobController } from "../../pkg/index.js";
import { open as openWorker } from "../../pkg/worker.js";
import { assertFails, openEngine } from "../support/engine.js";

/** Starts `count` searches without an end. `reports` has the latest progress of each that has made any. */
function crowd(engine, count) {
  const reports = new Map();
  const stops = Array.from({ length: count }, () => new JobController());
  const mine = ({ signal }, at) =>
    engine.tip5.mine({ message: [1n], target: 1n, signal, onProgress: (progress) => reports.set(at, progress) });
  const calls = stops.map(mine).map((call) => call.catch((error) => error));
  const everyone = async (wanted = count) => {
    while (reports.size < wanted) await sleep(10);
  };
  const end = () => {
    for (const stop of stops) stop.abort("over");
    return Promise.all(calls);
  };
  return { reports, stops, calls, everyone, end };
}

test("a hundred calls share one slice of the thread, and then each gets its turn", async () => {
  const { reports, everyone, end } = crowd(await openEngine({ backend: "cpu" }), 100);
  await sleep(0);
  assert.ok(reports.size < 50, `${reports.size} calls worked before the thread handled its events`);
  await everyone();
  assert.deepEqual(await end(), Array(100).fill("over"));
});

test("the calls of a slowed engine rest together, and one that waits its turn still stops", async () => {
  const engine = await openEngine({ backend: "cpu" });
  engine.setLoad(0.05);
  const { reports, stops, calls, end } = crowd(engine, 20);
  stops[19].abort("early");
  assert.equal(await calls[19], "early");
  assert.ok(reports.size < 10, `${reports.size} calls worked during the first one's rest`);
  await end();
});

async function pausesAlone(engine) {
  const { reports, stops, calls, everyone, end } = crowd(engine, 3);
  const [first, second] = stops;
  await everyone();
  first.pause();
  second.pause();
  // Batches that are in flight may yet be reported, but not after the engine has gone on for a while without them.
  do {
    reports.clear();
    await everyone(1);
    await sleep(400);
  } while (reports.size > 1);
  assert.deepEqual([...reports.keys()], [2]);

  await engine.pause();
  second.resume();
  await sleep(100);
  assert.ok(!reports.has(1), "the engine's pause holds it still");
  await engine.resume();
  await everyone(2);
  assert.ok(!reports.has(0));
  first.abort("while paused");
  assert.equal(await calls[0], "while paused");
  await end();
}

test("a signal pauses its own call through the worker, also from its start and by its parent", async (t) => {
  const engine = await openWorker({ backend: "cpu" });
  t.after(engine.close);
  await pausesAlone(engine);

  const parent = new JobController();
  parent.pause();
  const { signal } = new JobController(parent.signal);
  const product = engine.field("goldilocks").mul([2n], [3n], { signal });
  assert.equal(await Promise.race([product, sleep(200, "held")]), "held");
  parent.resume();
  assert.deepEqual(await product, [6n]);
  parent.abort("over");
  assert.equal(signal.reason, "over");
});

test("the self-test tells of each job as it passes", async () => {
  const heard = [];
  const results = await (await openEngine({ backend: "cpu" })).selfTest({ onResult: (...news) => heard.push(news) });
  assert.deepEqual(
    heard,
    results.map((result) => [result, results.length]),
  );
  assert.ok(results.length >= 6);
});

for (const backend of ["cpu", "webgpu"]) {
  const opening = openEngine({ backend });
  test(`a signal pauses its own call and no other: ${backend}`, async () => pausesAlone(await opening));

  test(`a pause holds every call, and close() ends the held ones: ${backend}`, async () => {
    const engine = await opening;
    engine.setLoad(0.9);
    const { reports, calls, everyone } = crowd(engine, 4);
    await everyone();
    engine.pause();
    // One call at a time has a batch in flight, and it may yet report that.
    reports.clear();
    await sleep(600);
    assert.ok(reports.size <= 1);
    engine.resume();
    await everyone();
    engine.pause();
    engine.close();
    for (const call of calls) await assertFails(async () => Promise.reject(await call), "closed", /closed/);
  });
}

test("a short call on the CPU gets through a pause", async () => {
  const engine = await openEngine({ backend: "cpu" });
  engine.pause();
  assert.deepEqual(await engine.field("goldilocks").mul([2n], [3n]), [6n]);
});
