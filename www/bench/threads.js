// What more cores give on the CPU backend: each job's own benchmark, on 1 thread, on 2 and on all.
import { csidhBatchRate } from "./csidh.js";
import { kangarooRates } from "./kangaroo-rate.js";
import { tip5Benchmarks } from "./tip5.js";
import { vanityBenchmarks } from "./vanity.js";

/** @typedef {import("./harness.js").Benchmark} Benchmark */

/**
 * @param {string} job
 * @param {Pick<Benchmark, "unit" | "run"> | undefined} benchmark
 * @returns {Benchmark}
 */
function scaling(job, benchmark) {
  if (!benchmark) throw new Error(`${job} has no benchmark.`);
  return {
    name: `threads.${job}`,
    unit: benchmark.unit,
    full: true,
    async run(_, context) {
      /** @type {Map<number, number>} */
      const rates = new Map();
      for (const threads of /** @type {const} */ ([1, 2, "auto"])) {
        const engine = await context.open({ backend: "cpu", adapter: undefined, threads });
        try {
          if (rates.has(engine.info.threads)) continue;
          const measured = await benchmark.run(engine, { ...context, software: true });
          rates.set(engine.info.threads, typeof measured === "number" ? measured : measured.value);
        } finally {
          await engine.close();
        }
      }
      const one = rates.get(1) ?? Number.NaN;
      const gains = [...rates].slice(1).map(([threads, rate]) => `${(rate / one).toFixed(2)} × on ${threads}`);
      return { value: one, detail: `on 1 thread; ${gains.join(", ")}` };
    },
  };
}

/** @param {string} wanted */
const named = (wanted) =>
  [...kangarooRates, ...vanityBenchmarks, ...tip5Benchmarks].find(({ name }) => name === wanted);

export const threadBenchmarks = [
  scaling("kangaroo", named("kangaroo.steps")),
  scaling("vanity", named("vanity.p2pkh")),
  scaling("mining", named("tip5.mine")),
  scaling("csidh", { unit: "actions/s", run: csidhBatchRate }),
];
