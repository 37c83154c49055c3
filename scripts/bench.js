// npm run bench [-- names] [--json] [--full] [--list] [--dev] [--backend webgpu|cpu] [--limbs float|integer]
//               [--limits default]
// With FIELDHOP_DAWN set to a dawn.node, this builds nothing and needs only Node, scripts/, www/ and pkg/.
import { parseArgs } from "node:util";
import { build } from "./lib/build.js";
import { dawnGpu } from "./lib/dawn.js";
import { fail } from "./lib/shell.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    full: { type: "boolean", default: false },
    list: { type: "boolean" },
    dev: { type: "boolean" },
    backend: { type: "string", default: "webgpu" },
    limbs: { type: "string" },
    limits: { type: "string" },
  },
});
const { backend, limbs, limits, full } = values;

if (!process.env.FIELDHOP_DAWN) build(values.dev ? "dev" : "release");
const { open } = await import("../pkg/index.js");
const { describeDevice, describeResult, runBenchmarks, select } = await import("../www/bench/harness.js");

const chosen = select(positionals, full);
if (chosen.length === 0) fail(`No benchmark matches "${positionals.join(" ")}". See them all with --list --full.`);
if (values.list) {
  for (const { name } of chosen) console.log(name);
  process.exit(0);
}

const gpu = backend === "cpu" ? undefined : await dawnGpu();
const openEngine = () => open({ backend, limbs, limits, gpu });
const engine = await openEngine().catch((error) => fail(error.message));
const print = values.json ? console.error : console.log;
print(describeDevice(engine.info));
const results = await runBenchmarks(engine, chosen, {
  full,
  gpu,
  open: openEngine,
  onResult: (result) => print(describeResult(result)),
});
const report = values.json ? `${JSON.stringify({ ...engine.info, results }, null, 2)}\n` : "";
engine.close();
// Dawn keeps Node's event loop alive.
process.stdout.write(report, () => process.exit(results.some((result) => "error" in result) ? 1 : 0));
