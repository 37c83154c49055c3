// What holds for the site as a whole. Every page test also runs under a sub-path, and fails on a foreign request.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "../../scripts/lib/serve.js";
import { root } from "../../scripts/lib/shell.js";
import { backendOf, finished, openPage, press, shownValue, site, toolOf } from "../support/page.js";

async function solveExample(page) {
  await press(toolOf(page), "Puzzle 32");
  assert.match(await shownValue(toolOf(page), "Private key"), /^0+b862a62e$/);
}

test("the keyboard alone solves an example", async (t) => {
  const page = await openPage(t, "kangaroo");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (let tabs = 0; (await focused()) !== "Puzzle 32"; tabs++) {
    assert.ok(tabs < 6, "the skip link leads to the tool");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await finished(toolOf(page));
  assert.equal(await focused(), "Solve");
});

test("after one visit, it works with its server failing, hanging or gone", async (t) => {
  const origin = await serve(join(root, "dist"), "/offline/");
  let answer = (request, response) =>
    get(new URL(request.url, origin.url), (got) => got.pipe(response.writeHead(got.statusCode, got.headers)));
  const proxy = createServer((...exchange) => answer(...exchange));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const stop = () => proxy.close().closeAllConnections();
  t.after(() => [stop(), origin.close()]);
  const url = `http://127.0.0.1:${proxy.address().port}/offline/`;
  const page = await openPage(t, "kangaroo", { url, webgpu: true, serviceWorkers: "allow" });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  for (const fault of [
    () => (answer = (_, response) => response.writeHead(502).end()),
    () => (answer = () => {}),
    stop,
  ]) {
    fault();
    await page.reload();
    assert.equal(await backendOf(page), "webgpu");
  }
  await page.getByRole("combobox", { name: "Backend" }).selectOption("CPU");
  await solveExample(page);
});

test("the content security policy allows the site's own files and nothing else", async (t) => {
  const page = await openPage(t, "kangaroo");
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const directives = policy.split("; ").map((directive) => directive.split(" "));
  assert.deepEqual(directives[0], ["default-src", "'none'"]);
  const sources = new Set(directives.flatMap(([, ...allowed]) => allowed));
  assert.deepEqual(sources, new Set(["'none'", "'self'", "'wasm-unsafe-eval'", "blob:"]));
  await solveExample(page);

  // A second server on loopback stands for another origin.
  const other = await serve(join(root, "dist"));
  t.after(other.close);
  const probe = await page.context().browser().newPage();
  t.after(() => probe.close());
  await probe.goto(page.url());
  const blocked = await probe.evaluate(
    (url) =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        fetch(url, { mode: "no-cors" }).then(() => resolve("nothing"), String);
      }),
    other.url,
  );
  assert.equal(blocked, "connect-src");

  // It binds the workers too, which hold the keys.
  await backendOf(probe);
  const reach = (url) => fetch(url, { mode: "no-cors" }).then(Boolean, () => false);
  assert.ok(probe.workers().length > 0);
  for (const worker of probe.workers()) {
    assert.equal(await worker.evaluate(reach, `${site.url}icon.svg`), true);
    assert.equal(await worker.evaluate(reach, other.url), false);
  }
  // A document without the policy does get through.
  await probe.goto(`${site.url}icon.svg`);
  assert.equal(await probe.evaluate(reach, other.url), true);
});
