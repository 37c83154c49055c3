// Vanity keys and mining in a team.
import assert from "node:assert/strict";
import { cpSync, readdirSync, statSync } from "node:fs";
import { test } from "node:test";
import { p2pkh } from "@scure/btc-signer";
import { engine } from "../support/command.js";
import { connect, handMadeWorker, onBoard, packed, posted, startHub } from "../support/hub.js";
import { hostFor, watched } from "../support/team.js";
import { publicKeyOf } from "../support/work-files.js";

const { tip5, vanity } = engine;
const P = 2n ** 64n - 2n ** 32n + 1n;
const addressOf = (privateKey) => p2pkh(Buffer.from(publicKeyOf(BigInt(`0x${privateKey}`)), "hex")).address;

test("vanity keys are split, each from a starting key that was saved before the job was posted", async (t) => {
  const hub = await startHub(t);
  const { here } = hub;
  const nats = await connect(t, hub.worker);
  const words = ["vanity", "1Ho", "1Fi", "1H", "--each", "--hub", hub.host, "--collect-only", "--json"];
  const first = here.start(words);
  const { job: id } = await posted(nats);
  await first.kill("SIGKILL");
  const [name] = readdirSync(here.path(".")).filter((file) => file.endsWith(".keys"));
  const { keys } = JSON.parse(here.read(name));
  assert.equal(statSync(here.path(name)).mode & 0o777, 0o600);
  const job = await onBoard(nats, `job.${id}`);
  assert.deepEqual(
    job.publicKeys,
    keys.map(({ privateKey }) => publicKeyOf(BigInt(`0x${privateKey}`))),
  );
  assert.ok(keys.every(({ privateKey }) => !JSON.stringify(job).includes(privateKey)));

  hub.spawn("work", hub.worker);
  const found = JSON.parse((await here.run(words)).stdout);
  assert.deepEqual(
    found.map(({ privateKey }, at) => addressOf(privateKey).startsWith(words[at + 1])),
    [true, true, true],
  );
  const combined = JSON.parse(here.read(name)).keys.map((halves) => vanity.combine(halves).address);
  assert.deepEqual(combined.sort(), found.map(({ address }) => address).sort());
  // A finished search's keys are not used again.
  const later = JSON.parse((await here.run(words)).stdout);
  assert.ok(later.every(({ address }) => !combined.includes(address)));

  cpSync(new URL("../fixtures/starting-keys-v1.json", import.meta.url), here.path("old.keys"));
  const old = ["vanity", "1Ab", "--hub", hub.host, "--collect-only", "--work", "old.keys"];
  const [address] = (await here.run(old)).stdout.split(" ");
  assert.equal(vanity.combine({ ...JSON.parse(here.read("old.keys")).keys[0], privateKey: "5" }).address, address);
  await here.refuses(old.with(1, "1Ac"), /old\.keys is of another search/);
  await here.refuses(["vanity", "Sol", "--kind", "solana", "--hub", hub.host], /Solana key cannot be split/);
});

test("a partial key counts only if it matches, and once for its starting key", async (t) => {
  const hub = await startHub(t);
  const [team, nats] = [await hostFor(t, hub.host), await connect(t, hub.worker)];
  const publicKeys = [publicKeyOf(11n), publicKeyOf(12n)];
  const mirrored = publicKeyOf(11n).replace(/^0./, (sign) => (sign === "02" ? "03" : "02"));
  await assert.rejects(team.vanity({ prefix: "1A", publicKeys: [publicKeys[0], mirrored] }), /has a key twice/);
  await assert.rejects(team.vanity({ kind: "solana", prefix: "A", publicKeys }), /cannot be split/);
  const run = watched((options) => team.vanity({ prefix: "1A", publicKeys, ...options }));
  const send = async (worker, start, prefix, from = start) => {
    const { partialKey } = await vanity.search({ prefix, publicKey: publicKeys[from] });
    await worker.send({ result: { start, partialKey } });
    return partialKey;
  };
  const honest = await handMadeWorker(nats, "honest");
  await send(await handMadeWorker(nats, "other prefix"), 0, "1B");
  await send(await handMadeWorker(nats, "other key"), 0, "1A", 1);
  await (await handMadeWorker(nats, "nonsense")).send({ result: { start: 7, partialKey: "x" } });
  const sent = [await send(honest, 0, "1A"), await send(honest, 0, "1A"), await send(honest, 1, "1A")];
  assert.deepEqual(
    (await run.result).map(({ partialKey }) => partialKey),
    [sent[0], sent[2]],
  );
  assert.deepEqual(
    run.drops.map(({ reason }) => reason),
    ["wrong", "wrong", "malformed"],
  );
});

