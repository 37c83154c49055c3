// The engine's parts for a team, which `src/js/team.rs` declares and the API leaves out.
import type { AnyVanityPattern, CallOptions, Engine, KangarooSaving, PartialKey, SolveResult } from "../index.js";
import type { WorkerEngine } from "../worker.js";
import { invalid } from "./errors.js";
import type { Delivery } from "./message.js";
import type { Fault } from "./rules.js";

export type AnyEngine = Engine | WorkerEngine;

export interface Plan {
  publicKeys: string[];
  start: bigint;
  end: bigint;
  stride: bigint;
  operations: number;
  distinguishedBits: number;
}

export interface Holdings {
  operations: number;
  points: number;
  solved: number[];
  meetings: Uint8Array;
}

export interface Collector {
  take(worker: string, delivery: Delivery): { stored: number; fault?: Fault };
  keep(delivery: Delivery): void;
  dismiss(worker: string): void;
  retract(points: Uint8Array): void;
  holdings(): Holdings;
  tally(): Uint8Array;
  chances(tallies: Uint8Array[]): { confidence: number; probability: number }[];
  verdict(place: number): SolveResult;
  audit(options: CallOptions): Promise<void>;
  bring(
    options: CallOptions & Pick<KangarooSaving, "resume">,
  ): Promise<Omit<Delivery, "points"> & { points: Uint8Array[] }>;
  work(options: CallOptions): Promise<Uint8Array>;
  close(): void;
}

interface Walker {
  walk(options: KangarooSaving & { portion: number }): Promise<void>;
  skip(places: number[]): unknown;
}

export interface Judge {
  check(publicKey: string, partialKey: string): { key: PartialKey; matches: number[] } | null;
}

/** From an engine in a worker, only `walker` is used, and its members give promises. */
export interface Desk {
  plan(job: object): Plan | null;
  collector(job: object): Promise<Collector>;
  walker(): Walker;
  judge(pattern: AnyVanityPattern): Judge;
}

export async function deskOf(engine: AnyEngine): Promise<Desk> {
  const open: unknown = Reflect.get(Object(engine), "teamDesk");
  if (typeof open === "function") return open();
  throw invalid("engine", 'is not an engine with every job. Open one from "fieldhop" or "fieldhop/worker".');
}
