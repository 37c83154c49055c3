// What this device does in a second, for the times that are shown before a start.
import type { Progress } from "fieldhop/worker";
import { currentLoad, onEngineChange, onLoadChange, type Watch } from "./client.js";
import { isWorking, onJobsChange } from "./jobs.js";

/** The first reports of a search come while its batches are still growing. The rest, at ten a second, are timed. */
const SETTLING_REPORTS = 3;
const REPORTS = 7;

const known = new Map<string, { rate: number; load: number }>();
const listeners = new Set<() => void>();
/** Ends when anything changes that a measurement depends on. */
let calm = new AbortController();
let latest: Promise<unknown> = Promise.resolve();

function changed() {
  calm.abort();
  calm = new AbortController();
  if (!isWorking()) for (const listener of listeners) listener();
}

onJobsChange(changed);
onLoadChange(changed);
onEngineChange(() => {
  known.clear();
  changed();
});

/** Hears when a forecast may have changed, and there is quiet to make it in. */
export function onRatesChange(listener: () => void) {
  listeners.add(listener);
}

/** A rate at a low load is too rough to tell that at a higher one. */
function knownRate(name: string) {
  const [entry, load] = [known.get(name), currentLoad()];
  return entry && entry.load >= load ? (entry.rate * load) / entry.load : undefined;
}

/**
 * The rate called `name` at the present load. It is measured on first use, with the device to itself, so there may be
 * none while a job is at work.
 */
export async function rateOf(name: string, measure: (signal: AbortSignal) => Promise<number>) {
  const { signal } = calm;
  if (knownRate(name) === undefined && !isWorking()) {
    const inTurn = async () => {
      if (signal.aborted || knownRate(name) !== undefined) return;
      const rate = await measure(signal);
      if (!signal.aborted && rate > 0) known.set(name, { rate, load: currentLoad() });
    };
    // If the device fails, the job itself will say so.
    latest = latest.then(inTurn).catch(() => {});
    await latest;
  }
  return knownRate(name);
}

/** The rate of a search that cannot succeed, from under a second of it. */
export function searchRate(name: string, search: (watch: Watch) => Promise<unknown>) {
  return rateOf(name, async (signal) => {
    const [enough, reports] = [new AbortController(), [] as Progress[]];
    const onProgress = (report: Progress) => {
      if (report.operations > 0 && reports.push(report) === REPORTS) enough.abort();
    };
    await search({ signal: AbortSignal.any([signal, enough.signal]), onProgress }).catch(() => {});
    const [from, to] = [reports[SETTLING_REPORTS - 1], reports[REPORTS - 1]];
    return from && to ? (to.operations - from.operations) / (to.seconds - from.seconds) : 0;
  });
}

export async function secondsOf(work: () => Promise<unknown>) {
  const from = performance.now();
  await work();
  return (performance.now() - from) / 1000;
}
