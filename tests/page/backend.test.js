// The switch for the backend.
import assert from "node:assert/strict";
import { test } from "node:test";
import { backendOf, finished, openPage, press, shownValue, toolOf } from "../support/page.js";

const switchOf = (page) => page.getByRole("combobox", { name: "Backend" });

test("automatic passes over a software adapter and says why; the choice of WebGPU is remembered", async (t) => {
  const page = await openPage(t, "device", { webgpu: true, backend: "auto" });
  assert.match(await page.locator("#notices").textContent(), /runs on the CPU.*only imitates a GPU/);
  // The browser does not always report the end of a worker, so the page's own calls are counted.
  await page.addInitScript(() => {
    globalThis.alive = new Set();
    globalThis.Worker = class extends Worker {
      constructor(...args) {
        super(...args);
        alive.add(this);
      }
      terminate() {
        alive.delete(this);
        super.terminate();
      }
    };
  });
  await page.reload();
  assert.equal(await backendOf(page), "cpu");
  const old = await page.evaluateHandle(() => [...alive]);
  assert.ok(await old.evaluate(({ length }) => length > 0));
  await switchOf(page).selectOption("WebGPU");
  assert.equal(await backendOf(page), "webgpu");
  assert.equal(await page.locator("#notices").textContent(), "");
  await toolOf(page)
    .getByText(/swiftshader/i)
    .waitFor();
  await page.waitForFunction((old) => !old.some((worker) => alive.has(worker)), old);

  await page.reload();
  assert.equal(await backendOf(page), "webgpu");
  assert.equal(await switchOf(page).inputValue(), "webgpu");
  await switchOf(page).selectOption("CPU");
  assert.equal(await backendOf(page), "cpu");
  const cores = await page.evaluate(() => navigator.hardwareConcurrency);
  assert.match(await page.locator("[data-backend]").textContent(), new RegExp(`^CPU${cores} cores?$`));
  assert.equal(await page.locator("#notices").textContent(), "");
});

test("a running job locks the switch, and a switch keeps an unsaved key", async (t) => {
  const page = await openPage(t, "vanity");
  const vanity = toolOf(page);
  await vanity.locator(".examples button").first().click();
  await finished(vanity);
  const address = await shownValue(vanity, "Address");

  await page.evaluate(() => location.assign("#device/benchmark"));
  await press(toolOf(page), "Run benchmark");
  assert.ok(await switchOf(page).isDisabled());
  await press(toolOf(page), "Stop");
  await finished(toolOf(page), "stopped");

  // This browser has no WebGPU to give.
  await switchOf(page).selectOption("WebGPU");
  assert.equal(await backendOf(page), "cpu");
  assert.match(await page.locator("#notices").textContent(), /runs on the CPU/);
  await page.evaluate(() => location.assign("#vanity"));
  assert.equal(await shownValue(toolOf(page), "Address"), address);
});
