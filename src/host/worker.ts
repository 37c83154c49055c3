// `fieldhop/worker`: the whole engine, in a worker that `open` starts. Whatever is exported here stays for good.
import { JobController } from "./controller.js";
import { FieldhopError } from "./errors.js";
import type { Engine, OpenOptions } from "./index.js";
import { Connection } from "./worker/connection.js";
import type { Remote } from "./worker/remote.js";
import { startWorker } from "./worker/start.js";

export type * from "./index.js";
export { FieldhopError, JobController, type Remote };

/** An engine in a worker. Each method gives a promise, and plain properties are read as usual. */
export type WorkerEngine = Remote<Engine>;

/** The options of `fieldhop`'s `open`, but for `gpu`, which cannot cross to a worker: that takes its own WebGPU. */
export interface WorkerOpenOptions extends Omit<OpenOptions, "gpu"> {
  /** Where your bundle of `fieldhop/worker/script` is served, for bundlers that do not follow `new Worker(…)`. */
  workerUrl?: string | URL | undefined;
}

/**
 * Starts a worker, and opens an engine in it. `close()` ends both.
 *
 * @example
 * const engine = await open();
 * await engine.field("goldilocks").mul([2n, 3n], [5n, 7n]); // [10n, 21n]
 * await engine.close();
 */
export async function open(options: WorkerOpenOptions = {}): Promise<WorkerEngine> {
  const { gpu, workerUrl } = (options ?? {}) as OpenOptions & WorkerOpenOptions;
  if (gpu !== undefined && gpu !== null) {
    const mend = 'Leave it out, and the worker takes its own WebGPU, or import open from "fieldhop".';
    throw new FieldhopError("invalid-input", `gpu cannot cross to a worker. ${mend}`, "gpu");
  }
  if (workerUrl && typeof workerUrl !== "string" && !(workerUrl instanceof URL)) {
    const message = `workerUrl has the type ${typeof workerUrl}. Give a URL or a string.`;
    throw new FieldhopError("invalid-input", message, "workerUrl");
  }
  return (await new Connection(await startWorker(workerUrl)).open(options)) as WorkerEngine;
}
