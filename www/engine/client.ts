// The page's engine, which runs in a worker so that no job can hold up the page and no hidden tab can slow a job.
import { type CallOptions, FieldhopError, open, type WorkerEngine } from "fieldhop/worker";
import { type Backend, rememberBackend, rememberedBackend } from "./backend.js";
import { workerUrl } from "./worker-url.js";

export type EngineInfo = WorkerEngine["info"];

/** The options that every long call takes. */
export type Watch = CallOptions & { signal: AbortSignal };

/** Without WebGPU, the choice of it gives the CPU all the same, and `info.reason` says why. */
async function openOn(backend: Backend) {
  try {
    return await open({ backend, threads: "auto", workerUrl });
  } catch (error) {
    if (error instanceof FieldhopError && error.code === "no-webgpu") return open({ threads: "auto", workerUrl });
    throw error;
  }
}

let backend = rememberedBackend();
let opening = openOn(backend);
const calls = new Set<Promise<unknown>>();
let load = 1;
const listeners = new Set<() => void>();
const loadListeners = new Set<() => void>();

/** Settles when the engine in use has opened. */
export let engineInfo: Promise<EngineInfo> = opening.then(({ info }) => info);

export function chosenBackend() {
  return backend;
}

/** The engine in use, for reading its properties and for several calls that must share one engine. */
export function currentEngine() {
  return opening;
}

/** Opens another engine like the one in use. */
export function openAnother() {
  return openOn(backend);
}

/** Moves later calls to a new engine. The old one closes once its own calls have ended. */
export function switchBackend(chosen: Backend) {
  const old = opening;
  void Promise.allSettled([old, ...calls]).then(() => old.then((idle) => idle.close()).catch(() => {}));
  backend = chosen;
  rememberBackend(chosen);
  opening = openOn(chosen);
  engineInfo = opening.then(({ info }) => info);
  applyLoad();
  for (const listener of listeners) listener();
}

function applyLoad() {
  // If the engine has failed, the header says so.
  engine.setLoad(load).catch(() => {});
}

/** The share of the time that jobs may work. */
export function currentLoad() {
  return load;
}

export function setLoad(share: number) {
  load = share;
  applyLoad();
  for (const listener of loadListeners) listener();
}

export function onLoadChange(listener: () => void) {
  loadListeners.add(listener);
}

/** For whatever has been measured on the engine, or is shown of it. */
export function onEngineChange(listener: () => void) {
  listeners.add(listener);
}

function forward(path: string[]): unknown {
  return new Proxy(() => {}, {
    get: (_, name) => (typeof name === "string" && name !== "then" ? forward([...path, name]) : undefined),
    apply(_, __, args: unknown[]) {
      const call = opening.then((opened) => Reflect.apply(path.reduce(member, opened) as () => unknown, null, args));
      calls.add(call);
      return call.finally(() => calls.delete(call));
    },
  });
}

function member(owner: object, name: string): object {
  return Reflect.get(owner, name);
}

type Method = (...args: never[]) => unknown;
type Methods<T> = { readonly [K in keyof T as T[K] extends Method ? K : never]: T[K] };
type Calls<T> = { readonly [K in keyof T]: T[K] extends Method ? T[K] : Methods<T[K]> };

/** The methods of whichever engine is in use. A call waits for it to open. */
export const engine = forward([]) as Calls<Omit<WorkerEngine, "field" | "info">>;
