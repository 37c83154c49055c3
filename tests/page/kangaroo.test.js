import assert from "node:assert/strict";
import { test } from "node:test";
import { fillIn, KEY, ON_CPU, publicKeyOf, setLoad, shownKey, startSlowly } from "../support/kangaroo-page.js";
import { downloadOf, errorOf, finished, openPage, press, toolOf, upload } from "../support/page.js";

const PUZZLE_32 = 0xb862a62en;

test("an example solves a puzzle in one click, and the key can be copied", async (t) => {
  const page = await openPage(t, "kangaroo");
  const tool = toolOf(page);
  await press(tool, "Puzzle 32");
  assert.equal(await shownKey(tool), PUZZLE_32);
  await press(tool, "Copy Private key");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "b862a62e".padStart(64, "0"));
});

test("the call that the page shows gives the same key", async (t) => {
  const page = await openPage(t, "kangaroo", ON_CPU);
  const tool = toolOf(page);
  for (const [example, result, expected] of [
    ["Missing digits", "result.key", 0x4c5ce114686a1336e07n],
    ["Job file", "results[0].key", 0x340326en],
  ]) {
    await press(tool, example);
    await finished(tool);
    const code = await tool.locator(".snippet code", { hasText: `const ${result.match(/\w+/)} =` }).textContent();
    const body = code.replace(/import (.*) from "fieldhop"/, 'const $1 = await import("./pkg/index.js")');
    assert.equal(await page.evaluate(`(async () => { ${body}\nreturn ${result}; })()`), expected);
  }
});

test("before the start, it shows the range that the bits mean and the expected time", async (t) => {
  const tool = toolOf(await openPage(t, "kangaroo", ON_CPU));
  await tool.getByLabel("Bits", { exact: true }).check();
  await fillIn(tool, { "Bits of the key": "66" });
  const preview = await tool.locator(".preview", { hasText: "20000000000000000 to 3ffffffffffffffff" }).textContent();
  assert.match(preview, /Expected time\d/);
});

test("errors appear beside their fields, and the last result stays", async (t) => {
  const tool = toolOf(await openPage(t, "kangaroo", ON_CPU));
  await press(tool, "Puzzle 32");
  await finished(tool);
  const good = { "Public key": publicKeyOf(PUZZLE_32), Start: "80000000", End: "ffffffff" };
  for (const [label, text, message] of [
    ["Public key", "1FRoHA9xewq7DjrZ1psWJVeTer8gHRqEvR", /address/],
    ["Public key", `${good["Public key"]}\n\n02abc`, /line 3/i],
    ["End", "fffg", /hex/],
    ["Start", "fffffffff", /end/],
    ["End", "f".repeat(63), /years/],
  ]) {
    await fillIn(tool, { ...good, [label]: text });
    await press(tool, "Solve");
    await finished(tool, "failed");
    assert.match(await errorOf(tool, label), message);
    assert.equal(await shownKey(tool), PUZZLE_32);
  }
});

test("a key outside the range ends the search, with a confidence", async (t) => {
  const tool = toolOf(await openPage(t, "kangaroo", ON_CPU));
  await fillIn(tool, { "Public key": publicKeyOf(KEY), Start: "1", End: "fffffff" });
  await press(tool, "Solve");
  await finished(tool);
  assert.match(await tool.locator(".results").textContent(), /Not in this range, with .*\d% confidence/);
});

test("a job file from Windows is solved, and its labels stay text in the page and the downloads", async (t) => {
  const tool = toolOf(await openPage(t, "kangaroo", ON_CPU));
  const [first, second] = [0x1234567n, 0xabcdef0n];
  const labels = ["<b>bold</b>", "=1+1"];
  const lines = [
    "# mine",
    "1",
    "fffffff",
    "",
    `${publicKeyOf(first)} ${labels[0]}`,
    `${publicKeyOf(second)} ${labels[1]}`,
  ];
  const buffer = Buffer.from(`\ufeff${lines.join("\r\n")}\r\n`, "utf16le");
  await upload(tool.getByRole("button", { name: "Load file" }), { name: "job.txt", buffer });
  await tool.locator(".preview", { hasText: "2 keys" }).waitFor();
  await press(tool, "Solve");
  await finished(tool);
  assert.deepEqual(await tool.locator("td code").allTextContents(), [labels[0], "1234567", labels[1], "abcdef0"]);

  const file = async (name) => String((await downloadOf(tool.getByRole("button", { name }))).buffer);
  const hex = (key) => key.toString(16).padStart(64, "0");
  const record = (key, label) => {
    return { publicKey: publicKeyOf(key), label, status: "found", privateKey: hex(key), confidence: null };
  };
  assert.equal((await file("Download text")).split("\n")[1], `${publicKeyOf(second)} ${hex(second)} =1+1`);
  assert.equal(
    (await file("Download CSV")).split("\r\n")[2],
    `"0x${publicKeyOf(second)}","'=1+1","found","0x${hex(second)}",""`,
  );
  assert.deepEqual(JSON.parse(await file("Download JSON")), {
    ...{ format: "fieldhop-kangaroo-results", version: 1, start: "1", end: "fffffff", stride: "1" },
    keys: [record(first, labels[0]), record(second, labels[1])],
  });
});

