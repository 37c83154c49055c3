import assert from "node:assert/strict";
import { test } from "node:test";
import { expectedKey } from "../support/addresses.js";
import { INIT_CODE, PROXY_FACTORY, SENDER, saltedAddress } from "../support/contracts.js";
import {
  copied,
  declined,
  downloadOf,
  errorOf,
  fillIn,
  finished,
  press,
  previewed,
  revealed,
  run,
  setLoad,
  sharedPage,
  shownValue,
  toolOf,
  upload,
  warnsOnLeaving,
} from "../support/page.js";
import { addressOfFile } from "../support/solana.js";

const visit = sharedPage();

test("finds a key, hides it, and guards it until it is saved", async (t) => {
  const page = await visit(t, "vanity");
  const tool = toolOf(page);
  await press(tool, "npub1me");
  await finished(tool);
  const hidden = await page.content();
  const key = expectedKey("npub", await revealed(tool, "Private key"));
  assert.match(key.address, /^npub1me/);
  assert.equal(await shownValue(tool, "Address"), key.address);
  assert.ok(!hidden.includes(key.privateKey) && !hidden.includes(key.nsec));
  assert.ok(
    !(await page.evaluate(() => JSON.stringify([location, localStorage, sessionStorage]))).includes(key.privateKey),
  );

  assert.ok(await warnsOnLeaving(page));
  assert.match(await declined(tool, "Search"), /1 unsaved key will be lost/);
  const { buffer } = await downloadOf(tool.getByRole("button", { name: "Download as CSV" }));
  assert.ok(buffer.includes(`"${key.address}","${key.publicKey}","${key.privateKey}","${key.nsec}"`));
  assert.equal(buffer.toString("hex", 0, 3), "efbbbf");
  await copied(tool, "Private key");
  assert.ok(await warnsOnLeaving(page), "a download may fail, and a copy be overwritten");

  await tool.getByText("Several keys, or a split key").click();
  await fillIn(tool, { "Keys to find": "0" });
  page.once("dialog", (dialog) => dialog.accept());
  await run(tool, "failed");
  assert.equal(await errorOf(tool, "Keys to find"), "Enter a number from 1 to 100,000.");
  assert.equal(await shownValue(tool, "Address"), key.address);
  assert.ok(await warnsOnLeaving(page));
  await press(tool, "I have saved it");
  assert.ok(!(await warnsOnLeaving(page)));
  await fillIn(tool, { "Keys to find": "" });
});

test("shows the difficulty and time before the start, and reads a list from a file", async (t) => {
  const tool = toolOf(await visit(t, "vanity"));
  await tool.getByLabel("Prefix", { exact: true }).fill("1Love");
  await tool.locator(".preview", { hasText: /Difficulty4,476,342Mean time\d/ }).waitFor();
  await tool.getByLabel("Prefix", { exact: true }).fill("1Oil");
  assert.match(await errorOf(tool, "Prefix"), /'O'/);
  await fillIn(tool, { Prefix: "1A\n\n1B\n1Oil" });
  assert.match(await errorOf(tool, "Prefix"), /^Line 4: Prefix 3 in “Prefix” has 'O'/);
  await fillIn(tool, { Prefix: "1A\n1Love" });
  await tool.getByLabel("One key for each prefix").check();
  await previewed(tool, "Difficulty4,476,342, for the hardest prefix");

  const buffer = Buffer.from('\ufeff# names\r\n"1A",\r\n\r\n1B ; 1C\r\n');
  await upload(tool.getByRole("button", { name: "Load file into Prefix" }), { name: "list.txt", buffer });
  await tool.getByLabel("One key for each prefix").check();
  await press(tool, "Search");
  await finished(tool);
  const addresses = await tool.getByRole("group", { name: "Address", exact: true }).locator("code").allTextContents();
  assert.deepEqual(addresses.map((address) => address.slice(0, 2)).sort(), ["1A", "1B", "1C"]);
  assert.match(await tool.locator(".stats").textContent(), /Found3of 3/);
  await press(tool, "I have saved them");
});

test("a search for several keys counts them, and leaves the forecast as it was", async (t) => {
  const page = await visit(t, "vanity");
  const tool = toolOf(page);
  const rate = async () => {
    const [, digits, prefix] = /Rate([\d.]+) (k|M|)/.exec(
      await tool.locator(".preview", { hasText: /Rate\d/ }).textContent(),
    );
    return digits * { "": 1, k: 1e3, M: 1e6 }[prefix];
  };
  await fillIn(tool, { Prefix: "1A\n1zzzzzzzzzz" });
  await tool.getByLabel("One key for each prefix").check();
  await previewed(tool, /years/);
  const full = await rate();
  await setLoad(page, 5);
  while ((await rate()) === full) await page.waitForTimeout(100);
  assert.ok(Math.abs(full / (await rate()) - 20) < 0.3);

  await press(tool, "Search");
  await tool.locator(".stats", { hasText: /Found1of 2Time left.*years/ }).waitFor();
  await press(tool, "Stop");
  await press(tool, "I have saved it");
  await setLoad(page, 100);
  while ((await rate()) < full / 10) await page.waitForTimeout(100);
  assert.equal(await rate(), full);
});

