// The benchmark runner, as it runs on a GPU machine that has nothing but Node.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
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
