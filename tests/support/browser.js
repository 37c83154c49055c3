// Headless Chromium with WebGPU. It takes SwiftShader even beside a GPU, since tests act on jobs while they run.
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
    args: webgpu
      ? [...args, "--use-webgpu-adapter=swiftshader"]
      : [...args.filter((arg) => !arg.includes("webgpu")), "--disable-gpu"],
  });
}
