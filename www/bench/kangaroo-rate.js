// The kangaroo's steps a second, in long searches.
import { checked, randomJob } from "./kangaroo-keys.js";
import { onNewEngine } from "./new-engine.js";

/** @typedef {import("./harness.js").Engine} Engine */
/** @typedef {import("fieldhop").KangarooSearchOptions} SearchOptions */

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
  return { rate: slope(reports), plan, reports, last };
}

/**
 * The steps a second, by least squares. A busy host reports a batch late, which would skew a rate from two reports.
 * @param {import("fieldhop").KangarooProgress[]} reports
 */
function slope(reports) {
  const middle = reports.reduce((sum, { seconds }) => sum + seconds, 0) / reports.length;
  const moment = (/** @type {"operations" | "seconds"} */ of) =>
    reports.reduce((sum, report) => sum + (report.seconds - middle) * report[of], 0);
  return moment("operations") / moment("seconds");
}

/** @param {number} bytes */
const mebibytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`;

/**
 * The rate of the slowest of some new engines, each of which measures the device for itself.
 * @param {import("./harness.js").Context} context
 */
async function slowestEngine({ open, software, signal }) {
  const runs = [];
  while (runs.length < (software ? 2 : 20)) {
    runs.push(await onNewEngine({ open }, (engine) => sustain(engine, 76, software ? 1 : 2, { signal })));
  }
  runs.sort((a, b) => a.rate - b.rate);
  const [slowest, median, quickest] = [runs[0], runs[runs.length >> 1], runs.at(-1)];
  if (!slowest || !median || !quickest) throw new Error("No engine has run.");
  const [middle, most] = [median, quickest].map(({ rate }) => (rate / slowest.rate).toFixed(3));
  const others = `the median is ${middle} times that (${circumstances(median)}), and the quickest ${most}`;
  return {
    value: slowest.rate,
    detail: `the slowest of ${runs.length} at 76 bits (${circumstances(slowest)}); ${others}`,
  };
}

/**
 * What tells a bad measurement, which shows in the herd or the forecast, from a host that left the GPU without work.
 * @param {Awaited<ReturnType<typeof sustain>>} run
 */
function circumstances({ rate, plan, reports }) {
  const gap = Math.max(...reports.map(({ seconds }, at) => seconds - (reports[at - 1]?.seconds ?? seconds)));
  const forecast = `${(rate / plan.rate).toFixed(2)} of its forecast`;
  return `${plan.herd} walkers, ${forecast}, up to ${Math.round(1000 * gap)} ms between reports`;
}

/** @type {import("./harness.js").Benchmark[]} */
export const kangarooRates = [
  {
    name: "kangaroo.steps",
    unit: "steps/s",
    async run(engine, { full, software, signal }) {
      const { rate, plan } = await sustain(engine, 76, full && !software ? 10 : 2, { signal });
      const memory = `${mebibytes(plan.hostBytes)} host, ${mebibytes(plan.gpuBytes)} GPU`;
      return { value: rate, detail: `76 bits, ${plan.herd} walkers, 1 in 2^${plan.distinguishedBits}, ${memory}` };
    },
  },
  { name: "kangaroo.engines-idle", unit: "steps/s", full: true, run: (_, context) => slowestEngine(context) },
  {
    name: "kangaroo.engines-busy",
    unit: "steps/s",
    full: true,
    async run(_, context) {
      // Another engine keeps every core busy, and also shares the calling thread.
      const rival = await context.open({ backend: "cpu", adapter: undefined, threads: "auto" });
      const search = rival.kangaroo.solve(randomJob(120));
      const ended = search.then(() => Promise.reject(new Error("The search on the CPU has ended.")));
      return Promise.race([slowestEngine(context), ended]).finally(() => rival.close());
    },
  },
  {
    name: "kangaroo.saving",
    unit: "%",
    full: true,
    async run(_, { open, software, signal }) {
      // An engine that has walked for 15 s races its kernels, which would spoil the second timing.
      /** @param {SearchOptions} options */
      const walk = (options) =>
        onNewEngine({ open }, (engine) => sustain(engine, 80, software ? 2 : 13, { ...options, signal }));
      const [plain, saving] = [await walk({}), await walk({ onSave() {}, onCheckpoint() {} })];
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