test("a split key goes from its owner to the search and back", async (t) => {
  const page = await visit(t, "vanity/split");
  const tool = toolOf(page);
  await press(tool, "Make a starting key");
  const [privateKey, publicKey] = [await revealed(tool, "Private key"), await shownValue(tool, "Public key")];

  await tool.getByRole("link", { name: "search" }).click();
  await tool.getByLabel("Prefix", { exact: true }).fill("0xab");
  await tool.locator("details").evaluate((folded) => folded.setAttribute("open", ""));
  await tool.getByLabel("Start from this public key").fill(publicKey);
  await press(tool, "Search");
  await finished(tool);
  const [address, partialKey] = [
    await shownValue(tool, "Address"),
    await shownValue(tool, "Partial key (not a private key)"),
  ];

  await tool.getByRole("link", { name: "Combine" }).click();
  await tool.getByLabel("Starting private key").fill(privateKey);
  await tool.getByLabel("Partial key").fill(partialKey);
  await press(tool, "Combine");
  assert.equal(expectedKey("ethereum", await revealed(tool, "Private key")).address, address);
});

test("a Solana key comes with a warning, and saves as a keypair file", async (t) => {
  const tool = toolOf(await visit(t, "vanity/search"));
  t.after(() => press(tool, "I have saved it"));
  tool.page().once("dialog", (dialog) => dialog.accept());
  await press(tool, "Hi on Solana");
  await finished(tool);
  assert.match(await tool.locator("form .notice:visible").textContent(), /no split key.*reach the GPU/);
  const { buffer } = await downloadOf(tool.getByRole("button", { name: "Download keypair file" }));
  assert.equal(await addressOfFile(buffer.toString()), await shownValue(tool, "Address"));
});

test("a hook's salt follows from an artifact, a factory and the ticked permissions", async (t) => {
  const tool = toolOf(await visit(t, "vanity/contract"));
  const artifact = (inputs) =>
    JSON.stringify({ abi: [{ type: "constructor", inputs }], bytecode: { object: INIT_CODE } });
  const load = (text) =>
    upload(tool.getByRole("button", { name: "Load file into Init code" }), {
      name: "Hook.json",
      buffer: Buffer.from(text),
    });
  await load(artifact([{ type: "address" }]));
  await tool.getByLabel("It is a Uniswap v4 hook").check();
  assert.match(await errorOf(tool, "Init code"), /constructor takes arguments/);
  await load(`\ufeff${artifact([])}\r\n`);
  await tool.getByLabel("afterSwapReturnDelta").check();
  assert.match(await errorOf(tool, "It is a Uniswap v4 hook"), /afterSwapReturnDelta without afterSwap/);
  for (const name of ["afterSwap", "beforeInitialize"]) await tool.getByLabel(name, { exact: true }).check();
  await tool.getByLabel("Factory", { exact: true }).selectOption("CreateX");
  await fillIn(tool, { Sender: SENDER.replace("E", "e"), "Chain ID": "10" });
  assert.match(await errorOf(tool, "Sender"), /EIP-55/);
  await fillIn(tool, { Sender: SENDER });
  await previewed(tool, "Difficulty16,384");
  await run(tool);
  const [address, salt] = [await shownValue(tool, "Address"), await shownValue(tool, "Salt")];
  assert.equal(BigInt(address) & 0x3fffn, 0x2044n);
  const terms = { kind: "create2", factory: "createx", sender: SENDER, chainId: 10, initCode: INIT_CODE };
  assert.equal(address, saltedAddress(terms, salt));
});

test("an open CREATE3 salt is warned of, and a scored search shows its bests as they come", async (t) => {
  const tool = toolOf(await visit(t, "vanity/contract"));
  await tool.getByLabel("It is a Uniswap v4 hook").uncheck();
  for (const choice of ["CREATE3", "Zero bytes"]) await tool.getByRole("radio", { name: choice }).check();
  await tool.getByLabel("Factory", { exact: true }).selectOption("Another contract");
  await fillIn(tool, { "Factory's address": PROXY_FACTORY });
  await previewed(tool, /Likely score\d.*whoever sees this salt/);
  await press(tool, "Search");
  await tool.locator(".facts", { hasText: /Best score[2-9]/ }).waitFor();
  await press(tool, "Stop");
  await tool.getByRole("button", { name: "Stop" }).waitFor({ state: "hidden" });
  const [address, salt] = [await shownValue(tool, "Address"), await shownValue(tool, "Salt")];
  assert.equal(address, saltedAddress({ kind: "create3", deployer: PROXY_FACTORY }, salt));
  assert.ok(address.match(/../g).filter((byte) => byte === "00").length >= 2);
});
