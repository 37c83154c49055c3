// A GPU that goes wrong only after its kernels have passed their trials.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { assertFails } from "./engine.js";

/** `onRead` alters the words of all that is read back. With `isLazy`, a pass on vectors only clears its output. */
let planted = {};

/** For `watchedGpu`. */
export function fallible(device) {
  const { createBindGroup, createBuffer, createCommandEncoder } = device;
  const outputs = new WeakMap();
  device.createBindGroup = (descriptor) => {
    const group = createBindGroup.call(device, descriptor);
    outputs.set(group, descriptor.entries[5]?.resource.buffer);
    return group;
  };
  device.createCommandEncoder = (...descriptor) => {
    const encoder = createCommandEncoder.apply(device, descriptor);
    const setBindGroup = (_, group) => encoder.clearBuffer(outputs.get(group));
    const idle = { setPipeline() {}, setBindGroup, dispatchWorkgroups() {}, end() {} };
    return planted.isLazy ? Object.assign(encoder, { beginComputePass: () => idle }) : encoder;
  };
  device.createBuffer = (descriptor) => {
    const buffer = createBuffer.call(device, descriptor);
    const { getMappedRange } = buffer;
    buffer.getMappedRange = (...range) => {
      const bytes = getMappedRange.apply(buffer, range);
      planted.onRead?.(new Uint32Array(bytes));
      return bytes;
    };
    return buffer;
  };
}

export async function withFault(fault, call) {
  planted = fault;
  try {
    return await call();
  } finally {
    planted = {};
  }
}

export const FLIPPED = { onRead: (words) => words.set(words.map((word) => word ^ 1)) };
export const LAZY = { isLazy: true };

/** Samples take 1% of the time, so after an expensive one some calls may go without. */
export async function assertNoticed(call) {
  for (let tries = 0; tries < 500; tries++) {
    const error = await call().then(
      () => sleep(20),
      (thrown) => thrown,
    );
    if (error) return assertFails(() => Promise.reject(error), "self-test", /CPU does not confirm/);
  }
  assert.fail("the fault went unnoticed");
}

/** Each of `calls` must give `self-test` under each fault, and its first result again afterwards. */
export async function assertSampled(calls) {
  for (const [name, call] of Object.entries(calls)) {
    const right = await call();
    for (const fault of [FLIPPED, LAZY]) {
      await withFault(fault, () => assertNoticed(call)).catch((error) => assert.fail(`${name}: ${error.message}`));
    }
    assert.deepEqual(await call(), right, name);
  }
}
