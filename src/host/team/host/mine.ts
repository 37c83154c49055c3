// A nonce search for a team. Workers get ranges, and only the host retires them, on near misses that it checks.
import type { Engine, MineHit } from "../../index.js";
import { invalid, refuseOthers } from "../errors.js";
import { isDecimal } from "../job.js";
import { isRecord, pack } from "../message.js";
import { leastMisses, MOST_MISSES, nearTarget, P } from "../nonces.js";
import { type Fault, MOST_ITEMS } from "../rules.js";
import { type Campaign, Posting, type Site, type TeamCallOptions } from "./posting.js";
import { Ranges } from "./ranges.js";

export interface TeamMineOptions extends TeamCallOptions {
  /** At most 1,000 elements. */
  message: readonly bigint[] | BigUint64Array;
  /** These three are as in `tip5.mine`. */
  target: bigint;
  firstNonce?: bigint | undefined;
  count?: bigint | number | undefined;
}

/** @internal The hit is the lowest if the workers are honest, and a true hit in any case. */
export async function mine(site: Site, { tip5 }: Engine, options: TeamMineOptions, signal: AbortSignal) {
  const { message: given, target, firstNonce = 0n, count, onProgress, onDrop, signal: _, ...others } = options;
  refuseOthers(others);
  // The first checks the target and the second the range, and neither has more than one nonce to try.
  await tip5.mine({ message: given, target, count: 0 });
  await tip5.mine({ message: given, target: P, firstNonce, count });
  const [message, end] = [Array.from(given), count === undefined ? P : firstNonce + BigInt(count)];
  if (message.length > MOST_ITEMS)
    throw invalid("message", `has more than the ${MOST_ITEMS} elements that a team takes.`);
  if (target === 0n || end === firstNonce) return null;

  const mean = Number(P) / Number(target);
  const ranges = new Ranges([firstNonce, end], mean / 4);
  let best: bigint | undefined;
  const digestsOf = (nonces: bigint[]) => tip5.hashVarlen(nonces.map((nonce) => [...message, nonce]));
  function noteHit(nonce: bigint) {
    if (best === undefined || nonce < best) best = nonce;
    ranges.cutOff(nonce);
  }

  async function takeRange(worker: string, report: unknown): Promise<Fault | undefined> {
    const { first, count, misses } = isRecord(report) ? report : ({} as Record<string, unknown>);
    const isList = Array.isArray(misses) && misses.length <= MOST_MISSES && misses.every(isDecimal);
    if (!isDecimal(first) || !isDecimal(count) || !isList) return "malformed";
    const [from, to, nonces] = [BigInt(first), BigInt(first) + BigInt(count), misses.map((miss) => BigInt(miss))];
    const isOrdered = nonces.every((nonce, at) => nonce > (nonces[at - 1] ?? from - 1n) && nonce < to);
    if (from < firstNonce || to > end || from === to || !isOrdered) return "malformed";
    const [near, digests] = [nearTarget(target, to - from), await digestsOf(nonces)];
    const hit = nonces[digests.findIndex(([lead]) => lead < target)];
    // A worker stops at a hit.
    const searched = (hit === undefined ? to : hit + 1n) - from;
    if (hit !== undefined) noteHit(hit);
    if (digests.some(([lead]) => lead >= near) || nonces.length < leastMisses(near, searched)) return "wrong";
    ranges.retire(worker, [from, from + searched]);
    return undefined;
  }

  const campaign: Campaign = {
    async take(worker, { note, parts }, isLive) {
      if (parts.some(({ length }) => length > 0)) return "malformed";
      const fault = note.range === undefined ? undefined : await takeRange(worker, note.range);
      if (note.last === true) ranges.release(worker);
      const lease = !fault && isLive && note.idle === true && note.last !== true && ranges.lease(worker);
      if (lease) {
        const [first, to] = lease.range;
        const order = { order: lease.id, first: String(first), count: String(to - first) };
        await site.store.board.put(`worker.${worker}`, pack(order), signal);
      }
      return fault;
    },
    dismiss: (worker) => ranges.dismiss(worker),
    hasNews: () => ranges.isDone,
    recall: ({ note }) => isDecimal(note.best) && noteHit(BigInt(note.best)),
    review() {
      const operations = Number(ranges.searched);
      return {
        isOver: ranges.isDone,
        operations,
        probability: -Math.expm1(-operations / mean),
        record: [{ best: best?.toString() }],
      };
    },
  };
  const bounds = { target: String(target), firstNonce: String(firstNonce), count: String(end - firstNonce) };
  const posted = await site.store.enter({ kind: "mine", message: message.map(String), ...bounds }, signal);
  await new Posting(site, posted, 0, campaign, { onProgress, onDrop }).run(signal);
  if (best === undefined) return null;
  const hit: MineHit | null = await tip5.mine({ message, target, firstNonce: best, count: 1 });
  if (!hit) throw invalid("link", "leads to a hub whose record of this job holds a wrong nonce. Delete the job.");
  return hit;
}
