// Setting up on a machine that has rustup and no micromamba. Its programs are mocks that note how they are called.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browserPlaces, plainPath } from "../../scripts/lib/platform.js";
import { root } from "../../scripts/lib/shell.js";
import { temporaryFolder } from "../support/project.js";

const [, BINDGEN] = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
const CURRENT = { rustc: "1.95.0", trunk: "0.21.14", "wasm-bindgen": BINDGEN };

/** Runs `code` in a new checkout whose PATH holds only programs of these versions. Gives the calls that did work. */
function onMachine(versions, code, { hasTarget = true, env } = {}) {
  const top = temporaryFolder();
  for (const path of ["scripts", "Cargo.toml", "Cargo.lock", "package-lock.json"]) {
    cpSync(join(root, path), join(top, path), { recursive: true });
  }
  writeFileSync(join(top, "package.json"), '{ "type": "module" }');
  writeFileSync(join(top, "calls"), "");
  mkdirSync(join(top, "bin"));
  for (const [program, version] of Object.entries({ cargo: "1.95.0", rustup: "1.28.2", npm: "11.0.0", ...versions })) {
    const script = `#!/bin/sh
      case $1 in
        --version) echo '${program} ${version}' ;;
        --print) echo '${join(top, hasTarget ? "bin" : "absent")}' ;;
        *) echo "${program} $* \${NO_COLOR+NO_COLOR=}$NO_COLOR" >> '${join(top, "calls")}' ;;
      esac
      if [ "$1" = target ]; then : > '${join(top, "absent")}'; fi`;
    writeFileSync(join(top, "bin", program), script, { mode: 0o755 });
  }
  const options = { cwd: top, env: { PATH: join(top, "bin"), ...env }, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "--eval", code], options);
  const calls = readFileSync(join(top, "calls"), "utf8").trim().split(/ *\n/);
  return { status, stdout, stderr, calls: calls.filter((call) => call && !call.includes("--include=dev")) };
}

const START = 'await import("./scripts/start.js")';

test("npm start adds the target, and installs pinned tools", () => {
  const { status, calls } = onMachine({ rustc: "1.95.0" }, START, { hasTarget: false });
  assert.equal(calls[0], "rustup target add wasm32-unknown-unknown");
  assert.match(calls[1], /^cargo install .* --locked trunk@0\.21\.14$/);
  assert.match(calls[2], new RegExp(`^cargo install .* wasm-bindgen-cli@${BINDGEN}$`));
  // The mock installs nothing, so there is no trunk to start.
  assert.notEqual(status, 0);
});

test("a trunk that is too old or too new is replaced, and one that serves is kept", () => {
  for (const [trunk, installs] of Object.entries({ "0.17.5": 1, "0.21.9": 1, "0.21.14": 0, "0.22.1": 1 })) {
    const { calls } = onMachine({ ...CURRENT, trunk }, START);
    assert.equal(calls.filter((call) => call.endsWith("trunk@0.21.14")).length, installs, trunk);
    assert.match(calls.at(-1), /^trunk serve/);
  }
});

test("a Rust that is too old is named, with the mend, before anything is built", () => {
  const { status, stderr, calls } = onMachine({ ...CURRENT, rustc: "1.86.0" }, START);
  assert.match(stderr, /Rust 1\.95 or later .* Found: 1\.86\.0\. Run `rustup update`/);
  assert.deepEqual([status, calls], [1, []]);
});

test("trunk gets NO_COLOR in the one form that it reads", () => {
  assert.match(onMachine(CURRENT, START, { env: { NO_COLOR: "1" } }).calls[0], /NO_COLOR=true$/);
  assert.doesNotMatch(onMachine(CURRENT, START, { env: { NO_COLOR: "" } }).calls[0], /NO_COLOR/);
});

test("an old wasm-opt on PATH is passed over", () => {
  const code = 'console.log((await import("./scripts/lib/tools.js")).wasmOpt().at(-1))';
  assert.equal(onMachine({ "wasm-opt": "version 123" }, code).stdout, "wasm-opt\n");
  const { stdout, calls } = onMachine({ "wasm-opt": "version 108" }, code);
  assert.match(calls[0], /^npm install .* binaryen@121\.0\.0$/);
  assert.match(stdout, /node_modules\/binaryen\/bin\/wasm-opt\n/);
});

test("Windows: its long paths are made plain, and its browsers are found", () => {
  assert.equal(plainPath(String.raw`\\?\C:\code\dist\.stage`), String.raw`C:\code\dist\.stage`);
  assert.equal(plainPath(String.raw`\\?\UNC\server\share\dist`), String.raw`\\server\share\dist`);
  const env = { ProgramFiles: String.raw`C:\Program Files`, LOCALAPPDATA: String.raw`C:\Local` };
  assert.deepEqual(browserPlaces("chrome", { platform: "win32", env }).slice(0, 2), [
    String.raw`C:\Program Files\Google\Chrome\Application\chrome.exe`,
    String.raw`C:\Local\Google\Chrome\Application\chrome.exe`,
  ]);
});

test("a browser that is named but missing gets a message that names the variable", () => {
  for (const [variable, code] of [
    ["CHROME_BIN", '(await import("./scripts/lib/chrome.js")).findSwiftShader()'],
    ["FIREFOX_BIN", '(await import("./scripts/lib/firefox.js")).findFirefox()'],
  ]) {
    const { status, stderr } = onMachine({}, code, { env: { [variable]: "/no/browser" } });
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`^error: ${variable} is "/no/browser", and there is no such program`));
    assert.equal(onMachine({ browser: "1" }, code, { env: { [variable]: "browser" } }).status, 0);
  }
});
