// `fieldhop/worker` in Node. The package's tests run it in a browser.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import { poseidonHash } from "@scure/starknet";
import { open } from "../../pkg/worker.js";
import { dawnGpu } from "../../scripts/lib/dawn.js";
import { root } from "../../scripts/lib/shell.js";
import { assertFails, openEngine } from "../support/engine.js";
import { node, temporaryFolder } from "../support/project.js";

const P = 2n ** 64n - 2n ** 32n + 1n;
const PUBLIC_KEY = "0209c58240e50e3ba3f833c82655e8725c037a2294e14cf5d73a5df8d56159de69";
const ENDLESS_MINING = { message: [1n], target: 0n };
const ENDLESS_SEARCH = { publicKey: PUBLIC_KEY, bits: 100, herd: 256 };
const inPackage = (file) => pathToFileURL(join(root, "pkg", file));

const engines = [];
after(() => Promise.all(engines.map((engine) => engine.close())));

async function openWorker(options) {
  const engine = await open({ backend: "cpu", ...options });
  engines.push(engine);
  return engine;
}

/** An engine whose worker runs `source` first, which can reach the classes of an engine through `local`. */
function openAltered(source) {
  const workerUrl = join(temporaryFolder(), "worker.mjs");
  writeFileSync(
    workerUrl,
    `import { parentPort } from "node:worker_threads";
     import { open } from "${inPackage("index.js")}";
     const local = await open({ backend: "cpu" });
     ${source}
     await import("${inPackage("worker/engine-worker.js")}");`,
  );
  return openWorker({ workerUrl });
}

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

async function collectUntil(isDone) {
  for (let tries = 0; tries < 100 && !(await isDone()); tries++) await sleep(10).then(() => collect());
}

const is = (expected) => (error) => error === expected;
const engine = await openWorker();
const f = await engine.field("goldilocks");

test("it has every member of the engine, and each property reads the same", async () => {
  const direct = await openEngine({ backend: "cpu" });
  function compare(remote, local, path) {
    for (const name of [...Object.keys(local), ...Object.getOwnPropertyNames(Object.getPrototypeOf(local))]) {
      const [value, place] = [local[name], `${path}.${name}`];
      if (name === "constructor") continue;
      if (typeof value === "function") assert.equal(typeof remote[name], "function", place);
      else if ([Object, Array, String, BigInt, Number].includes(value.constructor))
        assert.deepEqual(remote[name], value);
      else compare(remote[name], value, place);
    }
  }
  compare(engine, direct, "engine");
  compare(f, direct.field("goldilocks"), "field");
  assert.equal(f.modulus, P);
  assert.equal(engine.csidh.primes.length, 74);
});

test("a field can be used before it has come, and reads its arguments as they are at the call", async () => {
  const a = [2n, 3n];
  const product = engine.field("goldilocks").mul(a, [5n, 7n]);
  a.fill(0n);
  assert.deepEqual(await product, [10n, 21n]);
  assert.equal(await engine.field("goldilocks").modulus, P);
  await assertFails(() => engine.field("none").upload([1n]).toArray(), "invalid-input", /^name /);
  assert.deepEqual(await engine.stark.poseidon([[1n, 2n]]), [poseidonHash(1n, 2n)]);
  const range = engine.kangaroo.range({ bits: 8 });
  assert.ok(range instanceof Promise);
  assert.equal((await range).count, 128n);
});

