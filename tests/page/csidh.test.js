import assert from "node:assert/strict";
import { test } from "node:test";
import { circl, plain, singleSteps } from "../support/csidh-vectors.js";
import { errorOf, finished, openPage, press, shownValue, toolOf, upload } from "../support/page.js";

test("walks two parties to one secret, and says that it is for research", async (t) => {
  const tool = toolOf(await openPage(t, "csidh/exchange", { backend: "auto" }));
  await tool.getByText(/not constant-time.*disputed/).waitFor();
  await press(tool, "One step each");
  await finished(tool);
  assert.equal(await shownValue(tool, "Alice’s secret"), await shownValue(tool, "Bob’s secret"));
  await tool.getByText("As curves").first().click();
  assert.equal(BigInt(await shownValue(tool, "A of Alice’s public key")), singleSteps[0].curve);
  await tool.getByText(/^The CPU/).waitFor();

  await tool.getByLabel("Key for Bob").fill("1, -2, 3");
  await press(tool.locator("form"), "Exchange");
  await finished(tool, "failed");
  assert.match(await errorOf(tool, "Key for Bob"), /has 3 exponents/);
});

test("runs a batch from a file, in both curve formats, and names a bad line", async (t) => {
  const tool = toolOf(await openPage(t, "csidh/batch"));
  const { privateKey, peer, shared } = circl.exchanges[0];
  const run = async (curves, ending) => {
    await tool.getByLabel("Curves", { exact: true }).fill(curves);
    await press(tool, "Run");
    await finished(tool, ending);
  };
  await tool.getByRole("radio", { name: "Secrets" }).check();
  const buffer = Buffer.from(`\ufeff# keys\r\n\r\n "0x${privateKey.toUpperCase()}",\r\n[${plain.exponents}]\r\n`);
  await upload(tool.getByRole("button", { name: "Load file into Private keys" }), { name: "keys.txt", buffer });
  await run(`${peer}\n\n${circl.ordinary[0]}`, "failed");
  assert.match(await errorOf(tool, "Curves"), /^Line 3: .* not a supersingular curve/);
  await run(`${peer}\n${peer.slice(1)}`, "failed");
  assert.match(await errorOf(tool, "Curves"), /^Line 2: This has 127 hex digits/);
  await run(`${peer}\n${peer.replace(/../g, "$& ")}`);
  assert.equal(await shownValue(tool, "Shared secrets"), `${shared}\n${shared}`);

  await tool.getByRole("radio", { name: "Validate" }).check();
  await tool.getByRole("radio", { name: "Coefficients" }).check();
  await run(`${plain.peer}\n# singular\n2\n0x6`);
  assert.equal(await shownValue(tool, "Verdicts"), "line 1: valid\nline 3: invalid\nline 4: valid");
});
