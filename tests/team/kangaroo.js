// A team's kangaroo search, when all goes well.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { join } from "../../pkg/team.js";
import { engine } from "../support/command.js";
import { connect, eventually, handMadeWorker, onBoard, packed, startHub } from "../support/hub.js";
import { ENDLESS, endlessWork, hostFor, watched } from "../support/team.js";
import { fixture, parse, publicKeyOf } from "../support/work-files.js";

const { kangaroo } = engine;
const sorted = (points) => points.map((point) => point.toString("hex")).sort();

test("a worker waits, finds a collector's keys, and goes on to the next job", async (t) => {
  const hub = await startHub(t);
  const worker = hub.spawn("work", hub.worker);
  await worker.until(({ stderr }) => stderr.includes("Nothing is posted"));
  const keys = [0x8123456789n, 0xfedcba9876n];
  const pubkeys = keys.flatMap((key) => ["--pubkey", publicKeyOf(key)]);
  writeFileSync(hub.here.path("link.txt"), `\ufeffhost    ${hub.host}\r\nworker  ${hub.worker}\r\n`);
  const solve = ["solve", ...pubkeys, "--bits", "40", "--hub", "link.txt", "--collect-only", "--json"];
  const { stdout, stderr } = await hub.here.run(solve);
  assert.deepEqual(
    JSON.parse(stdout).keys.map(({ privateKey }) => BigInt(`0x${privateKey}`)),
    keys,
  );
  assert.match(stderr, /Anyone with a link.*\n.*owner can read the key/);

  // The host works too, unless it only collects.
  const absent = await hub.here.ends(1, [
    "solve",
    "--pubkey",
    publicKeyOf(3n ** 99n),
    "--bits",
    "34",
    "--hub",
    hub.host,
    "--backend",
    "cpu",
    "--threads",
    "1",
  ]);
  assert.match(absent.stderr, /is not in the range, with > 99\.9999% confidence/);
  assert.equal((await worker.kill("SIGINT")).status, 130);
  assert.equal((await hub.here.run(solve)).stdout, stdout, "the hub remembers");
});

test("three collectors each hold a share, and together find keys and rule one out", async (t) => {
  const hub = await startHub(t);
  const keys = [0x923456789n, 3n ** 99n, 0xabcdef012n, 0xf00df00d1n];
  const job = { publicKeys: keys.map(publicKeyOf), bits: 36, collectors: 3 };
  const teams = [await hostFor(t, hub.host, { engine }), await hostFor(t, hub.host), await hostFor(t, hub.host)];
  const works = [];
  const calls = teams.map((team, at) =>
    team.solve({ ...job, collector: at + 1, onCheckpoint: (work) => (works[at] = work) }),
  );
  for (const results of await Promise.all(calls)) {
    assert.deepEqual(
      results.map(({ key }) => key),
      keys.with(1, undefined),
    );
    assert.ok(results[1].confidence >= 0.999999);
  }
  for (const [share, work] of works.entries()) {
    const shares = parse(work).points.map((point) => Math.floor((point.readUInt32LE() * 3) / 2 ** 32));
    assert.deepEqual([shares.length > 1000, new Set(shares)], [true, new Set([share])]);
  }
  // One ledger with all the points must come to the same verdict.
  const [{ id }] = await teams[0].jobs();
  const merged = await kangaroo.merge([await teams[0].exportWork(id)]);
  assert.deepEqual(merged.keys, keys.with(1, null));
  assert.ok(merged.confidences[1] >= 0.999999, `${merged.confidences[1]}`);
  await assert.rejects(teams[0].solve({ ...job, collectors: 2 }), {
    argument: "collectors",
    message: /hub has this search with 3/,
  });
  await teams[0].deleteJob(id);
  assert.deepEqual(await teams[0].jobs(), []);
});

test("work files go in once, and come out whole", async (t) => {
  const hub = await startHub(t);
  const [team, { work, points }] = [await hostFor(t, hub.host), await endlessWork(3000)];
  const sizes = [];
  for (const _ of [1, 2]) {
    const run = watched((options) => team.solve({ ...ENDLESS, resume: work, ...options }));
    assert.equal((await eventually(() => run.progress)).points, points.length);
    await run.stop();
    sizes.push((await team.jobs())[0].bytes);
  }
  assert.equal(sizes[1], sizes[0]);
  const [{ id, posted }] = await team.jobs();
  assert.equal(posted, false);
  await hub.here.run(["jobs", hub.host, "--export", id, "--out", "team.work"]);
  assert.deepEqual(sorted(parse(hub.here.read("team.work")).points), sorted(points));
  assert.equal(kangaroo.inspect(hub.here.read("team.work")).operations, kangaroo.inspect(work).operations);

  const onCheckpoint = () => assert.fail("it would replace the file that was refused");
  await assert.rejects(
    team.solve({ ...ENDLESS, resume: fixture("work-v1-a"), onCheckpoint }),
    /resume is of another job/,
  );
});

