// The caller's end of a worker: sends calls, and makes the objects that stand for those in the worker.
import { FieldhopError } from "../errors.js";
import { Call } from "./call.js";
import { type Description, ENGINE, MODULE, type Reply } from "./messages.js";
import { fillSlots, isObject } from "./parcel.js";
import { type WorkerPort, workerFailure } from "./start.js";

type Method = (...args: unknown[]) => Promise<unknown>;

/** Keeps an object alive in the worker. The object's stand-in and each of its methods refer to this. */
interface Lease {
  connection: Connection;
  handle: number;
}

const leases = new WeakMap<object, Lease>();
/** How to call a method of the result that a promise will give. */
const comingMethods = new WeakMap<object, (name: string) => Method>();

/**
 * The prototype of every call's promise. Any other name than a promise's own is taken for a member of its result, so
 * that `engine.field("stark252").mul(a, b)` and `await engine.field("stark252").modulus` work.
 */
const COMING: object = /* @__PURE__ */ new Proxy(/* @__PURE__ */ Object.create(Promise.prototype), {
  get(base, name, promise: Promise<unknown>) {
    // Frameworks probe objects for names such as `$$typeof`, `__v_isRef` and `toJSON`.
    const isMember = typeof name === "string" && !(name in base) && /^(?!toJSON$)[a-z][a-z\d]*$/i.test(name);
    const method = isMember && comingMethods.get(promise)?.(name);
    if (!method) return Reflect.get(base, name, promise);
    const then: Promise<unknown>["then"] = (...handlers) =>
      promise.then((result) => Reflect.get(Object(result), name)).then(...handlers);
    return Object.assign(method, { then });
  },
});

/** Reads a relative address as the caller means it, since the worker's own script lies elsewhere. */
function absolute(address: unknown) {
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  return typeof address === "string" && address !== "" && base ? new URL(address, base).href : address;
}

export class Connection {
  readonly #port: WorkerPort;
  readonly #calls = new Map<number, Call>();
  readonly #forgotten = new FinalizationRegistry<number>((handle) => {
    if (!this.#ended) this.#port.post({ type: "release", handle });
    this.#leaseCount--;
    this.#endIfForgotten();
  });
  #leaseCount = 0;
  #lastCall = MODULE;
  /** Why no more calls are taken. */
  #ended: FieldhopError | undefined;
  #closing: Promise<void> | undefined;

  constructor(port: WorkerPort) {
    this.#port = port;
    port.listen(
      (reply) => this.#receive(reply),
      (cause) => this.#end(workerFailure(cause)),
    );
  }

  /** Opens the engine in the worker. If that fails, the worker ends. */
  async open(options: unknown) {
    try {
      const wasm = isObject(options) && typeof options.wasm === "string" && absolute(options.wasm);
      return await this.#call(MODULE, "open", [options, wasm]);
    } catch (error) {
      await this.#port.terminate();
      throw error;
    }
  }

  #call(target: number, method: string, args: unknown[]): Promise<unknown> {
    const number = ++this.#lastCall;
    const call = new Call(
      (value) => {
        const lease = leases.get(value);
        return lease && (lease.connection === this ? lease.handle : "foreign");
      },
      (type) => this.#calls.has(number) && this.#port.post({ type, call: number }),
    );
    try {
      if (this.#ended) throw this.#ended;
      const [packed, { slots, transfer }] = [call.start(args), call.parcel];
      this.#port.post({ type: "call", call: number, target, method, args: packed, slots }, [...transfer]);
      this.#calls.set(number, call);
      this.#port.setBusy(true);
    } catch (error) {
      call.abandon(error);
    }
    return this.#coming(call.promise, number);
  }

  /** Lets the methods of a call's result be called before it has come. */
  #coming(promise: Promise<unknown>, handle: number): Promise<unknown> {
    comingMethods.set(promise, (name) => (...args) => {
      // It is sent at once, so that it reads its arguments as they are now and keeps its place among the calls.
      const nextHandle = this.#lastCall + 1;
      const next = this.#call(handle, name, args);
      // If the first call fails, its error is the one to give.
      next.catch(() => {});
      return this.#coming(
        promise.then(() => next),
        nextHandle,
      );
    });
    return Object.setPrototypeOf(promise, COMING);
  }

  #receive(reply: Reply) {
    if (reply.type === "alive") {
      // A browser does not say when a worker is killed, but it frees the worker's locks.
      return void navigator.locks.request(reply.lock, () => this.#end(workerFailure("it was stopped from outside.")));
    }
    const call = this.#calls.get(reply.call);
    if (!call) return;
    if (reply.type !== "failure") fillSlots(reply.slots, (description) => this.#standInFor(description));
    if (reply.type === "callback") return call.callBack(reply.index, reply.values);
    this.#calls.delete(reply.call);
    this.#port.setBusy(this.#calls.size > 0);
    call.finish(reply.type === "result" ? { value: reply.values[0] } : reply);
    this.#endIfForgotten();
  }

  /** With no object and no call left, nobody can reach the worker, or close it. */
  #endIfForgotten() {
    if (this.#leaseCount === 0 && this.#calls.size === 0) void this.#port.terminate();
  }

  #standInFor({ handle, properties, methods }: Description) {
    const lease = { connection: this, handle };
    const standIn: Record<string | symbol, unknown> = { ...properties };
    const define = (name: string | symbol, value: unknown) => Object.defineProperty(standIn, name, { value });
    for (const value of Object.values(properties)) if (!ArrayBuffer.isView(value)) Object.freeze(value);
    for (const name of methods) {
      const method: Method = (...args) => this.#call(lease.handle, name, args);
      if (name === "close" && handle === ENGINE) {
        define(name, () => (this.#closing ??= this.#close(method)));
      } else if (name === "dispose") {
        // The end of the worker has freed everything.
        const dispose = () => method().catch((error) => (this.#ended ? undefined : Promise.reject(error)));
        define(name, dispose);
        if (Symbol.dispose) define(Symbol.dispose, dispose);
      } else {
        define(name, method);
      }
    }
    leases.set(standIn, lease);
    this.#forgotten.register(lease, handle);
    this.#leaseCount++;
    return standIn;
  }

  /** The worker answers only after every running call, so their last checkpoints have come by then. */
  async #close(close: Method) {
    const closed = close();
    this.#ended ??= new FieldhopError("closed", "The engine is closed. Open a new one.");
    // If the worker has died instead, that is as good.
    await closed.catch(() => {});
    this.#port.setBusy(true);
    await this.#port.terminate();
  }

  #end(error: FieldhopError) {
    this.#ended ??= error;
    for (const call of this.#calls.values()) call.abandon(error);
    this.#calls.clear();
    void this.#port.terminate();
  }
}