test("bad arguments get the engine's own errors, whether or not they can be copied", async () => {
  const direct = await openEngine({ backend: "cpu" });
  const detached = new Uint8Array(8);
  structuredClone(detached, { transfer: [detached.buffer] });
  const { signal } = new AbortController();
  const calls = [
    (on) => on.field("goldilocks").neg([1n, P]),
    (on) => on.field("goldilocks").neg([1n, Symbol()]),
    (on) => on.field("goldilocks").neg(() => {}),
    (on) => on.field("goldilocks").neg(Promise.resolve([1n])),
    (on) => on.field("goldilocks").neg(new DataView(new ArrayBuffer(8))),
    (on) => on.field("goldilocks").neg(new Array(2 ** 31)),
    (on) => on.field("goldilocks").neg(detached),
    (on) => on.csidh.generateKeys(1, { bounds: 1 }),
    (on) => on.csidh.generateKeys(1, { signl: signal, onProgress() {} }),
    (on) => on.stark.ntt([1n, 2n], { inverse: new WeakMap() }),
    (on) => on.stark.ntt([1n, 2n], { signal: "stop", onProgress() {} }),
    (on) => on.vanity.search({ prefix: "0xa", onresult() {} }),
    (on) => on.stark.ntt([1n, 2n], { invers: true }),
    (on) => on.kangaroo.solve({ publicKey: PUBLIC_KEY, bits: 32, onCheckPoint() {} }),
    (on) => on.setLoad(2),
  ];
  for (const call of calls) {
    const errorOn = (on) =>
      (async () => call(on))().then(
        () => assert.fail(`${call} was accepted`),
        (error) => error,
      );
    const [found, expected] = [await errorOn(engine), await errorOn(direct)];
    assert.equal(found.name, "FieldhopError", `${call}: ${found}`);
    assert.equal(found.constructor, expected.constructor);
    assert.deepEqual([found.code, found.argument, found.message], [expected.code, expected.argument, expected.message]);
  }
});

test("options may be instances of a class or proxies, and may hold the caller's own things", async () => {
  class Search {
    #prefix = "0xa";
    get prefix() {
      return this.#prefix;
    }
    describe() {}
  }
  assert.match((await engine.vanity.search(new Search())).address, /^0xa/i);

  const own = { aborted: AbortSignal.abort(), later: Promise.resolve(), tag: Symbol(), table: new WeakMap(), run() {} };
  own.self = own;
  Object.defineProperty(own, "broken", { enumerable: true, get: assert.fail });
  assert.deepEqual(await f.inv(new Proxy([0n, 1n], {}), new Proxy(Object.assign(own, { orZero: true }), {})), [0n, 1n]);
});

test("an abort rejects with its own reason, after the last checkpoint, and leaves no listener", async () => {
  const [controller, reason] = [new AbortController(), { mine: true }];
  const { signal } = controller;
  let work;
  let others;
  function onProgress({ operations }) {
    if (operations === 0 || others) return;
    const calls = Array.from({ length: 12 }, () => engine.tip5.mine({ ...ENDLESS_MINING, signal }));
    others = Promise.all(calls.map((call) => assert.rejects(call, is(reason))));
    assert.equal(getEventListeners(signal, "abort").length, 1);
    controller.abort(reason);
  }
  const onCheckpoint = (file) => (work = file);
  await assert.rejects(engine.kangaroo.solve({ ...ENDLESS_SEARCH, signal, onProgress, onCheckpoint }), is(reason));
  await others;
  assert.ok((await engine.kangaroo.inspect(work)).operations > 0);
  await assert.rejects(f.neg([1n], { signal }), is(reason));

  const unused = new AbortController().signal;
  await f.neg([1n], { signal: unused });
  await assert.rejects(f.neg([P], { signal: unused }));
  assert.deepEqual([...getEventListeners(signal, "abort"), ...getEventListeners(unused, "abort")], []);
});

test("a callback that throws or rejects stops its call, even as the call's last act", async () => {
  const thrown = new Error("mine");
  const throwing = () => {
    throw thrown;
  };
  for (const fail of [throwing, () => sleep(20).then(throwing)]) {
    let work;
    const onCheckpoint = (file) => (work = file);
    await assert.rejects(engine.kangaroo.solve({ ...ENDLESS_SEARCH, onProgress: fail, onCheckpoint }), is(thrown));
    assert.ok(work instanceof Uint8Array);
    await assert.rejects(engine.vanity.search({ prefix: "0xa", onResult: fail }), is(thrown));
  }
});

