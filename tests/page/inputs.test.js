// Lists, ranges, job files and templates as people bring them to the page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sha256 } from "@noble/hashes/sha2.js";
import { createBase58check } from "@scure/base";
import { expectedKey } from "../support/addresses.js";
import { publicKeyOf, savedSearches, shownKey } from "../support/kangaroo-page.js";
import {
  copied,
  downloadOf,
  errorOf,
  fillIn,
  finished,
  follow,
  press,
  previewed,
  revealed,
  run,
  setLoad,
  sharedPage,
  shownValue,
  toolOf,
  upload,
} from "../support/page.js";

const visit = sharedPage();

const [A, B] = [0x3d94cd64n, 0xb862a62en];
const LONG = BigInt(`0x${Buffer.from(sha256(Buffer.from("smudge"))).toString("hex")}`);

const hex = (key) => key.toString(16).padStart(64, "0");
const wifOf = (key, flag = "01") => createBase58check(sha256).encode(Buffer.from(`80${hex(key)}${flag}`, "hex"));
const smudged = (text, from, length) => `${text.slice(0, from)}${"?".repeat(length)}${text.slice(from + length)}`;
const load = (tool, buffer) => upload(tool.getByRole("button", { name: "Load file" }).first(), { name: "a", buffer });
const file = (scope, name) => downloadOf(scope.getByRole("button", { name, exact: true }));

test("a list shows its count, first rows and notes, and offers to skip a header", async (t) => {
  const page = await visit(t, "fields");
  const tool = toolOf(page);
  await fillIn(tool, { a: "0\n5\n7", b: "2" });
  await previewed(tool, /read 3 elements.*line 1: 0.*If it is a header/s);
  await tool.getByRole("checkbox", { name: "Skip a header row" }).check();
  await previewed(tool, /read 2 elements.*line 2: 5/s);
  await run(tool);
  assert.equal(await shownValue(tool, "Results"), "10\n14");
  await load(tool, Buffer.from("1\n2\n3\n4\n5"));
  await previewed(tool, "read 5 elements");
  await fillIn(tool, { a: "4,,6" });
  assert.match(await errorOf(tool, "a"), /^Line 1 has an empty cell in column 2/);

  await page.goto(page.url().replace(/#.*/, "#vanity"));
  await load(tool, Buffer.from("name;prefix\nJ\xfcrgen;1Ju\nAnn;1An\n", "latin1"));
  await previewed(tool, /read 2 prefixes.*line 2: 1Ju.*UTF-8/s);
});

test("a long list is read whole, though only its start is laid out", async (t) => {
  const tool = toolOf(await visit(t, "fields"));
  const [a, numbers] = [tool.getByLabel("a", { exact: true }), Array.from({ length: 65_536 }, (_, at) => at + 1)];
  await fillIn(tool, { b: "2" });
  await load(tool, Buffer.from(numbers.join("\r\n")));
  await previewed(tool, "read 65,536 elements");
  assert.ok((await a.inputValue()).length < 5000 && (await tool.locator(".snippet").textContent()).length < 5000);
  await a.press("Control+Home");
  await a.pressSequentially("7");
  await run(tool);
  assert.equal(await copied(tool, "Results"), `${[71, ...numbers.slice(1)].map((one) => 2 * one).join("\n")}\n`);
  assert.match(await copied(tool, "code"), /\[\s*71n, 2n, .* 65536n,\s*\]/s);

  // The results, pasted over all of it, and then a short list likewise.
  await copied(tool, "Results");
  await a.press("Control+A");
  await a.press("Control+V");
  await previewed(tool, /read 65,536 elements.*line 1: 142/s);
  assert.ok((await a.inputValue()).length < 5000);
  await a.fill("5, 6");
  await previewed(tool, "read 2 elements");
});

test("bounds may be decimal, powers or a pair, and a miss says how they were read", async (t) => {
  const tool = toolOf(await visit(t, "kangaroo"));
  const both = /20000000 to 3fffffff.*536870912 to 1073741823/;
  await fillIn(tool, { "Public key": publicKeyOf(A), Start: "2^29", End: "2^30-1" });
  await previewed(tool, both);
  await fillIn(tool, { Start: "80000000:ffffffff", End: "" });
  await previewed(tool, "2147483648 to 4294967295");

  await fillIn(tool, { Start: "1033160000", End: "1033170000" });
  await run(tool);
  assert.match(await tool.locator(".results").textContent(), /were read as hex/);
  await fillIn(tool, { "Public key": `536870912\n1073741823\n${publicKeyOf(A)}` });
  await tool.getByLabel("Bounds are decimal").check();
  await previewed(tool, both);
  await run(tool);
  assert.equal(await shownKey(tool), A);

  await tool.getByLabel("Bounds are decimal").uncheck();
  await fillIn(tool, { "Public key": hex(LONG) });
  await run(tool, "failed");
  assert.match(await errorOf(tool, "Public key"), /private key/);
  assert.ok(!(await tool.textContent()).includes(hex(LONG).slice(0, 10)));
});

test("each job of a file is run and kept, and the results load back", async (t) => {
  const tool = toolOf(await visit(t, "kangaroo"));
  const jobs = `20000000\n3fffffff\n${publicKeyOf(A)} first\n80000000\nffffffff\n${publicKeyOf(B)} =second\n`;
  await load(tool, Buffer.from(jobs));
  await previewed(tool, "2 keys in 2 jobs");
  await run(tool);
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
  const page = await visit(t, "kangaroo");
  const tool = toolOf(page);
  await press(tool, "Damaged WIF");
  await finished(tool);
  await previewed(tool, /WIF with 3 unknown characters.*certain.*saves nothing/);
  assert.equal(await shownValue(tool, "P2WPKH address"), expectedKey("p2wpkh", hex(A)).address);
  assert.ok(!(await page.content()).includes(wifOf(A)));
  assert.equal(await revealed(tool, "Completed WIF"), wifOf(A));
  assert.equal(await revealed(tool, "WIF, uncompressed"), wifOf(A, ""));

  await fillIn(tool, { "Public key": publicKeyOf(B), "Key with gaps": "b8??a6??" });
  await run(tool);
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
  await setLoad(page, 100);
  await load(tool, buffer);
  await previewed(tool, "Hex with 4 unknown characters");
});

test("the search of a long gap in a WIF is saved as a secret, merged and resumed", async (t) => {
  const page = await visit(t, "kangaroo");
  const tool = toolOf(page);
  const template = smudged(wifOf(LONG), 12, 10);
  await fillIn(tool, { "Public key": "" });
  await tool.getByLabel("Template", { exact: true }).check();
  await fillIn(tool, { "Public key": publicKeyOf(LONG), "Key with gaps": template });
  await previewed(tool, "A template is as secret as a key");
  await press(tool, "Solve");
  await savedSearches(page).getByText("as secret as a key").waitFor();
  await press(tool, "Stop");
  await finished(tool, "stopped");
  await page.reload();
  const work = await file(savedSearches(page), "Export");

  await follow(page, "Import and merge");
  await upload(tool.getByRole("button", { name: "Add work files" }), work);
  await tool.getByText(work.name).waitFor();
  await run(tool);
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
  await follow(page, "Import and merge");
  await run(tool, "failed");
  assert.match(await tool.locator("#works-error").textContent(), /needs its template/);
});
