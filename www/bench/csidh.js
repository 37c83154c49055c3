/** @typedef {import("./harness.js").Benchmark} Benchmark */
/** @typedef {import("./harness.js").Context} Context */
/** @typedef {import("fieldhop").Engine} Engine */

// A key pair from the test vectors of Cloudflare's CIRCL.
const KNOWN_PRIVATE = "c4d4dccbfedd1b103c123ff2ed11345dfced1514decbc40cdee12e450fdb35fdb5b33ffb2d";
const KNOWN_A =
  0x5127845df37679efb291aa44d84f1c59b0295fed0c9c32d499f6cdb960cd5a762e3543e05db3389531ba47303890e3739ad6069702d1f9d207f2c239ff52c5aan;
// The curve that is one isogeny of degree 3 from the base curve.
const ONE_STEP_A =
  0x53baa451f759835a01933c76bc58c0c203a9b6b02f7f086b30c3469a8452750aaeca8a4f7c26bff43876f4510f405f4d2a006635d89a42d327d9a2e8c00bf340n;

/**
 * Validates curves of which every other one is ordinary, and gives the seconds that it took.
 * @param {Engine} engine
 * @param {number} count
 * @param {AbortSignal} signal
 */
async function timeValidation({ csidh }, count, signal) {
  const curves = Array.from({ length: count }, (_, at) => (at % 2 ? KNOWN_A + BigInt(at) : KNOWN_A));
  const from = performance.now();
  const verdicts = await csidh.validate(curves, { signal });
  if (!verdicts.every((valid, at) => valid === (at % 2 === 0))) throw new Error("A curve was misjudged.");
  return (performance.now() - from) / 1000;
}

/**
 * Keys that take this device some seconds, with a known one every so often. A CPU gets a single isogeny each.
 * @param {Engine} engine
 * @param {Context} context
 */
async function makeKeys(engine, { software, signal }) {
  const { csidh } = engine;
  if (software) {
    const key = csidh.fromExponents(csidh.primes.map((prime) => Number(prime === 3)));
    return { keys: [key, key], known: ONE_STEP_A, detail: "2 keys of one isogeny" };
  }
  const validations = 8192 / (await timeValidation(engine, 8192, signal));
  const count = 2 ** Math.max(8, Math.min(16, Math.round(Math.log2(validations))));
  const keys = await csidh.generateKeys(count, { signal });
  const known = Uint8Array.from(KNOWN_PRIVATE.match(/../g) ?? [], (byte) => Number.parseInt(byte, 16));
  for (let at = 0; at < count; at += 999) keys[at] = known;
  return { keys, known: KNOWN_A, detail: `${count} random keys in [-5, 5]` };
}

/**
 * Runs `work`, and gives the longest time that one of its submissions had the GPU.
 * @param {any} gpu
 * @param {() => Promise<unknown>} work
 */
async function longestSubmission(gpu, work) {
  const device = await (await gpu.requestAdapter()).requestDevice();
  const queues = Object.getPrototypeOf(device.queue);
  device.destroy();
  const { submit } = queues;
  let [longest, idleSince] = [0, 0];
  queues.submit = function (/** @type {unknown} */ commands) {
    submit.call(this, commands);
    const submitted = performance.now();
    this.onSubmittedWorkDone().then(() => {
      longest = Math.max(longest, performance.now() - Math.max(submitted, idleSince));
      idleSince = performance.now();
    });
  };
  await work().finally(() => {
    queues.submit = submit;
  });
  return longest / 1000;
}

/**
 * Times a batch of public keys. A wrong product would leave a curve that is not supersingular, so all are validated.
 * @param {Engine} engine
 * @param {Context} context
 */
async function measureBatch(engine, context) {
  const [{ csidh }, { signal, gpu }] = [engine, context];
  await timeValidation(engine, context.software ? 2 : 512, signal);
  const { keys, known, detail } = await makeKeys(engine, context);
  let [curves, seconds] = [/** @type {Uint8Array[]} */ ([]), 0];
  const act = async () => {
    const from = performance.now();
    curves = await csidh.publicKeys(keys, { signal });
    seconds = (performance.now() - from) / 1000;
  };
  const longest = engine.info.backend === "cpu" ? await act().then(() => 0) : await longestSubmission(gpu, act);

  const from = performance.now();
  const verdicts = await csidh.validate(curves, { signal });
  const validations = keys.length / ((performance.now() - from) / 1000);
  const isKnown = curves.every((curve, at) => at % 999 !== 0 || csidh.toCoefficient(curve) === known);
  if (!isKnown || verdicts.includes(false)) throw new Error("A public key is wrong.");
  return { actions: keys.length / seconds, validations, longest, detail };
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
      const engine = await open();
      const value = await timeValidation(engine, software ? 2 : 512, signal).finally(() => engine.close());
      return { value, detail: "the first call: compiling, the self-test and a small batch" };
    },
  },
  ofBatch("csidh.publicKeys", "actions/s", "actions"),
  ofBatch("csidh.validate", "keys/s", "validations"),
  ofBatch("csidh.longest-submission", "s", "longest"),
];
