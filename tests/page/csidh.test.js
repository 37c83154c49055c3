import assert from "node:assert/strict";
import { test } from "node:test";
import { circl, plain, singleSteps } from "../support/csidh-vectors.js";
import {
  copied,
  declined,
  errorOf,
  fillIn,
  finished,
  press,
  run,
  sharedPage,
  shownValue,
  toolOf,
  upload,
  warnsOnLeaving,
} from "../support/page.js";

const visit = sharedPage();

test("walks two parties to one secret, and says that it is for research", async (t) => {
  const tool = toolOf(await visit(t, "csidh/exchange"));
  await tool.getByText(/not constant-time.*disputed/).waitFor();
  await press(tool, "One step each");
  await finished(tool);
  assert.equal(await shownValue(tool, "Alice’s secret"), await shownValue(tool, "Bob’s secret"));
  await tool.getByText("As curves").first().click();
  assert.equal(BigInt(await shownValue(tool, "A of Alice’s public key")), singleSteps[0].curve);
  await tool.getByText(/^The CPU/).waitFor();
  assert.ok(!(await warnsOnLeaving(tool.page())), "keys that were typed need no guard");

  await tool.getByLabel("Key for Bob").fill("1, -2, 3");
  await press(tool.locator("form"), "Exchange");
  await finished(tool, "failed");
  assert.match(await errorOf(tool, "Key for Bob"), /has 3 exponents/);
});

test("runs a batch from a file, in both curve formats, and names a bad line", async (t) => {
  const tool = toolOf(await visit(t, "csidh/batch"));
  const { privateKey, peer, shared } = circl.exchanges[0];
  const runWith = async (curves, ending) => {
    await tool.getByLabel("Curves", { exact: true }).fill(curves);
    await press(tool, "Run");
    await finished(tool, ending);
  };
  await tool.getByRole("radio", { name: "Secrets" }).check();
  const buffer = Buffer.from(`\ufeff# keys\r\n\r\n "0x${privateKey.toUpperCase()}",\r\n[${plain.exponents}]\r\n`);
  await upload(tool.getByRole("button", { name: "Load file into Private keys" }), { name: "keys.txt", buffer });
  await runWith(`${peer}\n\n${circl.ordinary[0]}`, "failed");
  assert.match(await errorOf(tool, "Curves"), /^Line 3: .* not a supersingular curve/);
  await runWith(`${peer}\n${peer.slice(1)}`, "failed");
  assert.match(await errorOf(tool, "Curves"), /^Line 2: This has 127 hex digits/);
  await runWith(`${peer}\n${peer.replace(/../g, "$& ")}`);
  assert.equal(await shownValue(tool, "Shared secrets"), `${shared}\n${shared}`);

  await tool.getByRole("radio", { name: "Validate" }).check();
  await tool.getByRole("radio", { name: "Coefficients" }).check();
  await runWith(`${plain.peer}\n# singular\n2\n0x6`);
  assert.equal(await shownValue(tool, "Verdicts"), "line 1: valid\nline 3: invalid\nline 4: valid");
});

test("coefficients under “Key bytes” get a message that says to choose them", async (t) => {
  const tool = toolOf(await visit(t, "csidh/batch"));
  await tool.getByRole("radio", { name: "Validate" }).check();
  await tool.getByRole("radio", { name: "Key bytes" }).check();
  await fillIn(tool, { Curves: `0x${BigInt(plain.peer).toString(16).padStart(128, "0")}` });
  await run(tool, "failed");
  assert.match(await errorOf(tool, "Curves"), /^Line 1: .*Choose “Coefficients”/);
});

test("a stopped batch keeps its finished pairs, and guards their private keys", async (t) => {
  const page = await visit(t, "csidh/batch");
  const tool = toolOf(page);
  await press(tool, "4,096 key pairs");
  await press(tool, "Run");
  await tool.getByText("These are the first 8 of 4,096.").waitFor();
  await press(tool, "Stop");
  await finished(tool, "stopped");
  const [keys, curves] = [await copied(tool, "New private keys"), await copied(tool, "Public keys")].map((text) =>
    text.trim().split("\n"),
  );
  assert.ok(keys.length >= 8 && keys.length === curves.length);
  assert.ok(await warnsOnLeaving(page));
  assert.match(await declined(tool, "Run"), new RegExp(`^${keys.length} unsaved private keys will be lost`));
  await press(tool, "I have saved them");
  assert.ok(!(await warnsOnLeaving(page)));

  // The second part begins with the ninth key.
  await tool.getByRole("radio", { name: "Secrets" }).check();
  const oneStep = Array.from({ length: 74 }, (_, at) => Number(at === 0)).join(" ");
  const peers = [...Array(8).fill(circl.exchanges[0].peer), circl.ordinary[0]];
  await fillIn(tool, { "Private keys": Array(9).fill(oneStep).join("\n"), Curves: peers.join("\n") });
  await run(tool, "failed");
  assert.match(await errorOf(tool, "Curves"), /^Line 9: Key 9 in “Curves” is not a supersingular curve/);
  assert.equal((await shownValue(tool, "Shared secrets")).split("\n").length, 8);

  await tool.getByRole("radio", { name: "Public keys" }).check();
  await fillIn(tool, { "Private keys": keys[7] });
  await run(tool);
  assert.equal(await shownValue(tool, "Public keys"), curves[7]);
});
