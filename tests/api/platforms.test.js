// WebGPU as other browsers and compilers give it, imitated on Dawn.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { dawnGpu } from "../../scripts/lib/dawn.js";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";

const P = 2n ** 256n - 2n ** 32n - 977n;
const DEFAULT = { limits: "default" };
const square = async (engine, options) => (await engine.field("secp256k1").mul([P - 3n], [P - 3n], options))[0];

test("an adapter that does not know the newest limits gives a device", async () => {
  const NEW = /In(Vertex|Fragment)Stage|PlusVertexBuffers|Immediate/;
  const gpu = await dawnGpu();
  const requestAdapter = async (options) => {
    const adapter = await gpu.requestAdapter(options);
    const [request, limits] = [adapter.requestDevice.bind(adapter), {}];
    for (const name in adapter.limits) if (!NEW.test(name)) limits[name] = adapter.limits[name];
    adapter.requestDevice = async (wish) => {
      const unknown = Object.keys(wish.requiredLimits).find((name) => !(name in limits));
      if (unknown) throw new DOMException(`Limit '${unknown}' is not recognized`, "OperationError");
      return request(wish);
    };
    return Object.defineProperty(adapter, "limits", { value: limits });
  };
  assert.equal(await square(await openEngine({ gpu: { requestAdapter } })), 9n);
});

/**
 * For each of the timed runs of an estimate, whether the device's clock was asked. Only they read 16 bytes.
 * `spoil` alters the device.
 */
async function stampsOfEstimate(spoil, options) {
  const runs = [];
  const gpu = await watchedGpu((device) => {
    spoil(device);
    const create = device.createCommandEncoder.bind(device);
    device.createCommandEncoder = () => {
      const encoder = create();
      const [begin, copy] = [encoder.beginComputePass.bind(encoder), encoder.copyBufferToBuffer.bind(encoder)];
      let isStamped = false;
      encoder.beginComputePass = (...descriptor) => {
        isStamped = descriptor[0]?.timestampWrites !== undefined;
        return begin(...descriptor);
      };
      encoder.copyBufferToBuffer = (...copied) => {
        if (copied[4] === 16) runs.push(isStamped);
        copy(...copied);
      };
      return encoder;
    };
  });
  const { rate } = await (await openEngine({ gpu, limits: "adapter", ...options })).kangaroo.estimate({ bits: 60 });
  assert.ok(rate > 0 && Number.isFinite(rate), `a rate of ${rate}`);
  return runs.map(Number).join("");
}

test("kernels are timed on the device's clock, and on the host's where that one is missing or wrong", async () => {
  assert.match(await stampsOfEstimate(() => {}), /^1+$/);
  assert.match(await stampsOfEstimate((device) => assert.ok(!device.features.has("timestamp-query")), DEFAULT), /^0+$/);

  const refuse = (device) => {
    const create = device.createQuerySet.bind(device);
    device.createQuerySet = (descriptor) => create({ ...descriptor, count: 2 ** 20 });
  };
  assert.match(await stampsOfEstimate(refuse), /^10+$/);

  const stop = (device) => {
    const create = device.createCommandEncoder.bind(device);
    device.createCommandEncoder = () => Object.assign(create(), { resolveQuerySet() {} });
  };
  assert.match(await stampsOfEstimate(stop), /^1+0+$/);
});

test("a slow compiler works in the background, and only the call that waits for it says so", async () => {
  let [delay, finish] = [];
  const slowDown = (device) => {
    const compile = device.createComputePipelineAsync.bind(device);
    device.createComputePipeline = () => assert.fail("a pipeline was compiled synchronously");
    device.createComputePipelineAsync = async (descriptor) => {
      await delay;
      return compile(descriptor);
    };
  };
  const engine = await openEngine({ gpu: await watchedGpu(slowDown) });
  await square(engine);

  delay = new Promise((resolve) => (finish = resolve));
  const [waiting, other] = [[], []];
  const sum = engine.field("secp256k1").add([1n], [2n], { onCompiling: (news) => waiting.push(news) });
  while (waiting.length === 0) await sleep(10);
  assert.equal(await square(engine, { onCompiling: (news) => other.push(news) }), 9n);
  assert.deepEqual([waiting, other], [[true], []]);
  finish();
  assert.deepEqual([await sum, waiting], [[3n], [true, false]]);
});

/** Writes each `fma(sum, 2^-s, magic)` of generated code as the magic number plus each of the sum's products, scaled. */
function distribute(code) {
  return code.replace(/fn [^{]+\{\n {4}let t0[\s\S]+?\n\}/g, (body) => {
    const products = (name) => {
      const value = body.match(new RegExp(`let ${name} = (.+);`))[1];
      const [, a, b, rest] = value.match(/^fma\((.+), (.+), (t\d+)\)$/) ?? [];
      return rest ? [...products(rest), `${a} * ${b}`] : [value];
    };
    return body.replace(/fma\((t\d+), (0x1p-\d+f), ([\d.]+)\)/g, (_, sum, scale, magic) =>
      products(sum).reduce((total, product) => `fma(${product}, ${scale}, ${total})`, magic),
    );
  });
}

test("a compiler that distributes the rounding of a sum is given no float limbs", async () => {
  const compiled = [];
  const gpu = await watchedGpu((device) => {
    const create = device.createShaderModule.bind(device);
    device.createShaderModule = ({ code }) => {
      compiled.push(code);
      return create({ code: distribute(code) });
    };
  });
  const pinned = await openEngine({ gpu, limbs: "float" });
  await assertFails(() => square(pinned), "self-test", /rearranges sums/);
  await assertFails(() => pinned.tip5.mine({ message: [1n], target: 2n ** 60n }), "self-test", /rearranges sums/);

  assert.equal(await square(await openEngine({ gpu })), 9n);
  assert.match(compiled.at(-1), /integer limbs/);
});
