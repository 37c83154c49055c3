// kill -9 for each part of a team, and a line that is cut.
import assert from "node:assert/strict";
import { test } from "node:test";
import { join } from "../../pkg/team.js";
import { engine } from "../support/command.js";
import { connect, eventually, handMadeWorker, startHub } from "../support/hub.js";
import { ENDLESS, endlessWork, hostFor, watched } from "../support/team.js";
import { parse, publicKeyOf } from "../support/work-files.js";

test("a search outlives kill -9 of its worker, its collector and its hub", async (t) => {
  const hub = await startHub(t);
  const keys = [0x2b3c4d5e6f70n, 0x3fffffff0001n, 0x200000000002n, 0x31415926535an];
  const pubkeys = keys.flatMap((key) => ["--pubkey", publicKeyOf(key)]);
  const solve = ["solve", ...pubkeys, "--bits", "46", "--hub", hub.host, "--collect-only", "--work", "w", "--json"];
  const team = await hostFor(t, hub.host);
  const bytes = async () => (await team.jobs())[0]?.bytes ?? 0;
  const growth = async () => ((before) => eventually(async () => (await bytes()) > before + 1500))(await bytes());
  // It is too slow to find all the keys by chance.
  const slow = () => hub.spawn("work", hub.worker, "--load", "5%", "--name", "attic\x1b[2J\nFound");

  let [collector, worker] = [hub.spawn(solve), slow()];
  await growth();
  await worker.kill("SIGKILL");
  await collector.kill("SIGKILL");
  // A worker needs no host to join.
  worker = slow();
  await growth();
  collector = hub.spawn(solve);
  await collector.until(({ stderr }) => stderr.includes('The worker "attic\\u001b[2J\\nFound" ('));
  assert.equal((await hub.killServer()).status, 3);
  await collector.until(({ stderr }) => stderr.includes("The hub is away"));
  await hub.start();
  await growth();
  hub.spawn("work", hub.worker);

  const { status, stdout, stderr } = await collector.ended;
  assert.equal(status, 0, stderr);
  assert.deepEqual(
    JSON.parse(stdout).keys.map(({ privateKey }) => BigInt(`0x${privateKey}`)),
    keys,
  );
  assert.doesNotMatch(stderr, /Dropped|no worker signed/);
  assert.deepEqual((await engine.kangaroo.merge([hub.here.read("w")])).keys, keys);
});

test("what was acknowledged outlives the server and the collector, and counts once", async (t) => {
  const hub = await startHub(t);
  const [team, { points }] = [await hostFor(t, hub.host), await endlessWork(2000)];
  let run = watched((options) => team.solve({ ...ENDLESS, ...options }));
  const first = await handMadeWorker(await connect(t, hub.worker), "first");
  const again = first.message({ operations: 7 }, Buffer.of(), Buffer.of(), Buffer.concat(points.slice(0, 500)));
  for (const _ of [1, 2]) assert.ok((await first.sendContent(again)).seq);
  await eventually(() => run.progress?.points === 500);
  assert.ok((await first.sendPoints(points.slice(400, 1000))).seq);
  await hub.killServer();
  await hub.start();

  await (await handMadeWorker(await connect(t, hub.worker), "second")).sendPoints(points.slice(1000));
  await eventually(() => run.progress.points === points.length);
  await run.stop();
  run = watched((options) => team.solve({ ...ENDLESS, ...options }));
  assert.equal((await eventually(() => run.progress)).points, points.length);
  await run.stop();
});

test("a worker that is cut off keeps working, and then sends all that it has", async (t) => {
  const hub = await startHub(t);
  const team = await hostFor(t, hub.host);
  const run = watched((options) => team.solve({ ...ENDLESS, ...options }));
  const [stop, seen] = [new AbortController(), {}];
  const working = join(hub.worker, { engine, signal: stop.signal, onStatus: (status) => Object.assign(seen, status) });
  await eventually(() => run.progress?.points > 0);
  await hub.killServer();
  const before = (await eventually(() => !seen.online && { ...seen })).buffered;
  await eventually(() => seen.buffered > before + 50_000);
  await hub.start();
  await eventually(() => seen.online && seen.buffered < 50_000);
  stop.abort();
  await assert.rejects(working, { name: "AbortError" });
  await eventually(() => run.progress.online && run.progress.workers.length === 0);

  const { id, operations, points } = run.progress;
  assert.ok(operations >= seen.operations);
  // One step in 64 gives a point, so a piece that was lost would show.
  assert.ok(Math.abs((64 * points) / operations - 1) < 0.05, `${points} points of ${operations} steps`);
  await run.stop();
  assert.equal(parse(await team.exportWork(id)).points.length, points);
});

test("a worker that is cut off pauses at 64 MiB", async (t) => {
  const hub = await startHub(t);
  const team = await hostFor(t, hub.host);
  const run = watched((options) =>
    team.solve({ publicKeys: [publicKeyOf(3n ** 99n)], bits: 48, distinguishedBits: 0, ...options }),
  );
  const [stop, seen] = [new AbortController(), []];
  const working = join(hub.worker, { engine, signal: stop.signal, onStatus: (status) => seen.unshift(status) });
  await eventually(() => seen[0]?.job);
  await hub.killServer();
  await eventually(() => seen[0].buffered > 0 && seen[0].operations === seen[2]?.operations);
  stop.abort();
  await Promise.all([assert.rejects(working, { name: "AbortError" }), run.stop()]);
  assert.ok(seen[0].buffered >= 64 << 20 && seen[0].buffered < 80 << 20, `${seen[0].buffered} bytes`);
});
