// A user's project, outside the checkout, with the package installed in it.
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { findSwiftShader } from "../../scripts/lib/chrome.js";
import { root } from "../../scripts/lib/shell.js";

const folders = [];
after(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function temporaryFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "fieldhop-")));
  return folders.at(-1);
}

/** Runs a program as a user would: without the settings of the npm and the test runner that started this test. */
export async function execute(cwd, program, args, env = {}, timeout = program === "npm" ? 0 : 300_000) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|NODE_TEST)/.test(name));
  const { stdout } = await promisify(execFile)(program, args, {
    cwd,
    env: { VK_ADD_DRIVER_FILES: findSwiftShader(), ...Object.fromEntries(inherited), ...env },
    timeout,
    maxBuffer: 2 ** 26,
  });
  return stdout.trim();
}

export function node(project, ...args) {
  return execute(project, process.execPath, args);
}

/** A new project that holds the examples, and the package from `source`, which is anything that npm installs. */
export async function createProject(source, env) {
  const project = temporaryFolder();
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  await execute(project, "npm", ["install", "--no-audit", "--no-fund", source], env);
  cpSync(join(root, "examples"), project, { recursive: true });
  return project;
}

/** The path of the tarball that `npm pack` makes. */
export async function pack() {
  const folder = temporaryFolder();
  await execute(root, "npm", ["pack", "--pack-destination", folder]);
  return join(folder, readdirSync(folder)[0]);
}

/** Gives a project the checkout's copy of a package, in place of a download: `webgpu` has 100 MB. */
export function linkPackage(project, name) {
  symlinkSync(join(root, "node_modules", name), join(project, "node_modules", name), "junction");
}
