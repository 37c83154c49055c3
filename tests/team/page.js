// "Work together", in a browser.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "../../scripts/lib/serve.js";
import { root } from "../../scripts/lib/shell.js";
import { assertLooksRight } from "../support/accessible-page.js";
import { launchBrowser } from "../support/browser.js";
import { connect, eventually, handMadeWorker, startHub } from "../support/hub.js";
import { ENDLESS, hostFor, watched } from "../support/team.js";
import { publicKeyOf } from "../support/work-files.js";

const dist = join(root, "dist");

test("a visitor sees the hub and the job, and works from Join to Leave", async (t) => {
  const [hub, site, browser] = [await startHub(t), await serve(dist, "/hop/"), await launchBrowser({ webgpu: true })];
  t.after(() => browser.close().then(site.close));
  const localStorage = [{ name: "fieldhop-backend", value: "webgpu" }];
  const context = await browser.newContext({
    storageState: { cookies: [], origins: [{ origin: new URL(site.url).origin, localStorage }] },
  });
  context.setDefaultTimeout(120_000);
  const [page, addresses, faults] = [await context.newPage(), [], []];
  page.on("pageerror", (error) => faults.push(error.stack));
  for (const event of ["request", "websocket"]) page.on(event, (request) => addresses.push(request.url()));
  const press = (name) => page.getByRole("button", { name, exact: true }).click();

  const team = await hostFor(t, hub.host);
  const run = watched((options) => team.solve({ ...ENDLESS, ...options }));
  const name = "<img src=x onerror=alert(1)>";
  await (await handMadeWorker(await connect(t, hub.worker), name)).send({ rate: 5000 });
  await page.goto(`${site.url}team.html#${hub.worker}`);
  await page.getByRole("cell", { name }).waitFor();
  await page.locator("[data-backend=webgpu]").waitFor();
  const shown = await page.getByRole("region", { name: "The hub" }).textContent();
  assert.match(shown, new RegExp(`Not joined.*${team.hub}.*${ENDLESS.publicKeys[0]}, among 2\\^57 candidates`));
  await assertLooksRight(page, "team/join");
  assert.deepEqual([run.progress.workers.length, run.progress.points], [1, 0]);
  await run.stop();

  await page.getByLabel("Your name").fill("visitor");
  await press("Join");
  await page.getByText("Joined, and waiting for a job.").waitFor();
  const key = 0x3d94cd64n;
  assert.equal((await team.solve({ publicKeys: [publicKeyOf(key)], bits: 30 }))[0].key, key);
  const again = watched((options) => team.solve({ ...ENDLESS, ...options }));
  await page.getByRole("cell", { name: "visitor" }).waitFor();
  await page.getByText("Your rate", { exact: true }).waitFor();
  await press("Pause");
  await page.getByText("Paused.").waitFor();
  await press("Leave");
  await eventually(() => again.progress.workers.every(({ name }) => name !== "visitor"));
  await again.stop();

  await page.getByLabel("Link", { exact: true }).fill(hub.worker.slice(0, -1));
  assert.ok(await page.getByRole("button", { name: "Join" }).isDisabled());
  await press("Show the hub");
  await page.getByRole("alert").getByText("refuses this link").waitFor();
  const strays = addresses.filter(
    (url) => ![site.url, `blob:${new URL(site.url).origin}`, team.hub].some((start) => url.startsWith(start)),
  );
  assert.deepEqual(
    [strays, addresses.filter((url) => url.split("#")[0].includes(hub.worker.slice(-48, -1))), faults],
    [[], [], []],
  );
});

test("the main page keeps its policy, and neither it nor its offline copy has anything of NATS", () => {
  assert.match(readFileSync(join(dist, "index.html"), "utf8"), /connect-src 'self';/);
  const scripts = readdirSync(dist, { recursive: true }).filter((file) => file.endsWith(".js"));
  const having = (text) => scripts.filter((file) => readFileSync(join(dist, file), "utf8").includes(text));
  assert.deepEqual([having("_INBOX"), having("team.js")], [["team.js"], []]);
});
