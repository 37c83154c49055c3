// The CPU backend on several workers. One thread, which other files hold to outside libraries, is the oracle here.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { open as openInWorker } from "../../pkg/worker.js";
import { assertGenuine } from "../support/addresses.js";
import { assertFails, openEngine } from "../support/engine.js";
import { publicKeyOf } from "../support/work-files.js";

/** The living workers, and what is shown each message to one. */
const workers = new Set();
let onMessage = () => {};
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (message, ...rest) {
  if (!workers.has(this)) workers.add(this.on("exit", () => workers.delete(this)));
  postMessage.call(this, message, ...rest);
  onMessage(message, this);
};

/** Runs `action` while `watch` sees each task that goes out, with its number. Gives how many there were. */
async function withTasks(action, watch = () => {}) {
  let count = 0;
  onMessage = (message, worker) => message.task && watch(message, worker, ++count);
  await action().finally(() => (onMessage = () => {}));
  return count;
}

const [one, three] = await Promise.all([1, 3].map((threads) => openEngine({ backend: "cpu", threads })));
const endless = { publicKey: publicKeyOf(5n), bits: 70 };
const mining = { message: [1n, 2n, 3n], target: 2n ** 50n };

test("threads is a count or auto, and 1 by default", async () => {
  const counts = [undefined, "auto"].map(
    async (threads) => (await openEngine({ backend: "cpu", threads })).info.threads,
  );
  assert.deepEqual([three.info.threads, ...(await Promise.all(counts))], [3, 1, availableParallelism()]);
  for (const threads of [0, 1.5, -1, "2", true]) {
    await assertFails(() => openEngine({ backend: "cpu", threads }), "invalid-input", /^threads /);
  }
});

test("workers' herds feed one ledger, though workers die", async () => {
  const keys = [0x2_3456_789an, 0x3_fedc_ba98n, 0x77_0000_0000n];
  const job = { publicKeys: keys.map(publicKeyOf), bits: 34 };
  let work;
  const solve = async () => {
    const results = await three.kangaroo.solveAll({ ...job, onCheckpoint: (file) => (work = file) });
    assert.deepEqual(
      results.map(({ key }) => key),
      [keys[0], keys[1], undefined],
    );
  };
  assert.ok((await withTasks(solve, (_, worker, count) => [5, 30].includes(count) && worker.terminate())) > 30);
  // The merge computes the points again.
  const { keys: known, confidences } = await one.kangaroo.merge([work]);
  assert.deepEqual(known, [keys[0], keys[1], null]);
  assert.ok(confidences[2] >= 0.999999);
});

test("a herd that workers walked resumes on one thread", async () => {
  const [stop, job] = [new AbortController(), { ...endless, distinguishedBits: 6 }];
  let work;
  const options = { signal: stop.signal, onCheckpoint: (file) => (work = file) };
  await assert.rejects(
    three.kangaroo.solve({ ...job, ...options, onProgress: ({ points }) => points > 999 && stop.abort() }),
  );
  const { operations, points } = one.kangaroo.inspect(work);
  assert.ok(points > 999 && points < operations / 50);
  const onProgress = (progress) => assert.fail(progress.points >= points ? "resumed" : "lost");
  await assert.rejects(one.kangaroo.solve({ ...job, resume: work, onProgress }), /resumed/);
});

test("vanity keys are genuine, and no worker sees anything near a private key", async () => {
  const sent = [];
  let keys;
  const search = async () => {
    keys = await three.vanity.searchMany({ prefix: "bc1qcat", count: 8 });
    keys.push(...(await three.vanity.searchAll({ prefix: ["bc1qa", "bc1qcats", "bc1qxyz"] })));
  };
  assert.ok((await withTasks(search, ({ task, shared = [] }) => sent.push(...task, ...shared))) > 0);
  assert.deepEqual(
    keys.slice(7).map(({ address }, at) => address.slice(4, [7, 5, 8, 7][at])),
    ["cat", "a", "cats", "xyz"],
  );
  for (const key of keys) assertGenuine(key, "p2wpkh");
  assert.equal(new Set(keys.map(({ privateKey }) => privateKey.slice(0, 32))).size, keys.length);
  const words = new Set(sent);
  for (const { privateKey } of keys) {
    const upper = Buffer.from(privateKey, "hex");
    assert.ok(!words.has(upper.readUInt32BE(4)) && !words.has(upper.readUInt32LE(4)));
  }
});

