// What holds for the site as a whole. Every page test also runs under a sub-path, and fails on a foreign request.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "../../scripts/lib/serve.js";
import { root } from "../../scripts/lib/shell.js";
import { backendOf, finished, openPage, press, shownValue, toolOf } from "../support/page.js";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const PHONE = { width: 360, height: 740 };

/** Visits every tool by its own link. */
async function* everyTool(page) {
  const ids = await page.locator("[data-tool]").evaluateAll((tools) => tools.map((tool) => tool.dataset.tool));
  assert.ok(ids.length > 1);
  for (const id of ids) {
    await page.evaluate((hash) => location.assign(`#${hash}`), id);
    const tool = page.locator(`[data-tool="${id}"]`);
    await tool.waitFor();
    yield { id, tool };
  }
}

async function assertAccessible(page, where) {
  const { violations } = await page.evaluate(`window.axe ?? (() => { ${AXE}\n })(); axe.run()`);
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`);
  assert.deepEqual(found, [], where);
}

async function assertFitsPhone(page, where) {
  const desktop = page.viewportSize();
  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width, where);
  await page.setViewportSize(desktop);
}

async function solveExample(page) {
  await press(toolOf(page), "Puzzle 32");
  assert.match(await shownValue(toolOf(page), "Private key"), /^0+b862a62e$/);
}

test("every tool says what it is for and shows its call, and is accessible while empty", async (t) => {
  const page = await openPage(t, "");
  for await (const { id, tool } of everyTool(page)) {
    assert.match(await tool.locator(".summary").textContent(), /\w.*\.$/, id);
    assert.match(await tool.locator(".snippet code").first().textContent(), /await open\(\)/, id);
    await assertAccessible(page, id);
  }
});

test("without WebGPU, the page says so and every job's first example works, accessibly in both themes", async (t) => {
  const page = await openPage(t, "", { webgpu: false });
  assert.match(await page.locator("#notices").textContent(), /runs on the CPU.*chrome:\/\/flags/);
  for await (const { id, tool } of everyTool(page)) {
    if (id.startsWith("device/")) continue;
    // A tool that has no fields has no example: its run button is the one click.
    const hasFields = (await tool.locator(".field").count()) > 0;
    await tool
      .locator(hasFields ? ".examples button" : ".primary")
      .first()
      .click();
    await finished(tool);
    await tool.locator(".snippet code", { hasText: /engine\.\w+/ }).waitFor();
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await assertAccessible(page, `${id}, ${colorScheme}`);
    }
    await assertFitsPhone(page, id);
  }
});

test("the keyboard alone solves an example", async (t) => {
  const page = await openPage(t, "kangaroo", { webgpu: false });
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

test("after one visit, it works with its server gone", async (t) => {
  const site = await serve(join(root, "dist"), "/offline/");
  t.after(site.close);
  const page = await openPage(t, "kangaroo", { url: site.url });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.close();
  await page.reload();
  assert.equal(await backendOf(page), "webgpu");
  await solveExample(page);
});

test("the content security policy allows the site's own files and nothing else", async (t) => {
  const page = await openPage(t, "kangaroo");
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const directives = policy.split("; ").map((directive) => directive.split(" "));
  assert.deepEqual(directives[0], ["default-src", "'none'"]);
  const sources = new Set(directives.flatMap(([, ...allowed]) => allowed));
  assert.deepEqual(sources, new Set(["'none'", "'self'", "'wasm-unsafe-eval'"]));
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
});
