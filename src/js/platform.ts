// What differs between a window, a worker and Node: where the WASM and WebGPU come from.
import init from "./fieldhop.js";

/** The part of an adapter that Fieldhop reads. */
export interface GpuAdapter {
  readonly info: { vendor: string; architecture: string; description: string; isFallbackAdapter?: boolean };
}

/** `navigator.gpu`, or what `create([])` of the `webgpu` package returns. */
export interface Gpu {
  requestAdapter(options?: { powerPreference?: "high-performance" }): Promise<GpuAdapter | null>;
}

interface Scope {
  navigator?: { gpu?: Gpu };
  process?: { versions?: { node?: string } };
}

const scope = globalThis as Scope;

/** Imports a module that only Node has, out of the sight of bundlers. */
function importInNode<T>(name: string): Promise<T> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name) as Promise<T>;
}

async function instantiate(): Promise<void> {
  const url = new URL("./fieldhop_bg.wasm", import.meta.url);
  if (url.protocol === "file:" && scope.process?.versions?.node) {
    const files = await importInNode<{ readFile(url: URL): Promise<Uint8Array> }>("node:fs/promises");
    await init({ module_or_path: await files.readFile(url) });
  } else {
    await init({ module_or_path: url });
  }
}

let loading: Promise<void> | undefined;

/** @internal Loads the WASM module once. After a failure, the next call tries again. */
export function loadWasm(): Promise<void> {
  loading ??= instantiate().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

// Kept for good: Dawn crashes if this object is collected while one of its devices lives.
let dawnGpu: Gpu | undefined;

/** @internal The platform's WebGPU, if it has one. In Node that is the `webgpu` package, if it is installed. */
export async function findGpu(): Promise<Gpu | undefined> {
  if (scope.navigator?.gpu || !scope.process?.versions?.node) return scope.navigator?.gpu;
  const dawn = await importInNode<{ create(flags: string[]): Gpu }>("webgpu").catch(() => undefined);
  dawnGpu ??= dawn?.create([]);
  return dawnGpu;
}

/** @internal Runs `action` in a scope where wgpu finds `gpu`, and then puts the scope back. */
export function withGpu<T>(gpu: Gpu, action: () => T): T {
  // wgpu tells WebGPU's errors apart by their global classes, which Node lacks.
  for (const name of ["GPUValidationError", "GPUInternalError", "GPUOutOfMemoryError"]) {
    const standIn = { [Symbol.hasInstance]: (error: object) => error.constructor.name === name };
    if (!(name in globalThis)) Reflect.set(globalThis, name, standIn);
  }
  if (scope.navigator?.gpu === gpu && ("Window" in globalThis || "WorkerGlobalScope" in globalThis)) return action();

  const borrowed = Object.entries({ navigator: { gpu }, WorkerGlobalScope: Object }).map(([name, value]) => {
    const before = Object.getOwnPropertyDescriptor(globalThis, name);
    Object.defineProperty(globalThis, name, { value, configurable: true });
    return { name, before };
  });
  try {
    return action();
  } finally {
    for (const { name, before } of borrowed) {
      if (before) Object.defineProperty(globalThis, name, before);
      else Reflect.deleteProperty(globalThis, name);
    }
  }
}
