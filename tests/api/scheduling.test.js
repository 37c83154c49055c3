// Pause, load and turns hold for all the calls of an engine together. These tests count turns, and time none.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertFails, openEngine } from "../support/engine.js";

/** Starts `count` searches without an end. `reports` has the latest progress of each that has made any. */
function crowd(engine, count) {
  const reports = new Map();
  const stops = Array.from({ length: count }, () => new AbortController());
  const mine = ({ signal }, at) =>
    engine.tip5.mine({ message: [1n], target: 1n, signal, onProgress: (progress) => reports.set(at, progress) });
  const calls = stops.map(mine).map((call) => call.catch((error) => error));
  const everyone = async () => {
    while (reports.size < count) await sleep(10);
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

for (const backend of ["cpu", "webgpu"]) {
  test(`a pause holds every call, and close() ends the held ones: ${backend}`, async () => {
    const engine = await openEngine({ backend });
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
