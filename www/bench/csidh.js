import { onNewEngine } from "./new-engine.js";

/** @typedef {import("./harness.js").Benchmark} Benchmark */
/** @typedef {import("./harness.js").Context} Context */
/** @typedef {import("./harness.js").Engine} Engine */

// A key pair from the test vectors of Cloudflare's CIRCL.
const KNOWN_PRIVATE = "c4d4dccbfedd1b103c123ff2ed11345dfced1514decbc40cdee12e450fdb35fdb5b33ffb2d";
const KNOWN_A =
  0x5127845df37679efb291aa44d84f1c59b0295fed0c9c32d499f6cdb960cd5a762e3543e05db3389531ba47303890e3739ad6069702d1f9d207f2c239ff52c5aan;
// The curve that is one isogeny of degree 3 from the base curve.
const ONE_STEP_A =
  0x53baa451f759835a01933c76bc58c0c203a9b6b02f7f086b30c3469a8452750aaeca8a4f7c26bff43876f4510f405f4d2a006635d89a42d327d9a2e8c00bf340n;

const knownKey = () => Uint8Array.from(KNOWN_PRIVATE.match(/../g) ?? [], (byte) => Number.parseInt(byte, 16));

/**
 * Times a call. `where` owns up if the engine took the CPU for it.
 * @template T
 * @param {AbortSignal} signal
 * @param {(options: import("fieldhop").CallOptions<import("fieldhop").CsidhProgress>) => Promise<T>} call
 */
async function timed(signal, call) {
  let where = "";
  const from = performance.now();
  const result = await call({ signal, onProgress: ({ backend }) => (where = backend === "cpu" ? ", on the CPU" : "") });
  return { result, seconds: (performance.now() - from) / 1000, where };
}

/**
 * Times the validation of curves of which every other one is ordinary.
 * @param {Engine} engine
 * @param {number} count
 * @param {AbortSignal} signal
 */
async function timeValidation({ csidh }, count, signal) {
  const [good, bad] = [await csidh.fromCoefficient(KNOWN_A), await csidh.fromCoefficient(KNOWN_A + 1n)];
  const curves = Array.from({ length: count }, (_, at) => (at % 2 ? bad : good));
  const validation = await timed(signal, (options) => csidh.validate(curves, options));
  if (!validation.result.every((valid, at) => valid === (at % 2 === 0))) throw new Error("A curve was misjudged.");
  return validation;
}

/**
 * Keys that take this device some seconds, with a known one every so often. A CPU gets a single isogeny each.
 * @param {Engine} engine
 * @param {Context} context
 */
async function makeKeys(engine, { software, signal }) {
  const { csidh } = engine;
  if (software) {
    const key = await csidh.fromExponents(csidh.primes.map((prime) => Number(prime === 3)));
    return { keys: [key, key], known: ONE_STEP_A, detail: "2 keys of one isogeny" };
  }
  const validations = 8192 / (await timeValidation(engine, 8192, signal)).seconds;
  const count = 2 ** Math.max(8, Math.min(16, Math.round(Math.log2(validations))));
  const keys = await csidh.generateKeys(count, { signal });
  for (let at = 0; at < count; at += 999) keys[at] = knownKey();
  return { keys, known: KNOWN_A, detail: `${count} random keys in [-5, 5]` };
}

/**
 * Actions a second on the CPU backend, on copies of the known key: enough for each of its threads to take some seconds.
 * @param {Engine} engine
 * @param {Context} context
 */
export async function csidhBatchRate({ csidh, info }, { signal }) {
  const keys = Array.from({ length: 8 * info.threads }, knownKey);
  await csidh.publicKeys(keys.slice(0, info.threads), { signal });
  const { result, seconds } = await timed(signal, (options) => csidh.publicKeys(keys, options));
  for (const key of result) if ((await csidh.toCoefficient(key)) !== KNOWN_A) throw new Error("A key is wrong.");
  return keys.length / seconds;
}

/**
 * Notes the longest time that a submission has the GPU, until `stop`. It is timed on the host, so it can only be too long.
 * @param {any} gpu
 */
async function watchSubmissions(gpu) {
  const device = await (await gpu.requestAdapter()).requestDevice();
  const queues = Object.getPrototypeOf(device.queue);
  device.destroy();
  const { submit } = queues;
  const watch = { longest: 0, stop: () => Object.assign(queues, { submit }) };
  let idleSince = 0;
  queues.submit = function (/** @type {unknown} */ commands) {
    submit.call(this, commands);
    const submitted = performance.now();
    const note = () => {
      watch.longest = Math.max(watch.longest, (performance.now() - Math.max(submitted, idleSince)) / 1000);
      idleSince = performance.now();
    };
    this.onSubmittedWorkDone().then(note, note);
  };
  return watch;
}

/**
 * Times a batch of public keys. A wrong product would leave a curve that is not supersingular, so all are validated.
 * @param {Engine} engine
 * @param {Context} context
 */
async function measureBatch(engine, context) {
  const [{ csidh }, { signal, software, gpu }] = [engine, context];
  await timeValidation(engine, software ? 2 : 1024, signal);
  const { keys, known, detail } = await makeKeys(engine, context);
  const watch = gpu && engine.info.backend === "webgpu" ? await watchSubmissions(gpu) : undefined;
  const action = await timed(signal, (options) => csidh.publicKeys(keys, options)).finally(watch?.stop);

  const validation = await timed(signal, (options) => csidh.validate(action.result, options));
  const planted = action.result.filter((_, at) => at % 999 === 0);
  const isKnown = (await Promise.all(planted.map((curve) => csidh.toCoefficient(curve)))).every((a) => a === known);
  if (!isKnown || validation.result.includes(false)) throw new Error("A public key is wrong.");
  return {
    actions: keys.length / action.seconds,
    validations: keys.length / validation.seconds,
    longest: watch?.longest ?? 0,
    detail: detail + action.where,
  };
}

/** @type {WeakMap<Context, ReturnType<typeof measureBatch>>} */
const batches = new WeakMap();

/**
 * One figure of the batch, which is run once for all of them.
 * @param {string} name
 * @param {string} unit
 * @param {"actions" | "validations" | "longest"} figure
 * @returns {Benchmark}
 */
function ofBatch(name, unit, figure) {
  return {
    name,
    unit,
    async run(engine, context) {
      const batch = batches.get(context) ?? measureBatch(engine, context);
      batches.set(context, batch);
      return { value: (await batch)[figure], detail: (await batch).detail };
    },
  };
}

/** @type {Benchmark[]} */
export const csidhBenchmarks = [
  {
    name: "csidh.compile",
    unit: "s",
    async run(_, { open, software, signal }) {
      const count = software ? 2 : 1024;
      const { seconds, where } = await onNewEngine({ open }, (engine) => timeValidation(engine, count, signal));
      return { value: seconds, detail: `the first call, with its self-test and a small batch${where}` };
    },
  },
  ofBatch("csidh.publicKeys", "actions/s", "actions"),
  ofBatch("csidh.validate", "keys/s", "validations"),
  { ...ofBatch("csidh.longest-submission", "s", "longest"), watchesGpu: true },
];
