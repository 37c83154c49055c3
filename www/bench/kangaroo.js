// The kangaroo's time and steps to an answer.
import { checked, randomJob } from "./kangaroo-keys.js";
import { publicKeyOf } from "./secp256k1.js";

/** @typedef {import("./harness.js").Engine} Engine */
/** @typedef {import("fieldhop").KangarooSearchOptions} SearchOptions */

/** The published keys of solved Bitcoin puzzles. */
const PUZZLES = { 70: 0x349b84b6431a6c4ef1n, 75: 0x4c5ce114686a1336e07n };

/**
 * The mean steps and seconds of whole calls on random keys, each with its standard error.
 * @param {Engine} engine
 * @param {number} bits
 * @param {number} count
 * @param {SearchOptions} options
 */
async function solveRandom(engine, bits, count, options) {
  const [steps, seconds] = [new Mean(), new Mean()];
  for (const { key, ...job } of Array.from({ length: count }, () => randomJob(bits))) {
    const from = performance.now();
    steps.add(checked(await engine.kangaroo.solve({ ...job, ...options }), key).operations);
    seconds.add((performance.now() - from) / 1000);
  }
  return { steps, seconds };
}

class Mean {
  count = 0;
  sum = 0;
  squares = 0;

  /** @param {number} value */
  add(value) {
    this.count++;
    this.sum += value;
    this.squares += value ** 2;
  }

  get value() {
    return this.sum / this.count;
  }

  /** For a mean of seconds. */
  describe() {
    return `± ${(1000 * this.error).toPrecision(2)} ms, mean of ${this.count}`;
  }

  get error() {
    return Math.sqrt((this.squares / this.count - this.value ** 2) / (this.count - 1));
  }
}

/**
 * The seconds from `open()` to a key. It is with nothing cached only as the first benchmark of a new process.
 * @param {number} bits
 * @param {import("./harness.js").Context} context
 */
async function firstKey(bits, { open, signal, firstOpen }) {
  const job = randomJob(bits);
  const asked = performance.now();
  const engine = await open();
  const from = Math.min(asked, performance.now() - 1000 * firstOpen);
  const result = await engine.kangaroo.solve({ ...job, signal }).finally(() => engine.close());
  const detail = `from open() to a ${bits}-bit key, K = ${(checked(result, job.key).operations / 2 ** (bits / 2)).toFixed(2)}`;
  return { value: (performance.now() - from) / 1000, detail };
}

/**
 * A table that has served its first search, which reads and checks it.
 * @param {Engine} engine
 * @param {import("./harness.js").Context} context
 */
async function usedTable(engine, { software, signal }) {
  const bits = software ? 30 : 48;
  const table = await engine.kangaroo.makeTable({ bits, signal });
  const first = (await solveRandom(engine, bits, 1, { signal, table })).seconds.value;
  const about = `${bits} bits, a table of ${(table.length / 1e6).toFixed(1)} MB whose first use took ${first.toFixed(2)} s`;
  return { bits, table, about };
}

/** @type {import("./harness.js").Benchmark[]} */
export const kangarooCalls = [
  { name: "kangaroo.cold-start", unit: "s", full: true, run: (_, on) => firstKey(on.software ? 34 : 60, on) },
  { name: "kangaroo.first-key", unit: "s", run: (_, on) => firstKey(on.software ? 30 : 40, { ...on, firstOpen: 0 }) },
  ...[48, 56, 64].map((wide) => ({
    name: `kangaroo.whole-call-${wide}`,
    softwareName: `kangaroo.whole-call-${wide / 2 + 2}`,
    unit: "s",
    full: true,
    /** @type {import("./harness.js").Benchmark["run"]} */
    async run(engine, { software, signal }) {
      const bits = software ? wide / 2 + 2 : wide;
      // The first call may have to compile a kernel.
      await solveRandom(engine, 26, 1, { signal });
      const { seconds, steps } = await solveRandom(engine, bits, wide < 64 ? 100 : 40, { signal });
      return {
        value: seconds.value,
        detail: `${seconds.describe()}, K = ${(steps.value / 2 ** (bits / 2)).toFixed(2)}`,
      };
    },
  })),
  {
    name: "kangaroo.k",
    unit: "",
    full: true,
    async run(engine, { software, signal }) {
      const [bits, count] = software ? [32, 300] : [40, 2000];
      const { steps } = await solveRandom(engine, bits, count, { signal });
      const root = 2 ** (bits / 2);
      return {
        value: steps.value / root,
        detail: `± ${(steps.error / root).toFixed(3)}, ${count} keys at ${bits} bits`,
      };
    },
  },
  ...Object.entries(PUZZLES).map(([bits, key]) => ({
    name: `kangaroo.puzzle-${bits}`,
    unit: "s",
    full: true,
    /** @type {import("./harness.js").Benchmark["run"]} */
    async run(engine, { software, signal }) {
      if (software) throw new Error("This needs a real GPU.");
      const result = await engine.kangaroo.solve({ publicKey: publicKeyOf(key), bits: Number(bits), signal });
      const { seconds, operations } = checked(result, key);
      return { value: seconds, detail: `K = ${(operations / 2 ** ((Number(bits) - 1) / 2)).toFixed(2)}` };
    },
  })),
  {
    name: "kangaroo.many-keys",
    unit: "",
    full: true,
    async run(engine, { software, signal }) {
      const bits = software ? 32 : 44;
      const jobs = Array.from({ length: 64 }, () => randomJob(bits));
      const publicKeys = jobs.map((job) => job.publicKey);
      const results = await engine.kangaroo.solveAll({ publicKeys, bits: bits + 1, signal });
      const together = jobs.reduce((sum, job, at) => sum + checked(results[at], job.key).operations, 0);
      const apart = 64 * (await solveRandom(engine, bits, 64, { signal })).steps.value;
      return { value: together / apart, detail: `of the steps of 64 separate searches at ${bits} bits` };
    },
  },
  {
    name: "kangaroo.table-one-key",
    unit: "s",
    full: true,
    async run(engine, context) {
      const { bits, table, about } = await usedTable(engine, context);
      const { seconds, steps } = await solveRandom(engine, bits, 100, { signal: context.signal, table });
      const share = `${(steps.value / 2 ** (bits / 2)).toFixed(3)} × √width steps`;
      return { value: seconds.value, detail: `${seconds.describe()}, ${share}; ${about}` };
    },
  },
  {
    name: "kangaroo.table-1000-keys",
    unit: "s",
    full: true,
    async run(engine, context) {
      const [{ bits, table, about }, seconds] = [await usedTable(engine, context), new Mean()];
      while (seconds.count < 5) {
        const jobs = Array.from({ length: 1000 }, () => randomJob(bits));
        const [publicKeys, from] = [jobs.map((job) => job.publicKey), performance.now()];
        const results = await engine.kangaroo.solveAll({ publicKeys, bits: bits + 1, table, signal: context.signal });
        seconds.add((performance.now() - from) / 1000);
        for (const [at, job] of jobs.entries()) checked(results[at], job.key);
      }
      return { value: seconds.value, detail: `${seconds.describe()}; ${about}` };
    },
  },
];
