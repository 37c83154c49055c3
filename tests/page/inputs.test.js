// Lists, ranges, job files and templates as people bring them to the page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sha256 } from "@noble/hashes/sha2.js";
import { createBase58check } from "@scure/base";
import { expectedKey } from "../support/addresses.js";
import { plain } from "../support/csidh-vectors.js";
import { fillIn, ON_CPU, publicKeyOf, savedSearches, setLoad, shownKey } from "../support/kangaroo-page.js";
import { downloadOf, errorOf, finished, openPage, press, shownValue, toolOf, upload } from "../support/page.js";

const [A, B] = [0x3d94cd64n, 0xb862a62en];
const LONG = BigInt(`0x${Buffer.from(sha256(Buffer.from("smudge"))).toString("hex")}`);

const hex = (key) => key.toString(16).padStart(64, "0");
const wifOf = (key, flag = "01") => createBase58check(sha256).encode(Buffer.from(`80${hex(key)}${flag}`, "hex"));
const smudged = (text, from, length) => `${text.slice(0, from)}${"?".repeat(length)}${text.slice(from + length)}`;
const previewed = (tool, hasText) => tool.locator(".preview", { hasText }).waitFor();
const load = (tool, buffer) => upload(tool.getByRole("button", { name: "Load file" }).first(), { name: "a", buffer });
const file = (scope, name) => downloadOf(scope.getByRole("button", { name, exact: true }));

async function run(tool, action, ending) {
  await press(tool.locator("form"), action);
  await finished(tool, ending);
}

async function revealed(tool, label) {
  await press(tool, `Show ${label}`);
  return shownValue(tool, label);
}

