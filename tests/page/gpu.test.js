// Each job once on WebGPU. The other files test the page on the CPU, since SwiftShader takes long to compile.
import assert from "node:assert/strict";
import { test } from "node:test";
import { poseidonHash } from "@scure/starknet";
import { expectedKey } from "../support/addresses.js";
import { KEY, savedSearches, shownKey, startSlowly } from "../support/kangaroo-page.js";
import { backendOf, finished, press, revealed, run, setLoad, sharedPage, shownValue, toolOf } from "../support/page.js";

const visit = sharedPage({ webgpu: true });
const PUZZLE_32 = 0xb862a62en;

test("an example solves a puzzle in one click, and the key can be copied", async (t) => {
  const page = await visit(t, "kangaroo");
  const tool = toolOf(page);
  await press(tool, "Puzzle 32");
  await tool.getByText("Compiling", { exact: true }).waitFor();
  assert.equal(await shownKey(tool), PUZZLE_32);
  await press(tool, "Copy Private key");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "b862a62e".padStart(64, "0"));
  assert.equal(await tool.getByText("Compiling", { exact: true }).count(), 0);
});

test("a search goes on while the page's own thread does nothing, as in a hidden tab", async (t) => {
  const page = await visit(t, "kangaroo");
  await page.evaluate(() => {
    window.timers = { setTimeout, setInterval, requestAnimationFrame };
    window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0;
    [...document.querySelectorAll("button")].find((button) => button.textContent === "Puzzle 32").click();
  });
  await finished(toolOf(page));
  assert.equal(await shownKey(toolOf(page)), PUZZLE_32);
  await page.evaluate(() => void Object.assign(window, window.timers));
});

test("a search outlives its device", async (t) => {
  const page = await visit(t, "kangaroo");
  const worker = page.workers()[0];
  await worker.evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    self.devices = new Set();
    GPUDevice.prototype.createCommandEncoder = function (...args) {
      self.devices.add(this);
      return createCommandEncoder.apply(this, args);
    };
  });
  await startSlowly(page, savedSearches(page).getByText("Running"));
  await worker.evaluate(() => [...self.devices].at(-1).destroy());
  await setLoad(page, 100);
  await finished(toolOf(page));
  assert.equal(await shownKey(toolOf(page)), KEY);
  assert.equal(await worker.evaluate(() => self.devices.size), 2);
});

async function example(t, panel, label) {
  const tool = toolOf(await visit(t, panel));
  await press(tool, label);
  await finished(tool);
  return tool;
}

test("finds a vanity key", async (t) => {
  const tool = await example(t, "vanity", "npub1me");
  const { address } = expectedKey("npub", await revealed(tool, "Private key"));
  assert.match(address, /^npub1me/);
  assert.equal(await shownValue(tool, "Address"), address);
});

test("hashes with Tip5", async (t) => {
  const hex = "fb17ba0e255bb1bd36d8af0ac34e5f6b950b401641998dd4ae9f11e06bb927ca93bac1874965a316";
  assert.equal(await shownValue(await example(t, "tip5/hash", "One message"), "Digest in hex"), hex);
});

test("computes in a field, and hashes with Poseidon", async (t) => {
  assert.equal(await shownValue(await example(t, "fields", "Fermat's little theorem"), "Results"), "1\n1\n1");
  const hashes = await shownValue(await example(t, "fields/hashes", "Poseidon pairs"), "Hashes");
  assert.deepEqual(hashes.split("\n").map(BigInt), [poseidonHash(1n, 2n), poseidonHash(3n, 4n)]);
});

test("validates CSIDH keys", async (t) => {
  const tool = await example(t, "csidh/batch", "A good and a bad key");
  assert.equal(await shownValue(tool, "Verdicts"), "line 1: valid\nline 2: invalid");
  await tool.getByText("The GPU", { exact: true }).waitFor();
});

test("a kernel that fails its test offers the switch to the CPU", async (t) => {
  const page = await visit(t, "fields/ntt");
  const tool = toolOf(page);
  await page.workers()[0].evaluate(() => {
    const { createShaderModule } = GPUDevice.prototype;
    GPUDevice.prototype.createShaderModule = function (descriptor) {
      return createShaderModule.call(this, { ...descriptor, code: "broken" });
    };
  });
  await press(tool, "BabyBear");
  await finished(tool, "failed");
  assert.match(await tool.getByRole("alert").textContent(), /self-test failed.*or use the CPU\./s);
  await press(tool, "Switch to the CPU");
  assert.equal(await backendOf(page), "cpu");
  assert.equal(await page.getByRole("combobox", { name: "Backend" }).inputValue(), "cpu");
  await run(tool);
});
