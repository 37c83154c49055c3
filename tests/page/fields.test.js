import assert from "node:assert/strict";
import { test } from "node:test";
import { Field } from "@noble/curves/abstract/modular.js";
import { pedersen, poseidonHash, poseidonHashMany } from "@scure/starknet";
import { ORACLES } from "../support/elements.js";
import {
  downloadOf,
  errorOf,
  fillIn,
  finished,
  follow,
  press,
  previewed,
  sharedPage,
  shownValue,
  toolOf,
  upload,
} from "../support/page.js";

const visit = sharedPage();

const field = (tool, label) => tool.getByLabel(label, { exact: true });

async function results(tool, action, label) {
  await press(tool, action);
  await finished(tool);
  return (await shownValue(tool, label)).split("\n").map(BigInt);
}

test("lists give the same products however they are pasted or loaded, and a bad element is named", async (t) => {
  const tool = toolOf(await visit(t, "fields"));
  const p = ORACLES.goldilocks.ORDER;
  await field(tool, "Field").selectOption("goldilocks");
  await field(tool, "b").fill(String(p - 1n));
  const expected = [p - 1n, p - 16n, p - 255n];
  for (const text of ["1,16,255", "1\n0x10\n0XFF\n", '["1", "0x10", "255"]', "[1n, 16n, 255n,]", " '1' ;\t16 (255)"]) {
    await field(tool, "a").fill(text);
    assert.deepEqual(await results(tool, "Compute", "Results"), expected, text);
  }

  const file = { name: "a.txt", buffer: Buffer.from("\ufeff2\r\n\r\n3\r\n") };
  await field(tool, "a").fill("");
  await upload(tool.getByRole("button", { name: "Load file into a" }), file);
  await tool.getByText("f.mul([2n, 3n]").waitFor();
  await results(tool, "Compute", "Results");
  const saved = await downloadOf(tool.getByRole("button", { name: "Download" }));
  assert.equal(saved.buffer.toString(), `${p - 2n}\n${p - 3n}\n`);

  for (const [text, message] of [
    [`1, ${p}`, /^Line 1: Element 2 in “a” is not below/],
    ["1\n2\n\n-3", /^Line 4: Element 3 in “a” is negative/],
    ["1, 1.8e19", /^Line 1: Element 2 /],
  ]) {
    await field(tool, "a").fill(text);
    await press(tool, "Compute");
    assert.match(await errorOf(tool, "a"), message);
  }
});

test("a transform comes back from its inverse and polynomials multiply", async (t) => {
  const page = await visit(t, "fields/ntt");
  const tool = toolOf(page);
  await field(tool, "Elements").fill("1, 2, 3");
  await field(tool, "Coset offset").fill("10");
  await field(tool, "Pad to").fill("4");
  const values = await results(tool, "Transform", "Values");
  assert.equal(values[0], 321n);
  await field(tool, "Elements").fill(values.join("\n"));
  await tool.getByText("Inverse", { exact: true }).click();
  assert.deepEqual(await results(tool, "Transform", "Coefficients"), [1n, 2n, 3n, 0n]);

  await follow(page, "Polynomials");
  assert.deepEqual(await results(tool, "(1 + x)² (1 + x)³", "Product"), [1n, 5n, 10n, 10n, 5n, 1n]);
});

test("pairs, lines and trees get Starknet's hashes", async (t) => {
  const tool = toolOf(await visit(t, "fields/hashes"));
  const pairs = [poseidonHash(1n, 2n), poseidonHash(3n, 4n)];
  for (const text of ["1 2\n3 4", "[[1, 2], [3, 4]]", "1, 2, 3, 4", "1\n2\n3\n4"]) {
    await field(tool, "Input").fill(text);
    assert.deepEqual(await results(tool, "Hash", "Hashes"), pairs, text);
  }
  await field(tool, "Hash").selectOption("poseidonRoot");
  assert.deepEqual(await results(tool, "Hash", "Root"), [poseidonHash(...pairs)]);

  await field(tool, "Input").fill("1 2 3\n4");
  await field(tool, "Hash").selectOption("poseidonMany");
  assert.deepEqual(await results(tool, "Hash", "Hashes"), [poseidonHashMany([1n, 2n, 3n]), poseidonHashMany([4n])]);
  await field(tool, "Hash").selectOption("pedersen");
  await press(tool, "Hash");
  assert.match(await errorOf(tool, "Input"), /^Line 1: Pair 1 in “Input” has the length 3/);
});

test("a Merkle root may sort its pairs", async (t) => {
  const tool = toolOf(await visit(t, "fields/hashes"));
  await field(tool, "Hash").selectOption("pedersenRoot");
  await fillIn(tool, { Input: "9, 4" });
  assert.deepEqual(await results(tool, "Hash", "Root"), [BigInt(pedersen(9n, 4n))]);
  await field(tool, "Sort each pair").check();
  assert.deepEqual(await results(tool, "Hash", "Root"), [BigInt(pedersen(4n, 9n))]);
});

test("an expression takes a list for each name, in a field whose modulus is typed", async (t) => {
  const tool = toolOf(await visit(t, "fields"));
  const F = Field(2n ** 61n - 1n);
  await field(tool, "Field").selectOption("other");
  await field(tool, "Operation").selectOption("map");
  await fillIn(tool, { Modulus: "2^61 - 1", Expression: "k - 0x10*size^5", k: "7", size: "3\n1000000007" });
  const expected = [3n, 1000000007n].map((size) => F.sub(7n, F.mul(16n, F.pow(size, 5n))));
  assert.deepEqual(await results(tool, "Compute", "Results"), expected);

  for (const [label, text, message, good] of [
    ["size", `1\n${F.ORDER}`, /^Line 2: Element 2 in “size” is not below/, "1, 2"],
    ["k", "1, 2, 3", undefined, "1, 2"],
    ["Expression", "k + * size", /^“Expression” has/, "k + size"],
    ["Modulus", "2^61 + 1", /^“Modulus” is composite/, "13"],
  ]) {
    await fillIn(tool, { [label]: text });
    if (message) assert.match(await errorOf(tool, label), message);
    else assert.match(await errorOf(tool, "size"), /^“size” has .*“k” has/);
    await fillIn(tool, { [label]: good });
  }
});

test("the NTT works in any field that has its roots, and a large one has a forecast", async (t) => {
  const tool = toolOf(await visit(t, "fields/ntt"));
  await tool.getByRole("radio", { name: "Forward" }).check();
  await field(tool, "Field").selectOption("other");
  await fillIn(tool, { Modulus: "17", Generator: "3", Elements: "0, 1", "Coset offset": "", "Pad to": "4" });
  assert.deepEqual(await results(tool, "Transform", "Values"), [1n, 13n, 16n, 4n]);
  for (const size of ["32", "1048576"]) {
    await fillIn(tool, { "Pad to": size });
    assert.match(await errorOf(tool, "Pad to"), /^“Pad to” .* at most 2\^4 points/);
  }
  await field(tool, "Field").selectOption("babybear");
  await previewed(tool, /Expected time\d.*1,048,576 points/);
});
