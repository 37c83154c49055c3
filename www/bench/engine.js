// How soon an engine has tested itself, and how well it shares its thread and keeps to its load.
// Run them with `--backend cpu` too.
import { publicKeyOf } from "./secp256k1.js";

/** @typedef {import("./harness.js").Engine} Engine */

/** @param {number} seconds */
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** @type {((engine: Engine, options: import("fieldhop").CallOptions) => Promise<unknown>)[]} */
const ENDLESS = [
  (engine, options) => engine.tip5.mine({ message: [1n], target: 1n, ...options }),
  (engine, options) => engine.vanity.search({ prefix: "bc1qqqqqqqqqq", ...options }),
  (engine, options) => engine.kangaroo.solve({ publicKey: publicKeyOf(1n), bits: 90, memory: 2 ** 22, ...options }),
];

/**
 * Runs `count` searches without an end, of the first `jobs` kinds, for `seconds` once each has reported. Gives the
 * operations of that time, in which the engine has `load`.
 * @param {Engine} engine
 * @param {{ count: number, jobs: number, seconds: number, load?: number, signal: AbortSignal }} options
 */
async function crowd(engine, { count, jobs, seconds, load = 1, signal }) {
  const stop = new AbortController();
  const done = Array(count).fill(0);
  const total = () => done.reduce((sum, operations) => sum + operations, 0);
  const calls = done.map((_, at) =>
    ENDLESS[at % jobs]?.(engine, {
      signal: AbortSignal.any([signal, stop.signal]),
      onProgress: ({ operations }) => {
        done[at] = operations;
      },
    }),
  );
  const watch = async () => {
    while (done.includes(0) && !stop.signal.aborted) await sleep(0.05);
    await sleep(seconds / 2);
    await engine.setLoad(load);
    await sleep(seconds / 4);
    const before = total();
    await sleep(seconds);
    return total() - before;
  };
  const ended = Promise.race(calls).then(() => Promise.reject(new Error("A search without an end has ended.")));
  return Promise.race([watch(), ended]).finally(() => {
    stop.abort();
    return Promise.allSettled([engine.setLoad(1), ...calls]);
  });
}

/** @type {import("./harness.js").Benchmark[]} */
export const engineBenchmarks = [
  {
    name: "engine.self-test",
    unit: "s",
    full: true,
    async run(_, { open, signal }) {
      const [engine, from] = [await open(), performance.now()];
      const results = await engine.selfTest({ signal }).finally(() => engine.close());
      const waits = results.map(({ name, seconds }) => `${name} ${seconds.toFixed(1)}`).join(", ");
      return { value: (performance.now() - from) / 1000, detail: `on a new engine, waiting for ${waits}` };
    },
  },
  {
    name: "engine.longest-hold",
    unit: "s",
    full: true,
    async run(engine, { signal }) {
      // On a GPU, each kangaroo would spend minutes on measuring it among the others.
      const jobs = engine.info.backend === "cpu" ? 3 : 2;
      // Node's WebGPU compiles on the thread, so that comes first.
      await crowd(engine, { count: 3, jobs, seconds: 0, signal });
      let [last, longest] = [performance.now(), 0];
      const timer = setInterval(() => {
        longest = Math.max(longest, performance.now() - last);
        last = performance.now();
      }, 1);
      await crowd(engine, { count: 99, jobs, seconds: 3, signal }).finally(() => clearInterval(timer));
      return { value: longest / 1000, detail: "between two timers, while 99 searches start and run" };
    },
  },
  {
    name: "engine.load",
    unit: "",
    full: true,
    async run(engine, { signal }) {
      const full = await crowd(engine, { count: 20, jobs: 1, seconds: 5, signal });
      const slowed = await crowd(engine, { count: 20, jobs: 1, seconds: 20, load: 0.05, signal });
      return { value: slowed / 4 / full, detail: "of the full rate of 20 searches, at a load of 0.05" };
    },
  },
];
