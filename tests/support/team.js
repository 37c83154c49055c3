// A host in the test's own process, and work that walks no further than the test says.
import assert from "node:assert/strict";
import { host } from "../../pkg/team.js";
import { engine } from "./command.js";
import { parse, publicKeyOf, stopped } from "./work-files.js";

export async function hostFor(t, link, options) {
  const team = await host(link, options);
  t.after(() => team.close());
  return team;
}

/** Runs a host's call in the background, and keeps what it tells. */
export function watched(call) {
  const [stop, run] = [new AbortController(), { drops: [] }];
  const onProgress = (progress) => Object.assign(run, { progress });
  run.result = call({ signal: stop.signal, onProgress, onDrop: (worker) => run.drops.push(worker) });
  run.result.catch(() => {});
  run.stop = () => {
    stop.abort();
    return assert.rejects(run.result, { name: "AbortError" });
  };
  return run;
}

/** A search that no test finishes. */
export const ENDLESS = { publicKeys: [publicKeyOf(3n ** 99n)], bits: 58, distinguishedBits: 6 };

/** True work on it, as a file with at least this many points. */
export async function endlessWork(count) {
  const search = (options) => engine.kangaroo.solveAll({ ...ENDLESS, ...options, herd: 64 });
  const { work } = await stopped(search, ({ points }) => points >= count);
  return { work, points: parse(work).points };
}
