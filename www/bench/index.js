// Every job's benchmarks. These files are plain JavaScript, because Node runs them as they are.
import { kangaroo } from "./kangaroo.js";

import { fieldBenchmarks } from "./field.js";
import { starkBenchmarks } from "./stark.js";
import { vanityBenchmarks } from "./vanity.js";

/** @type {import("./harness.js").Benchmark[]} */
export const benchmarks = [
  // One line a job.
  kangaroo,
  vanityBenchmarks,
  fieldBenchmarks,
  starkBenchmarks,
].flat();
