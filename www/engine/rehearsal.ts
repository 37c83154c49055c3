// Learns whether the engine would refuse a job, from the engine itself.
import { open, type WorkerEngine } from "fieldhop/worker";
import { currentEngine, type Watch } from "./client.js";
import { workerUrl } from "./worker-url.js";

/** A call that has reported twice has read its input, and begun its work. */
const REPORTS = 2;
const LONGEST_MS = 3000;

export type Computation<T = unknown> = (engine: WorkerEngine, watch: Watch) => Promise<T>;

let spare: Promise<WorkerEngine> | undefined;

/** On a GPU, every edit might compile a kernel. */
async function cpuEngine() {
  const engine = await currentEngine();
  if (engine.info.backend === "cpu") return engine;
  spare ??= open({ backend: "cpu", workerUrl });
  return spare;
}

/** Runs the first moments of a job on the CPU, and rejects if the job does. Its result is dropped. */
export async function rehearse(compute: Computation, cancel: AbortSignal) {
  const [engine, enough] = [await cpuEngine(), new AbortController()];
  const signal = AbortSignal.any([cancel, enough.signal, AbortSignal.timeout(LONGEST_MS)]);
  let reports = 0;
  await compute(engine, { signal, onProgress: () => ++reports === REPORTS && enough.abort() }).catch((error) => {
    if (!signal.aborted) throw error;
  });
}
