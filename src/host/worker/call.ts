// One call as its caller's thread sees it: its arguments, its signal and its callbacks.
import { isDetached } from "../arrays.js";
import { Caller } from "../caller.js";
import { FieldhopError } from "../errors.js";
import type { ArgumentStandIn, Failure, Order } from "./messages.js";
import { isObject, isTypedArray, Parcel, tagOf } from "./parcel.js";

type Signal = AbortSignal & { paused?: boolean };
type Tell = (order: Order) => void;

const EVENTS = ["abort", "pausechange"];
/** The calls under each signal. They share one listener, since Node warns of more than ten. */
const watched = new WeakMap<Signal, { calls: Set<Tell>; listener: (event?: Event) => void }>();

/** Calls `tell` when `signal` aborts, pauses or resumes, until the function that this gives is called. */
function watch(signal: Signal, tell: Tell) {
  const { calls, listener } = watched.get(signal) ?? {
    calls: new Set(),
    listener(event) {
      for (const each of calls) each(event?.type !== "pausechange" ? "abort" : signal.paused ? "pause" : "resume");
    },
  };
  watched.set(signal, { calls: calls.add(tell), listener });
  if (calls.size === 1) for (const type of EVENTS) signal.addEventListener?.(type, listener);
  return () => {
    calls.delete(tell);
    if (calls.size === 0) for (const type of EVENTS) signal.removeEventListener?.(type, listener);
  };
}

export class Call {
  readonly promise: Promise<unknown>;
  readonly parcel = new Parcel<ArgumentStandIn>((value, key, depth) => this.#standInFor(value, key, depth));
  readonly #handleOf: (value: object) => number | "foreign" | undefined;
  readonly #tell: Tell;
  readonly #callbacks: ((...args: unknown[]) => unknown)[] = [];
  readonly #caller = new Caller();
  #resolve!: (value: unknown) => void;
  #reject!: (reason: unknown) => void;
  #signal: Signal | undefined;
  #unwatch: (() => void) | undefined;
  #hasForeignVector = false;

  constructor(handleOf: (value: object) => number | "foreign" | undefined, tell: Tell) {
    this.#handleOf = handleOf;
    this.#tell = tell;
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
      this.#signal = value as unknown as Signal;
      return { kind: "signal", paused: value.paused === true };
    }
    if (value instanceof URL) return { kind: "url", href: value.href };
    return isTypedArray(value) && isDetached(value) ? { kind: "detached", type: tagOf(value) } : undefined;
  }

  /** Gives the arguments as they are now, in the form in which they cross. Throws if the signal has aborted. */
  start(args: unknown[]) {
    const packed = this.parcel.copy(args);
    if (this.#signal?.aborted) throw this.#signal.reason;
    this.#unwatch = this.#signal && watch(this.#signal, this.#tell);
    return packed;
  }

  callBack(index: number, args: unknown[]) {
    this.#caller.tell(async () => {
      try {
        await this.#callbacks[index]?.apply(undefined, args);
      } catch (reason) {
        this.#tell("abort");
        throw reason;
      }
    }, []);
    // An imitation of a signal may have no events.
    if (this.#signal?.aborted) this.#tell("abort");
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
