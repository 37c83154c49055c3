// One result for several runs of a benchmark.
import { describeValue } from "../../www/bench/harness.js";

/** @typedef {import("../../www/bench/harness.js").Result} Result */

/**
 * The median of two or more runs, with their range and their mean's standard error; or the first that failed.
 * @param {Result[]} runs
 * @returns {Result & { values?: number[] }}
 */
export function summarise(runs) {
  const failed = runs.find((run) => "error" in run);
  if (failed) return failed;
  const [{ name, unit }, values, count] = [runs[0], runs.map(({ value }) => value), runs.length];
  const sorted = values.toSorted((a, b) => a - b);
  const mean = values.reduce((sum, value) => sum + value) / count;
  const error = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (count - 1) / count);
  /** @param {number} value */
  const shown = (value) => describeValue({ name, unit, value });
  const detail = `${shown(sorted[0])} to ${shown(sorted[count - 1])}; the mean is ${shown(mean)} ± ${shown(error)}`;
  return { name, unit, value: (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2, values, detail };
}
