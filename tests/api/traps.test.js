// The module traps for real. Node's runner fails a test on an uncaught exception.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";
import { wasmExports } from "../support/instance.js";

const endless = (engine, options) => engine.vanity.search({ prefix: "bc1qqqqqqqqqq", ...options });

/** `trap` ends the instance under two engines that have calls pending, and gives its own call. */
async function assertRecovers(code, message, trap, options = { backend: "cpu" }) {
  const [engine, other] = [await openEngine(options), await openEngine({ backend: "cpu" })];
  const vector = await other.field("goldilocks").upload([1n]);
  const pending = [endless(other), other.tip5.mine({ message: [], target: 1n })];
  await Promise.all(
    [() => trap(engine), ...pending.map((call) => () => call)].map((call) => assertFails(call, code, message)),
  );

  assert.throws(() => engine.vanity.createKey(), { code: "closed" });
  await assert.rejects(vector.toArray(), { code: "closed" });
  vector.dispose();
  engine.close();
  const fresh = await openEngine({ backend: "cpu" });
  assert.deepEqual(await fresh.field("goldilocks").mul([2n], [3n]), [6n]);
  await assertFails(() => fresh.field("goldilocks").neg(vector), "invalid-input", /^a /);
}

/** The module panics when a new object refuses a property. This makes the next with `name` do so. */
function refuseOnce(name) {
  const set = () => {
    delete Object.prototype[name];
    throw new Error("Refused.");
  };
  Object.defineProperty(Object.prototype, name, { set, configurable: true });
}

test("memory runs out in a plain call", async () => {
  await assertRecovers("limit", /out of memory/, (engine) => {
    const { memory } = wasmExports();
    memory.grow(2 ** 16 - memory.buffer.byteLength / 2 ** 16);
    engine.vanity.estimate({ prefix: "1".repeat(2 ** 27) });
  });
});

test("a plain call panics", async () => {
  await assertRecovers("closed", /internal error.*panicked/s, (engine) => {
    refuseOnce("difficulties");
    engine.vanity.estimate({ prefix: "1A" });
  });
});

test("a long call panics after it has waited", async () => {
  await assertRecovers("closed", /internal error.*panicked/s, (engine) =>
    endless(engine, { onProgress: () => refuseOnce("probability") }),
  );
});

test("a callback's own call panics", async () => {
  await assertRecovers("closed", /internal error.*panicked/s, (engine) => {
    const onProgress = () => {
      refuseOnce("difficulties");
      engine.vanity.estimate({ prefix: "1A" });
    };
    return endless(engine, { onProgress });
  });
});

test("WebGPU throws through the module, whose device is then freed", async () => {
  let device;
  const gpu = await watchedGpu((made) => {
    device = made;
  });
  const trap = (engine) => {
    device.createCommandEncoder = () => {
      throw new TypeError("No encoder.");
    };
    return engine.field("goldilocks").mul([2n], [3n]);
  };
  await assertRecovers("closed", /No encoder/, trap, { gpu });
  assert.equal((await device.lost).reason, "destroyed");
});
