// Installs what is missing. Everything but the browser goes into the checkout's ignored folders.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { findChrome } from "./chrome.js";
import { cargoPrefix, condaPrefix, fail, output, root, runAside, which } from "./shell.js";

const TARGET = "wasm32-unknown-unknown";
const CONDA_PACKAGES = ["rust=1.96", `rust-std-${TARGET}=1.96`, "trunk", "wasm-pack", "binaryen"];

function ensureNodeModules() {
  const installed = statSync(join(root, "node_modules", ".package-lock.json"), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs - 5000) return;
  // Without --ignore-scripts, npm would run `prepare`, which comes back here.
  runAside("npm", ["install", "--include=dev", "--ignore-scripts", "--no-save", "--dry-run=false"], {
    shell: process.platform === "win32",
  });
}

function hasWasmTarget() {
  const folder = output("rustc", "--print", "target-libdir", "--target", TARGET);
  return folder !== undefined && existsSync(folder);
}

function cargoInstall(...args) {
  const env = {
    ...process.env,
    CARGO_PROFILE_DEV_DEBUG: "false",
    CARGO_PROFILE_DEV_DEBUG_ASSERTIONS: "false",
    CARGO_INCREMENTAL: "0",
  };
  runAside("cargo", ["install", "--debug", "--root", cargoPrefix, ...args], { env });
}

function ensureRust(programs) {
  if (hasWasmTarget() && programs.every(which)) return;
  if (which("micromamba")) {
    runAside("micromamba", ["create", "-y", "-q", "-p", condaPrefix, "-c", "conda-forge", ...CONDA_PACKAGES]);
    return;
  }
  if (!hasWasmTarget()) {
    if (!which("rustup")) fail(`Rust with the ${TARGET} target is needed. Install rustup from https://rustup.rs.`);
    runAside("rustup", ["target", "add", TARGET]);
  }
  // trunk fetches wasm-opt for itself.
  for (const program of programs) if (!which(program)) cargoInstall("--locked", program);
}

/** The program must have exactly the version of the library in Cargo.lock. */
function ensureWasmBindgen() {
  const [, version] = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  if (output("wasm-bindgen", "--version")?.split(" ")[1] === version) return;
  // The default features add only TLS, for a WebDriver on another machine.
  cargoInstall("--force", "--no-default-features", "--version", version, "wasm-bindgen-cli");
}

/** As root on Debian, installs what the browser lacks. It runs beside whatever the caller does before it waits. */
async function installBrowser() {
  if (process.getuid?.() !== 0 || !which("apt-get")) return;
  const hasOwnChrome = process.env.CHROME_BIN || (findChrome() && !existsSync("/usr/lib/chromium"));
  const missing = [
    ...(findChrome() && which("chromedriver") ? [] : ["chromium", "chromium-driver"]),
    ...(hasOwnChrome || which("chromium-headless-shell") ? [] : ["chromium-headless-shell"]),
    ...(output("ldconfig", "-p")?.includes("libvulkan.so.1") ? [] : ["libvulkan1"]),
  ];
  if (missing.length === 0) return;
  const command = `apt-get update -qq && apt-get install -y -qq --no-install-recommends ${missing.join(" ")}`;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const [status] = await once(spawn(command, { shell: true, env, stdio: ["ignore", 2, 2] }), "close");
  if (status !== 0) fail(`\`${command}\` failed.`);
}

export function setUpBuild() {
  ensureNodeModules();
  ensureRust(["trunk"]);
  ensureWasmBindgen();
}

export async function setUpTests() {
  const browser = installBrowser();
  setUpBuild();
  ensureRust(["wasm-pack"]);
  await browser;
  if (!findChrome()) {
    fail(
      "The tests need Chrome or Chromium. Install one, or name it in CHROME_BIN. " +
        "On Debian: sudo apt-get install chromium chromium-driver libvulkan1",
    );
  }
}
