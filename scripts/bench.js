// npm run bench [-- names] [--browser] [--json] [--full] [--list] [--dev] [--backend webgpu|cpu]
//               [--limbs float|integer] [--limits default] [--runs count]
// With FIELDHOP_DAWN set to a dawn.node, this builds nothing and needs only Node, scripts/, www/ and pkg/.
import { parseArgs } from "node:util";
import { describeDevice, describeResult, runOn, select } from "../www/bench/harness.js";
import { summarise } from "./bench/summary.js";
import { teamBenchmarks } from "./bench/team.js";
import { dawnGpu } from "./lib/dawn.js";
import { fail } from "./lib/shell.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    browser: { type: "boolean" },
    json: { type: "boolean" },
    full: { type: "boolean", default: false },
    list: { type: "boolean" },
    dev: { type: "boolean" },
    backend: { type: "string", default: "webgpu" },
    limbs: { type: "string" },
    limits: { type: "string" },
    runs: { type: "string", default: "1" },
  },
});
const { backend, limbs, limits, full } = values;
const runs = Number(values.runs);
if (!Number.isInteger(runs) || runs < 1) fail(`--runs is "${values.runs}". Give a whole number from 1.`);

const more = values.browser ? [] : teamBenchmarks;
const chosen = select(positionals, full, more);
if (chosen.length === 0) fail(`No benchmark matches "${positionals.join(" ")}". See them all with --list --full.`);
if (values.list) {
  for (const { name } of chosen) console.log(name);
  process.exit(0);
}
if (!process.env.FIELDHOP_DAWN) (await import("./lib/build.js")).build(values.dev ? "dev" : "release");

/** @typedef {import("../www/bench/harness.js").Request} Request */
/** @typedef {import("../www/bench/harness.js").Listener} Listener */

/**
 * @param {Request} request
 * @param {Listener} listener
 */
async function runInNode(request, listener) {
  const { open } = await import("../pkg/index.js");
  const gpu = backend === "cpu" ? undefined : await dawnGpu();
  return runOn(open, { ...request, options: { ...request.options, gpu } }, listener, more);
}

const run = values.browser ? (await import("./lib/tab.js")).runInTab : runInNode;
const print = values.json ? console.error : console.log;
const request = { filters: positionals, full, options: { backend, limbs, limits } };
/** @type {Listener} */
const tell = (news) => print("name" in news ? describeResult(news) : describeDevice(news));
const reports = [];
while (reports.length < runs) reports.push(await run(request, tell).catch((error) => fail(error.message)));
const [report] = reports;
if (runs > 1) {
  report.results = report.results.map((_, at) => summarise(reports.map(({ results }) => results[at])));
  print(`\nThe median of ${runs} runs`);
  report.results.forEach(tell);
}
const status = report.results.some((result) => "error" in result) ? 1 : 0;
// Dawn keeps Node's event loop alive.
process.stdout.write(values.json ? `${JSON.stringify(report, null, 2)}\n` : "", () => process.exit(status));
