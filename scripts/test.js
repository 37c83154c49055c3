// npm test [-- stages or test files] [--release] [--grep pattern]
// With no stage or file, runs every stage on a release build, two at a time. Otherwise the build that is there serves if
// it is up to date, and else a dev build, unless --release is given.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build, buildPackage } from "./lib/build.js";
import { fail, root, run, runNodeTool, withClippy } from "./lib/shell.js";
import { builtProfile } from "./lib/stamp.js";
import { setUpTests } from "./lib/test-tools.js";
import { runTogether } from "./lib/together.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { release: { type: "boolean" }, grep: { type: "string" } },
});
const profile = values.release ? "release" : (builtProfile() ?? "dev");
const filter = values.grep ? [values.grep] : [];

async function nodeTests(files) {
  // The package's tests are about what is published, which is the release build.
  if (files.some((file) => file.includes(join("tests", "package")))) await buildPackage("release");
  else if (!files.every((file) => file.includes(join("tests", "scripts")))) build(profile);
  run(process.execPath, [
    ...["--test", "--test-reporter=spec", "--test-concurrency=1", "--test-force-exit", "--test-timeout=1200000"],
    ...filter.map((pattern) => `--test-name-pattern=${pattern}`),
    ...files,
  ]);
}

function testFiles(name) {
  const folder = join("tests", name);
  return readdirSync(join(root, folder))
    .filter((file) => file.endsWith(".test.js"))
    .map((file) => join(folder, file));
}

/** Files that compile few kernels, or none. */
const QUICK = [
  "callbacks",
  "inputs",
  "open",
  "options",
  "platforms",
  "templates",
  "traps",
  "vanity-patterns",
  "worker",
];

const stages = {
  quick() {
    stages.lint();
    stages.types();
    return nodeTests([...testFiles("quick"), ...QUICK.map((name) => join("tests", "api", `${name}.test.js`))]);
  },
  lint() {
    run("cargo", ["fmt", "--check"]);
    runNodeTool("@biomejs/biome/bin/biome", ["check", "--error-on-warnings"]);
  },
  types() {
    build(profile);
    runNodeTool("typescript/bin/tsc", ["-p", "."]);
    runNodeTool("typescript/bin/tsc", ["-p", "src/host/command"]);
  },
  native: () =>
    run("cargo", ["test", "--locked", ...(values.grep ? ["--test", "native", values.grep] : [])], withClippy),
  wasm: () => run("wasm-pack", ["test", "--headless", "--chrome", "--locked", "--", ...filter], withClippy),
  scripts: () => nodeTests(testFiles("scripts")),
  browsers: () => nodeTests(testFiles("browsers")),
  api: () => nodeTests(testFiles("api")),
  command: () => nodeTests(testFiles("command")),
  team: () => nodeTests(testFiles("team")),
  page: () => nodeTests(testFiles("page")),
  package: () => nodeTests(testFiles("package")),
};

function stageFor(name) {
  if (Object.hasOwn(stages, name)) return stages[name];
  if (existsSync(name) && name.endsWith(".js")) return () => nodeTests([name]);
  fail(`"${name}" is neither a test file nor a stage (${Object.keys(stages).join(", ")}).`);
}

const chosen = positionals.map((name) => [name, stageFor(name)]);
await setUpTests();
if (chosen.length === 0) {
  // `native` and `wasm` are kept apart, since they would wait for each other's lock on the build folder.
  // The API's files go last and one by one, so that the two lanes end together.
  const built = ["page", "package", ...testFiles("browsers"), "team", "command", ...testFiles("api")];
  const order = ["lint", "types", "native", "scripts", built[0], "wasm", ...built.slice(1)];
  const needs = Object.fromEntries(built.map((name) => [name, "types"]));
  const failed = await runTogether(process.argv[1], order, needs);
  if (failed.length > 0) fail(`Failed: ${failed.join(", ")}. Run a stage by itself with npm test -- ${failed[0]}`);
  console.log("All stages passed.");
}
for (const [name, stage] of chosen) {
  console.log(`\n=== ${name}`);
  const start = performance.now();
  await stage();
  console.log(`=== ${name} passed in ${Math.round((performance.now() - start) / 1000)} s`);
}
