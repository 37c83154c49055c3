// Engines for the tests of the JavaScript API, which run in Node against pkg/.
import assert from "node:assert/strict";
import { after } from "node:test";
import { FieldhopError, open } from "../../pkg/index.js";
import { dawnGpu } from "../../scripts/lib/dawn.js";

/** Every way that a job can run. Loop over it: `for (const [name, options] of Object.entries(BACKENDS))`. */
export const BACKENDS = {
  "float limbs": { backend: "webgpu", limbs: "float" },
  "integer limbs": { backend: "webgpu", limbs: "integer" },
  cpu: { backend: "cpu" },
};

// Dawn polls a busy GPU through setImmediate, which would take a whole core from SwiftShader.
globalThis.setImmediate = (callback, ...args) => setTimeout(callback, 1, ...args);

const engines = [];
after(() => {
  for (const engine of engines) engine.close();
});

/** Opens an engine that is closed after the file's tests. It is on WebGPU unless told otherwise, or it rejects. */
export async function openEngine(options = {}) {
  const backend = options.backend ?? "webgpu";
  const engine = await open({ backend, gpu: backend === "cpu" ? undefined : await dawnGpu(), ...options });
  engines.push(engine);
  return engine;
}

/** Asserts that `call` throws, or rejects with, a FieldhopError with this code and a message that matches. */
export async function assertFails(call, code, message) {
  await assert.rejects(
    async () => call(),
    (error) => {
      assert.ok(error instanceof FieldhopError, `not a FieldhopError: ${error}`);
      assert.equal(error.code, code, error.message);
      assert.match(error.message, message);
      return true;
    },
  );
}

/** A `gpu` option that hands each device to `onDevice`, to keep or to alter, before the engine gets it. */
export async function watchedGpu(onDevice) {
  const gpu = await dawnGpu();
  const requestAdapter = async (options) => {
    const adapter = await gpu.requestAdapter(options);
    const request = adapter.requestDevice.bind(adapter);
    const requestDevice = async (descriptor) => {
      const device = await request(descriptor);
      onDevice(device);
      return device;
    };
    return Object.assign(adapter, { requestDevice });
  };
  return { requestAdapter };
}

/** Like `watchedGpu`, with an adapter that the engine takes for real hardware. */
export async function disguisedGpu(onDevice) {
  const { requestAdapter } = await watchedGpu(onDevice);
  const info = { vendor: "", architecture: "", device: "", description: "Card", isFallbackAdapter: false };
  const disguise = async (options) => Object.defineProperty(await requestAdapter(options), "info", { value: info });
  return { requestAdapter: disguise };
}

/** Makes a device claim that a binding holds 64 KiB, so that short vectors lie in several. */
export function withSmallBindings(device) {
  const { limits } = device;
  const get = (_, name) => (name === "maxStorageBufferBindingSize" ? 2 ** 16 : limits[name]);
  Object.defineProperty(device, "limits", { value: new Proxy({}, { get }) });
}
