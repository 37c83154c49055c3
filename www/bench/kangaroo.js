// The kangaroo's benchmarks. Every key that they find is compared with the one that they started from.
import { publicKeyOf, randomBelow } from "./secp256k1.js";

/** @typedef {import("./harness.js").Engine} Engine */
/** @typedef {import("./harness.js").Context} Context */
/** @typedef {import("fieldhop").KangarooSearchOptions} SearchOptions */

/** The published keys of solved Bitcoin puzzles. */
const PUZZLES = { 70: 0x349b84b6431a6c4ef1n, 75: 0x4c5ce114686a1336e07n };

/**
 * A random key in a range of 2^bits candidates.
 * @param {number} bits
 */
function randomJob(bits) {
  const start = 1n << BigInt(bits);
  const key = start + randomBelow(bits);
  return { key, start, end: 2n * start - 1n, publicKey: publicKeyOf(key) };
}

/**
 * @param {import("fieldhop").SolveResult | undefined} result
 * @param {bigint} key
 */
function checked(result, key) {
  if (!result?.found || result.key !== key) throw new Error(`The search missed the key ${key.toString(16)}.`);
  return result;
}

/**
 * The mean steps and seconds of whole calls on random keys, and the standard error of the steps.
 * @param {Engine} engine
 * @param {number} bits
 * @param {number} count
 * @param {SearchOptions} options
 */
async function solveRandom(engine, bits, count, options) {
  let [steps, squares, seconds] = [0, 0, 0];
  for (const job of Array.from({ length: count }, () => randomJob(bits))) {
    const from = performance.now();
    const { operations } = checked(await engine.kangaroo.solve({ ...job, ...options }), job.key);
    seconds += (performance.now() - from) / 1000 / count;
    steps += operations / count;
    squares += operations ** 2 / count;
  }
  return { steps, seconds, error: Math.sqrt((squares - steps ** 2) / count) };
}

/**
 * Searches for `seconds`, and gives the progress once it is up to speed. The search itself has the CPU compute a
 * point of the GPU's again every 20 ms; here the number of points must also fit the number of steps.
 * @param {Engine} engine
 * @param {number} bits
 * @param {number} seconds
 * @param {SearchOptions & { signal: AbortSignal }} options
 */
async function sustain(engine, bits, seconds, options) {
  const job = randomJob(bits);
  const plan = await engine.kangaroo.estimate({ ...job, ...options });
  const stop = new AbortController();
  /** @type {import("fieldhop").KangarooProgress[]} */
  const reports = [];
  /** @type {number | undefined} */
  let began;
  /** @param {import("fieldhop").KangarooProgress} progress */
  const onProgress = (progress) => {
    began ??= progress.seconds;
    if (progress.seconds >= began + 0.5) reports.push(progress);
    if (progress.seconds >= began + 0.5 + seconds) stop.abort();
  };
  const signal = AbortSignal.any([stop.signal, options.signal]);
  await engine.kangaroo.solve({ ...job, ...options, signal, onProgress }).then(
    (result) => checked(result, job.key),
    (error) => {
      if (!stop.signal.aborted) throw error;
    },
  );
  const [first, last] = [reports[0], reports.at(-1)];
  // A key that is found early leaves too little to time.
  if (!first || !last || last.seconds - first.seconds < 0.6 * seconds) return sustain(engine, bits, seconds, options);
  const next = reports[Math.min(10, reports.length - 1)] ?? last;
  const [points, due] = [
    next.points - first.points,
    (next.operations - first.operations) / 2 ** plan.distinguishedBits,
  ];
  if (Math.abs(points - due) > 0.15 * due + 30) {
    throw new Error(`The search stored ${points} points where about ${Math.round(due)} were due.`);
  }
  return { rate: (last.operations - first.operations) / (last.seconds - first.seconds), plan, reports, last };
}

