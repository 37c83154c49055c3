import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  copied,
  errorOf,
  fillIn,
  finished,
  goTo,
  press,
  run,
  sharedPage,
  shownValue,
  toolOf,
  upload,
  warnsOnLeaving,
} from "../support/page.js";

const visit = sharedPage();

test("hashes elements however they are pasted, and names a bad one", async (t) => {
  const tool = toolOf(await visit(t, "tip5/hash"));
  const hex = "fb17ba0e255bb1bd36d8af0ac34e5f6b950b401641998dd4ae9f11e06bb927ca93bac1874965a316";
  const hash = async (text, ending) => {
    await tool.getByLabel("Messages", { exact: true }).fill(text);
    await press(tool.locator("form"), "Hash");
    await finished(tool, ending);
  };
  for (const text of ["0, 1, 2, 3", '[\n  "0x0",\n  "0x1",\n  "2",\n  3n\n]', "0\t1;2 3\n"]) {
    await hash(text);
    assert.equal(await shownValue(tool, "Digest in hex"), hex);
  }
  await hash("1\n2, 0xffffffff00000001", "failed");
  assert.match(await errorOf(tool, "Messages"), /^Line 2: Element 2 of message 2 in “Messages” is not below p/);
});

test("builds a root from a file of hex digests", async (t) => {
  const tool = toolOf(await visit(t, "tip5/merkle"));
  const buffer = Buffer.from(`\ufeff${"0".repeat(80)}\r\n0x${"0".repeat(80)}\r\n`);
  await upload(tool.getByRole("button", { name: "Load file into Leaves" }), { name: "leaves.txt", buffer });
  await tool.getByText("const leaves").filter({ hasText: "0x0000" }).waitFor();
  await tool.getByLabel("Path of leaf").fill("1");
  await press(tool, "Build");
  await finished(tool);
  assert.match(await shownValue(tool, "Root"), /^941080798860502477, 5295886365985465639, /);
  assert.equal(await shownValue(tool, "Path, from the leaf up"), "0, 0, 0, 0, 0");
});

test("mines, finds the next hit, and stops and continues a long search", async (t) => {
  const tool = toolOf(await visit(t, "tip5/mine"));
  await tool.getByLabel("Message", { exact: true }).fill("1 2 3");
  await tool.getByLabel("Difficulty in bits").fill("6");
  await press(tool.locator("form"), "Mine");
  await finished(tool);
  assert.equal(await shownValue(tool, "Nonce"), "52");
  await press(tool, "Find the next");
  await finished(tool);
  assert.equal(await shownValue(tool, "Nonce"), "86");
  assert.equal(await tool.page().evaluate(() => document.activeElement.textContent), "Find the next");
  assert.match(await copied(tool, "code"), /firstNonce: 53n/);
  // The meter ends on the 34 nonces that were tried, and not on the first report.
  assert.match(await tool.locator(".stats").textContent(), /Work34nonces.*Probability41%/);
  await run(tool);
  assert.equal(await shownValue(tool, "Nonce"), "52");

  await tool.getByLabel("Difficulty in bits").fill("60");
  await tool.getByText(/years at .*nonces\/s/).waitFor();
  await press(tool.locator("form"), "Mine");
  await tool.getByText("< 0.0001%").first().waitFor();
  await press(tool, "Stop");
  await finished(tool, "stopped");
  await press(tool, "Continue");
  assert.ok(BigInt(await tool.getByLabel("First nonce").inputValue()) > 53n);
  await press(tool, "Stop");
  await finished(tool, "stopped");
});

test("a search is continued only with its own input, and outlives a reload", async (t) => {
  const page = await visit(t, "tip5/mine");
  const tool = toolOf(page);
  const position = () => tool.getByText("The search has come to").textContent();
  await fillIn(tool, { Message: "1 2 3", "Difficulty in bits": "59" });
  await tool.locator(".primary").click();
  await tool.locator(".meter:visible").waitFor();
  await press(tool, "Stop");
  const reached = await position();
  await page.reload();
  assert.deepEqual(
    [await tool.getByLabel("Message", { exact: true }).inputValue(), await position()],
    ["1 2 3", reached],
  );

  await fillIn(tool, { Message: "7 8 9", "Difficulty in bits": "6" });
  assert.equal(await tool.getByRole("button", { name: "Continue" }).count(), 0);
  await press(tool, "Restore its input");
  await tool.getByRole("button", { name: "Continue" }).waitFor();
  await press(tool, "Undo: restore my input");
  await run(tool);
  assert.equal(await shownValue(tool, "Nonce"), "40");
});

test("a position of the first version is taken up", async (t) => {
  const page = await visit(t, "tip5/hash");
  const saved = readFileSync(new URL("../fixtures/mine-position-v1.json", import.meta.url), "utf8");
  await page.evaluate((text) => localStorage.setItem("fieldhop-mine", text), saved);
  await page.reload();
  const tool = await goTo(page, "tip5/mine");
  assert.ok(await warnsOnLeaving(page), "it has taken long");
  await press(tool, "Continue");
  await finished(tool);
  assert.equal(await shownValue(tool, "Nonce"), "86");
});
