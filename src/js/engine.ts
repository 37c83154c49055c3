import { Csidh } from "./csidh.js";
import { FieldhopError, later, now } from "./errors.js";
import { Field } from "./field.js";
import { Core } from "./fieldhop.js";
import { Kangaroo } from "./kangaroo.js";
import { findGpu, type Gpu, type GpuAdapter, loadWasm, withGpu } from "./platform.js";
import type { CallOptions } from "./progress.js";
import { Stark } from "./stark.js";
import { Tip5 } from "./tip5.js";
import { Vanity } from "./vanity.js";
import type { FieldName } from "./vector.js";

export interface OpenOptions {
  /** `"auto"`, the default, takes WebGPU where there is one, and else the CPU. `"webgpu"` rejects without it. */
  backend?: "auto" | "webgpu" | "cpu" | undefined;
  /** The limb layout of the kernels. `"auto"`, the default, takes the fastest that passes its tests on this GPU. */
  limbs?: "auto" | "float" | "integer" | undefined;
  /** `"default"` keeps to the limits that WebGPU promises everywhere. `"adapter"`, the default, takes this GPU's. */
  limits?: "adapter" | "default" | undefined;
  /** The WebGPU to use in place of `navigator.gpu`. */
  gpu?: Gpu | undefined;
}

export interface EngineInfo {
  readonly backend: "webgpu" | "cpu";
  /** The GPU's name, as far as the browser tells it. */
  readonly adapter: string;
  /** Whether the work runs on the CPU, by choice or because the adapter only imitates a GPU. */
  readonly software: boolean;
}

/** A job whose kernels gave their known answers. */
export interface SelfTestResult {
  name: string;
  seconds: number;
}

/** A backend, and the jobs that run on it. `open()` makes one. */
export class Engine {
  readonly info: EngineInfo;
  readonly kangaroo: Kangaroo;
  readonly vanity: Vanity;
  readonly stark: Stark;
  readonly tip5: Tip5;
  readonly csidh: Csidh;
  readonly #core: Core;

  /** @internal */
  constructor(core: Core, info: EngineInfo) {
    this.#core = core;
    this.info = Object.freeze(info);
    this.kangaroo = new Kangaroo(core);
    this.vanity = new Vanity(core);
    this.tip5 = new Tip5(core);
    this.stark = new Stark(core);
    this.csidh = new Csidh(core);
  }

  /** Arithmetic on vectors of one of the four fields. */
  field(name: FieldName): Field {
    return new Field(this.#core, name);
  }

  /** Compiles every job's kernels and checks them against known answers. Each job does this on first use anyway. */
  selfTest(options?: CallOptions): Promise<SelfTestResult[]> {
    return later(this.#core.selfTest(options));
  }

  /** Holds every long job of this engine, with its work intact, until `resume()`. */
  pause(): void {
    this.#core.setPaused(true);
  }

  resume(): void {
    this.#core.setPaused(false);
  }

  /** Lets long jobs work for only this share of the time, from 0.05 to 1, which keeps a desktop usable. */
  setLoad(load: number): void {
    now(() => this.#core.setLoad(load));
  }

  /** Frees the GPU. Running and later calls reject with `closed`. */
  close(): void {
    this.#core.close();
  }
}

function describe({ info }: GpuAdapter): EngineInfo {
  const adapter = info.description || [info.vendor, info.architecture].filter(Boolean).join(" ") || "Unnamed GPU";
  const software = info.isFallbackAdapter === true || /swiftshader|llvmpipe|lavapipe|basic render/i.test(adapter);
  return { backend: "webgpu", adapter, software };
}

async function openGpu(options: OpenOptions): Promise<Engine> {
  const gpu = options.gpu ?? (await findGpu());
  const adapter = await gpu?.requestAdapter({ powerPreference: "high-performance" }).catch(() => null);
  if (!gpu || !adapter) {
    const cause = gpu
      ? "WebGPU offers no adapter here."
      : "There is no WebGPU here. A browser needs it turned on, and HTTPS or localhost; Node needs the webgpu package.";
    throw new FieldhopError("no-webgpu", `${cause} To work without it, use backend: "auto" or "cpu".`);
  }
  const core = now<Core>(() => withGpu(gpu, () => new Core(options, true)));
  await later(core.connect());
  return new Engine(core, describe(adapter));
}

/**
 * Opens an engine. It compiles no kernel until a job needs it.
 *
 * @example
 * const engine = await open();
 * console.log(engine.info.adapter);
 * engine.close();
 */
export async function open(options: OpenOptions = {}): Promise<Engine> {
  await loadWasm();
  const cpu = now<Core>(() => new Core(options, false));
  if (options?.backend !== "cpu") {
    try {
      const engine = await openGpu(options ?? {});
      cpu.free();
      return engine;
    } catch (error) {
      const absent = error instanceof FieldhopError && error.code === "no-webgpu";
      if (!absent || options?.backend === "webgpu") throw error;
    }
  }
  return new Engine(cpu, { backend: "cpu", adapter: "CPU (WebAssembly)", software: true });
}
