// Installs what the tests need beyond a build. Browsers, drivers and NATS go into the system, and only as root on Debian.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findChrome } from "./chrome.js";
import { findFirefox, mesaDriver } from "./firefox.js";
import { fail, output, which } from "./shell.js";
import { ensureRustTool, npmTool, setUpBuild } from "./tools.js";

/** The script that starts Deno. */
export function denoScript() {
  return join(npmTool("deno", "2.9.6"), "bin.cjs");
}

/** It runs beside whatever the caller does before it waits. */
async function installPackages() {
  if (process.getuid?.() !== 0 || !which("apt-get")) return;
  const hasOwnChrome = process.env.CHROME_BIN || (findChrome() && !existsSync("/usr/lib/chromium"));
  const missing = [
    ...(findChrome() && which("chromedriver") ? [] : ["chromium", "chromium-driver"]),
    ...(hasOwnChrome || which("chromium-headless-shell") ? [] : ["chromium-headless-shell"]),
    ...(output("ldconfig", "-p")?.includes("libvulkan.so.1") ? [] : ["libvulkan1"]),
    ...(findFirefox() ? [] : ["firefox-esr"]),
    ...(mesaDriver("lvp") ? [] : ["mesa-vulkan-drivers"]),
    ...(which("nats-server") ? [] : ["nats-server"]),
  ];
  if (missing.length === 0) return;
  // That package would start a server on every network, now and at each boot.
  const quiet = missing.includes("nats-server") ? " && (systemctl disable nats-server || true)" : "";
  const command = `apt-get update -qq && apt-get install -y -qq --no-install-recommends ${missing.join(" ")}${quiet}`;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive", SYSTEMD_OFFLINE: "1" };
  const [status] = await once(spawn(command, { shell: true, env, stdio: ["ignore", 2, 2] }), "close");
  if (status !== 0) fail(`\`${command}\` failed.`);
}

export async function setUpTests() {
  const browsers = installPackages();
  setUpBuild();
  ensureRustTool("wasm-pack");
  await browsers;
  if (!findChrome()) {
    fail(
      "The tests need Chrome or Chromium. Install one, or name it in CHROME_BIN. " +
        "On Debian: sudo apt-get install chromium chromium-driver libvulkan1 firefox-esr mesa-vulkan-drivers nats-server",
    );
  }
}
