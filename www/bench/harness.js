// Runs benchmarks, for `npm run bench`, the command and the page's device panel alike.
import { benchmarks } from "./index.js";

/**
 * The page's engine is in a worker, so a benchmark awaits every method.
 * @typedef {import("fieldhop").Engine | import("fieldhop/worker").WorkerEngine} Engine
 */

/**
 * @typedef {object} Context
 * @property {boolean} software The engine runs on a CPU, with or without WebGPU: use sizes that take about a second.
 * @property {boolean} full Long runs were asked for.
 * @property {AbortSignal} signal Pass it to long calls.
 * @property {(changes?: Omit<import("fieldhop").OpenOptions, "gpu">) => Promise<Engine>} open Opens a new engine with
 *   the same options. The benchmark closes it. Only the full tier may change any.
 * @property {number} firstOpen The seconds of the first `open()`, which also loads the module and starts WebGPU, or 0.
 * @property {import("fieldhop").Gpu | undefined} gpu The WebGPU under the engine, unless that is in a worker.
 * @property {(work: () => Promise<unknown>) => Promise<number>} time Calls `work` once to warm up, then again and again
 *   for a while, and gives the mean seconds of a call.
 */

/**
 * @typedef {object} Benchmark
 * @property {string} name Starts with its job: "tip5.mine".
 * @property {string} [softwareName] Its name without a real GPU, if the name gives a size that is smaller there.
 * @property {string} unit "steps/s" and the like, "s" for a time, or "" for a plain number.
 * @property {boolean} [full] Takes long, so runs only in the full tier.
 * @property {boolean} [watchesGpu] Needs `context.gpu`.
 * @property {(engine: Engine, context: Context) => Promise<number | { value: number, detail: string }>} run
 *   Measures through the public API, and throws if a result is wrong.
 */

/** @typedef {{ name: string, unit: string } & ({ value: number, detail?: string } | { error: string })} Result */

/**
 * The benchmarks of a tier whose names contain one of the filters, or all of the tier if there is no filter.
 * @param {string[]} filters
 * @param {boolean} full
 * @param {Benchmark[]} more Those that only the caller can run.
 */
export function select(filters, full, more = []) {
  return [...benchmarks, ...more]
    .filter((benchmark) => full || !benchmark.full)
    .filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
}

/** @param {Engine["info"]} info */
function isSoftware({ software, backend }) {
  return software || backend === "cpu";
}

/**
 * @param {Engine["info"]} info
 * @param {Benchmark} benchmark
 */
export function nameOn(info, { name, softwareName = name }) {
  return isSoftware(info) ? softwareName : name;
}

/**
 * Runs benchmarks in turn. One that fails gives a result with an `error`, and the rest still run.
 * @param {Engine} engine
 * @param {Benchmark[]} chosen
 * @param {Pick<Context, "full" | "open"> & Partial<Pick<Context, "signal" | "gpu" | "firstOpen">> & {
 *   onResult: (result: Result) => void }} options
 */
export async function runBenchmarks(engine, chosen, options) {
  const { full, open, gpu, firstOpen = 0, signal = new AbortController().signal, onResult } = options;
  const software = isSoftware(engine.info);
  /** @type {Context["time"]} */
  const time = (work) => meanSeconds(work, full ? 1.5 : 0.5, signal);
  const context = { software, full, signal, open, gpu, firstOpen, time };
  /** @type {Result[]} */
  const results = [];
  for (const benchmark of chosen) {
    const { unit, run } = benchmark;
    const outcome = await run(engine, context).then(
      (measured) => (typeof measured === "number" ? { value: measured } : measured),
      (error) => ({ error: error instanceof Error ? error.message : String(error) }),
    );
    signal.throwIfAborted();
    const result = { name: nameOn(engine.info, benchmark), unit, ...outcome };
    results.push(result);
    onResult(result);
  }
  return results;
}

/** @typedef {{ filters: string[], full: boolean, options: import("fieldhop").OpenOptions }} Request */
/** @typedef {(news: Engine["info"] | Result) => void} Listener Hears of the device, and then of each result. */

/**
 * Opens an engine, runs the benchmarks that were asked for, and gives the whole report.
 * @param {typeof import("fieldhop").open} open
 * @param {Request} request
 * @param {Listener} listener
 * @param {Benchmark[]} [more]
 */
export async function runOn(open, { filters, full, options }, listener, more) {
  const from = performance.now();
  const engine = await open(options);
  const firstOpen = (performance.now() - from) / 1000;
  listener(engine.info);
  const gpu = options.gpu ?? Reflect.get(globalThis.navigator ?? {}, "gpu");
  const another = (changes = {}) => open({ ...options, ...changes });
  const context = { full, gpu, firstOpen, open: another, onResult: listener };
  const results = await runBenchmarks(engine, select(filters, full, more), context).finally(() => engine.close());
  return { ...engine.info, results };
}

/**
 * @param {() => Promise<unknown>} work
 * @param {number} atLeast seconds
 * @param {AbortSignal} signal
 */
async function meanSeconds(work, atLeast, signal) {
  await work();
  const start = performance.now();
  for (let calls = 1; ; calls++) {
    signal.throwIfAborted();
    await work();
    const seconds = (performance.now() - start) / 1000;
    if (seconds >= atLeast) return seconds / calls;
  }
}

/** @param {Engine["info"]} info */
export function describeDevice({ adapter, backend, software }) {
  return `${adapter} (${backend}${software ? ", software" : ""})`;
}

/**
 * A result's figure with its unit: "3.52 G steps/s", "1.80 ms".
 * @param {Result} result
 */
export function describeValue(result) {
  if ("error" in result) return `FAILED: ${result.error}`;
  const { value, unit } = result;
  if (unit === "s" && value < 1) return `${Number((value * 1000).toPrecision(3))} ms`;
  const power = unit === "s" ? 0 : Math.max(0, Math.min(4, Math.floor(Math.log10(value) / 3)));
  return [Number((value / 1000 ** power).toPrecision(3)), ["", "k", "M", "G", "T"][power], unit]
    .filter((part) => part !== "")
    .join(" ");
}

/**
 * One line of a report.
 * @param {Result} result
 */
export function describeResult(result) {
  const detail = "detail" in result ? result.detail : "";
  return `${result.name.padEnd(34)} ${describeValue(result).padEnd(22)} ${detail}`.trimEnd();
}
