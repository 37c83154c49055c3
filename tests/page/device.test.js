import assert from "node:assert/strict";
import { test } from "node:test";
import { finished, openPage, press, toolOf } from "../support/page.js";

test("the self-test passes and lists what it checked", async (t) => {
  const tool = toolOf(await openPage(t, "device"));
  await press(tool, "Run self-test");
  await finished(tool);
  assert.ok((await tool.getByRole("cell", { name: "Passed" }).count()) > 0);
});