test("mining gives the lowest nonce, although workers shirk, lie and vanish, and the host is killed", async (t) => {
  const hub = await startHub(t);
  const nats = await connect(t, hub.worker);
  const [message, target] = [[1n, 2n, 3n], 1n << 46n];
  const lowest = await tip5.mine({ message, target });
  assert.ok(lowest.nonce > 1n << 16n, "it takes several ranges");
  const words = ["mine", "1", "2", "3", "--bits", "18", "--hub", hub.host, "--collect-only", "--json"];
  const first = hub.spawn(words);

  const cheat = async (name, misses) => {
    const worker = await handMadeWorker(nats, name);
    await worker.send({ idle: true });
    const { first, count } = await worker.order();
    if (misses) await worker.send({ range: { first, count, misses: await misses(BigInt(first), BigInt(count)) } });
  };
  await cheat("shirker", async (firstNonce, count) => [
    String((await tip5.mine({ message, target: (64n * P) / count, firstNonce })).nonce),
  ]);
  await cheat("liar", (first) => Array.from({ length: 64 }, (_, at) => String(first + BigInt(at))));
  await first.until(({ stderr }) => /Dropped the worker "shirker".*Dropped the worker "liar"/s.test(stderr));
  await first.kill("SIGKILL");

  const second = hub.spawn(words);
  await second.until(({ stderr }) => stderr.includes("is on the hub"));
  await cheat("vanisher");
  for (const _ of [1, 2]) hub.spawn("work", hub.worker);
  const { status, stdout, stderr } = await second.ended;
  assert.deepEqual([status, JSON.parse(stdout).nonce], [0, String(lowest.nonce)], stderr);
  assert.equal(stderr.match(/Dropped/g).length, 2);

  const team = await hostFor(t, hub.host);
  assert.equal(await team.mine({ message, target, firstNonce: 9n, count: 50_000 }), null);
  await assert.rejects(team.mine({ message, target, firstNonce: P - 1n, count: 2 }), { argument: "count" });
});

test("a worker finds all the results while the host is away, and goes back to those that the host did not take", async (t) => {
  const hub = await startHub(t);
  const [team, nats, owner] = [await hostFor(t, hub.host), await connect(t, hub.worker), await connect(t, hub.host)];
  const job = { prefix: ["1A", "1B"], each: true, publicKeys: [publicKeyOf(21n), publicKeyOf(22n)] };
  const run = watched((options) => team.vanity({ ...job, ...options }));
  const rival = await handMadeWorker(nats, "rival");
  const [news, posting] = [await posted(nats), await onBoard(nats, `job.${rival.job}`)];
  await run.stop();

  await owner.request(`$KV.fieldhop-board.job.${rival.job}`, packed(posting));
  await owner.request("$KV.fieldhop-board.news", packed(news));
  const tap = owner.subscribe("fieldhop.work.>");
  hub.spawn("work", hub.worker);
  const theirs = [];
  for await (const { data } of tap) {
    const { result } = JSON.parse(/\{"name".*?"serial":\d+\}/.exec(Buffer.from(data))[0]);
    if (result && theirs.push(result) === 2) break;
  }
  const stream = `fieldhop-${rival.job}`;
  await owner.request(`$JS.API.STREAM.PURGE.${stream}`);
  const { partialKey } = await vanity.search({ prefix: "1A", publicKey: job.publicKeys[0] });
  await rival.send({ result: { start: 0, partialKey } });
  assert.deepEqual(
    (await team.vanity(job)).map(({ address }) => address.slice(0, 2)),
    job.prefix,
  );
});