/** @param {number} bytes */
const mebibytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`;

/** @type {import("./harness.js").Benchmark[]} */
export const kangaroo = [
  {
    name: "kangaroo.first-key",
    unit: "s",
    async run(_, { open, software, signal }) {
      const job = randomJob(software ? 30 : 40);
      const from = performance.now();
      const engine = await open();
      checked(await engine.kangaroo.solve({ ...job, signal }).finally(() => engine.close()), job.key);
      return { value: (performance.now() - from) / 1000, detail: `from open() to a ${software ? 30 : 40}-bit key` };
    },
  },
  {
    name: "kangaroo.steps",
    unit: "steps/s",
    async run(engine, { full, software, signal }) {
      const { rate, plan } = await sustain(engine, 76, full && !software ? 10 : 2, { signal });
      const memory = `${mebibytes(plan.hostBytes)} host, ${mebibytes(plan.gpuBytes)} GPU`;
      return { value: rate, detail: `76 bits, ${plan.herd} walkers, 1 in 2^${plan.distinguishedBits}, ${memory}` };
    },
  },
  {
    name: "kangaroo.whole-call",
    unit: "s",
    full: true,
    async run(engine, { software, signal }) {
      const bits = software ? 32 : 64;
      const { seconds, steps } = await solveRandom(engine, bits, 10, { signal });
      return { value: seconds, detail: `mean of 10 at ${bits} bits, K = ${(steps / 2 ** (bits / 2)).toFixed(2)}` };
    },
  },
  {
    name: "kangaroo.k",
    unit: "",
    full: true,
    async run(engine, { software, signal }) {
      const [bits, count] = software ? [32, 300] : [40, 2000];
      const { steps, error } = await solveRandom(engine, bits, count, { signal });
      const root = 2 ** (bits / 2);
      return { value: steps / root, detail: `± ${(error / root).toFixed(3)}, ${count} keys at ${bits} bits` };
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
      const apart = 64 * (await solveRandom(engine, bits, 64, { signal })).steps;
      return { value: together / apart, detail: `of the steps of 64 separate searches at ${bits} bits` };
    },
  },
  {
    name: "kangaroo.table",
    unit: "",
    full: true,
    async run(engine, { software, signal }) {
      const bits = software ? 30 : 48;
      const table = await engine.kangaroo.makeTable({ bits, signal });
      const helped = await solveRandom(engine, bits, 20, { signal, table });
      const plain = await solveRandom(engine, bits, 20, { signal });
      const size = `${(table.length / 1e6).toFixed(1)} MB`;
      return {
        value: plain.steps / helped.steps,
        detail: `times fewer steps at ${bits} bits, with a table of ${size}`,
      };
    },
  },
  {
    name: "kangaroo.saving",
    unit: "%",
    full: true,
    async run(engine, { software, signal }) {
      const seconds = software ? 2 : 20;
      const plain = await sustain(engine, 80, seconds, { signal });
      const saving = await sustain(engine, 80, seconds, { signal, onSave() {}, onCheckpoint() {} });
      return { value: (100 * saving.rate) / plain.rate, detail: "of the rate is left with onSave and onCheckpoint" };
    },
  },
  {
    name: "kangaroo.endurance",
    unit: "steps/s",
    full: true,
    async run(engine, { software, signal }) {
      const seconds = software ? 10 : 300;
      // Wide enough not to end, and with as many points as at 80 bits, so that the table fills and is thinned.
      const options = { signal, distinguishedBits: 16, onSave() {} };
      const { rate, reports, last } = await sustain(engine, 90, seconds, options);
      const marks = reports.filter((_, at) => at % Math.floor(reports.length / 10) === 0);
      const rates = marks.slice(1).map((mark, at) => {
        const before = marks[at] ?? mark;
        return (mark.operations - before.operations) / (mark.seconds - before.seconds) / rate;
      });
      const spread = `${Math.min(...rates).toFixed(3)} to ${Math.max(...rates).toFixed(3)}`;
      return {
        value: rate,
        detail: `${seconds} s, tenths at ${spread} of that, ${mebibytes(last.hostBytes)} of points`,
      };
    },
  },
];