test("a list shows its count, first rows and notes, and offers to skip a header", async (t) => {
  const page = await openPage(t, "fields", ON_CPU);
  const tool = toolOf(page);
  await fillIn(tool, { a: "0\n5\n7", b: "2" });
  await previewed(tool, /read 3 elements.*line 1: 0.*If it is a header/s);
  await tool.getByRole("checkbox", { name: "Skip a header row" }).check();
  await previewed(tool, /read 2 elements.*line 2: 5/s);
  await run(tool, "Compute");
  assert.equal(await shownValue(tool, "Results"), "10\n14");
  await load(tool, Buffer.from("1\n2\n3\n4\n5"));
  await previewed(tool, "read 5 elements");
  await fillIn(tool, { a: "4,,6" });
  assert.match(await errorOf(tool, "a"), /^Line 1 has an empty cell in column 2/);

  await page.goto(page.url().replace(/#.*/, "#vanity"));
  await load(tool, Buffer.from("name;prefix\nJ\xfcrgen;1Ju\nAnn;1An\n", "latin1"));
  await previewed(tool, /read 2 prefixes.*line 2: 1Ju.*UTF-8/s);
});

test("bounds may be decimal, powers or a pair, and a miss says how they were read", async (t) => {
  const tool = toolOf(await openPage(t, "kangaroo", ON_CPU));
  const both = /20000000 to 3fffffff.*536870912 to 1073741823/;
  await fillIn(tool, { "Public key": publicKeyOf(A), Start: "2^29", End: "2^30-1" });
  await previewed(tool, both);
  await fillIn(tool, { Start: "80000000:ffffffff", End: "" });
  await previewed(tool, "2147483648 to 4294967295");

  await fillIn(tool, { Start: "1033160000", End: "1033170000" });
  await run(tool, "Solve");
  assert.match(await tool.locator(".results").textContent(), /were read as hex/);
  await fillIn(tool, { "Public key": `536870912\n1073741823\n${publicKeyOf(A)}` });
  await tool.getByLabel("Bounds are decimal").check();
  await previewed(tool, both);
  await run(tool, "Solve");
  assert.equal(await shownKey(tool), A);

  await fillIn(tool, { "Public key": hex(LONG) });
  await run(tool, "Solve", "failed");
  assert.match(await errorOf(tool, "Public key"), /private key/);
  assert.ok(!(await tool.textContent()).includes(hex(LONG).slice(0, 10)));
});

test("each job of a file is run and kept, and the results load back", async (t) => {
  const tool = toolOf(await openPage(t, "kangaroo", ON_CPU));
  const jobs = `20000000\n3fffffff\n${publicKeyOf(A)} first\n80000000\nffffffff\n${publicKeyOf(B)} =second\n`;
  await load(tool, Buffer.from(jobs));
  await previewed(tool, "2 keys in 2 jobs");
  await run(tool, "Solve");
  const [first, second] = [1, 2].map((number) => tool.getByRole("region", { name: `Job ${number}` }));
  assert.deepEqual([await shownKey(first), await shownKey(second)], [A, B]);

  await fillIn(tool, { "Public key": "", Start: "1", End: "ff" });
  for (const [scope, name, expected] of [
    [tool, "Download all jobs as CSV", /2 keys in 2 jobs.*20000000 to 3fffffff.*80000000 to ffffffff/s],
    [first, "Download text", /Read 1 key030d.* first.*1 to ff/s],
    [second, "Download CSV", /Read 1 key0209.* =second.*1 to ff/s],
    [first, "Download JSON", /Read 1 key030d.* first.*20000000 to 3fffffff/s],
  ]) {
    await load(tool, (await file(scope, name)).buffer);
    await previewed(tool, expected);
    assert.doesNotMatch(await tool.locator(".preview, .snippet").allTextContents().then(String), /3d94cd64|b862a62e/);
  }
});

test("a damaged WIF or hex gives its key, with its WIFs hidden and its addresses shown", async (t) => {
  const page = await openPage(t, "kangaroo", ON_CPU);
  const tool = toolOf(page);
  await press(tool, "Damaged WIF");
  await finished(tool);
  await previewed(tool, /WIF with 3 unknown characters.*certain.*saves nothing/);
  assert.equal(await shownValue(tool, "P2WPKH address"), expectedKey("p2wpkh", hex(A)).address);
  assert.ok(!(await page.content()).includes(wifOf(A)));
  assert.equal(await revealed(tool, "Completed WIF"), wifOf(A));
  assert.equal(await revealed(tool, "WIF, uncompressed"), wifOf(A, ""));

  await fillIn(tool, { "Public key": publicKeyOf(B), "Key with gaps": "b8??a6??" });
  await run(tool, "Solve");
  assert.equal(await shownKey(tool), B);
  await tool.getByText("The JSON file holds the template, which is as secret as a key.").waitFor();
  const { buffer } = await file(tool, "Download JSON");
  await fillIn(tool, { "Key with gaps": smudged(wifOf(LONG + 1n), 12, 7) });
  await setLoad(page, 5);
  await press(tool, "Solve");
  await tool.locator(".stats", { hasText: /Done.*of [\d.]+ M/ }).waitFor();
  await press(tool, "Stop");
  await finished(tool, "stopped");
  assert.equal(await savedSearches(page).count(), 0);
  await load(tool, buffer);
  await previewed(tool, "Hex with 4 unknown characters");
});

test("the search of a long gap in a WIF is saved as a secret, merged and resumed", async (t) => {
  const page = await openPage(t, "kangaroo", ON_CPU);
  const tool = toolOf(page);
  const template = smudged(wifOf(LONG), 12, 10);
  await tool.getByLabel("Template", { exact: true }).check();
  await fillIn(tool, { "Public key": publicKeyOf(LONG), "Key with gaps": template });
  await previewed(tool, "A template is as secret as a key");
  await press(tool, "Solve");
  await savedSearches(page).getByText("as secret as a key").waitFor();
  await press(tool, "Stop");
  await finished(tool, "stopped");
  await page.reload();
  const work = await file(savedSearches(page), "Export");

  await page.getByRole("link", { name: "Import and merge" }).click();
  await upload(tool.getByRole("button", { name: "Add work files" }), work);
  await tool.getByText(work.name).waitFor();
  await run(tool, "Merge");
  assert.match(await tool.locator(".results").textContent(), /and the work saved here/);
  await tool.getByRole("link", { name: "Resume it under Solve" }).click();
  await press(savedSearches(page), "Resume");
  await previewed(tool, "from which the search carries on");
  await tool.locator(".herds:visible").waitFor();
  assert.equal(await tool.getByLabel("Key with gaps").inputValue(), template);
  await press(tool, "Stop");
  await finished(tool, "stopped");

  page.once("dialog", (dialog) => dialog.accept());
  await press(savedSearches(page), "Discard");
  await savedSearches(page).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "Import and merge" }).click();
  await run(tool, "Merge", "failed");
  assert.match(await tool.locator("#works-error").textContent(), /needs its template/);
});

test("coefficients under “Key bytes” get a message that says to choose them", async (t) => {
  const tool = toolOf(await openPage(t, "csidh/batch", ON_CPU));
  await tool.getByRole("radio", { name: "Validate" }).check();
  await fillIn(tool, { Curves: `0x${BigInt(plain.peer).toString(16).padStart(128, "0")}` });
  await run(tool, "Run", "failed");
  assert.match(await errorOf(tool, "Curves"), /^Line 1: .*Choose “Coefficients”/);
});
