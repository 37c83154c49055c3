import assert from "node:assert/strict";
import { test } from "node:test";
import { poseidonHash, poseidonHashMany } from "@scure/starknet";
import { ORACLES } from "../support/elements.js";
import { downloadOf, errorOf, finished, openPage, press, shownValue, toolOf, upload } from "../support/page.js";

const field = (tool, label) => tool.getByLabel(label, { exact: true });

async function results(tool, action, label) {
  await press(tool, action);
  await finished(tool);
  return (await shownValue(tool, label)).split("\n").map(BigInt);
}

test("lists give the same products however they are pasted or loaded, and a bad element is named", async (t) => {
  const tool = toolOf(await openPage(t, "fields"));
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
    [`1, ${p}`, /a\[1\] is not below/],
    ["1, 2, -3", /a\[2\] is negative/],
    ["1, 1.8e19", /Element 1/],
  ]) {
    await field(tool, "a").fill(text);
    await press(tool, "Compute");
    assert.match(await errorOf(tool, "a"), message);
  }
});

test("without WebGPU, a transform comes back from its inverse and polynomials multiply", async (t) => {
  const page = await openPage(t, "fields/ntt", { webgpu: false });
  const tool = toolOf(page);
  await field(tool, "Elements").fill("1, 2, 3");
  await field(tool, "Coset offset").fill("10");
  await field(tool, "Pad to").fill("4");
  const values = await results(tool, "Transform", "Values");
  assert.equal(values[0], 321n);
  await field(tool, "Elements").fill(values.join("\n"));
  await tool.getByText("Inverse", { exact: true }).click();
  assert.deepEqual(await results(tool, "Transform", "Coefficients"), [1n, 2n, 3n, 0n]);

  await page.getByRole("link", { name: "Polynomials" }).click();
  assert.deepEqual(await results(tool, "(1 + x)² (1 + x)³", "Product"), [1n, 5n, 10n, 10n, 5n, 1n]);
});

test("pairs, lines and trees get Starknet's hashes", async (t) => {
  const tool = toolOf(await openPage(t, "fields/hashes"));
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
  assert.match(await errorOf(tool, "Input"), /pairs\[0\] has the length 3/);
});
