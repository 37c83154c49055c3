// What every tool has from the workbench.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  downloadOf,
  errorOf,
  fillIn,
  finished,
  goTo,
  press,
  previewed,
  run,
  setLoad,
  sharedPage,
  shownValue,
  toolOf,
  warnsOnLeaving,
} from "../support/page.js";

const visit = sharedPage();
const field = (tool, label) => tool.getByLabel(label, { exact: true });

test("an empty form is refused by every tool that needs input", async (t) => {
  const page = await visit(t, "kangaroo");
  const tools = [
    "kangaroo/solve",
    "kangaroo/merge",
    "kangaroo/tables",
    "vanity/search",
    "vanity/combine",
    "tip5/hash",
    "tip5/merkle",
    "tip5/mine",
    "fields/arithmetic",
    "fields/ntt",
    "fields/polynomials",
    "fields/hashes",
  ];
  for (const id of tools) {
    const tool = await goTo(page, id);
    await run(tool, "failed");
    assert.match(await tool.locator(".field-error:visible").textContent(), /^(Enter|Choose) /, id);
  }
});

test("a result names its input, and is out of date beside another", async (t) => {
  const tool = toolOf(await visit(t, "fields/hashes"));
  const status = () => tool.locator(".status").textContent();
  await press(tool, "Poseidon pairs");
  await finished(tool);
  const hex = await shownValue(tool, "Hashes");
  await field(tool, "Hash").selectOption("pedersen");
  assert.equal(await status(), "Out of date");
  assert.equal(await tool.locator(".origin").textContent(), "Hash: Poseidon of each pair · Input: 1, 2 ⏎ 3, 4");
  await press(tool, "Restore its input");
  assert.deepEqual([await status(), await field(tool, "Hash").inputValue()], ["Done", "poseidon"]);

  await tool.getByRole("radio", { name: "Decimal" }).check();
  const decimal = hex.split("\n").map(BigInt).join("\n");
  assert.deepEqual([await status(), await shownValue(tool, "Hashes")], ["Done", decimal]);
  assert.equal(String((await downloadOf(tool.getByRole("button", { name: "Download" }))).buffer), `${decimal}\n`);
});

test("what was typed comes back after any number of examples", async (t) => {
  const tool = toolOf(await visit(t, "tip5/hash"));
  await fillIn(tool, { Messages: "my own, unfinished" });
  for (const example of ["One message", "Ten zeros"]) {
    await press(tool, example);
    await finished(tool);
  }
  await press(tool, "Undo: restore my input");
  assert.equal(await field(tool, "Messages").inputValue(), "my own, unfinished");
  assert.ok(await tool.getByRole("radio", { name: "Any" }).isChecked());
});

test("the preview refuses what the run would, in the form's own words", async (t) => {
  const page = await visit(t, "fields");
  await field(toolOf(page), "Operation").selectOption("inv");
  const p = 2n ** 64n - 2n ** 32n + 1n;
  for (const [id, label, text, message, others] of [
    ["fields", "a", "5\n0", /^Line 2: Element 2 in “a” .* or tick “Give 0 where there is no answer”\.$/],
    ["fields/ntt", "Elements", "1, 2, 3", /^“Elements” has the length 3/],
    ["tip5/merkle", "Leaves", "1 2 3 4 5\n".repeat(3), /^“Leaves” has 3 digests/],
    ["tip5/merkle", "Path of leaf", "2", /^Enter a number from 0 to 1\.$/, { Leaves: "1 2 3 4 5\n".repeat(2) }],
    ["tip5/mine", "Message", `1\n${p}`, /^Line 2: Element 2 in “Message” is not below p/],
    ["vanity", "Prefix", `0x${"0".repeat(20)}`, /^“Prefix” .*The limit is 2\^64/],
    ["csidh/batch", "Key pairs", "9".repeat(20), /^Enter a number from 1 to 262,144\.$/],
    ["csidh/exchange", "Key for Alice", `200 ${"0 ".repeat(73)}`, /^Exponent 1 must be/],
  ]) {
    const tool = await goTo(page, id);
    await fillIn(tool, { ...others, [label]: text });
    assert.match(await errorOf(tool, label), message, id);
  }
});

test("each job pauses by itself, in its tool or in the header's list", async (t) => {
  const page = await visit(t, "csidh/batch");
  const jobs = page.getByRole("list", { name: "Running jobs" });
  const [batch, mine] = ["csidh/batch", "tip5/mine"].map((id) => page.locator(`[data-tool="${id}"]`));
  const statuses = () => Promise.all([batch, mine].map((tool) => tool.locator(".status").textContent()));
  await setLoad(page, 20);
  await press(batch, "4,096 key pairs");
  await press(batch, "Run");
  await batch.locator(".meter:visible").waitFor();
  await press(batch, "Pause");

  await goTo(page, "tip5/mine");
  await press(mine, "12 bits");
  await finished(mine);
  const held = await batch.locator(".stats").textContent();
  await fillIn(mine, { "Difficulty in bits": "60" });
  await mine.locator(".primary").click();
  await press(jobs, "Pause Tip5: Mine");
  assert.deepEqual(await jobs.getByRole("link").allTextContents(), ["CSIDH: Batch", "Tip5: Mine"]);
  assert.deepEqual(await statuses(), ["Paused", "Paused"]);
  assert.ok(await warnsOnLeaving(page));

  await press(mine, "Stop");
  await finished(mine, "stopped");
  assert.equal(await batch.locator(".stats").textContent(), held);
  await press(jobs, "Resume CSIDH: Batch");
  await batch.locator(".stats", { hasNotText: held }).waitFor({ state: "attached" });
  await press(jobs, "Stop CSIDH: Batch");
  await finished(batch, "stopped");
  await jobs.waitFor({ state: "hidden" });
  await setLoad(page, 100);
});

test("on a phone, the result comes into view", async (t) => {
  const page = await visit(t, "fields/polynomials");
  await page.setViewportSize({ width: 360, height: 640 });
  const tool = toolOf(page);
  await press(tool, "(1 + x)² (1 + x)³");
  await finished(tool);
  await previewed(tool, "read 4 elements");
  const { y, height } = await tool.getByRole("group", { name: "Product" }).boundingBox();
  assert.ok(y >= 0 && y + height <= 640, `it lies from ${y} to ${y + height}`);
});
