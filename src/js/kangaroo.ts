import { later, now } from "./errors.js";
import { Core } from "./fieldhop.js";
import type { CallOptions, SearchProgress } from "./progress.js";

/** The candidates for a key, in one of three forms. There may be up to 2^160. Strings are hex. */
export type KeyRangeInput =
  /** `start`, `start + stride`, … up to and including `end`. */
  | { start: bigint | string; end: bigint | string; stride?: bigint | string | undefined }
  /** Hex digits with one run of `?` for the unknown ones, such as `"3f??????a1"`. */
  | { template: string }
  /** The keys of exactly this many bits: 2^(bits−1) to 2^bits − 1. */
  | { bits: number };

export interface KeyRange {
  start: bigint;
  /** The last candidate. */
  end: bigint;
  stride: bigint;
  count: bigint;
}

/** Settings that a search picks for itself unless they are given. */
export interface KangarooTuning {
  /** The walkers. It is rounded up to fill the GPU's workgroups. */
  herd?: number | undefined;
  /** One point in 2^this is stored. It is raised if the points would outgrow `memory`, or earlier work had more. */
  distinguishedBits?: number | undefined;
  /** The most steps of the whole herd in one submission to the GPU. */
  batchSteps?: number | undefined;
  /** Bytes for the points on the host, and as many for the herd on the GPU: 1 MiB to 2 GiB, by default 512 MiB. */
  memory?: number | undefined;
  /** A table from `makeTable` that is at least as wide as the range. */
  table?: Uint8Array | undefined;
}

export interface KangarooProgress extends SearchProgress {
  /** The mean steps of a search like this one. */
  expectedOperations: number;
  /** The distinguished points that are stored, and the memory that they take. */
  points: number;
  hostBytes: number;
  /** The keys that have their result. */
  solved: number;
  /** Some new points. `position` is 0.5 plus the distance from zero, or from the key, as a share of the range. */
  sample: { position: number; tame: boolean }[];
}

/** A part of the work. Keep every `"points"` piece and the latest `"herd"` piece; together they are the whole. */
export interface WorkPiece {
  kind: "points" | "herd";
  work: Uint8Array;
}

export interface KangarooSearchOptions extends KangarooTuning, CallOptions<KangarooProgress> {
  /** The search gives up on a key once it is this sure that the key is not in the range. By default 0.999999. */
  confidence?: number | undefined;
  /** Work on the same keys and range to go on from: one file, or several to merge. */
  resume?: Uint8Array | readonly Uint8Array[] | undefined;
  /** Gets all the work as one file: ever more rarely as it grows, and once more if the search is stopped or fails. */
  onCheckpoint?: ((work: Uint8Array) => void) | undefined;
  /** Gets what is new every few seconds, at a cost that does not grow, and once more if the search is stopped or fails. */
  onSave?: ((piece: WorkPiece) => void) | undefined;
}

/** Compressed or uncompressed, in hex or as bytes. */
export type PublicKeyInput = string | Uint8Array;

export type SolveOptions = KeyRangeInput & KangarooSearchOptions & { publicKey: PublicKeyInput };

export type SolveAllOptions = (KeyRangeInput | KangarooJob) &
  KangarooSearchOptions & {
    /** At most 10,000. */
    publicKeys: readonly PublicKeyInput[];
    /** Gets each key's result as soon as it is known. */
    onResult?: ((result: SolveResult, index: number) => void) | undefined;
  };

/** `operations` counts every step of every walker, resumed work too. Those of `solveAll` add up to its total. */
export type SolveResult =
  | { found: true; key: bigint; operations: number; seconds: number }
  | {
      found: false;
      /** The chance that the search would have found any key in the range by now. */
      confidence: number;
      /** The private key, if the search came across it just outside the range. */
      keyOutsideRange?: bigint;
      operations: number;
      seconds: number;
    };

export type KangarooEstimateOptions = KeyRangeInput &
  KangarooTuning &
  Pick<CallOptions, "signal"> & { keys?: number | undefined };

/** The means for a search on this backend, and the settings that it would take. */
export interface KangarooEstimate {
  operations: number;
  seconds: number;
  rate: number;
  herd: number;
  distinguishedBits: number;
  hostBytes: number;
  gpuBytes: number;
  /** Ranges of up to 2^24 candidates always run on the CPU. */
  backend: "webgpu" | "cpu";
}

export interface KangarooJob {
  /** Both are absent if the text is a plain list of keys. */
  start?: bigint;
  end?: bigint;
  /** Compressed. */
  publicKeys: string[];
  /** What follows each key on its line, or `""`. */
  labels: string[];
}

export interface TableOptions
  extends CallOptions<KangarooProgress>,
    Pick<KangarooSearchOptions, "resume" | "onCheckpoint" | "onSave"> {
  /** The table serves any range of up to 2^this candidates: 25 to 160. */
  bits: number;
  /** The most bytes of the table: 64 KiB to 1 GiB, by default 64,000,000. */
  memory?: number | undefined;
  /** The steps to spend on it, by default 64 × 2^(bits/2). A key then takes about 2^(bits−1) / operations. */
  operations?: number | undefined;
}

export interface MergedWork {
  work: Uint8Array;
  /** For each public key, its private key if the files hold it between them. */
  keys: (bigint | null)[];
  confidences: number[];
}

export interface WorkSummary {
  kind: "search" | "table";
  start: bigint;
  end: bigint;
  stride: bigint;
  publicKeys: string[];
  operations: number;
  points: number;
  distinguishedBits: number;
}

/** Pollard's kangaroo on secp256k1: private keys from public keys, given a range that holds them. */
export class Kangaroo {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /**
   * Finds one key, in about 1.15 × √candidates steps. The key is verified before it is returned.
   *
   * @example
   * const publicKey = "03a2efa402fd5268400c77c20e574ba86409ededee7c4020e4b9f0edbee53de0d4";
   * const result = await engine.kangaroo.solve({ publicKey, start: 1n << 39n, end: (1n << 40n) - 1n });
   */
  solve(options: SolveOptions): Promise<SolveResult> {
    return later(this.#core.kangarooSolve(options));
  }

  /** Finds many keys in one range, in about 1.4 × √(keys × candidates) steps. One result for each key, in order. */
  solveAll(options: SolveAllOptions): Promise<SolveResult[]> {
    return later(this.#core.kangarooSolveAll(options));
  }

  /** What a search would take. The first call on a GPU compiles the kernels and measures them briefly. */
  estimate(options: KangarooEstimateOptions): Promise<KangarooEstimate> {
    return later(this.#core.kangarooEstimate(options));
  }

  /** Checks a range, and gives it as start, end and stride. */
  range(range: KeyRangeInput): KeyRange {
    return now(() => Core.kangarooRange(range));
  }

  /** Reads start, end and then one public key a line, all in hex, or a plain list of keys. */
  parseJob(text: string): KangarooJob {
    return now(() => Core.kangarooParseJob(text));
  }

  /** Does most of the work for every later key in a range of this width, wherever the range lies. */
  makeTable(options: TableOptions): Promise<Uint8Array> {
    return later(this.#core.kangarooMakeTable(options));
  }

  /** Merges work files of one job, or tables of one width. A file that is given twice counts once. */
  merge(works: readonly Uint8Array[], options?: CallOptions & Pick<KangarooTuning, "table">): Promise<MergedWork> {
    return later(this.#core.kangarooMerge(works, options));
  }

  /** Checks a work file or a table, and tells what it holds. */
  inspect(work: Uint8Array): WorkSummary {
    return now(() => Core.kangarooInspect(work));
  }
}
