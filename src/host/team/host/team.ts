// A host's side of a hub.
import { JobController } from "../../controller.js";
import { type Engine, type MineHit, open, type PartialKey, type SolveResult, type VanityResult } from "../../index.js";
import type { WorkerEngine } from "../../worker.js";
import { Connection } from "../connection.js";
import { deskOf } from "../desk.js";
import { HubError, invalid, refuseOthers } from "../errors.js";
import type { TeamJob } from "../job.js";
import { nameOf } from "../worker/join.js";
import { mine, type TeamMineOptions } from "./mine.js";
import { solve, type TeamSolveOptions } from "./solve.js";
import { Store } from "./store.js";
import { type TeamVanityOptions, vanity } from "./vanity.js";
import { exportWork } from "./work-files.js";

export interface HostOptions {
  /** With an engine, the host works on its jobs too. Without, it only collects. */
  engine?: Engine | WorkerEngine | undefined;
  /** Its label as a worker. */
  name?: string | undefined;
}

export interface StoredJob {
  id: string;
  job: TeamJob;
  /** What its work takes on the hub's disk. */
  bytes: number;
  posted: boolean;
}

/** A hub has one job posted at a time. Each call waits for a hub that goes away, and goes on from the work that it has. */
export interface Host {
  /** The link without its secret. */
  readonly hub: string;
  /**
   * One result for each key, in order. Anyone with a link learns the keys and the range, and could solve them alone.
   * The hub's owner can read the private keys from the points.
   */
  solve(options: TeamSolveOptions): Promise<SolveResult[]>;
  /** One partial key for each starting key, in order. `vanity.combine` completes it. */
  vanity(options: TeamVanityOptions): Promise<VanityResult<PartialKey>[]>;
  /** The hit is checked. It is the lowest if the workers are honest. */
  mine(options: TeamMineOptions): Promise<MineHit | null>;
  /** Every job whose work the hub holds. */
  jobs(): Promise<StoredJob[]>;
  /** All the work on a kangaroo job, as an ordinary work file. */
  exportWork(id: string, options?: { signal?: AbortSignal | undefined }): Promise<Uint8Array>;
  /** Deletes a job, with its work and its results. */
  deleteJob(id: string): Promise<void>;
  /** Stops its calls, and leaves the hub. */
  close(): Promise<void>;
}

/**
 * Connects to a hub with the host's link.
 *
 * @example
 * const team = await host(link, { engine: await open() });
 * const [result] = await team.solve({ publicKeys: [publicKey], bits: 80 });
 * await team.close();
 */
export async function host(link: string, options: HostOptions = {}): Promise<Host> {
  const { engine, name, ...others } = options;
  refuseOthers(others);
  const label = nameOf(name);
  if (engine !== undefined) await deskOf(engine);
  // The ledger has an engine of its own, so that it goes on while the caller's is paused or slowed.
  const reader = await open({ backend: "cpu" });
  const closed = new AbortController();
  const store = await Connection.open(link)
    .then((connection) =>
      Store.open(connection, closed.signal).catch((error) => connection.close().then(() => Promise.reject(error))),
    )
    .catch((error: unknown) => {
      reader.close();
      throw error;
    });
  const site = { store, engine, name: label };
  const calls = new Set<Promise<unknown>>();

  async function call<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    closed.signal.throwIfAborted();
    const stop = new JobController(signal);
    closed.signal.addEventListener("abort", () => stop.abort(closed.signal.reason), { signal: stop.signal });
    const running = work(stop.signal);
    calls.add(running);
    return running.finally(() => {
      calls.delete(running);
      stop.abort();
    });
  }

  async function stored(id: string, signal: AbortSignal): Promise<TeamJob> {
    const job = /^[\da-f]{16}$/.test(id) ? await store.job(id, signal) : undefined;
    if (job) return job;
    throw invalid("id", "is of no job on this hub. Take one from the list of its jobs.");
  }

  return {
    hub: store.connection.hub,
    solve: (options) => call(options?.signal, (signal) => solve(site, reader, { ...options }, signal)),
    vanity: (options) => call(options?.signal, (signal) => vanity(site, reader, { ...options }, signal)),
    mine: (options) => call(options?.signal, (signal) => mine(site, reader, { ...options }, signal)),
    jobs: () =>
      call(undefined, async (signal) => {
        const [posted, all] = [(await store.posted(signal)).job, [] as StoredJob[]];
        for (const { id, bytes } of await store.list(signal)) {
          const job = await store.job(id, signal);
          if (job) all.push({ id, job, bytes, posted: id === posted });
        }
        return all;
      }),
    exportWork: (id, options) =>
      call(options?.signal, async (signal) => {
        const job = await stored(id, signal);
        if (job.kind !== "kangaroo")
          throw invalid("id", `is of a ${job.kind} job. Only a kangaroo job has a work file.`);
        return exportWork(store, reader, id, job, signal);
      }),
    deleteJob: (id) =>
      call(undefined, async (signal) => {
        await stored(id, signal);
        if (await store.isHosted(id, signal)) throw invalid("id", "is of a job that is running. Stop its host first.");
        await store.delete(id, signal);
      }),
    async close() {
      closed.abort(new HubError("The team is closed."));
      await Promise.allSettled(calls);
      await store.connection.close();
      reader.close();
    },
  };
}
