// Starts headless Chrome, with the flags that `wasm-pack test` also uses.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { findHeadlessChrome } from "./chrome.js";
import { root } from "./shell.js";

const { args } = JSON.parse(readFileSync(join(root, "webdriver.json"), "utf8"))["goog:chromeOptions"];

/**
 * @param {string[]} flags
 * @param {{ webgpu?: boolean }} [options]
 */
export function launchChrome(flags, { webgpu = true } = {}) {
  const executablePath = findHeadlessChrome();
  if (!executablePath) throw new Error("This needs Chrome or Chromium. Install one, or name it in CHROME_BIN.");
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: [...args.filter((arg) => webgpu || !arg.includes("webgpu")), ...flags],
  });
}
