/** @typedef {import("./harness.js").Engine} Engine */
/** @typedef {import("./harness.js").Context} Context */

const P = 2n ** 64n - 2n ** 32n + 1n;

/** By height, the roots over `elements`, from the `cpu` backend. */
const ROOTS = {
  14: "435c67429ce4a7478aa030d0c722fa2e1c73c08de5201336da84260120b33de6745a5c446cc9af3a",
  22: "dea62b62023258a154b990c2e7f9af3a3fabc8843318bb964e5658748c15832804abf310c7431d0f",
};

/**
 * Canonical elements that look random.
 * @param {number} count
 */
function elements(count) {
  const words = new Uint32Array(2 * count);
  for (let at = 0, state = 1; at < words.length; at++) {
    state = Math.imul(state, 0x2c9277b5) + 1;
    words[at] = state === -1 ? 0 : state;
  }
  return new BigUint64Array(words.buffer);
}

/**
 * @param {ArrayLike<bigint>} found
 * @param {ArrayLike<bigint> | undefined} expected
 */
function check(found, expected) {
  if (String(found) !== String(expected)) throw new Error("The result is wrong.");
}

/**
 * The guesses a second of one whole search that finds nothing, which is sized by shorter ones. First it has to find a
 * known hit.
 * @param {(options: { bound: bigint, count: number }) => Promise<bigint | undefined>} search Gives the lowest nonce
 *   whose tested element is below `bound`.
 * @param {bigint} known The lowest nonce for a bound of 2^56.
 * @param {Context} context
 */
async function guessRate(search, known, { full }) {
  check([(await search({ bound: 2n ** 56n, count: 2 ** 16 })) ?? -1n], [known]);
  const wanted = full ? 5 : 1;
  for (let count = 2 ** 8; ; ) {
    const start = performance.now();
    if ((await search({ bound: 1n, count })) !== undefined) throw new Error("The search found an unlikely hit.");
    const seconds = (performance.now() - start) / 1000;
    if (seconds > 0.7 * wanted) return count / seconds;
    count = Math.ceil(count * (seconds < 0.05 ? 8 : wanted / seconds));
  }
}

/** The engines that have had a long search. */
const raced = new WeakSet();

/**
 * An engine's first long search times both limb layouts. This gets that over with.
 * @param {Engine} engine
 * @param {Context} context
 */
async function race(engine, { software, signal }) {
  if (software || raced.has(engine)) return;
  raced.add(engine);
  const stop = new AbortController();
  let reports = 0;
  const options = {
    signal: AbortSignal.any([signal, stop.signal]),
    onProgress: () => ++reports === 25 && stop.abort(),
  };
  await engine.tip5.mine({ message: [1n], target: 1n, ...options }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
}

/**
 * @param {string} name
 * @param {number} length The message is 1, 2, … up to this.
 * @param {bigint} known
 * @returns {import("./harness.js").Benchmark}
 */
function mine(name, length, known) {
  const message = Array.from({ length }, (_, at) => BigInt(at + 1));
  return {
    name,
    unit: "nonces/s",
    async run(engine, context) {
      await race(engine, context);
      const { signal } = context;
      return guessRate(
        async ({ bound, count }) => (await engine.tip5.mine({ message, target: bound, count, signal }))?.nonce,
        known,
        context,
      );
    },
  };
}

/**
 * @param {string} name
 * @param {"nonce" | "root"} vary
 * @param {bigint} known
 * @returns {import("./harness.js").Benchmark}
 */
function neptune(name, vary, known) {
  return {
    name,
    unit: "guesses/s",
    async run(engine, context) {
      await race(engine, context);
      const all = elements(330);
      const digest = (/** @type {number} */ index) => all.subarray(5 * index, 5 * index + 5);
      const list = (/** @type {number} */ from, /** @type {number} */ length) =>
        Array.from({ length }, (_, index) => digest(from + index));
      const pow = { root: digest(0), nonce: digest(1), pathA: list(2, 29), pathB: list(31, 29) };
      const mastPaths = { pow: list(60, 3), header: list(63, 2), kernel: list(65, 1) };
      const options = { pow, mastPaths, vary, signal: context.signal };
      return guessRate(
        async ({ bound, count }) => {
          const target = [P - 1n, P - 1n, P - 1n, P - 1n, bound - 1n];
          return (await engine.tip5.mineNeptune({ ...options, target, count }))?.nonce;
        },
        known,
        context,
      );
    },
  };
}

/**
 * @param {string} name
 * @param {boolean} isResident
 * @returns {import("./harness.js").Benchmark}
 */
function merkleRoot(name, isResident) {
  return {
    name,
    unit: "s",
    async run(engine, { software, signal, time }) {
      const height = software ? 14 : 22;
      const packed = elements(5 << height);
      const field = await engine.field("goldilocks");
      const resident = isResident ? await field.upload(new Uint8Array(packed.buffer)) : undefined;
      const value = await time(async () => {
        const root = await engine.tip5.merkleRoot(resident ?? packed, { signal });
        if ((await engine.tip5.toHex(root)) !== ROOTS[height]) throw new Error("The root is wrong.");
      }).finally(() => resident?.dispose());
      return { value, detail: `2^${height} ${isResident ? "resident leaves" : "packed leaves, upload included"}` };
    },
  };
}

/** @type {import("./harness.js").Benchmark[]} */
export const tip5Benchmarks = [
  mine("tip5.mine", 3, 615n),
  mine("tip5.mine (1,003 elements)", 1003, 276n),
  neptune("tip5.mineNeptune", "nonce", 146n),
  neptune("tip5.mineNeptune (root)", "root", 193n),
  merkleRoot("tip5.merkleRoot", false),
  merkleRoot("tip5.merkleRoot (resident)", true),
  {
    name: "tip5.hashVarlen",
    unit: "hashes/s",
    async run(engine, { software, signal, time }) {
      const count = software ? 2 ** 12 : 2 ** 19;
      const batch = { elements: elements(19 * count), lengths: 19 };
      // A search recomputes its hit on the CPU, which gives the last message's digest by another way.
      const message = batch.elements.subarray(-19, -1);
      const last = await engine.tip5.mine({ message, firstNonce: batch.elements.at(-1), target: P, signal });
      const hash = async () => check((await engine.tip5.hashVarlen(batch, { signal })).subarray(-5), last?.digest);
      return { value: count / (await time(hash)), detail: "19 packed elements each, transfers included" };
    },
  },
];
