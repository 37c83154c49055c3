// Headless Chromium with WebGPU, on SwiftShader where there is no GPU.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { findChrome } from "../../scripts/lib/chrome.js";
import { root } from "../../scripts/lib/shell.js";

const { args } = JSON.parse(readFileSync(join(root, "webdriver.json"), "utf8"))["goog:chromeOptions"];

export function launchBrowser({ webgpu = true } = {}) {
  return chromium.launch({
    executablePath: findChrome(),
    chromiumSandbox: process.getuid?.() !== 0,
    args: webgpu ? args : [...args.filter((arg) => !arg.includes("webgpu")), "--disable-gpu"],
  });
}
