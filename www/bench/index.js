// Every job's benchmarks. These files are plain JavaScript, because Node runs them as they are.

import { csidhBenchmarks } from "./csidh.js";
import { engineBenchmarks } from "./engine.js";
import { fieldBenchmarks } from "./field.js";
import { kangarooCalls } from "./kangaroo.js";
import { kangarooRates } from "./kangaroo-rate.js";
import { nttBenchmarks } from "./ntt.js";
import { starkBenchmarks } from "./stark.js";
import { templateBenchmarks } from "./templates.js";
import { threadBenchmarks } from "./threads.js";
import { tip5Benchmarks } from "./tip5.js";
import { vanityBenchmarks } from "./vanity.js";
import { vectorBenchmarks } from "./vectors.js";

/** @type {import("./harness.js").Benchmark[]} */
export const benchmarks = [
  // One line a job.
  kangarooCalls,
  kangarooRates,
  templateBenchmarks,
  vanityBenchmarks,
  tip5Benchmarks,
  fieldBenchmarks,
  nttBenchmarks,
  vectorBenchmarks,
  starkBenchmarks,
  csidhBenchmarks,
  engineBenchmarks,
  threadBenchmarks,
].flat();