test("mining gives the lowest nonce, also when the worker that has it dies", async () => {
  const lowest = await one.tip5.mine(mining);
  const mine = async () => {
    assert.deepEqual(await three.tip5.mine(mining), lowest);
    assert.equal(await three.tip5.mine({ ...mining, count: lowest.nonce }), null);
  };
  let hasDied = false;
  await withTasks(mine, ({ task: [first, , count] }, worker) => {
    if (hasDied || first + count <= lowest.nonce) return;
    hasDied = true;
    worker.terminate();
  });
  assert.ok(hasDied);

  const digests = (count) => Array.from({ length: count }, (_, at) => [BigInt(at), 2n, 3n, 4n, 5n]);
  const [root, nonce] = digests(2);
  const block = {
    pow: { root, pathA: digests(29), pathB: digests(29), nonce },
    mastPaths: { pow: digests(3), header: digests(2), kernel: digests(1) },
    target: [0n, 0n, 0n, 0n, 2n ** 55n],
  };
  assert.ok(
    await withTasks(async () =>
      assert.deepEqual(await three.tip5.mineNeptune(block), await one.tip5.mineNeptune(block)),
    ),
  );
});

test("a CSIDH batch keeps its order", async () => {
  const keys = [0, 1, 2, 3].map((key) => one.csidh.primes.map((_, at) => (at % 12 === key ? (at % 5) - 2 : 0)));
  const curves = await one.csidh.publicKeys(keys);
  const batch = async () => {
    assert.deepEqual(await three.csidh.publicKeys(keys), curves);
    assert.deepEqual(await three.csidh.validate([curves[0], 1n, curves[1]]), [true, false, true]);
  };
  assert.ok((await withTasks(batch)) >= 7);
});

test("pause, load, abort and close reach every worker", async () => {
  const before = workers.size;
  const engine = await openEngine({ backend: "cpu", threads: 2 });
  const stop = new AbortController();
  const [search, mine] = [
    engine.kangaroo.solve(endless),
    engine.tip5.mine({ ...mining, target: 1n, signal: stop.signal }),
  ];
  const nextTask = (isWanted) =>
    new Promise((resolve) => (onMessage = (sent) => sent.task && isWanted(sent) && resolve()));
  const isMining = ({ task }) => task.length === 4;
  await nextTask((sent) => !isMining(sent));

  engine.pause();
  // Each job may have three tasks a worker under way, which still go out as the workers start or come free.
  for (let allowed = 12, late = 1; late > 0; allowed -= late) {
    late = await withTasks(() => sleep(400));
    assert.ok(late <= allowed, "tasks go out during the pause");
  }
  engine.setLoad(0.25);
  engine.resume();
  await nextTask(({ load }) => load === 0.25);

  stop.abort();
  await assert.rejects(mine, { name: "AbortError" });
  await withTasks(
    () => sleep(300),
    (sent) => assert.ok(!isMining(sent)),
  );

  assert.equal(workers.size, before + 2);
  engine.close();
  await assertFails(() => search, "closed", /closed/);
  while (workers.size > before) await sleep(10);
});

test("workers that keep dying fail the call, and the engine stays usable", async () => {
  const doomed = () =>
    assertFails(() => three.tip5.mine({ ...mining, target: 1n }), "device-lost", /workers keep failing/);
  await withTasks(doomed, (_, worker) => worker.terminate());
  assert.deepEqual(await three.tip5.mine(mining), await one.tip5.mine(mining));
});

test("the engine of fieldhop/worker has workers of its own", async () => {
  const engine = await openInWorker({ backend: "cpu", threads: 2 });
  assert.equal(engine.info.threads, 2);
  assert.deepEqual(await engine.tip5.mine(mining), await one.tip5.mine(mining));
  await engine.close();
});
