// Installs what a build lacks, or has in a version that does not work, into the checkout's ignored folders.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { cargoPrefix, condaPrefix, fail, npmPrefix, output, root, runAside, which } from "./shell.js";

const TARGET = "wasm32-unknown-unknown";
const [, RUST] = readFileSync(join(root, "Cargo.toml"), "utf8").match(/rust-version = "(.+)"/);

/** The version that is installed, which builds with that Rust, and the first that no longer serves in its place. */
const VERSIONS = {
  trunk: ["0.21.14", "0.22"],
  "wasm-pack": ["0.14.0"],
  "wasm-opt": ["121"],
  rustc: [RUST],
};
const pinned = (program) => VERSIONS[program][0];
const CONDA_PACKAGES = [
  ...["rust=1.96", `rust-std-${TARGET}=1.96`],
  ...[`trunk=${pinned("trunk")}`, `wasm-pack=${pinned("wasm-pack")}`, `binaryen=${pinned("wasm-opt")}`],
];

/** @param {string} program */
function versionOf(program) {
  return output(program, "--version")?.match(/\d+(\.\d+)*/)?.[0];
}

/** @param {keyof VERSIONS} program */
function serves(program) {
  const [version, [least, tooNew]] = [versionOf(program), VERSIONS[program]];
  const isBefore = (other) => version.localeCompare(other, "en", { numeric: true }) < 0;
  return version !== undefined && !isBefore(least) && (!tooNew || isBefore(tooNew));
}

/** @param {string[]} args */
function npmInstall(...args) {
  // Without --ignore-scripts, npm would run `prepare`, which comes back here.
  const line = ["install", "--ignore-scripts", "--no-save", "--dry-run=false", ...args];
  runAside("npm", line, { shell: process.platform === "win32" });
}

function ensureNodeModules() {
  const installed = statSync(join(root, "node_modules", ".package-lock.json"), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs - 5000) return;
  npmInstall("--include=dev");
}

/**
 * The folder of an npm package that is too large to install for everyone.
 * @param {string} name
 * @param {string} version
 */
export function npmTool(name, version) {
  const prefix = `${npmPrefix}/${name}-${version}`;
  const folder = join(root, prefix, "node_modules", name);
  if (!existsSync(folder)) npmInstall("--prefix", prefix, `${name}@${version}`);
  return folder;
}

/** The command that runs wasm-opt. Binaryen's build for Node takes more than twice as long as a native one. */
export function wasmOpt() {
  if (serves("wasm-opt")) return ["wasm-opt"];
  return [process.execPath, join(npmTool("binaryen", `${pinned("wasm-opt")}.0.0`), "bin", "wasm-opt")];
}

function hasWasmTarget() {
  const folder = output("rustc", "--print", "target-libdir", "--target", TARGET);
  return folder !== undefined && existsSync(folder);
}

/** @param {string[]} args */
function cargoInstall(name, version, ...args) {
  const env = {
    ...process.env,
    CARGO_PROFILE_DEV_DEBUG: "false",
    CARGO_PROFILE_DEV_DEBUG_ASSERTIONS: "false",
    CARGO_INCREMENTAL: "0",
    // Without a lock file, it passes over dependencies that need a later Rust.
    CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS: "fallback",
  };
  const line = ["install", "--debug", "--force", "--root", cargoPrefix, ...args, `${name}@${version}`];
  runAside("cargo", line, { env });
}

/** @param {"rustc" | "trunk" | "wasm-pack"} program It comes with Rust and its target. */
export function ensureRustTool(program) {
  if (serves("rustc") && hasWasmTarget() && serves(program)) return;
  if (which("micromamba")) {
    runAside("micromamba", ["create", "-y", "-q", "-p", condaPrefix, "-c", "conda-forge", ...CONDA_PACKAGES]);
    return;
  }
  if (!serves("rustc") || (!hasWasmTarget() && !which("rustup"))) {
    const mend = which("rustup") ? "Run `rustup update`." : "Install rustup from https://rustup.rs.";
    fail(`Rust ${RUST} or later is needed, with the ${TARGET} target. Found: ${versionOf("rustc") ?? "none"}. ${mend}`);
  }
  if (!hasWasmTarget()) runAside("rustup", ["target", "add", TARGET]);
  if (!serves(program)) cargoInstall(program, pinned(program), "--locked");
}

/** The program must have exactly the version of the library in Cargo.lock. */
function ensureWasmBindgen() {
  const [, version] = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  // The default features add only TLS, for a WebDriver on another machine.
  if (versionOf("wasm-bindgen") !== version) cargoInstall("wasm-bindgen-cli", version, "--no-default-features");
}

export function setUpPackage() {
  ensureNodeModules();
  ensureRustTool("rustc");
  ensureWasmBindgen();
}

export function setUpBuild() {
  ensureRustTool("trunk");
  setUpPackage();
}
