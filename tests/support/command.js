// The `fieldhop` command as a process, installed outside the checkout from the build that is in pkg/.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { findSwiftShader } from "../../scripts/lib/chrome.js";
import { root } from "../../scripts/lib/shell.js";
import { openEngine } from "./engine.js";
import { createProject, execute, temporaryFolder } from "./project.js";

// npm 10 would build again before it packs, even with --ignore-scripts, so it packs a copy that has no scripts.
const copy = temporaryFolder();
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
cpSync(join(root, "pkg"), join(copy, "pkg"), { recursive: true });
export const project = await createProject(join(copy, await execute(copy, "npm", ["pack"])));
/** The oracle. It is opened here, since the runner may end while a file of tests still awaits something. */
export const engine = await openEngine({ backend: "cpu" });
const BIN = join(project, "node_modules", ".bin", "fieldhop");

const running = new Set();
after(() => {
  for (const child of running) child.kill("SIGKILL");
});

/** A new folder with these files, in which the command can be run. */
export function place(files = {}) {
  const folder = temporaryFolder();
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) writeFileSync(path(name), content);

  /** `words` are parted by spaces. With `shell`, a shell runs what it makes of the command line. */
  function start(words, { input = "", env, shell } = {}) {
    const args = Array.isArray(words) ? words : words.split(" ");
    const [program, ...rest] = shell ? ["sh", "-c", shell([BIN, ...args].join(" "))] : [BIN, ...args];
    const child = spawn(program, rest, {
      cwd: folder,
      env: { ...process.env, VK_ADD_DRIVER_FILES: findSwiftShader(), ...env },
    });
    const run = { stdout: "", stderr: "", pid: child.pid };
    run.kill = (signal) => {
      child.kill(signal);
      return run.ended;
    };
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (run[name] += text));
    child.stdin.on("error", () => {}).end(input);
    running.add(child);
    run.ended = once(child, "close").then(([status]) => {
      running.delete(child);
      return Object.assign(run, { status });
    });
    run.until = async (isReady) => {
      while (!isReady(run)) {
        assert.ok(running.has(child), `It has ended:\n${run.stderr}`);
        await sleep(20);
      }
    };
    return run;
  }

  /** Runs it to its end, which must have this status. */
  async function ends(status, words, options) {
    const run = await start(words, options).ended;
    assert.equal(run.status, status, run.stderr);
    return run;
  }

  async function refuses(words, message, options) {
    const { stdout, stderr } = await ends(2, words, options);
    assert.equal(stdout, "");
    assert.match(stderr, message);
    return stderr;
  }

  const read = (name) => readFileSync(path(name));
  return { path, read, start, ends, refuses, run: (words, options) => ends(0, words, options) };
}
