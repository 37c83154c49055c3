import assert from "node:assert/strict";
import { test } from "node:test";
import { expectedKey } from "../support/addresses.js";
import { downloadOf, errorOf, finished, openPage, press, shownValue, toolOf, upload } from "../support/page.js";

async function revealed(tool, label) {
  await press(tool, `Show ${label}`);
  return shownValue(tool, label);
}

function warnsOnLeaving(page) {
  return page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
}

test("finds a key, hides it, and guards it until it is saved", async (t) => {
  const page = await openPage(t, "vanity");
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
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()));
  await press(tool, "Search");
  assert.match(await asked, /1 unsaved key will be lost/);
  const { buffer } = await downloadOf(tool.getByRole("button", { name: "Download as CSV" }));
  assert.ok(buffer.includes(`"${key.address}","${key.publicKey}","${key.privateKey}","${key.nsec}"`));
  assert.ok(!(await warnsOnLeaving(page)));
});

test("shows the difficulty and time before the start, and reads a list from a file", async (t) => {
  const tool = toolOf(await openPage(t, "vanity", { webgpu: false }));
  await tool.getByLabel("Prefix", { exact: true }).fill("1Love");
  await tool.locator(".preview", { hasText: /Difficulty4,476,342Mean time\d/ }).waitFor();
  await tool.getByLabel("Prefix", { exact: true }).fill("1Oil");
  assert.match(await errorOf(tool, "Prefix"), /'O'/);

  const buffer = Buffer.from('\ufeff# names\r\n"1A",\r\n\r\n1B ; 1C\r\n');
  await upload(tool.getByRole("button", { name: "Load file into Prefix" }), { name: "list.txt", buffer });
  await tool.getByLabel("One key for each prefix").check();
  await press(tool, "Search");
  await finished(tool);
  const addresses = await tool.getByRole("group", { name: "Address", exact: true }).locator("code").allTextContents();
  assert.deepEqual(addresses.map((address) => address.slice(0, 2)).sort(), ["1A", "1B", "1C"]);
});

test("a split key goes from its owner to the search and back", async (t) => {
  const page = await openPage(t, "vanity/split", { webgpu: false });
  const tool = toolOf(page);
  await press(tool, "Make a starting key");
  const [privateKey, publicKey] = [await revealed(tool, "Private key"), await shownValue(tool, "Public key")];

  await tool.getByRole("link", { name: "search" }).click();
  await tool.getByLabel("Prefix", { exact: true }).fill("0xab");
  await tool.getByText("Several keys, or a split key").click();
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
