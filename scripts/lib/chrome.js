// Finds the browser that the tests use, and the software GPU that comes with it.
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { browserPlaces } from "./platform.js";
import { namedIn, which } from "./shell.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** The path of Chromium or Chrome: CHROME_BIN, else the first one found. */
export function findChrome() {
  return (
    namedIn("CHROME_BIN") ?? [...NAMES.map(which), ...browserPlaces("chrome")].find((path) => path && existsSync(path))
  );
}

/** The browser for scripts to drive. Chromium's headless shell opens a page for half the work, so it comes first. */
export function findHeadlessChrome() {
  return namedIn("CHROME_BIN") ?? which("chromium-headless-shell") ?? findChrome();
}

/** The Vulkan driver manifest of the browser's SwiftShader, or undefined. */
export function findSwiftShader() {
  const chrome = findChrome();
  if (!chrome) return undefined;
  // Distributions put a launcher script on PATH, and the browser's files elsewhere.
  return [dirname(realpathSync(chrome)), "/usr/lib/chromium", "/usr/lib64/chromium-browser"]
    .map((folder) => join(folder, "vk_swiftshader_icd.json"))
    .find((path) => existsSync(path));
}
