// The built site in a browser, for the page's tests.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after } from "node:test";
import { serve } from "../../scripts/lib/serve.js";
import { root } from "../../scripts/lib/shell.js";
import { launchBrowser } from "./browser.js";

// Every test runs under a sub-path, as on most static hosts.
export const site = await serve(join(root, "dist"), "/some/folder/");
const browsers = new Map();

after(async () => {
  for (const browser of browsers.values()) await browser.close();
  site.close();
});

async function launch(panel, { webgpu = false, backend, url = site.url, quota, ...options } = {}) {
  backend ??= webgpu ? "webgpu" : "auto";
  const localStorage = backend === "auto" ? [] : [{ name: "fieldhop-backend", value: backend }];
  if (!browsers.has(webgpu)) browsers.set(webgpu, await launchBrowser({ webgpu }));
  const context = await browsers.get(webgpu).newContext({
    permissions: ["clipboard-read", "clipboard-write"],
    storageState: { cookies: [], origins: [{ origin: new URL(url).origin, localStorage }] },
    serviceWorkers: "block",
    ...options,
  });
  context.setDefaultTimeout(180_000);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => {
    const isOwn = [url, `blob:${new URL(url).origin}/`].some((start) => request.url().startsWith(start));
    if (!isOwn) faults.push(`request to ${request.url()}`);
  });

  const page = await context.newPage();
  if (quota) {
    const devTools = await context.newCDPSession(page);
    await devTools.send("Storage.overrideQuotaForOrigin", { origin: new URL(url).origin, quotaSize: quota });
  }
  await page.goto(`${url}#${panel}`);
  assert.equal(await backendOf(page), webgpu && backend === "webgpu" ? "webgpu" : "cpu");
  return { page, faults };
}

/**
 * Opens a panel for the test `t`, with no saved work, and waits for the engine. The test fails if the engine is not on
 * the backend asked for, or if the page throws, logs an error or makes a request outside the site.
 * Without `webgpu`, the browser has none. `backend` is where the page's switch stands; with `webgpu` that is "webgpu",
 * since "auto" passes over SwiftShader. `quota` limits the site's storage, in bytes. Other options are those of
 * Playwright's `browser.newContext`.
 */
export async function openPage(t, panel, options) {
  const { page, faults } = await launch(panel, options);
  t.after(async () => {
    await page.context().close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/**
 * One page for several tests, since opening one costs seconds. It gives a function like `openPage`. Each tool stays as
 * the last test left it, unless that test failed.
 */
export function sharedPage(options) {
  let shared;
  return async (t, panel) => {
    shared ??= await launch(panel, options);
    const { page, faults } = shared;
    t.after(async () => {
      if (!t.passed) {
        shared = undefined;
        await page.context().close();
      }
      assert.deepEqual(faults.splice(0), []);
    });
    await goTo(page, panel);
    return page;
  };
}

/** Shows a panel or a tool, without a reload. */
export async function goTo(page, panel) {
  await page.evaluate((hash) => {
    const isThere = location.hash === hash;
    location.hash = hash;
    return isThere || new Promise((resolve) => addEventListener("hashchange", () => resolve(), { once: true }));
  }, `#${panel}`);
  return toolOf(page);
}

/** Clicks a link to another tool. The page changes only afterwards, and until then a locator finds the old tool's parts. */
export async function follow(page, name) {
  const from = await toolOf(page).getAttribute("data-tool");
  await page.getByRole("link", { name }).click();
  await page.locator(`[data-tool="${from}"]`).waitFor({ state: "hidden" });
}

/** Waits for the page's engine to open, and gives its backend. */
export function backendOf(page) {
  return page.locator("[data-backend]").getAttribute("data-backend");
}

/** The tool that is in view. The helpers below look inside it. */
export function toolOf(page) {
  return page.locator("[data-tool]:visible");
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

/** Waits for a tool's run to end, and asserts how it ended: "done", "stopped" or "failed". */
export async function finished(tool, expected = "done") {
  const ended = tool.locator("[data-status=done], [data-status=stopped], [data-status=failed]");
  const status = await ended.getAttribute("data-status");
  assert.equal(status, expected, (await tool.locator(".field-error, [role=alert]").allTextContents()).join(""));
}

/** The text of a `copyable`, a `secret` or a `listing`, once it is there. */
export function shownValue(scope, label) {
  return scope.getByRole("group", { name: label, exact: true }).locator("code").textContent();
}

/** The error shown beside the field with this label, once there is one. */
export async function errorOf(scope, label) {
  const control = scope.getByLabel(label, { exact: true }).and(scope.locator("[aria-invalid=true]"));
  return scope.locator(`#${await control.getAttribute("aria-errormessage")}`).textContent();
}

/** Clicks a button and gives the file that it downloads. Several may come in any order, so `ending` picks one. */
export async function downloadOf(button, ending = "") {
  const wanted = button.page().waitForEvent("download", (download) => download.suggestedFilename().endsWith(ending));
  const [download] = await Promise.all([wanted, button.click()]);
  return { name: download.suggestedFilename(), buffer: await readFile(await download.path()) };
}

/** Clicks a button and answers its file dialog with `{ name, buffer }` files. */
export async function upload(button, ...files) {
  const [chooser] = await Promise.all([button.page().waitForEvent("filechooser"), button.click()]);
  await chooser.setFiles(files.map((file) => ({ mimeType: "application/octet-stream", ...file })));
}

export async function fillIn(tool, fields) {
  for (const [label, text] of Object.entries(fields)) await tool.getByLabel(label, { exact: true }).fill(text);
}

/** Presses the form's run button, and waits for the end. */
export async function run(tool, ending) {
  await tool.locator("form .primary").click();
  await finished(tool, ending);
}

export function previewed(tool, hasText) {
  return tool.locator(".preview", { hasText }).waitFor();
}

/** What the button "Copy `label`" puts on the clipboard. */
export async function copied(scope, label) {
  await press(scope, `Copy ${label}`);
  return scope.page().evaluate(() => navigator.clipboard.readText());
}

export async function revealed(tool, label) {
  await press(tool, `Show ${label}`);
  return shownValue(tool, label);
}

export function warnsOnLeaving(page) {
  return page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
}

/** Presses a button that asks first, says no, and gives the question. */
export async function declined(scope, name) {
  const asked = scope
    .page()
    .waitForEvent("dialog")
    .then((dialog) => dialog.dismiss().then(() => dialog.message()));
  await press(scope, name);
  return asked;
}

export function setLoad(page, percent) {
  return page.getByRole("slider", { name: "Load" }).fill(String(percent));
}
