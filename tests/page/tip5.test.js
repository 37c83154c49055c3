import assert from "node:assert/strict";
import { test } from "node:test";
import { errorOf, finished, openPage, press, shownValue, toolOf, upload } from "../support/page.js";

test("hashes elements however they are pasted, and names a bad one", async (t) => {
  const tool = toolOf(await openPage(t, "tip5/hash"));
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
  assert.match(await errorOf(tool, "Messages"), /\[1\]\[1\] is not below p/);
});

test("builds a root from a file of hex digests, without WebGPU too", async (t) => {
  const tool = toolOf(await openPage(t, "tip5/merkle", { webgpu: false }));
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
  const tool = toolOf(await openPage(t, "tip5/mine"));
  await tool.getByLabel("Message", { exact: true }).fill("1 2 3");
  await tool.getByLabel("Difficulty in bits").fill("6");
  await press(tool.locator("form"), "Mine");
  await finished(tool);
  assert.equal(await shownValue(tool, "Nonce"), "52");
  await press(tool, "Find the next");
  await finished(tool);
  assert.equal(await shownValue(tool, "Nonce"), "86");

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
