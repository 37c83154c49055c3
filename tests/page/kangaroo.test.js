import assert from "node:assert/strict";
import { test } from "node:test";
import { KEY, publicKeyOf, savedSearches, shownKey } from "../support/kangaroo-page.js";
import {
  downloadOf,
  errorOf,
  fillIn,
  finished,
  openPage,
  press,
  previewed,
  run,
  setLoad,
  sharedPage,
  toolOf,
  upload,
} from "../support/page.js";

const visit = sharedPage();

const PUZZLE_32 = 0xb862a62en;

test("before the start, it shows the range that the bits mean and the expected time", async (t) => {
  const tool = toolOf(await visit(t, "kangaroo"));
  await tool.getByLabel("Bits", { exact: true }).check();
  await fillIn(tool, { "Bits of the key": "66" });
  const preview = await tool.locator(".preview", { hasText: "20000000000000000 to 3ffffffffffffffff" }).textContent();
  assert.match(preview, /Expected time\d/);
  await tool.getByLabel("Start and end").check();
});

test("errors appear beside their fields, and the last result stays", async (t) => {
  const tool = toolOf(await visit(t, "kangaroo"));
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
    await tool.getByText("This result is out of date").waitFor();
    assert.match(await tool.locator(".origin").textContent(), /^Public key: 0209c58240…59de69 .*End: ffffffff$/);
  }
});

test("a key outside the range ends the search, with a confidence", async (t) => {
  const tool = toolOf(await visit(t, "kangaroo"));
  await fillIn(tool, { "Public key": publicKeyOf(KEY), Start: "1", End: "fffffff" });
  await press(tool, "Solve");
  await finished(tool);
  assert.match(await tool.locator(".results").textContent(), /Not in this range, with .*\d% confidence/);
  assert.match(await tool.locator(".stats").textContent(), /Probability> 99.9999%/);
});

test("a job file from Windows is solved, and its labels stay text in the page and the downloads", async (t) => {
  const tool = toolOf(await visit(t, "kangaroo"));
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
  const page = await visit(t, "kangaroo");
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
    await page.waitForTimeout(500);
  }
  await tool.locator("form").getByRole("button", { name: "Resume" }).click();
  await page.waitForFunction((text) => document.querySelector(".stats").textContent !== text, held);

  await press(tool, "Stop");
  await finished(tool, "stopped");
  await locksAre(0);
  await fillIn(tool, { "Distinguished bits": "" });
});

test("a table is made, downloaded, loaded in a later visit and used where it fits", async (t) => {
  const maker = toolOf(await visit(t, "kangaroo/tables"));
  await fillIn(maker, { "Width in bits": "48" });
  await previewed(maker, /Expected time\d.*1.07 G steps/);
  await fillIn(maker, { "Width in bits": "24" });
  assert.equal(await errorOf(maker, "Width in bits"), "Enter a number from 25 to 160.");
  await press(maker, "32 bits");
  await finished(maker);
  const table = await downloadOf(maker.getByRole("button", { name: "Download table" }));

  const page = await openPage(t, "kangaroo");
  const tool = toolOf(page);
  await tool.getByText("Advanced").click();
  // This search is begun without the table.
  await setLoad(page, 5);
  await fillIn(tool, { "Public key": publicKeyOf(KEY), Start: "1", End: "ffffffff", Kangaroos: "1" });
  await press(tool, "Solve");
  await tool.locator(".herds:visible").waitFor();
  await press(tool, "Stop");
  await setLoad(page, 100);
  await fillIn(tool, { Kangaroos: "" });
  await upload(tool.getByRole("button", { name: "Load table" }), table);
  await tool.getByText("Advanced").click();
  await tool.getByText("for ranges up to 2^32 wide").waitFor();
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message, ...rest) {
      if (message.method === "solve") window.tableBytes = message.args[0].table?.length;
      postMessage.call(this, message, ...rest);
    };
  });
  await press(tool, "Puzzle 32");
  assert.equal(await shownKey(tool), PUZZLE_32);
  await previewed(tool, "TableUsed");
  assert.equal(await page.evaluate(() => window.tableBytes), table.buffer.length);

  await fillIn(tool, { End: "80000fff" });
  await previewed(tool, "Not used: this search is as short without it");
  await fillIn(tool, { End: "1ffffffff", Start: "1" });
  await previewed(tool, "Not used: this range is too wide");
  await run(tool);
  assert.equal(await shownKey(tool), PUZZLE_32);
  await press(savedSearches(page), "Resume");
  await previewed(tool, "Not used: the saved search was begun without it");
  await finished(tool);
  await press(tool, "Remove table");
  await tool.getByText("for ranges up to 2^32 wide").waitFor({ state: "hidden" });
});
