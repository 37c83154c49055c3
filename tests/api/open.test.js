// How `open()` chooses its backend and finds its module.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { serve } from "../../scripts/lib/serve.js";
import { assertFails, disguisedGpu, openEngine } from "../support/engine.js";

/** A real device behind an adapter of this `info`, and a count of the requests. */
async function gpuWith(info) {
  const counts = { adapters: 0, devices: 0 };
  const inner = await disguisedGpu(() => counts.devices++);
  const requestAdapter = async (options) => {
    counts.adapters++;
    const adapter = await inner.requestAdapter(options);
    Object.assign(adapter.info, info);
    return adapter;
  };
  return { gpu: { requestAdapter }, counts };
}

test("auto takes a real GPU, with one request", async () => {
  const { gpu, counts } = await gpuWith({});
  const { info } = await openEngine({ backend: "auto", gpu });
  assert.deepEqual(info, { backend: "webgpu", adapter: "Card", software: false, threads: 1 });
  assert.deepEqual(counts, { adapters: 1, devices: 1 });
});

for (const info of [{ isFallbackAdapter: true }, { description: "llvmpipe (LLVM 19)" }]) {
  test(`auto prefers the CPU to an adapter with ${JSON.stringify(info)}, which "webgpu" takes`, async () => {
    const { gpu, counts } = await gpuWith(info);
    const auto = await openEngine({ backend: "auto", gpu });
    assert.equal(auto.info.backend, "cpu");
    assert.match(auto.info.reason, /only imitates a GPU/);
    assert.equal(counts.devices, 0);
    const { backend, software, reason } = (await openEngine({ backend: "webgpu", gpu })).info;
    assert.deepEqual([backend, software, reason], ["webgpu", true, undefined]);
  });
}

test("the CPU backend always has a reason", async () => {
  assert.match((await openEngine({ backend: "cpu" })).info.reason, /asked for/);
  const info = { vendor: "", architecture: "", description: "Card" };
  const { gpu: real } = await gpuWith(info);
  const requestDevice = () => Promise.reject(new Error("Busy."));
  for (const [requestAdapter, reason] of [
    [async () => null, /no adapter/],
    [() => Promise.reject(new Error("Blocked.")), /no adapter/],
    [async () => Object.assign(await real.requestAdapter(), { requestDevice }), /no device/],
  ]) {
    assert.match((await openEngine({ backend: "auto", gpu: { requestAdapter } })).info.reason, reason);
    await assertFails(() => openEngine({ gpu: { requestAdapter } }), "no-webgpu", reason);
  }
});

const url = new URL("../../pkg/fieldhop_bg.wasm", import.meta.url);

test("wasm may be a URL, a path, bytes or a module", async (t) => {
  const site = await serve(fileURLToPath(new URL(".", url)), "/");
  t.after(site.close);
  const bytes = readFileSync(url);
  const module = await WebAssembly.compile(bytes);
  for (const wasm of [url, fileURLToPath(url), `${site.url}fieldhop_bg.wasm`, bytes, module]) {
    const engine = await openEngine({ backend: "cpu", wasm });
    assert.deepEqual(await engine.field("goldilocks").mul([2n], [3n]), [6n]);
  }
  await assertFails(() => openEngine({ backend: "cpu", wasm: `${site.url}none.wasm` }), "invalid-input", /^wasm .*404/);
});

test("any other wasm is refused", async () => {
  const empty = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
  for (const wasm of [empty, new Uint8Array(8), new URL("none.wasm", url), 5, {}]) {
    await assertFails(() => openEngine({ backend: "cpu", wasm }), "invalid-input", /^wasm .*Give this entry's/s);
  }
});