test("a running search shows its figures and herds, holds a wake lock, pauses and stops", async (t) => {
  const page = await openPage(t, "kangaroo", ON_CPU);
  const tool = toolOf(page);
  // Headless Chromium has no screen to keep awake.
  await page.evaluate(() => {
    window.locks = 0;
    navigator.wakeLock.request = async () => ({ held: ++window.locks, release: async () => window.locks-- });
  });
  const locksAre = (count) => page.waitForFunction((expected) => window.locks === expected, count);
  await fillIn(tool, { "Public key": publicKeyOf(KEY), Start: "1", End: "fffffffffffffff" });
  await tool.getByText("Advanced").click();
  await fillIn(tool, { "Distinguished bits": "8" });
  await press(tool, "Solve");
  await tool.getByRole("img", { name: /The herds: [1-9]\d* tame and [1-9]\d* wild/ }).waitFor();
  assert.deepEqual(await tool.locator(".stats dt").allTextContents(), ["Rate", "Work", "Probability", "Time left"]);
  await locksAre(1);

  const work = () => tool.locator(".stats").textContent();
  await press(tool, "Pause");
  await locksAre(0);
  let held;
  while (held !== (await work())) {
    held = await work();
    await page.waitForTimeout(2000);
  }
  await tool.locator("form").getByRole("button", { name: "Resume" }).click();
  await page.waitForFunction((text) => document.querySelector(".stats").textContent !== text, held);

  await press(tool, "Stop");
  await finished(tool, "stopped");
  await locksAre(0);
});

test("a search goes on while the page's own thread does nothing, as in a hidden tab", async (t) => {
  const page = await openPage(t, "kangaroo");
  await page.evaluate(() => {
    window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0;
    [...document.querySelectorAll("button")].find((button) => button.textContent === "Puzzle 32").click();
  });
  assert.equal(await shownKey(toolOf(page)), PUZZLE_32);
});

test("a search outlives its device", async (t) => {
  const page = await openPage(t, "kangaroo");
  const worker = page.workers().find((candidate) => candidate.url().endsWith("worker.js"));
  await worker.evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    self.devices = new Set();
    GPUDevice.prototype.createCommandEncoder = function (...args) {
      self.devices.add(this);
      return createCommandEncoder.apply(this, args);
    };
  });
  await startSlowly(page, page.locator(".herds:visible"));
  await worker.evaluate(() => [...self.devices].at(-1).destroy());
  await setLoad(page, 100);
  await finished(toolOf(page));
  assert.equal(await shownKey(toolOf(page)), KEY);
  assert.equal(await worker.evaluate(() => self.devices.size), 2);
});

test("a table is made, downloaded, loaded in a later visit and used", async (t) => {
  const maker = toolOf(await openPage(t, "kangaroo/tables", ON_CPU));
  await press(maker, "32 bits");
  await finished(maker);
  const table = await downloadOf(maker.getByRole("button", { name: "Download table" }));

  const tool = toolOf(await openPage(t, "kangaroo", ON_CPU));
  await tool.getByText("Advanced").click();
  await upload(tool.getByRole("button", { name: "Load table" }), table);
  await tool.getByText("for ranges up to 2^32 wide").waitFor();
  await press(tool, "Puzzle 32");
  assert.equal(await shownKey(tool), PUZZLE_32);

  // That the table reaches the engine shows in the refusal of a range which is too wide for it.
  await press(tool, "Puzzle 40");
  await finished(tool, "failed");
  assert.match(await tool.locator("#table-error").textContent(), /table/);
});
