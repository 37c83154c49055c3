// How the page reads and writes numbers, without a browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/lib/shell.js";
import { openEngine } from "../support/engine.js";

async function load(module) {
  const { outputFiles } = await build({
    entryPoints: [join(root, "www", "ui", module)],
    bundle: true,
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

const { formatCount, formatDuration, formatPercent } = await load("format.ts");
const { inField, parseOptional } = await load("parse.ts");
const { chanceAfter, workToReach } = await load("odds.ts");
const { toCsv } = await load("files.ts");
const { literal } = await load("code.ts");

const { lists } = await openEngine({ backend: "cpu" });
const [parseList, parseRows] = ["numbers", "rows"].map((method) => (text, argument) => {
  try {
    return lists[method](text).values;
  } catch (error) {
    throw inField(argument, error);
  }
});

test("figures carry over into the next unit, and only a certainty is 100%", () => {
  assert.deepEqual([0, 999, 999.6, 3.52e9, 2n ** 128n].map(formatCount), ["0", "999", "1 k", "3.52 G", "2^128"]);
  assert.deepEqual([0.012, 0.9999, 59.7, 3599.8, 9 * 86400, 1e30, Number.NaN].map(formatDuration), [
    ...["12 ms", "1.0 s", "1 min 0 s", "1 h 0 min", "9 days", "10^23 years", "unknown"],
  ]);
  assert.deepEqual([0, 0.0002, 0.5, 0.99, 0.9997, 1 - 1e-9, 1].map(formatPercent), [
    ...["0%", "0.02%", "50%", "99%", "99.97%", "> 99.9999%", "100%"],
  ]);
});

test("a pasted list gives the same elements however it is written", () => {
  for (const text of [
    "1, 255, 3",
    "1\r\n0xFF\r\n3\r\n",
    '["1", "0xff", "3"]',
    "\ufeff(1n; 255n; 3n)",
    "“1” '255' 3,",
  ]) {
    assert.deepEqual(parseList(text, "a"), [1n, 255n, 3n], text);
  }
  for (const text of ["1 2\n\n3", "[[1, 2], [3]]", "[1,\n2]\n[3]"]) {
    assert.deepEqual(parseRows(text, "a"), [[1n, 2n], [3n]], text);
  }
  assert.deepEqual(parseRows("[[], [1]]", "a"), [[], [1n]]);
});

test("what is not a whole number is refused by its place", () => {
  for (const word of ["1.5", "1e9", "ff", "0x"]) {
    assert.throws(() => parseList(`7 ${word}`, "a"), { argument: "a", message: /^Line 1: Element 2 / });
  }
  assert.throws(() => parseList("5\n1,000", "a"), { argument: "a", message: /thousands separator/ });
  assert.equal(parseOptional("1,000,000", "a"), 1e6);
  assert.throws(() => parseOptional("1,5", "a"), { argument: "a" });
});

test("the forecast agrees with the closed forms", () => {
  const steady = workToReach(0.5, "steady", { operations: 10, probability: 1 - Math.exp(-10 / 1000) });
  assert.ok(Math.abs(steady - 1000 * Math.LN2) < 1e-6);
  // Among 365 days, the birthday problem's mean is sqrt(365 pi / 2) people and its median about 22.5.
  const expectedOperations = Math.sqrt((365 * Math.PI) / 2);
  assert.equal(workToReach(0.5, "birthday", { operations: 0, probability: 0, expectedOperations }).toFixed(1), "22.5");
  const chance = chanceAfter(22.5, "birthday", { operations: 0, probability: 0, expectedOperations });
  assert.equal(chance.toFixed(2), "0.50");
});

test("no CSV cell becomes a formula", () => {
  assert.equal(toCsv([["=1+1", " @a", "-2", 'say "hi"']]), `\ufeff"'=1+1","' @a","'-2","say ""hi"""\r\n`);
});

test("a snippet's literal evaluates to its value", () => {
  const value = { text: 'a"\n', big: 2n ** 200n, list: [[1n, 2n], []], bytes: new Uint8Array([1, 255]), on: true };
  assert.deepEqual(new Function(`return ${literal({ ...value, absent: undefined })}`)(), value);
  assert.throws(() => new Function(`return ${literal([1n, 2n, 3n], { items: 2 })}`), SyntaxError);
});
