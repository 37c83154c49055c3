// The worker's script: holds the engine, and makes the calls that `Connection` sends. It knows no job.
import { FieldhopError, JobController, type OpenOptions, open } from "../index.js";
import { importThreads } from "../node.js";
import { isEngineObject } from "../objects.js";
import {
  type ArgumentStandIn,
  type CallRequest,
  type Description,
  ENGINE,
  type Failure,
  MODULE,
  type Reply,
  type Request,
} from "./messages.js";
import { fillSlots, isObject, memberNames, Parcel, tagOf, typedArrayClass } from "./parcel.js";

/** `wasm` is the option of that name as an absolute address, if it was given as a string. */
function openEngine(options: OpenOptions, wasm: string | false) {
  return open(wasm ? Object.assign(options, { wasm }) : options);
}

const objects = new Map<number, Record<string, unknown>>([[MODULE, { open: openEngine }]]);
/** How many handles each object has. */
const uses = new WeakMap<object, number>();
const running = new Map<number, { controller: JobController; end: Promise<void> }>();
/** The handles of objects inside a result count down, away from the numbers of calls. */
let lastInnerHandle = MODULE;
let post: (reply: Reply, transfer: ArrayBuffer[]) => void;

/** Packs values for the caller. The engine's own objects stay here, and a result that is one gets its call's number. */
function parcelFor(call?: number) {
  const parcel: Parcel<Description> = new Parcel((value, _, depth) => {
    if (!isObject(value) || !isEngineObject(value)) return undefined;
    const names = memberNames(value);
    const methods = names.filter((name) => typeof value[name] === "function");
    const handle = (depth === 1 && call) || --lastInnerHandle;
    call = undefined;
    objects.set(handle, value);
    uses.set(value, (uses.get(value) ?? 0) + 1);
    const plain = names.filter((name) => !methods.includes(name)).map((name) => [name, value[name]]);
    const [properties] = parcel.copy([Object.fromEntries(plain)]) as [Description["properties"]];
    return { handle, properties, methods };
  });
  return parcel;
}

function release(handle: number) {
  const object = objects.get(handle);
  if (!object) return;
  objects.delete(handle);
  uses.set(object, (uses.get(object) ?? 1) - 1);
  // This thread may be idle, and so collect no garbage for a long time.
  if (uses.get(object) === 0 && typeof object.dispose === "function") object.dispose();
}

function makeStandIn(standIn: ArgumentStandIn, call: number, controller: JobController): unknown {
  switch (standIn.kind) {
    case "handle":
      return objects.get(standIn.handle);
    case "signal":
      if (standIn.paused) controller.pause();
      return controller.signal;
    case "url":
      return new URL(standIn.href);
    case "unusable":
      return Symbol();
    case "detached": {
      const view = new (typedArrayClass(standIn.type))(1);
      structuredClone(view, { transfer: [view.buffer] });
      return view;
    }
    case "callback":
      return (...args: unknown[]) => {
        // These are copied, since the call's result may hold the same buffers.
        const parcel = parcelFor();
        const values = parcel.copy(args);
        post({ type: "callback", call, index: standIn.index, values, slots: parcel.slots }, [...parcel.transfer]);
        controller.signal.throwIfAborted();
      };
  }
}

/** A callback that throws stops its call through a signal, so options with callbacks get one if they lack it. */
function addSignal(options: unknown, signal: AbortSignal) {
  if (tagOf(options) !== "Object" || !isObject(options) || (options.signal ?? undefined) !== undefined) return;
  const values = memberNames(options).map((name) => options[name]);
  // That would hide a misspelling of `signal` from the engine. The next callback stops such a call.
  if (values.some((value) => typeof value === "symbol")) return;
  if (values.some((value) => typeof value === "function")) Object.defineProperty(options, "signal", { value: signal });
}

function failureOf(error: unknown): Failure {
  if (error instanceof FieldhopError) return { message: error.message, code: error.code, argument: error.argument };
  return { message: error instanceof Error ? error.message : String(error) };
}

async function answer({ call, target, method, args, slots }: CallRequest, controller: JobController) {
  try {
    fillSlots(slots, (standIn) => makeStandIn(standIn, call, controller));
    for (const argument of args) addSignal(argument, controller.signal);
    if (!objects.has(target)) await running.get(target)?.end;
    const object = objects.get(target);
    const action = object?.[method];
    if (typeof action !== "function") throw new TypeError(`${method} is not a function.`);
    const earlier = method === "close" && target === ENGINE ? [...running.values()] : [];
    const result = await action.apply(object, args);
    for (const { end } of earlier) await end;
    const parcel = parcelFor(call);
    post({ type: "result", call, values: parcel.give([result]), slots: parcel.slots }, [...parcel.transfer]);
  } catch (error) {
    post({ type: "failure", call, failure: failureOf(error) }, []);
  }
}

function receive(request: Request) {
  if (request.type === "release") return release(request.handle);
  if (request.type !== "call") return running.get(request.call)?.controller[request.type]();
  const controller = new JobController();
  const end = answer(request, controller).finally(() => running.delete(request.call));
  running.set(request.call, { controller, end });
}

/** An uncaught error ends the worker, and so settles the call that is missing. */
function failToRead(): never {
  throw new Error("A call's arguments could not be read, perhaps for lack of memory.");
}

if (typeof postMessage === "function") {
  post = (reply, transfer) => postMessage(reply, { transfer });
  addEventListener("message", ({ data }) => receive(data));
  addEventListener("messageerror", failToRead);
  const lock = `fieldhop worker ${crypto.getRandomValues(new BigUint64Array(2))}`;
  const hold = () => new Promise(() => post({ type: "alive", lock }, []));
  // Without Web Locks, as on plain HTTP, only a worker that dies of an error is noticed.
  navigator.locks?.request(lock, hold).catch(() => {});
} else {
  void importThreads().then(({ parentPort }) => {
    post = (reply, transfer) => parentPort.postMessage(reply, transfer);
    parentPort.on("message", receive);
    parentPort.on("messageerror", failToRead);
  });
}
