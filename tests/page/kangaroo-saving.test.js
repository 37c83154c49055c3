import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { KEY, publicKeyOf, savedSearches, shownKey, startSlowly } from "../support/kangaroo-page.js";
import { downloadOf, fillIn, finished, openPage, press, setLoad, toolOf, upload } from "../support/page.js";
import { fixture, misplaced, parse } from "../support/work-files.js";

/** What the first release left in IndexedDB when a search was stopped. */
const FIRST_RELEASE = JSON.parse(readFileSync(new URL("../fixtures/saved-search-v1.json", import.meta.url), "utf8"));

async function stoppedSearch(t, label) {
  const page = await openPage(t, "kangaroo");
  await startSlowly(page, page.locator(".herds:visible"), label);
  await press(toolOf(page), "Stop");
  await savedSearches(page).getByText("Unfinished").waitFor();
  return page;
}

function exportWork(page) {
  return downloadOf(savedSearches(page).getByRole("button", { name: "Export" }), ".work");
}

async function mergeFiles(page, ...files) {
  await page.getByRole("link", { name: "Import and merge" }).click();
  const tool = page.locator('[data-tool="kangaroo/merge"]');
  await upload(tool.getByRole("button", { name: "Add work files" }), ...files);
  await tool.getByText(files[0].name).waitFor();
  await press(tool, "Merge");
  return tool;
}

test("after a reload in mid-search, it offers the saved work and finishes from it", async (t) => {
  const page = await openPage(t, "kangaroo");
  await startSlowly(page, savedSearches(page).getByText("Running"));
  await page.reload();
  assert.match(await savedSearches(page).textContent(), /Unfinished · 2\^40\.9 wide · [1-9]/);

  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      window.resumedFrom ??= message.args?.[0]?.resume?.length;
      postMessage.call(this, message);
    };
  });
  await press(savedSearches(page), "Resume");
  assert.equal(await shownKey(toolOf(page)), KEY);
  assert.ok((await page.evaluate(() => window.resumedFrom)) > 0);
});

test("work exported from one browser is imported, with its labels, and finished in another", async (t) => {
  const first = await stoppedSearch(t, "Jürgen’s");
  const labels = first.waitForEvent("download", (download) => download.suggestedFilename().endsWith("-labels.csv"));
  const file = await exportWork(first);
  const [, steps] = /([\d.]+ ?\w?) steps/.exec(await savedSearches(first).textContent());
  assert.ok(file.name.endsWith(`-${steps.replace(" ", "")}.work`), `${file.name} after ${steps}`);
  const beside = { name: "labels.csv", buffer: readFileSync(await (await labels).path()) };

  const page = await openPage(t, "kangaroo");
  await (await mergeFiles(page, file, beside)).getByRole("link", { name: "Resume it under Solve" }).click();
  await savedSearches(page).getByText("Jürgen’s").waitFor();
  await press(savedSearches(page), "Resume");
  assert.equal(await shownKey(toolOf(page)), KEY);
});

test("partial runs merge into a solution", async (t) => {
  const tool = toolOf(await openPage(t, "kangaroo/merge"));
  // Two such runs hold the key about three times in four.
  for (let pairs = 0; (await tool.getByRole("group", { name: "Private key" }).count()) === 0; pairs++) {
    assert.ok(pairs < 8);
    await press(tool, "Two partial runs");
    await finished(tool);
  }
  assert.equal(await shownKey(tool), 0x4c5ce114686a1336e07n);
});

test("a file that is cut short, of another job or of wrong points is refused by name, and the saved work stays as it was", async (t) => {
  const page = await stoppedSearch(t);
  const before = await exportWork(page);
  const tool = await mergeFiles(page, before, { name: "cut.work", buffer: before.buffer.subarray(0, -9) });
  await finished(tool, "failed");
  assert.match(await tool.locator("#works-error").textContent(), /^cut\.work: .*short/);
  await press(tool, "Remove cut.work");
  await mergeFiles(page, { name: "other.work", buffer: Buffer.from(FIRST_RELEASE.points[0], "base64") });
  await tool.locator("#works-error", { hasText: /^other\.work .*another job/ }).waitFor();
  await press(tool, "Remove other.work");
  await press(tool, `Remove ${before.name}`);
  await mergeFiles(
    page,
    { name: "good.work", buffer: fixture("work-v1-a") },
    { name: "faulty.work", buffer: misplaced(fixture("work-v1-b")) },
  );
  await finished(tool, "failed");
  assert.match(await tool.locator("#works-error").textContent(), /^faulty\.work holds wrong points/);
  await page.getByRole("link", { name: "Solve", exact: true }).click();
  assert.equal((await exportWork(page)).buffer.length, before.buffer.length);
});

