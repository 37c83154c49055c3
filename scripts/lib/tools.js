// Installs what is missing. Everything but the browser goes into the checkout's ignored folders.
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
  const env = { ...process.env, CARGO_PROFILE_DEV_DEBUG: "false", CARGO_INCREMENTAL: "0" };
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
  cargoInstall("--force", "--version", version, "wasm-bindgen-cli");
}

function ensureBrowser() {
  if (process.getuid?.() === 0 && which("apt-get")) {
    const missing = [
      ...(findChrome() && which("chromedriver") ? [] : ["chromium", "chromium-driver"]),
      ...(output("ldconfig", "-p")?.includes("libvulkan.so.1") ? [] : ["libvulkan1"]),
    ];
    if (missing.length > 0) {
      const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
      runAside("apt-get", ["update", "-qq"], { env });
      runAside("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...missing], { env });
    }
  }
  if (!findChrome()) {
    fail(
      "The tests need Chrome or Chromium. Install one, or name it in CHROME_BIN. " +
        "On Debian: sudo apt-get install chromium chromium-driver libvulkan1",
    );
  }
}

export function setUpBuild() {
  ensureNodeModules();
  ensureRust(["trunk"]);
  ensureWasmBindgen();
}

export function setUpTests() {
  setUpBuild();
  ensureRust(["wasm-pack"]);
  ensureBrowser();
}
