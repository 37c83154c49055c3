// A kangaroo search for a team.
import type { Engine, KeyRangeInput, PublicKeyInput, SolveAllOptions, SolveResult } from "../../index.js";
import { deskOf } from "../desk.js";
import { invalid, refuseOthers } from "../errors.js";
import type { KangarooTeamJob } from "../job.js";
import { subjectOf } from "../subjects.js";
import { type Campaign, Posting, type Site, type TeamCallOptions, type TeamProgress } from "./posting.js";
import { booksOf, Search } from "./search.js";
import { bringIn, workOf } from "./work-files.js";

const DEFAULT_CONFIDENCE = 0.999999;

export interface TeamSolveProgress extends TeamProgress {
  /** The mean steps of a search like this one. */
  expectedOperations: number;
  /** Those that this collector holds. */
  points: number;
  /** The keys that have their result. */
  solved: number;
}

interface TeamSolveSettings extends TeamCallOptions<TeamSolveProgress> {
  /** At most 1,000. */
  publicKeys: readonly PublicKeyInput[];
  /** A template is most of a private key, and every worker gets it. It is refused without this. */
  trustTeam?: boolean | undefined;
  /** As in `solveAll`. */
  confidence?: number | undefined;
  /** For the whole team. By default, the least whose points fit in the collectors' memory and on any line. */
  distinguishedBits?: number | undefined;
  /** Bytes for this collector's points: 1 MiB to 2 GiB, by default 512 MiB. */
  memory?: number | undefined;
  /** The collectors that each hold a share of the points, up to 64, and which one this is. The first posts the job. */
  collectors?: number | undefined;
  collector?: number | undefined;
  /** Work files to bring in. Each collector takes its own share of them. */
  resume?: Uint8Array | readonly Uint8Array[] | undefined;
  /** Gets this collector's work as an ordinary work file, once, however the search ends. */
  onCheckpoint?: ((work: Uint8Array) => void) | undefined;
  /** Gets each key's result as soon as it is known. */
  onResult?: ((result: SolveResult, index: number) => void) | undefined;
}

export type TeamSolveOptions = KeyRangeInput & TeamSolveSettings;

/** @internal `reader` is the engine that holds the ledger. */
export async function solve(
  site: Site,
  reader: Engine,
  options: TeamSolveOptions,
  signal: AbortSignal,
): Promise<SolveResult[]> {
  const { onProgress, onDrop, onResult, onCheckpoint, resume, trustTeam, signal: _, ...search } = options;
  const { distinguishedBits, collectors, collector: number = 1, ...alone } = search;
  const { publicKeys, confidence = DEFAULT_CONFIDENCE, memory, ...range } = alone;
  const forms = ["start", "end", "stride", "decimal", "template", "bits"];
  refuseOthers(Object.fromEntries(Object.entries(range).filter(([name]) => !forms.includes(name))));
  if (Reflect.get(range, "template") !== undefined && trustTeam !== true) {
    const risk = "Anyone with a link would learn it, and could take the key";
    throw invalid("template", `is most of a private key. ${risk}. Give trustTeam: true if you trust them all.`);
  }
  const desk = await deskOf(reader);
  const plan = desk.plan(search);
  // Such a search takes the host seconds, and has no points to share.
  if (!plan) return reader.kangaroo.solveAll({ ...alone, resume, onCheckpoint, onResult, signal } as SolveAllOptions);

  const [start = "", end = "", stride = ""] = [plan.start, plan.end, plan.stride].map((bound) => bound.toString(16));
  const settings = { distinguishedBits: plan.distinguishedBits, collectors: collectors ?? 1 };
  const posted = await site.store.enter(
    { kind: "kangaroo", publicKeys: plan.publicKeys, start, end, stride, ...settings },
    signal,
  );
  const job = posted.job as KangarooTeamJob;
  for (const [name, given] of Object.entries({ distinguishedBits, collectors: collectors ?? 1 })) {
    const first: unknown = Reflect.get(job, name);
    if (given === undefined || given === first) continue;
    throw invalid(
      name,
      `is ${given}, but the hub has this search with ${first}. Give that, or delete the job ${posted.id}.`,
    );
  }

  const collector = await desk.collector({ ...search, distinguishedBits: job.distinguishedBits });
  const books = new Search(collector, job, number - 1, confidence);
  let isWhole = false;
  const campaign: Campaign = {
    ...booksOf(collector),
    take: (worker, message) => books.take(worker, message),
    hasNews: () => books.hasNews(),
    recall: (record, share) => books.recall(record, share),
    async prepare(signal) {
      if (resume)
        await bringIn(site.store, subjectOf("files", posted.id, number - 1, "host"), collector, resume, signal);
      isWhole = true;
    },
    review: (_, signal) => books.review(signal),
    tell: (seconds) => books.tell(seconds, onResult),
  };
  const report = (progress: TeamProgress) => {
    const solved = books.results.filter(Boolean).length;
    return onProgress?.({ ...progress, expectedOperations: plan.operations, points: books.points, solved });
  };
  try {
    await new Posting(site, posted, number - 1, campaign, { onProgress: report, onDrop }).run(signal);
    return books.results;
  } finally {
    // Before that, it would lack some of the file that it may replace.
    await (async () => isWhole && (await onCheckpoint?.(await workOf(collector))))().finally(() => collector.close());
  }
}