test("a second tab follows the list, but can neither run nor discard a running search", async (t) => {
  const page = await openPage(t, "kangaroo");
  const second = await page.context().newPage();
  second.on("dialog", (dialog) => dialog.accept());
  await second.goto(page.url());
  await startSlowly(page, savedSearches(page).getByText("Running"));
  await press(toolOf(page), "Pause");
  await press(savedSearches(second), "Resume");
  await toolOf(second).locator(".output").getByText("This search is running").waitFor();
  await press(savedSearches(second), "Discard");
  await savedSearches(second).getByText("This search is running").waitFor();

  await press(toolOf(page), "Stop");
  await finished(toolOf(page), "stopped");
  await press(savedSearches(second), "Discard");
  await savedSearches(second).waitFor({ state: "hidden" });
  await savedSearches(page).waitFor({ state: "hidden" });
});

test("a search that the first release saved is still offered and finished", async (t) => {
  const page = await openPage(t, "device");

  await page.evaluate(async ({ search, points, herd }) => {
    const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const bounds = { start: BigInt(search.start), end: BigInt(search.end), stride: BigInt(search.stride) };
    const request = indexedDB.open("fieldhop-kangaroo", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("searches", { keyPath: "id" }).put({ ...search, ...bounds });
      request.result.createObjectStore("herds").put(bytes(herd), search.id);
      const store = request.result.createObjectStore("points", { autoIncrement: true });
      store.createIndex("search", "search");
      for (const work of points) store.add({ search: search.id, work: bytes(work) });
    };
    await new Promise((resolve) => request.addEventListener("success", resolve));
    request.result.close();
  }, FIRST_RELEASE);
  await page.getByRole("link", { name: "Kangaroo" }).click();
  await savedSearches(page).getByText("puzzle 40").waitFor();
  await press(savedSearches(page), "Resume");
  assert.equal(await shownKey(toolOf(page)), 0xe9ae4933d6n);
});

test("a full disk is reported, the work can still be exported, and the search goes on", async (t) => {
  const page = await openPage(t, "kangaroo", { quota: 1 });
  await startSlowly(page, toolOf(page).getByText("The disk is full."));
  assert.ok((await exportWork(page)).buffer.length > 100);
  await setLoad(page, 100);
  assert.equal(await shownKey(toolOf(page)), KEY);
});

/** Saves a finished search with no work. The page then keeps it, as it does a search of over a minute. */
function keepSearch(page, job) {
  return page.evaluate(async (job) => {
    const request = indexedDB.open("fieldhop-kangaroo", 1);
    await new Promise((resolve) => request.addEventListener("success", resolve));
    const writing = request.result.transaction("searches", "readwrite");
    writing.objectStore("searches").put({ ...job, id: "kept", operations: 0, updated: 0, finished: true });
    await new Promise((resolve) => writing.addEventListener("complete", resolve));
    request.result.close();
  }, job);
}

test("a search that has ended gives its verdicts after a reload, and so does its export elsewhere", async (t) => {
  const page = await openPage(t, "kangaroo");
  const publicKeys = [0x9abcdefn, KEY].map(publicKeyOf);
  await keepSearch(page, { start: 1n, end: 1n << 28n, stride: 1n, publicKeys, labels: ["inside", "outside"] });
  const verdicts = /Found 1 of 2 keys.*inside9abcdef.*outsideNot in the range \(> 99\.9999/;

  const exports = [];
  for (const _ of ["searches", "only shows"]) {
    await page.reload();
    await press(savedSearches(page), "Show result");
    await finished(toolOf(page));
    assert.match(await toolOf(page).locator(".results").textContent(), verdicts);
    exports.push(await exportWork(page));
  }
  assert.equal(exports[1].buffer.length, exports[0].buffer.length);

  const tool = await mergeFiles(await openPage(t, "kangaroo"), exports[1]);
  await finished(tool);
  const merged = await tool.locator(".results").textContent();
  assert.match(merged, /Found 1 of 2 keys.*9abcdef.*Not in the range/);
  assert.doesNotMatch(merged, /not over/);
});

test("a table that is stopped is offered after a reload, and goes on from its points", async (t) => {
  const page = await openPage(t, "kangaroo/tables");
  const [tool, saved] = [toolOf(page), page.getByRole("region", { name: "Saved tables" })];
  await setLoad(page, 5);
  await fillIn(tool, { "Width in bits": "32", "Steps to spend": "300,000" });
  await press(tool, "Make table");
  await saved.getByText(/Running.* \d\d[\d.]* k steps/).waitFor();
  await press(tool, "Stop");
  await finished(tool, "stopped");
  await page.reload();
  const begun = parse((await downloadOf(saved.getByRole("button", { name: "Export" }))).buffer);
  await setLoad(page, 100);
  await press(saved, "Resume");
  await finished(tool);
  const made = parse((await downloadOf(tool.getByRole("button", { name: "Download table" }))).buffer);
  assert.deepEqual([made.runs.length, made.runs[0]], [2, begun.runs[0]]);
  assert.ok(begun.points.length > 0 && made.points.some((point) => point.equals(begun.points[0])));
});