test("pause holds a job until resume", async () => {
  const controller = new AbortController();
  let [reports, onReport] = [0, () => {}];
  const next = () => new Promise((resolve) => (onReport = resolve));
  const job = engine.tip5.mine({ ...ENDLESS_MINING, signal: controller.signal, onProgress: () => onReport(++reports) });
  await next();
  await engine.pause();
  // A report may be under way.
  await sleep(200);
  const held = reports;
  await sleep(400);
  assert.equal(reports, held);
  await Promise.all([next(), engine.resume()]);
  controller.abort();
  await assert.rejects(job, { name: "AbortError" });
});

test("close gives running calls their last checkpoint, rejects them, and ends the worker", async (t) => {
  const terminate = t.mock.method(Worker.prototype, "terminate");
  const closing = await openWorker();
  const vector = await closing.field("goldilocks").upload([1n]);
  let [work, closed] = [];
  const search = closing.kangaroo.solve({
    ...ENDLESS_SEARCH,
    onProgress({ operations }) {
      if (operations > 0) closed ??= closing.pause().then(closing.close);
    },
    onCheckpoint: (file) => (work = file),
  });
  await assertFails(() => search, "closed", /closed/);
  assert.ok((await engine.kangaroo.inspect(work)).operations > 0);
  await closed;
  assert.equal(terminate.mock.calls[0].this.threadId, -1);
  await assertFails(() => vector.toArray(), "closed", /closed/);
  await vector.dispose();
  await closing.close();
});

test("a worker that dies or does not load settles every call", async () => {
  for (const death of ["process.exit(3)", 'throw new Error("broken")']) {
    const dying = await openAltered(`Object.getPrototypeOf(local).resume = () => void setTimeout(() => { ${death} });`);
    const calls = [dying.tip5.mine(ENDLESS_MINING), dying.resume().then(() => dying.tip5.mine(ENDLESS_MINING))];
    await Promise.all(calls.map((call) => assertFails(() => call, "closed", /status 3|broken/)));
    await assertFails(() => dying.pause(), "closed", /worker has ended/);
  }
  await assertFails(() => open({ workerUrl: join(temporaryFolder(), "none.js") }), "closed", /none\.js/);
});

test("open passes its options on, but for gpu", async () => {
  await assertFails(() => open({ backend: "abacus" }), "invalid-input", /^backend /);
  await assertFails(() => open({ gpu: {} }), "invalid-input", /^gpu cannot cross/);
  const url = inPackage("fieldhop_bg.wasm");
  for (const wasm of [url, readFileSync(url), await WebAssembly.compile(readFileSync(url))]) {
    assert.deepEqual(await (await openWorker({ wasm })).field("goldilocks").neg([1n]), [P - 1n]);
  }
  await assert.rejects(open({ wasm: new Uint8Array(8) }));
});