test("a template needs trust, and a hub takes one job at a time", async (t) => {
  const hub = await startHub(t);
  const [team, nats] = [await hostFor(t, hub.host, { engine }), await connect(t, hub.worker)];
  const key = 0x77aa1234567800ccn;
  const job = { publicKeys: [publicKeyOf(key)], template: "77aa????????00cc" };
  await assert.rejects(team.solve(job), { argument: "template", message: /trustTeam/ });
  await hub.here.refuses(
    ["solve", "--pubkey", job.publicKeys[0], "--template", job.template, "--hub", hub.host, "--collect-only"],
    /--trust-team/,
  );
  await assert.rejects(team.solve({ ...ENDLESS, table: fixture("table-v1") }), { argument: "table" });
  await assert.rejects(team.solve({ ...ENDLESS, publicKeys: Array(1001).fill(job.publicKeys[0]) }), { code: "limit" });
  await assert.rejects(join(hub.worker, { engine, nmae: "x" }), { argument: "nmae" });
  assert.deepEqual([await team.jobs(), await onBoard(nats, "news")], [[], undefined]);
  assert.equal((await team.solve({ ...job, trustTeam: true }))[0].key, key);

  const other = await hostFor(t, hub.host);
  const run = watched((options) => other.solve({ ...ENDLESS, ...options }));
  const { id } = await eventually(() => run.progress);
  await assert.rejects(team.mine({ message: [1n], target: 5n }), {
    name: "HubError",
    message: new RegExp(`busy with the job ${id}`),
  });
  await assert.rejects(team.deleteJob(id), /is of a job that is running/);
  await run.stop();
});

test("a hub's work of version 1 still gives its key", async (t) => {
  const hub = await startHub(t);
  const [team, nats] = [await hostFor(t, hub.host), await connect(t, hub.host)];
  const { job, key, stream, messages } = JSON.parse(readFileSync(new URL("../fixtures/team-v1.json", import.meta.url)));
  await nats.request(`$JS.API.STREAM.CREATE.${stream.name}`, JSON.stringify(stream));
  for (const [subject, base64] of messages) await nats.request(subject, Buffer.from(base64, "base64"));
  const [result] = await team.solve({ ...job, onProgress: () => assert.fail("it was posted anew") });
  assert.equal(result.key, BigInt(key));
});

test("a worker with a small portion of the work takes a smaller herd, whatever rates are claimed", async (t) => {
  const hub = await startHub(t);
  const [team, owner, stop] = [await hostFor(t, hub.host), await connect(t, hub.host), new AbortController()];
  const run = watched((options) => team.solve({ ...ENDLESS, distinguishedBits: 16, ...options }));
  await (await handMadeWorker(await connect(t, hub.worker), "boaster")).send({ rate: 1e15 });
  const news = await eventually(async () => ((news) => news.rate > 0 && news)(await onBoard(owner, "news")));
  assert.equal(news.shownRate, 0);
  const job = await onBoard(owner, `job.${news.job}`);
  await run.stop();

  // A run's unfinished trails are its walkers, and those of the herds before.
  const trails = new Set();
  owner.subscribe("fieldhop.work.>", {
    callback(_, { data }) {
      const bytes = Buffer.from(data);
      const run = 135 + bytes.readUInt32LE(131);
      if (bytes.readUInt32LE(run) > 0 && bytes.readDoubleLE(run + 12) > 0)
        trails.add(Math.floor(bytes.readDoubleLE(run + 20)));
    },
  });
  await owner.request(`$KV.fieldhop-board.job.${news.job}`, packed(job));
  await owner.request("$KV.fieldhop-board.news", packed({ ...news, shownRate: 1e10 }));
  const working = join(hub.worker, { engine, signal: stop.signal });
  const [first] = await eventually(() => trails.size > 0 && trails);
  const later = await eventually(() => [...trails].find((count) => count > first));
  stop.abort();
  await assert.rejects(working, { name: "AbortError" });
  assert.ok(first >= 128 && later - first <= first / 8, [...trails].join());
});
