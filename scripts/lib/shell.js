// Runs programs from the top of the checkout, with the tools of `.tools` first on PATH.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { plainPath } from "./platform.js";

export const root = plainPath(fileURLToPath(new URL("../..", import.meta.url)));
export const condaPrefix = join(root, ".tools", "env");
export const cargoPrefix = join(root, ".tools", "cargo");
/** From the top of the checkout, so that a shell finds no space in it. */
export const npmPrefix = ".tools/npm";

process.env.PATH = [join(condaPrefix, "bin"), join(cargoPrefix, "bin"), process.env.PATH].join(delimiter);
// Any text in it turns colours off, but trunk refuses all but "true" and "false".
if (process.env.NO_COLOR) process.env.NO_COLOR = "true";
else delete process.env.NO_COLOR;

/**
 * Clippy compiles the crate and its tests for both targets, with warnings denied. A pass of its own would go over every
 * dependency a second time.
 */
export const withClippy = {
  env: { ...process.env, RUSTC_WORKSPACE_WRAPPER: "clippy-driver", CLIPPY_ARGS: "-Dwarnings" },
};

/** The full path of a program on PATH, or undefined. */
export function which(program) {
  const file = process.platform === "win32" ? `${program}.exe` : program;
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, file))
    .find((path) => existsSync(path));
}

/** The program that an environment variable names, or undefined if it is not set. It ends this script if there is none. */
export function namedIn(variable) {
  const name = process.env[variable];
  if (!name) return undefined;
  const found = existsSync(name) ? name : which(name);
  return found ?? fail(`${variable} is "${name}", and there is no such program. Give its path, or unset it.`);
}

/** What a program prints, or undefined if it is missing or fails. */
export function output(program, ...args) {
  const result = spawnSync(program, args, { cwd: root, encoding: "utf8" });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/** Ends this script with a message. */
export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** Runs a program, and ends this script if it fails. */
export function run(program, args, options = {}) {
  const result = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (result.status !== 0) fail(`\`${[program, ...args].join(" ")}\` failed. ${result.error?.message ?? ""}`);
}

/** Like `run`, but leaves standard output to the caller's own results. */
export function runAside(program, args, options = {}) {
  run(program, args, { stdio: ["inherit", 2, 2], ...options });
}

/** Runs a Node program from node_modules, such as "typescript/bin/tsc". */
export function runNodeTool(path, args) {
  run(process.execPath, [join(root, "node_modules", path), ...args]);
}
