// What a worker does for each kind of job. Each task goes on until its signal ends it.
import type { Progress, VanityPattern, WorkPiece } from "../../index.js";
import { type AnyEngine, deskOf } from "../desk.js";
import { isDecimal, type KangarooTeamJob, type MineTeamJob, type News, type VanityTeamJob } from "../job.js";
import type { Note } from "../message.js";
import { MOST_MISSES, nearTarget } from "../nonces.js";
import { forever, now, sleep, together } from "../time.js";
import type { Outbox } from "./outbox.js";
import { dealer } from "./pieces.js";

/** A walk's rate is known after this many seconds. Its portion may be this many times off. */
const SETTLING_SECONDS = 3;
const MISFIT = 4;

export interface Bench {
  engine: AnyEngine;
  outbox: Outbox;
  /** The latest, which may be old. */
  news(): News;
  /** What the host has put on the board for this worker alone. */
  readOrder(): Promise<Note | undefined>;
  /** Adds to the work that is done. */
  count(operations: number): void;
  /** Whether it is waiting for a range. */
  isIdle: boolean;
}

/** The `onProgress` of one call. */
function counting(bench: Bench) {
  let counted = 0;
  return ({ operations }: Pick<Progress, "operations">) => {
    bench.count(operations - counted);
    counted = operations;
  };
}

async function waitFor(isReady: () => boolean, signal: AbortSignal): Promise<void> {
  while (!isReady()) await sleep(0.2, signal);
}

/**
 * Unfinished trails are lost at the end, so a herd has to suit its worker's portion of the work. The walk begins anew
 * whenever that turns out to be several times more or less than it was planned for.
 */
export async function walk(job: KangarooTeamJob, bench: Bench, signal: AbortSignal): Promise<void> {
  const { publicKeys, start, end, stride, distinguishedBits, collectors } = job;
  const [walker, search] = [
    await (await deskOf(bench.engine)).walker(),
    { publicKeys, start, end, stride, distinguishedBits },
  ];
  for (let portion: number | undefined = 1; portion !== undefined; ) {
    const planned: number = portion;
    const [deal, count] = [dealer(bench.outbox, collectors), counting(bench)];
    let [rate, began] = [0, Infinity];
    const onProgress = (progress: Progress) => {
      count(progress);
      began = Math.min(began, now());
      if (now() - began > SETTLING_SECONDS) rate = progress.operations / (now() - began);
    };
    const follow = async (signal: AbortSignal): Promise<number> => {
      for (; ; await sleep(1, signal)) {
        const { closed, shownRate } = bench.news();
        await walker.skip(closed);
        const actual = Math.min(1, rate / shownRate);
        if (actual > 0 && Math.max(actual / planned, planned / actual) > MISFIT) return actual;
      }
    };
    const onSave = ({ kind, work }: WorkPiece) => kind === "points" && deal(work);
    const run = (signal: AbortSignal) =>
      walker.walk({ ...search, portion: planned, signal, onProgress, onSave }).then(() => undefined);
    portion = await together<number | undefined>(signal, [follow, run]);
  }
  await forever(signal);
}

/** It never runs without a starting key, so no private key can come of it. */
export async function findPartialKeys(job: VanityTeamJob, bench: Bench, signal: AbortSignal): Promise<void> {
  const { outbox, news } = bench;
  const prefixes = [job.pattern.prefix ?? []].flat();
  // What it has found and the host has yet to read. A host that is away then finds all the results when it is back.
  const unread = { starts: new Set<number>(), prefixes: new Set<number>() };
  /** The place in the hub's stream of its last result. */
  let sentUpTo = Infinity;
  const open = (count: number, closed: number[], found: Set<number>) =>
    Array.from({ length: count }, (_, place) => place).filter((place) => !closed.includes(place) && !found.has(place));
  for (;;) {
    if (news().seen >= sentUpTo) for (const found of Object.values(unread)) found.clear();
    const { closed, closedPrefixes } = news();
    const starts = open(job.publicKeys.length, closed, unread.starts);
    const wanted = open(prefixes.length, closedPrefixes, unread.prefixes);
    const start = starts[Math.floor(Math.random() * starts.length)];
    const publicKey = job.publicKeys[start ?? -1];
    if (start === undefined || publicKey === undefined || (job.each && wanted.length === 0)) {
      await sleep(0.2, signal);
      continue;
    }
    const pattern = job.each ? { ...job.pattern, prefix: wanted.map((place) => prefixes[place]) } : job.pattern;
    const isStale = () => news().closed.includes(start) || news().closedPrefixes.length !== closedPrefixes.length;
    const search = async (signal: AbortSignal) => {
      const onProgress = counting(bench);
      const key = await bench.engine.vanity.search({ ...(pattern as VanityPattern), publicKey, signal, onProgress });
      onProgress(key);
      unread.starts.add(start);
      if (job.each) unread.prefixes.add(wanted[key.index] ?? -1);
      outbox.addNote({ result: { start, partialKey: key.partialKey } });
      sentUpTo = Infinity;
      void outbox.drained().then(() => (sentUpTo = outbox.acknowledged));
    };
    await together(signal, [search, (signal) => waitFor(isStale, signal)]);
  }
}

export async function mine(job: MineTeamJob, bench: Bench, signal: AbortSignal): Promise<void> {
  const [message, target] = [job.message.map(BigInt), BigInt(job.target)];
  for (let done: unknown; ; ) {
    bench.isIdle = true;
    const { order, first, count } = (await bench.readOrder()) ?? {};
    if (order === undefined || order === done || !isDecimal(first) || !isDecimal(count)) {
      await sleep(0.1, signal);
      continue;
    }
    bench.isIdle = false;
    const [end, near, misses] = [BigInt(first) + BigInt(count), nearTarget(target, BigInt(count)), [] as string[]];
    for (let firstNonce = BigInt(first); firstNonce < end && misses.length < MOST_MISSES; ) {
      const onProgress = counting(bench);
      const range = { firstNonce, count: end - firstNonce };
      const hit = await bench.engine.tip5.mine({ message, target: near, ...range, signal, onProgress });
      onProgress({ operations: Number((hit ? hit.nonce + 1n : end) - firstNonce) });
      if (hit) misses.push(String(hit.nonce));
      firstNonce = hit && hit.digest[0] >= target ? hit.nonce + 1n : end;
    }
    [done, bench.isIdle] = [order, true];
    bench.outbox.addNote({ range: { first, count, misses } });
  }
}
