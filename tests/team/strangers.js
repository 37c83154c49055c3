// Workers who break the rules, hosts who post nonsense, and what a worker's link cannot do.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { join } from "../../pkg/team.js";
import { engine } from "../support/command.js";
import { connect, eventually, handMadeWorker, onBoard, packed, startHub } from "../support/hub.js";
import { ENDLESS, endlessWork, hostFor, watched } from "../support/team.js";
import { parse, runRecord } from "../support/work-files.js";

const NONE = Buffer.of();
const altered = (point, at, mask) => Buffer.from(point).fill(point[at] ^ mask, at, at + 1);

/** A posted search, to which an honest worker has given 1,000 of `points`. */
async function underWay(t, count) {
  const hub = await startHub(t);
  const [team, nats, { points }] = [await hostFor(t, hub.host), await connect(t, hub.worker), await endlessWork(count)];
  const run = watched((options) => team.solve({ ...ENDLESS, ...options }));
  const honest = await handMadeWorker(nats, "honest");
  await honest.sendPoints(points.splice(0, 1000));
  await eventually(() => run.progress?.points === 1000);
  return { hub, team, nats, run, honest, points };
}

test("each who breaks a rule is dropped with its points and named, and the search goes on", async (t) => {
  const { hub, team, nats, run, honest, points } = await underWay(t, 20_000);
  const crimes = {
    misplaced: [
      "wrong",
      (worker) => worker.sendPoints(points.splice(0, 8000).map((point, at) => (at % 4 ? point : altered(point, 9, 2)))),
    ],
    "too rare": ["wrong", (worker) => worker.sendPoints([...points.splice(0, 3000), altered(points.pop(), 6, 32)])],
    "false meeting": [
      "wrong",
      (worker) =>
        worker.send(
          {},
          NONE,
          Buffer.concat([0, 1].map((herd) => Buffer.from(points[herd].subarray(7)).fill(herd, 0, 1))),
        ),
    ],
    "too common": ["malformed", (worker) => worker.sendPoints([Buffer.from(points.pop()).fill(1, 6, 7)])],
    "unknown key": ["malformed", (worker) => worker.sendPoints([altered(points.pop(), 7, 8)])],
    "half a point": ["malformed", (worker) => worker.sendPoints([points.pop().subarray(3)])],
    "impossible run": ["malformed", (worker) => worker.send({}, runRecord(1, Number.NaN, 0))],
    "no JSON": ["malformed", (worker) => worker.sendContent(Buffer.from("\x01\x01\0\0\0{"))],
    "later version": ["malformed", (worker) => worker.sendContent(worker.message().fill(2, 0, 1))],
    huge: ["oversized", (worker) => worker.send({}, NONE, NONE, randomBytes(600_000))],
    chatty: ["flood", (worker) => Promise.all(Array.from({ length: 1000 }, () => worker.send()))],
    parrot: ["flood", (worker) => worker.sendPoints(Array(20_000).fill(points.pop()))],
  };
  const ids = [];
  for (const [name, [, commit]] of Object.entries(crimes)) {
    const worker = await handMadeWorker(nats, name);
    await worker.send({}, runRecord(1, 6400, 1), NONE, Buffer.concat(points.splice(0, 100)));
    await commit(worker);
    ids.push(worker.id);
    // It stays dropped.
    await worker.sendPoints(points.splice(0, 100));
  }
  await honest.sendPoints(points.splice(0, 500));
  await eventually(
    () => run.drops.length === ids.length && run.progress.points === 1500 && run.progress.operations === 0,
  );
  const expected = Object.entries(crimes).map(([name, [reason]], at) => ({ id: ids[at], name, reason }));
  assert.deepEqual(run.drops, expected);
  assert.deepEqual(await eventually(() => onBoard(nats, `worker.${ids[0]}`)), { dropped: "wrong" });
  await eventually(async () => (await team.jobs())[0].bytes < 30_000);
  await run.stop();

  assert.equal(parse(await team.exportWork(honest.job)).points.length, 1500);
  const again = hub.spawn(
    "solve",
    "--pubkey",
    ENDLESS.publicKeys[0],
    "--bits",
    58,
    "--hub",
    hub.host,
    "--collect-only",
  );
  await again.until(({ stderr }) =>
    /Dropped the worker "huge" \(\w{8}\) with its work: it sent an oversized/.test(stderr),
  );
});

test("no worker can pose as another, use up its message ids, or claim its way to a verdict", async (t) => {
  const { team, nats, run, honest, points } = await underWay(t, 3000);
  const forger = await handMadeWorker(nats, "honest");
  const wrong = forger.message(
    { serial: 1e9 },
    NONE,
    NONE,
    Buffer.concat(points.splice(0, 99).map((point) => altered(point, 9, 2))),
  );
  const sealed = honest.seal(honest.subject(), honest.message());
  const forgeries = [
    forger.seal(honest.subject(), wrong),
    Buffer.concat([sealed.subarray(0, 130), wrong]),
    honest.seal(honest.subject(1), wrong),
    randomBytes(400_000),
    NONE,
  ];
  for (const bytes of forgeries) await forger.publish(honest.subject(), bytes);
  // Nor can a header pass for the server's word to the collector, or trip its parser.
  const heads = [
    "NATS/1.0 409 Consumer Deleted\r\n\r\n",
    "NATS/1.0 503\r\n\r\n",
    "NATS/1.0\r\nbad \x01 name: 1\r\n\r\n",
    "x",
  ];
  for (const head of heads)
    nats.protocol.sendCommand(`HPUB ${honest.subject()} ${head.length} ${head.length}\r\n${head}\r\n`);
  await forger.send({ operations: 1e29 }, runRecord(1, 1e29, 0));
  await honest.sendPoints(points.splice(0, 500));
  await eventually(() => run.progress.points === 1500);
  assert.deepEqual(
    [run.drops, run.progress.unsigned, run.progress.workers.length],
    [[], forgeries.length + heads.length, 2],
  );
  assert.ok(run.progress.operations < 1e4 && run.progress.probability < 1e-3);
  await eventually(async () => (await team.jobs())[0].bytes < 30_000);
  await run.stop();
});

