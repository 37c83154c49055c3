// Waiting, in ways that a signal ends.
import { JobController } from "../controller.js";

export const now = () => performance.now() / 1000;

/** Who waits on each signal. Node warns of more than ten listeners, so they share one. */
const waiting = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/** Settles like `promise`, or else rejects as soon as `signal` aborts. */
export function until<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  const all = waiting.get(signal) ?? new Set();
  const stop = () => {
    for (const reject of all) reject(signal.reason);
  };
  if (!waiting.has(signal)) signal.addEventListener("abort", stop, { once: true });
  waiting.set(signal, all);
  return new Promise((resolve, reject) => {
    all.add(reject);
    if (signal.aborted) reject(signal.reason);
    promise.then(resolve, reject).finally(() => all.delete(reject));
  });
}

export async function sleep(seconds: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  await until(new Promise((resolve) => (timer = setTimeout(resolve, 1000 * seconds))), signal).finally(() =>
    clearTimeout(timer),
  );
}

/** Gives last words a few seconds to reach the hub, and does not mind if they fail. */
export async function briefly(work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), 3000);
  await until(work(patience.signal), patience.signal).catch(() => {});
  clearTimeout(timer);
  patience.abort();
}

/** Runs tasks side by side until the first ends or fails. Then it stops the others, and waits for them. */
export async function together<T>(signal: AbortSignal, tasks: ((signal: AbortSignal) => Promise<T>)[]): Promise<T> {
  const stop = new JobController(signal);
  const running = tasks.map((task) => task(stop.signal));
  try {
    return await Promise.race(running);
  } finally {
    stop.abort();
    await Promise.allSettled(running);
  }
}

export function forever(signal: AbortSignal): Promise<never> {
  return until(new Promise<never>(() => {}), signal);
}
