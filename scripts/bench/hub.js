// A hub on loopback, and a worker on it, for the length of one benchmark.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { root } from "../lib/shell.js";

/** @param {() => unknown} isReady */
export async function until(isReady) {
  for (const end = Date.now() + 300_000; !isReady(); await sleep(20)) assert.ok(Date.now() < end, "The team is stuck.");
}

/** Gives `use` a new hub, a host on it, and a way to run the command. */
export async function withHub(use) {
  const [folder, children] = [mkdtempSync(joinPath(tmpdir(), "fieldhop-")), []];
  const command = (...args) => {
    const child = spawn(process.execPath, [joinPath(root, "pkg", "command.js"), ...args]);
    const run = { child, errors: "", ended: once(child, "close") };
    child.stderr.on("data", (text) => (run.errors += text));
    children.unshift(run);
    return run;
  };
  let team;
  try {
    const hub = command("hub", "--dir", folder, "--port", "0", "--json");
    const [line] = await Promise.race([
      once(createInterface({ input: hub.child.stdout }), "line"),
      hub.ended.then(() => []),
    ]);
    const links = JSON.parse(line ?? assert.fail(hub.errors));
    team = await (await import("../../pkg/team.js")).host(links.host);
    return await use({ links, team, command });
  } finally {
    await team?.close();
    for (const { child, ended } of children) await (child.kill() && ended);
    rmSync(folder, { recursive: true });
  }
}

/**
 * Hosts the job that `post` posts until `use` is done with its latest progress. No worker may be dropped.
 * @template T
 * @param {(options: import("fieldhop/team").TeamCallOptions) => Promise<unknown>} post
 * @param {(progress: import("fieldhop/team").TeamProgress) => Promise<T>} use
 */
export async function whileHosting(post, use) {
  const [stop, seen] = [new AbortController(), {}];
  const onProgress = (progress) => Object.assign(seen, progress);
  const search = post({ signal: stop.signal, onProgress, onDrop: ({ reason }) => assert.fail(reason) });
  try {
    return await Promise.race([
      search.then(() => assert.fail("The search ended.")),
      until(() => seen.id).then(() => use(seen)),
    ]);
  } finally {
    stop.abort();
    await search.catch(() => {});
  }
}

/**
 * Has `engine` work until `use` is done with its latest status. The worker must then end as aborted.
 * @template T
 * @param {import("../../www/bench/harness.js").Engine} engine
 * @param {string} link
 * @param {(status: Partial<import("fieldhop/team").WorkerStatus>) => Promise<T>} use
 */
export async function whileWorking(engine, link, use) {
  const [{ join }, stop, seen] = [await import("../../pkg/team.js"), new AbortController(), {}];
  const working = join(link, { engine, signal: stop.signal, onStatus: (status) => Object.assign(seen, status) });
  try {
    const result = await Promise.race([working, use(seen)]);
    stop.abort();
    await assert.rejects(working, { name: "AbortError" });
    return result;
  } finally {
    stop.abort();
    await working.catch(() => {});
  }
}