test("a real worker's message ids are its signatures, and it stops when it is dropped", async (t) => {
  const { hub, run } = await underWay(t, 1000);
  const owner = await connect(t, hub.host);
  const tap = owner.subscribe("fieldhop.work.>", { max: 1 });
  await owner.flush();
  const worker = hub.spawn("work", hub.worker, "--load", "5%");
  for await (const { subject, data, headers } of tap) {
    assert.equal(headers.get("Nats-Msg-Id"), Buffer.from(data.subarray(66, 130)).toString("hex"));
    await owner.request(`$KV.fieldhop-board.worker.${subject.split(".").at(-1)}`, packed({ dropped: "wrong" }));
  }
  const { status, stderr } = await worker.ended;
  assert.deepEqual([status, /host has dropped this worker, because it sent wrong work/.test(stderr)], [3, true]);
  await run.stop();
});

test("a worker's link cannot read points or results, post a job or delete anything", async (t) => {
  const { hub, team, nats, run, honest, points } = await underWay(t, 2000);
  const stream = `fieldhop-${honest.job}`;
  const forbidden = [
    ...["PURGE", "DELETE", "MSG.GET", "MSG.DELETE", "INFO"].map((verb) => `$JS.API.STREAM.${verb}.${stream}`),
    `$JS.API.CONSUMER.CREATE.${stream}`,
    `$JS.API.DIRECT.GET.KV_fieldhop-records.$KV.fieldhop-records.share.${honest.job}.0`,
    "$KV.fieldhop-board.news",
    `fieldhop.files.${honest.job}.0.host`,
    "_INBOX.other",
  ];
  for (const subject of forbidden) await assert.rejects(nats.request(subject, "{}"), /Permissions Violation/, subject);
  for (const subject of ["fieldhop.>", "$KV.>", "$JS.>", ">"]) {
    assert.match(String(await nats.subscribe(subject).closed), /Permissions Violation/, subject);
  }
  await assert.rejects(hostFor(t, hub.worker), { argument: "link", message: /Give the host's link/ });

  // Wildcards in what it may listen to reach none of the host's inboxes.
  const overheard = [];

  nats.subscribe("_INBOX.>", { callback: (error, message) => error || overheard.push(message) });
  const sealed = honest.seal(honest.subject(), honest.message());
  for (const scope of ["all", "sub"]) {
    assert.match(
      (await honest.publish(honest.subject(), sealed, { "Nats-Rollup": scope })).error.description,
      /rollup not permitted/,
    );
  }
  // The server's own answer is not held to the worker's permissions.
  for (const reply of [`$JS.API.STREAM.PURGE.${stream}`, "$KV.fieldhop-board.news"])
    nats.publish(honest.subject(), sealed, { reply });
  await honest.sendPoints(points.splice(0, 500));
  await eventually(() => run.progress.points === 1500);
  assert.equal(parse(await team.exportWork(honest.job)).points.length, 1500);
  assert.ok(overheard.length > 0);
  for (const message of overheard)
    assert.deepEqual(
      Object.keys(message.json()).filter((name) => name !== "error"),
      ["stream", "seq"],
    );
  await run.stop();
});

test("a job from a hub is checked like any input", async (t) => {
  const hub = await startHub(t);
  await hostFor(t, hub.host);
  const [owner, stop, seen] = [await connect(t, hub.host), new AbortController(), {}];
  const working = join(hub.worker, { engine, signal: stop.signal, onStatus: (status) => Object.assign(seen, status) });
  const sound = {
    kind: "kangaroo",
    publicKeys: ENDLESS.publicKeys,
    start: "1",
    end: "ffffffffff",
    stride: "1",
    distinguishedBits: 4,
    collectors: 1,
  };
  const jobs = [
    [{ ...sound, memory: 2 ** 31 }, /job is malformed/],
    [{ ...sound, publicKeys: ["02ff"] }, /job is refused: publicKeys\[0\]/],
    // Without a starting key, a search would give a private key.
    [{ kind: "vanity", pattern: { prefix: "1A", publicKey: null }, publicKeys: [], each: false }, /job is malformed/],
    [
      { kind: "vanity", pattern: { prefix: "1O0" }, publicKeys: sound.publicKeys, each: false },
      /job is refused: prefix/,
    ],
    [sound, /later version\. Update Fieldhop/, 2],
  ];
  for (const [at, [job, problem, version = 1]] of jobs.entries()) {
    const figures = {
      edition: at,
      seen: 0,
      workers: 0,
      rate: 0,
      shownRate: 0,
      probability: 0,
      fastest: [],
      closed: [],
      closedPrefixes: [],
    };
    const id = String(at).repeat(16);
    await owner.request(`$KV.fieldhop-board.job.${id}`, packed(job));
    await owner.request("$KV.fieldhop-board.news", packed({ job: id, ...figures }).fill(version, 0, 1));
    await eventually(() => problem.test(seen.problem));
    assert.equal(seen.operations, 0);
  }
  stop.abort();
  await assert.rejects(working, { name: "AbortError" });
});
