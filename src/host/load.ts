// Loads an entry's WASM module. Engines that are opened from the same source share one instance of it.
import { FieldhopError } from "./errors.js";
import { importInNode, isNode } from "./node.js";
import { type Glue, Runtime } from "./runtime.js";

/** A `.wasm` file: its URL or, in Node, its path; its bytes; or a `WebAssembly.Module`. */
export type WasmSource = string | object;

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string") return WebAssembly.compile(source as BufferSource);
  if (isNode && !/^(https?|data|blob):/.test(source)) {
    const files = await importInNode<{ readFile(path: URL | string): Promise<BufferSource> }>("node:fs/promises");
    return WebAssembly.compile(await files.readFile(source.startsWith("file:") ? new URL(source) : source));
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${response.url} gave the status ${response.status}`);
  const canStream = response.headers.get("Content-Type") === "application/wasm" && "compileStreaming" in WebAssembly;
  return canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

async function load(glue: Glue, source: WasmSource | undefined): Promise<WebAssembly.Module> {
  const refuse = (problem: string) => {
    const mend = "Give this entry's .wasm file, of this version, as a URL, bytes or a WebAssembly.Module.";
    return new FieldhopError("invalid-input", `wasm ${problem}. ${mend}`, "wasm");
  };
  const module = await (async () => compile(source ?? glue.url().href))().catch((cause: unknown) => {
    throw Object.assign(refuse(`could not be loaded (${cause})`), { cause });
  });
  if (WebAssembly.Module.customSections(module, glue.mark).length === 0) throw refuse("is another module");
  return module;
}

const copyOf = (object: object) => Object.defineProperties({}, Object.getOwnPropertyDescriptors(object));

interface Loaded {
  module: WebAssembly.Module;
  runtime?: Promise<Runtime> | undefined;
}

/** @internal Makes an entry's `open`. Without `wasm`, it takes the module that loaded first, or else the entry's own. */
export function opener<Engine>(glue: Glue): (options?: { wasm?: WasmSource | undefined }) => Promise<Engine> {
  const [byName, byObject] = [new Map<unknown, Promise<Loaded>>(), new WeakMap<object, Promise<Loaded>>()];

  async function loaded(wasm: WasmSource | undefined): Promise<Loaded> {
    const source = wasm instanceof URL ? wasm.href : wasm;
    const cache = typeof source === "object" ? byObject : byName;
    const key = source as object;
    const loading = cache.get(key) ?? load(glue, source).then((module) => ({ module }));
    cache.set(key, loading);
    await loading.catch(() => cache.delete(key));
    const result = await loading;
    if (!byName.has(undefined)) byName.set(undefined, loading);
    return result;
  }

  async function running(from: Loaded): Promise<Runtime> {
    from.runtime ??= Runtime.start(glue, from.module);
    const started = from.runtime;
    const runtime = await started.catch((cause: unknown) => {
      from.runtime = undefined;
      throw new FieldhopError("limit", `Fieldhop could not start (${cause}). Free some memory, and try again.`);
    });
    if (!runtime.hasEnded) return runtime;
    if (from.runtime === started) from.runtime = undefined;
    return running(from);
  }

  return async (options) => {
    const atCall = options && Object.getPrototypeOf(options) === Object.prototype ? copyOf(options) : options;
    const runtime = await running(await loaded(options?.wasm ?? undefined));
    return (await runtime.open(atCall)) as Engine;
  };
}
