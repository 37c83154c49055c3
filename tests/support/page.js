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

/**
 * Opens a panel for the test `t`, with no saved work, and waits for the engine. The test fails if the engine is not on
 * the backend asked for, or if the page throws, logs an error or makes a request outside the site.
 * `backend` is where the page's switch stands; with WebGPU that is "webgpu", since "auto" passes over SwiftShader.
 * `quota` limits the site's storage, in bytes. Other options are those of Playwright's `browser.newContext`.
 */
export async function openPage(t, panel, { webgpu = true, backend, url = site.url, quota, ...options } = {}) {
  backend ??= webgpu ? "webgpu" : "auto";
  const localStorage = backend === "auto" ? [] : [{ name: "fieldhop-backend", value: backend }];
  if (!browsers.has(webgpu)) browsers.set(webgpu, await launchBrowser({ webgpu }));
  const context = await browsers.get(webgpu).newContext({
    permissions: ["clipboard-read", "clipboard-write"],
    storageState: { cookies: [], origins: [{ origin: new URL(url).origin, localStorage }] },
    ...options,
  });
  context.setDefaultTimeout(180_000);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => {
    if (!request.url().replace("blob:", "").startsWith(url)) faults.push(`request to ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });

  const page = await context.newPage();
  if (quota) {
    const devTools = await context.newCDPSession(page);
    await devTools.send("Storage.overrideQuotaForOrigin", { origin: new URL(url).origin, quotaSize: quota });
  }
  await page.goto(`${url}#${panel}`);
  assert.equal(await backendOf(page), webgpu && backend === "webgpu" ? "webgpu" : "cpu");
  return page;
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

/** Clicks a button and gives the file that it downloads. */
export async function downloadOf(button) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), buffer: await readFile(await download.path()) };
}

/** Clicks a button and answers its file dialog with `{ name, buffer }` files. */
export async function upload(button, ...files) {
  const [chooser] = await Promise.all([button.page().waitForEvent("filechooser"), button.click()]);
  await chooser.setFiles(files.map((file) => ({ mimeType: "application/octet-stream", ...file })));
}
