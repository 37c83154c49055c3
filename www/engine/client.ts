// The engine as the page sees it: the public API, called through the worker.
import { type Engine, FieldhopError } from "fieldhop";
import type { Path, Reply, Request, StandIn } from "./messages.js";
import type { Services } from "./worker.js";

type Async<F> = F extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : Remote<F>;

/** An object of the worker. Every method gives a promise; plain properties cannot be read. */
export type Remote<T> = {
  // A method that is asynchronous already keeps its type, and so its overloads.
  readonly [K in keyof T]: T[K] extends (...args: never[]) => Promise<unknown> ? T[K] : Async<T[K]>;
};

interface Call {
  resolve(value: unknown): void;
  reject(error: unknown): void;
  callbacks: Map<string, (...args: unknown[]) => void>;
  signal?: AbortSignal;
}

const worker = new Worker("worker.js", { type: "module" });
const calls = new Map<number, Call>();
let lastId = 0;
let breakdown: Error | undefined;

worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
  const call = calls.get(data.id);
  if (!call) return;
  if (data.type === "callback") return call.callbacks.get(data.option)?.(...data.args);
  calls.delete(data.id);
  if (data.type === "result") call.resolve(data.value);
  else if (call.signal?.aborted) call.reject(call.signal.reason);
  else call.reject(data.code ? new FieldhopError(data.code, data.message, data.argument) : new Error(data.message));
});

worker.addEventListener("error", (event) => {
  breakdown = new Error(`The engine stopped: ${event.message ?? "its script did not load"}. Reload the page.`);
  for (const call of calls.values()) call.reject(breakdown);
  calls.clear();
});

function post(request: Request) {
  worker.postMessage(request);
}

function send(path: Path, given: unknown[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    if (breakdown) throw breakdown;
    const id = ++lastId;
    const call: Call = { resolve, reject, callbacks: new Map() };
    const standIns: StandIn[] = [];
    const args = given.map((value, argument) => {
      if (value?.constructor !== Object) return value;
      const options = Object.entries(value).filter(([option, setting]) => {
        if (setting instanceof AbortSignal) call.signal = setting;
        else if (typeof setting === "function") call.callbacks.set(option, setting);
        else return true;
        standIns.push({ argument, option, kind: setting instanceof AbortSignal ? "signal" : "callback" });
        return false;
      });
      return Object.fromEntries(options);
    });
    call.signal?.throwIfAborted();
    // The call rejects only once the worker has answered, so that its last callbacks still arrive.
    call.signal?.addEventListener("abort", () => post({ id, type: "abort" }));
    post({ id, type: "call", path, args, standIns });
    calls.set(id, call);
  });
}

function proxy(path: Path): unknown {
  return new Proxy(() => {}, {
    get: (_, key) => (typeof key === "string" && key !== "then" ? proxy([...path, key]) : undefined),
    apply: (_, __, args: unknown[]) => send(path, args),
  });
}

export const services = proxy([]) as Remote<Services>;

/** The engine. Callbacks and `signal` work among a call's options. */
export const engine: Remote<Engine> = services.engine;

/** An object that a method of the engine returns: `remote<Field>("field", ["stark252"])`. */
export function remote<T>(...path: Path): Remote<T> {
  return proxy(["engine", ...path]) as Remote<T>;
}

/** Settles when the engine has opened. */
export const engineInfo = services.info();
