// One engine under several jobs, and what it holds on to.
import assert from "node:assert/strict";
import { test } from "node:test";
import { globals } from "webgpu";
import { assertFails, openEngine } from "../support/engine.js";
import { wasmExports } from "../support/instance.js";

const G = "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798";

/** Calls `listener` with each call's receiver and result, until the test ends. */
function watch(t, className, method, listener) {
  const { prototype } = globals[className];
  const original = prototype[method];
  prototype[method] = function (...args) {
    const result = original.apply(this, args);
    listener(this, result);
    return result;
  };
  t.after(() => {
    prototype[method] = original;
  });
}

/** The GPU buffers that have been made and not destroyed. */
function liveBuffers(t) {
  const live = new Set();
  watch(t, "GPUDevice", "createBuffer", (_, buffer) => live.add(buffer));
  watch(t, "GPUBuffer", "destroy", (buffer) => live.delete(buffer));
  return live;
}

/** Long jobs that have no chance of ending by themselves. */
const ENDLESS = {
  kangaroo: (engine, options) => engine.kangaroo.solve({ publicKey: G, bits: 90, ...options }),
  vanity: (engine, options) => engine.vanity.search({ prefix: "bc1qqqqqqqqqq", ...options }),
  tip5: (engine, options) => engine.tip5.mine({ message: [1n], target: 1n, ...options }),
};

/** Starts an endless job. `reports(n)` waits for its next n reports of work done, and gives the last. */
function begin(job, engine, signal) {
  let listener = () => {};
  const ended = job(engine, { signal, onProgress: (progress) => progress.operations > 0 && listener(progress) });
  const reports = (count) => {
    const enough = new Promise((resolve) => {
      listener = (progress) => --count === 0 && resolve(progress);
    });
    return Promise.race([enough, ended]);
  };
  return { ended, reports };
}

test("open() compiles no kernel, and a job compiles its own once", async (t) => {
  let shaders = 0;
  watch(t, "GPUDevice", "createShaderModule", () => shaders++);
  const engine = await openEngine();
  assert.equal(shaders, 0);
  const multiply = () => engine.field("goldilocks").mul([2n], [3n]);
  await multiply();
  const compiled = shaders;
  assert.ok(compiled > 0);
  await multiply();
  assert.equal(shaders, compiled);
});

test("two like jobs get like shares of the GPU, and a short one gets through beside them", async () => {
  const engine = await openEngine();
  const stop = new AbortController();
  const jobs = [0, 1].map(() => begin(ENDLESS.tip5, engine, stop.signal));
  const operations = (count) => Promise.all(jobs.map(async (job) => (await job.reports(count)).operations));
  const before = await operations(5);
  const [first, second] = (await operations(20)).map((total, index) => total - before[index]);
  assert.ok(Math.max(first, second) < 3 * Math.min(first, second), `${first} against ${second}`);

  assert.deepEqual(await engine.field("goldilocks").mul([2n], [3n]), [6n]);
  stop.abort();
  await Promise.all(jobs.map(({ ended }) => assert.rejects(ended, { name: "AbortError" })));
});

for (const backend of ["webgpu", "cpu"]) {
  test(`unlike jobs all advance together, and close() ends them and frees the GPU: ${backend}`, async (t) => {
    const live = liveBuffers(t);
    const devices = new Set();
    watch(t, "GPUDevice", "createBuffer", (device) => devices.add(device));
    const engine = await openEngine({ backend });
    const jobs = Object.values(ENDLESS).map((job) => begin(job, engine));
    await Promise.all(jobs.map((job) => job.reports(1)));
    await Promise.all(jobs.map((job) => job.reports(3)));
    assert.equal(live.size > 0, backend === "webgpu");

    engine.close();
    await Promise.all(jobs.map(({ ended }) => assertFails(() => ended, "closed", /closed/)));
    await assertFails(() => engine.tip5.hash10([]), "closed", /closed/);
    for (const device of devices) assert.equal((await device.lost).reason, "destroyed");
  });
}

test("a thousand calls, good, bad and aborted, leak no memory", async (t) => {
  const live = liveBuffers(t);
  const engine = await openEngine();
  const wasm = wasmExports();
  const field = engine.field("goldilocks");
  const values = Array.from({ length: 64 }, (_, index) => BigInt(index + 1));
  const calls = [
    () => field.mul(values, values),
    () => engine.tip5.hashVarlen([values]),
    () => engine.stark.ntt(values),
    () => engine.kangaroo.solve({ publicKey: G, start: 1n, end: 0xfffn }),
    () => assert.rejects(field.inv([...values, 0n])),
    () => assert.rejects(engine.kangaroo.solve({ publicKey: "02", bits: 40 })),
    () => assert.rejects(ENDLESS.tip5(engine, { signal: AbortSignal.abort() })),
    async () => (await field.upload(values)).dispose(),
  ];
  const handles = Object.values(wasm).filter((item) => item instanceof WebAssembly.Table);
  async function heldAfter(count) {
    for (let call = 0; call < count; call++) await calls[call % calls.length]();
    return { buffers: live.size, bytes: wasm.memory.buffer.byteLength, handles: handles.map(({ length }) => length) };
  }
  // Enough rounds to fill the caches: a pipeline keeps its latest 64 bind groups.
  const warm = await heldAfter(70 * calls.length);
  assert.deepEqual(await heldAfter(1000), warm);
});
