import assert from "node:assert/strict";
import { test } from "node:test";
import { copied, finished, press, setLoad, sharedPage, shownValue, toolOf } from "../support/page.js";

const visit = sharedPage();

test("the self-test passes and lists what it checked", async (t) => {
  // SwiftShader would take minutes to compile every kernel again. Each passes its self-test where it is first used.
  const tool = toolOf(await visit(t, "device"));
  await setLoad(tool.page(), 20);
  await press(tool, "Run self-test");
  await tool.getByText(/^[1-5] of \d jobs have passed/).waitFor();
  await setLoad(tool.page(), 100);
  await finished(tool);
  assert.ok((await tool.getByRole("cell", { name: "Passed" }).count()) >= 5);
  assert.match(await copied(tool, "Report"), /^CPU.*\n.*Chrome.*\n\nkangaroo +Passed.*Self-test: \d+ tests passed/s);
});

test("the benchmark reports as it goes, and keeps its report when it is stopped", async (t) => {
  const tool = toolOf(await visit(t, "device/benchmark"));
  await press(tool, "Run benchmark");
  await shownValue(tool, "Report");
  await press(tool, "Pause");
  const held = await shownValue(tool, "Report");
  await tool.page().waitForTimeout(500);
  assert.equal(await shownValue(tool, "Report"), held);
  await press(tool, "Resume");
  await press(tool, "Stop");
  await finished(tool, "stopped");
  const report = await shownValue(tool, "Report");
  assert.match(report, /^CPU.*\n.*Chrome.*\n\n\S+ +\d/);
  assert.doesNotMatch(report, /FAILED/);
  assert.match(report, /Self-test: \d+ tests passed/);

  await tool.page().setViewportSize({ width: 360, height: 740 });
  const linesOf = (figures) => figures.map((figure) => figure.getClientRects().length);
  assert.deepEqual(new Set(await tool.locator("td .figure").evaluateAll(linesOf)), new Set([1]));
  const names = await tool.locator("td:first-child").allTextContents();
  assert.ok(names.includes("stark.ntt.2^14") && !names.includes("stark.ntt.2^24"), "a name has the size that is timed");
});
