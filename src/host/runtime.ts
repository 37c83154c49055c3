// One instance of a WASM module: all that it imports from its host, and every way into it.
//
// A trap, or an exception that passes through the module, leaves its memory in no known state. The instance then ends:
// it is never entered again, its pending calls reject, and the next `open()` makes a new one.
import { isDetached, snapshot } from "./arrays.js";
import * as bigints from "./bigints.js";
import { Caller } from "./caller.js";
import { type ErrorCode, FieldhopError } from "./errors.js";
import { objectsOf } from "./objects.js";
import { startThreads } from "./threads.js";
import { findAdapter, type Gpu } from "./webgpu.js";

/** What `#[wasm_bindgen]` exports in src/js/. */
interface Exports {
  open(options: unknown): Promise<unknown>;
  invoke(id: number, member: number, values: unknown[], caller?: Caller): unknown;
  release(id: number): void;
}

/** What the build makes of wasm-bindgen's output, for one entry. */
export interface Glue {
  /** The name of a custom section that only this entry's module has. */
  mark: string;
  /** The names of all options and fields of results, and those of all arguments. */
  fields: string[];
  parameters: string[];
  url(): URL;
  /** A new set of bindings, with a state of its own. */
  bind(host: object): Exports & { imports: WebAssembly.Imports; attach(exports: WebAssembly.Exports): void };
}

/** The bindings call these in the middle of other calls, which must not go on after a trap. */
const INNER = /^__(externref|wbindgen_(malloc|realloc|free|exn_store))/;

function explain(thrown: unknown, panic: string | undefined): FieldhopError {
  const mend = "Its engines are closed. Call open() for a new one";
  // A failed allocation aborts without a panic.
  const isMemory = panic ? /capacity overflow/.test(panic) : /unreachable|RangeError|malloc/i.test(String(thrown));
  const error = isMemory
    ? new FieldhopError("limit", `Fieldhop ran out of memory. ${mend}, and give it less at once.`)
    : new FieldhopError("closed", `Fieldhop met an internal error (${panic ?? thrown}). ${mend}, and report this.`);
  return Object.assign(error, { cause: thrown });
}

export class Runtime {
  #exports: Exports | undefined;
  #ending: FieldhopError | undefined;
  #panic: string | undefined;
  readonly #pending = new Set<(reason: unknown) => void>();
  /** GPU devices and pools of workers. */
  readonly #devices = new Set<{ destroy(): void }>();

  static async start(glue: Glue, module: WebAssembly.Module): Promise<Runtime> {
    const runtime = new Runtime();
    const bindings = glue.bind(runtime.#host(glue, module));
    const { exports } = await WebAssembly.instantiate(module, bindings.imports);
    const guarded = Object.entries(exports).map(([name, value]) => {
      return [name, typeof value === "function" && !INNER.test(name) ? runtime.#guard(value) : value];
    });
    bindings.attach(Object.fromEntries(guarded));
    runtime.#exports = bindings;
    return runtime;
  }

  get hasEnded(): boolean {
    return this.#ending !== undefined;
  }

  open(options: unknown): Promise<unknown> {
    return this.#settle(() => this.#enter((exports) => exports.open(options)));
  }

  #host({ fields, parameters }: Glue, module: WebAssembly.Module): object {
    const objects = objectsOf(
      (id, member, values, kind) => {
        const invoke = (caller?: Caller) => this.#enter((exports) => exports.invoke(id, member, values, caller));
        if (kind === "long") return this.#settle(invoke);
        return kind === "release" && this.hasEnded ? undefined : invoke();
      },
      (id) => this.#exports?.release(id),
    );
    return {
      ...objects,
      ...bigints,
      isDetached,
      snapshot,
      isField: (name: string) => fields.includes(name),
      error: (code: ErrorCode, message: string, name = "") =>
        new FieldhopError(code, message, fields.includes(name) || parameters.includes(name) ? name : undefined),
      panicked: (message: string) => {
        this.#panic = message;
      },
      startThreads: (count: number) => startThreads(module, count, this.#devices),
      findAdapter: (gpu?: Gpu, name?: string) =>
        findAdapter(gpu, name, (device) => {
          this.#devices.add(device);
          void device.lost.then(() => this.#devices.delete(device));
        }).catch((error: unknown) => `WebGPU failed (${error}).`),
    };
  }

  /** Timers, WebGPU and promises call into the module too, and nobody could catch what it threw at them. */
  // biome-ignore lint/complexity/noBannedTypes: That is the type of a WebAssembly export.
  #guard(run: Function) {
    return (...values: unknown[]): unknown => {
      try {
        if (!this.#ending) return run(...values);
      } catch (thrown) {
        this.#end(explain(thrown, this.#panic));
      }
      // The bindings read this as a result without an error.
      return [0, 0, 0];
    };
  }

  #end(error: FieldhopError): void {
    this.#ending ??= error;
    this.#exports = undefined;
    for (const reject of this.#pending) reject(this.#ending);
    for (const device of this.#devices) device.destroy();
  }

  #enter(action: (exports: Exports) => unknown): unknown {
    if (!this.#exports) throw new FieldhopError("closed", `The engine is closed. ${this.#ending?.message}`);
    const result = action(this.#exports);
    if (this.#ending) throw this.#ending;
    return result;
  }

  async #settle(start: (caller: Caller) => unknown): Promise<unknown> {
    const caller = new Caller();
    let stop: (reason: unknown) => void = () => {};
    try {
      return await new Promise((resolve, reject) => {
        stop = reject;
        this.#pending.add(reject);
        Promise.resolve(start(caller)).then(resolve, reject);
      });
    } finally {
      this.#pending.delete(stop);
      await caller.end();
    }
  }
}
