// What all running jobs share: the pause, and the lock that keeps the screen awake.
import { engine } from "./client.js";

let jobs = 0;
let paused = false;
let wakeLock: Promise<WakeLockSentinel | undefined> | undefined;
const listeners = new Set<(paused: boolean) => void>();
const busyListeners = new Set<(busy: boolean) => void>();

function updateWakeLock() {
  void wakeLock?.then((lock) => lock?.release());
  const wanted = jobs > 0 && !paused && document.visibilityState === "visible";
  // A browser may lack the lock or refuse it, on a low battery for one. The job runs all the same.
  wakeLock = wanted ? navigator.wakeLock?.request("screen").catch(() => undefined) : undefined;
}

// The browser drops the lock whenever the tab is hidden.
document.addEventListener("visibilitychange", updateWakeLock);

export function setPaused(value: boolean) {
  if (value === paused) return;
  paused = value;
  // If the engine has failed, its jobs say so.
  (paused ? engine.pause() : engine.resume()).catch(() => {});
  updateWakeLock();
  for (const listener of listeners) listener(paused);
}

export function togglePause() {
  setPaused(!paused);
}

export function onPauseChange(listener: (paused: boolean) => void) {
  listeners.add(listener);
}

/** Hears whether any job runs, at the start and the end of each. */
export function onBusyChange(listener: (busy: boolean) => void) {
  busyListeners.add(listener);
}

function count(change: 1 | -1) {
  jobs += change;
  if (change === 1 || jobs === 0) setPaused(false);
  updateWakeLock();
  for (const listener of busyListeners) listener(jobs > 0);
}

/** Runs a job with the screen kept awake. Starting one ends a pause, and so does the end of the last one. */
export async function whileActive<T>(job: () => Promise<T>): Promise<T> {
  count(1);
  try {
    return await job();
  } finally {
    count(-1);
  }
}
