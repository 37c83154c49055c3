import assert from "node:assert/strict";
import { test } from "node:test";
import { finished, openPage, press, shownValue, toolOf } from "../support/page.js";

test("the self-test passes and lists what it checked", async (t) => {
  // SwiftShader would take minutes to compile every kernel again. Each passes its self-test where it is first used.
  const tool = toolOf(await openPage(t, "device", { webgpu: false }));
  await press(tool, "Run self-test");
  await finished(tool);
  assert.ok((await tool.getByRole("cell", { name: "Passed" }).count()) >= 5);
});

test("the benchmark reports as it goes, and keeps its report when it is stopped", async (t) => {
  const tool = toolOf(await openPage(t, "device/benchmark", { webgpu: false }));
  await press(tool, "Run benchmark");
  await shownValue(tool, "Report");
  await press(tool, "Stop");
  await finished(tool, "stopped");
  const report = await shownValue(tool, "Report");
  assert.match(report, /^CPU.*\n.*Chrome.*\n\n\S+ +\d/);
  assert.doesNotMatch(report, /FAILED/);
});
