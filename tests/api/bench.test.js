// The benchmark runner, on a GPU machine that has nothing but Node, and in a browser.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { summarise } from "../../scripts/bench/summary.js";
import { root } from "../../scripts/lib/shell.js";
import { execute, temporaryFolder } from "../support/project.js";

test("with no node_modules, it prints the adapter and the chosen rates as JSON", async () => {
  const folder = temporaryFolder();
  for (const part of ["package.json", "pkg", "scripts", "www"]) {
    cpSync(join(root, part), join(folder, part), { recursive: true });
  }
  const builds = join(root, "node_modules", "webgpu", "dist");
  const build = readdirSync(builds).find((name) => name.match(`^${process.platform}-(${process.arch}|universal)$`));
  const args = ["scripts/bench.js", "tip5.mine", "--json", "--limbs", "integer", "--limits", "default"];
  const report = JSON.parse(
    await execute(folder, process.execPath, args, { FIELDHOP_DAWN: join(builds, build, "dawn.node") }),
  );

  assert.equal(report.backend, "webgpu");
  assert.match(report.adapter, /\w/);
  assert.ok(report.results.length > 0);
  for (const { name, value } of report.results) assert.ok(name.startsWith("tip5.mine") && value > 0, name);
});

test("with --browser, it runs them in Chrome, as often as it is asked to", async () => {
  // With a path to Dawn, which it has no use for here, it builds nothing.
  const args = ["scripts/bench.js", "vector.fri", "--json", "--browser", "--runs", "2"];
  const { backend, results } = JSON.parse(await execute(root, process.execPath, args, { FIELDHOP_DAWN: "none" }));
  assert.deepEqual([backend, results.map(({ name }) => name)], ["webgpu", ["vector.fri"]]);
  const [first, second] = results[0].values;
  assert.ok(first > 0 && second > 0 && first !== second);
  assert.equal(results[0].value, (first + second) / 2);
});

test("several runs give their median, range and mean, and one failure spoils them all", () => {
  const runs = [0.9, 0.1, 0.2].map((value) => ({ name: "wait", unit: "s", value }));
  const { value, detail } = summarise(runs);
  assert.deepEqual([value, detail], [0.2, "100 ms to 900 ms; the mean is 400 ms ± 252 ms"]);
  const failed = { name: "wait", unit: "s", error: "The search missed the key." };
  assert.deepEqual(summarise([...runs, failed]), failed);
});
