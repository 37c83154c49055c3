// One call as its caller's thread sees it: its arguments, its signal and its callbacks.
import { isDetached } from "../arrays.js";
import { Caller } from "../caller.js";
import { FieldhopError } from "../errors.js";
import type { ArgumentStandIn, Failure } from "./messages.js";
import { isObject, isTypedArray, Parcel, tagOf } from "./parcel.js";

/** The calls under each signal. They share one listener, since Node warns of more than ten. */
const watched = new WeakMap<AbortSignal, { stops: Set<() => void>; listener: () => void }>();

/** Calls `stop` when `signal` aborts, until the function that this gives is called. */
function watch(signal: AbortSignal, stop: () => void) {
  const { stops, listener } = watched.get(signal) ?? {
    stops: new Set(),
    listener() {
      for (const each of stops) each();
    },
  };
  watched.set(signal, { stops: stops.add(stop), listener });
  if (stops.size === 1) signal.addEventListener?.("abort", listener);
  return () => {
    stops.delete(stop);
    if (stops.size === 0) signal.removeEventListener?.("abort", listener);
  };
}

export class Call {
  readonly promise: Promise<unknown>;
  readonly parcel = new Parcel<ArgumentStandIn>((value, key, depth) => this.#standInFor(value, key, depth));
  readonly #handleOf: (value: object) => number | "foreign" | undefined;
  readonly #requestStop: () => void;
  readonly #callbacks: ((...args: unknown[]) => unknown)[] = [];
  readonly #caller = new Caller();
  #resolve!: (value: unknown) => void;
  #reject!: (reason: unknown) => void;
  #signal: AbortSignal | undefined;
  #unwatch: (() => void) | undefined;
  #hasForeignVector = false;

  constructor(handleOf: (value: object) => number | "foreign" | undefined, requestStop: () => void) {
    this.#handleOf = handleOf;
    this.#requestStop = requestStop;
    this.promise = new Promise((resolve, reject) => {
      [this.#resolve, this.#reject] = [resolve, reject];
    });
  }

  #standInFor(value: unknown, key: string | number, depth: number): ArgumentStandIn | undefined {
    if (typeof value === "function") {
      return { kind: "callback", index: this.#callbacks.push(value as () => unknown) - 1 };
    }
    if (!isObject(value)) return { kind: "unusable" };
    const handle = this.#handleOf(value);
    if (handle === "foreign") this.#hasForeignVector = true;
    if (handle !== undefined) return handle === "foreign" ? { kind: "unusable" } : { kind: "handle", handle };
    if (depth === 2 && (key === "signal" ? typeof value.aborted === "boolean" : value instanceof AbortSignal)) {
      if (key !== "signal") return { kind: "unusable" };
      this.#signal = value as unknown as AbortSignal;
      return { kind: "signal" };
    }
    if (value instanceof URL) return { kind: "url", href: value.href };
    return isTypedArray(value) && isDetached(value) ? { kind: "detached", type: tagOf(value) } : undefined;
  }

  /** Gives the arguments as they are now, in the form in which they cross. Throws if the signal has aborted. */
  start(args: unknown[]) {
    const packed = this.parcel.copy(args);
    if (this.#signal?.aborted) throw this.#signal.reason;
    this.#unwatch = this.#signal && watch(this.#signal, this.#requestStop);
    return packed;
  }

  callBack(index: number, args: unknown[]) {
    this.#caller.tell(async () => {
      try {
        await this.#callbacks[index]?.apply(undefined, args);
      } catch (reason) {
        this.#requestStop();
        throw reason;
      }
    }, []);
    // An imitation of a signal may have no events.
    if (this.#signal?.aborted) this.#requestStop();
  }

  /** Ends the call with the worker's answer, unless the caller has stopped it while that was on its way. */
  finish(answer: { value: unknown } | { failure: Failure }) {
    this.#unwatch?.();
    const aborted = this.#signal?.aborted && this.#signal;
    this.#caller.end().then(() => {
      if (aborted) this.#reject(aborted.reason);
      else if ("value" in answer) this.#resolve(answer.value);
      else this.#reject(this.#errorOf(answer.failure));
    }, this.#reject);
  }

  /** Ends the call at once, with no answer from the worker. */
  abandon(reason: unknown) {
    this.#unwatch?.();
    this.#reject(reason);
  }

  #errorOf({ code, message, argument }: Failure) {
    if (!code) return new Error(message);
    // Only the engine knows the names of its arguments, so it is left to refuse the vector's stand-in.
    if (this.#hasForeignVector && code === "invalid-input" && message.includes("symbol")) {
      const [place] = message.split(" ");
      return new FieldhopError(code, `${place} is another engine's vector. Upload its values to this one.`, argument);
    }
    return new FieldhopError(code, message, argument);
  }
}