test("resident vectors stay on the worker's GPU, and belong to one engine", async () => {
  // This offers SwiftShader to the whole process.
  await dawnGpu();
  const onGpu = await openWorker({ backend: "webgpu", limbs: "integer" });
  assert.equal(onGpu.info.backend, "webgpu");
  const field = await onGpu.field("goldilocks");
  const x = await field.upload([2n, 3n]);
  const y = await field.mul(x, x);
  assert.deepEqual([y.length, y.field, await y.toArray()], [2, "goldilocks", [4n, 9n]]);
  await assertFails(() => f.add([1n, 1n], y), "invalid-input", /^b is another engine's/);
  y[Symbol.dispose]();
  await assertFails(() => field.neg(y), "invalid-input", /disposed/);
});

test("a resident tree stays in the worker too, and is opened there", async () => {
  const direct = await openEngine({ backend: "cpu" });
  const leaves = await f.powers(3n, 20);
  const tree = await engine.tip5.merkleTree(leaves);
  const expected = await direct.tip5.merkleTree(BigUint64Array.from(await leaves.toArray()));
  assert.deepEqual(await engine.tip5.merkleProof(tree, [2]), direct.tip5.merkleProof(expected, [2]));
  await tree.nodes.dispose();
  await assertFails(() => engine.tip5.merklePath(tree, 2), "invalid-input", /^tree was disposed of/);
});

test("a vector that is collected is freed, unless one of its methods is still held", async () => {
  const counting = await openAltered(
    `const vectors = Object.getPrototypeOf(await local.field("goldilocks").upload([]));
     const [{ dispose }, freed] = [vectors, []];
     vectors.dispose = function () { freed.push(this.length); dispose.call(this); };
     Object.getPrototypeOf(local).freed = () => freed;`,
  );
  const upload = (values) => counting.field("goldilocks").upload(values);
  const toArray = await upload([1n]).then((vector) => vector.toArray);
  await upload([1n, 2n]).then(() => {});
  await collectUntil(async () => (await counting.freed()).length > 0);
  assert.deepEqual(await counting.freed(), [2]);
  assert.deepEqual(await toArray(), [1n]);
});

test("the worker of an engine that is collected ends, but not before its calls have", async (t) => {
  const terminate = t.mock.method(Worker.prototype, "terminate");
  const controller = new AbortController();
  const { signal } = controller;
  const job = open({ backend: "cpu" }).then(({ tip5 }) => tip5.mine({ ...ENDLESS_MINING, signal, onProgress }));
  let reports = 0;
  function onProgress() {
    collect();
    if (++reports === 3) controller.abort();
  }
  await assert.rejects(job, { name: "AbortError" });
  await collectUntil(() => terminate.mock.callCount() > 0);
  assert.ok(terminate.mock.callCount() > 0);
});

test("results are transferred, the caller's buffers stay, and a view takes only its own bytes", async (t) => {
  const watching = await openAltered(
    `const [post, moved] = [parentPort.postMessage.bind(parentPort), []];
     parentPort.postMessage = (message, transfer) => {
       moved.push(...transfer.map((buffer) => buffer.byteLength));
       post(message, transfer);
     };
     Object.getPrototypeOf(local).moved = () => moved;`,
  );
  const field = await watching.field("goldilocks");
  const post = t.mock.method(Worker.prototype, "postMessage");
  const whole = Buffer.alloc(2 ** 22, 1);
  for (const input of [whole.subarray(8, 24), new Uint8Array(2 ** 16).fill(1)]) {
    const result = await field.add(input, 0n);
    assert.deepEqual(result, new Uint8Array(input));
    assert.ok(input.length > 0);
  }
  assert.equal(post.mock.calls.find((call) => call.arguments[0].args).arguments[0].args[0].buffer.byteLength, 16);
  assert.deepEqual(await watching.moved(), [2 ** 16]);
});

test("a long list of keys crosses whole, both ways, and one that is flawed is refused by its index", async () => {
  const keys = await engine.csidh.generateKeys(500);
  assert.equal(new Set(keys.map(String)).size, 500);
  assert.ok(keys.every((key) => key.length === 37 && key.buffer.byteLength === 37));
  const echoing = await openAltered("Object.getPrototypeOf(local).echo = (list) => list.map(String);");
  assert.deepEqual(await echoing.echo(keys), keys.map(String));
  delete keys[499];
  await assertFails(() => engine.csidh.publicKeys(keys), "invalid-input", /^privateKeys\[499\] /);
});

test("Node exits by itself, with the engine closed or not", async () => {
  const script = `
    const { open } = await import("${inPackage("worker.js")}");
    const [closed, left] = await Promise.all([open({ backend: "cpu" }), open({ backend: "cpu" })]);
    await closed.close();
    console.log(String(await left.field("goldilocks").mul([6n], 7n)));`;
  assert.equal(await node(root, "--input-type=module", "--eval", script), "42");
});

test("a field of any prime, its expressions and an extension work through the worker", async () => {
  const engine = await openWorker();
  const f = await engine.field({ modulus: P });
  const doubled = await f.map("a*k - b", { a: await f.upload([1n, 2n, 3n]), k: 3n, b: [1n, 2n, 3n] });
  assert.deepEqual(await f.extension().sum(doubled), [2n, 4n, 6n]);
  assert.equal(await f.rootOfUnity(2), P - 1n);
});
