// The jobs that are running, in any tool, and the lock that keeps the screen awake for them.
import type { JobController } from "fieldhop/worker";

export interface RunningJob {
  /** Its tool's name and link. */
  title: string;
  href: string;
  controller: JobController;
}

const jobs = new Set<RunningJob>();
const listeners = new Set<() => void>();
let wakeLock: Promise<WakeLockSentinel | undefined> | undefined;

export function runningJobs() {
  return [...jobs];
}

/** Whether any job is at work, and not paused. */
export function isWorking() {
  return runningJobs().some(({ controller }) => !controller.signal.paused);
}

/** Hears of each start, pause, resumption and end. */
export function onJobsChange(listener: () => void) {
  listeners.add(listener);
}

export function togglePause(controller: JobController) {
  if (controller.signal.paused) controller.resume();
  else controller.pause();
}

function updateWakeLock() {
  void wakeLock?.then((lock) => lock?.release());
  const wanted = isWorking() && document.visibilityState === "visible";
  // A browser may lack the lock or refuse it, on a low battery for one. The job runs all the same.
  wakeLock = wanted ? navigator.wakeLock?.request("screen").catch(() => undefined) : undefined;
}

// The browser drops the lock whenever the tab is hidden.
document.addEventListener("visibilitychange", updateWakeLock);

function changed() {
  updateWakeLock();
  for (const listener of listeners) listener();
}

export async function whileListed<T>(job: RunningJob, work: () => Promise<T>): Promise<T> {
  jobs.add(job);
  job.controller.signal.addEventListener("pausechange", changed);
  changed();
  try {
    return await work();
  } finally {
    jobs.delete(job);
    changed();
  }
}
