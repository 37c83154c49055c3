// A split-key search for a team. No private key comes near it.
import type { CreatePattern, Engine, PartialKey, VanityPattern, VanityResult } from "../../index.js";
import { deskOf } from "../desk.js";
import { invalid } from "../errors.js";
import { isJob } from "../job.js";
import { isRecord } from "../message.js";
import { MOST_ITEMS } from "../rules.js";
import { type Campaign, Posting, type Site, type TeamCallOptions } from "./posting.js";

interface TeamVanitySettings extends TeamCallOptions {
  /** One starting key for each result, up to 1,000. Save their private keys first, and use each for nothing else. */
  publicKeys: readonly string[];
  /** Finds one key for each prefix, and so takes as many starting keys. */
  each?: boolean | undefined;
  /** Gets each result as it is found, with the place of its starting key. */
  onResult?: ((result: VanityResult<PartialKey>, start: number) => void) | undefined;
}

export type TeamVanityOptions = (VanityPattern | CreatePattern) & TeamVanitySettings;

/** A result as it is stored: its starting key's place, its partial key, and its prefix's place. */
type Found = [start: number, partialKey: string, index: number];

/** @internal Gives the results in the order of their starting keys. */
export async function vanity(site: Site, reader: Engine, options: TeamVanityOptions, signal: AbortSignal) {
  const { publicKeys: given, each = false, onResult, onProgress, onDrop, signal: _, ...pattern } = options;
  if (String(pattern.kind) === "solana") {
    throw invalid("kind", "is solana, whose keys cannot be split, so whoever found one would have it. Search alone.");
  }
  if (/^create[23]$/.test(String(pattern.kind))) {
    throw invalid("kind", `is ${pattern.kind}, which has no key to split. Each machine can search for a salt alone.`);
  }
  const desk = await deskOf(reader);
  const [judge, { difficulty, difficulties }] = [desk.judge(pattern), reader.vanity.estimate(pattern)];
  if (!Array.isArray(given)) throw invalid("publicKeys", "is not a list. Give one starting key for each result.");
  // A plan reads the keys, and gives them all in one form.
  const publicKeys = desk.plan({ publicKeys: given, bits: 64 })?.publicKeys ?? [];
  if (new Set(publicKeys.map((key) => key.slice(2))).size < publicKeys.length) {
    throw invalid("publicKeys", "has a key twice, and two results from one key give each other away. Make a new one.");
  }
  if (each && publicKeys.length !== difficulties.length) {
    throw invalid(
      "publicKeys",
      `has ${publicKeys.length} keys for ${difficulties.length} prefixes. Give one for each.`,
    );
  }
  if (difficulties.length > MOST_ITEMS) throw invalid("prefix", `has more than the ${MOST_ITEMS} that a team takes.`);
  if (each) for (const prefix of [pattern.prefix ?? []].flat()) desk.judge({ ...pattern, prefix });
  // The order of a pattern's fields is no part of the job.
  const fields = Object.entries(pattern).sort(([a], [b]) => (a < b ? -1 : 1));
  const plain = JSON.stringify(Object.fromEntries(fields), (name, value) =>
    typeof value !== "bigint" ? (value ?? undefined) : name === "nonce" ? Number(value) : value.toString(16),
  );
  const job = { kind: "vanity", pattern: JSON.parse(plain), publicKeys, each };
  if (!isJob(job)) throw invalid("options", "has more than a pattern, publicKeys and each. Leave the rest out.");
  if (publicKeys.length === 0) return [];

  const [found, results] = [[] as Found[], [] as VanityResult<PartialKey>[]];
  /** The work that had been claimed at the last review and at the last result, and the results that have been told. */
  let [operations, counted, told] = [0, 0, 0];
  const isTaken = (index: number) => each && found.some((result) => result[2] === index);
  const check = (start: number, partialKey: string) => judge.check(publicKeys[start] ?? "", partialKey);

  const campaign: Campaign = {
    take(_, { note: { result }, parts }) {
      if (parts.some(({ length }) => length > 0)) return "malformed";
      if (result === undefined) return undefined;
      const { start, partialKey } = isRecord(result) ? result : { start: undefined, partialKey: undefined };
      if (typeof start !== "number" || typeof partialKey !== "string") return "malformed";
      let matches: number[] | undefined;
      try {
        matches = check(start, partialKey)?.matches;
      } catch {
        return "malformed";
      }
      if (!matches) return "wrong";
      // Of the prefixes that it matches, it serves the hardest that is open.
      const index = each ? matches.findLast((index) => !isTaken(index)) : matches[0];
      if (index !== undefined && !found.some((result) => result[0] === start)) found.push([start, partialKey, index]);
      return undefined;
    },
    // A result that was checked stands, whoever found it.
    dismiss() {},
    hasNews: () => found.length > told,
    recall: ({ note }) => void found.push(...(note.found as Found[])),
    review(claimed) {
      [operations, counted] = [claimed, found.length > told ? claimed : counted];
      const chance = each
        ? difficulties.reduce((sum, own, index) => sum + (isTaken(index) ? 0 : 1 / own), 0)
        : 1 / difficulty;
      return {
        isOver: found.length === publicKeys.length,
        operations,
        probability: -Math.expm1(-Math.max(0, operations - counted) * chance),
        closed: found.map(([start]) => start),
        closedPrefixes: each ? found.map(([, , index]) => index) : [],
        record: [{ found }],
      };
    },
    async tell(seconds) {
      for (const [start, partialKey, index] of found.slice(told)) {
        const key = check(start, partialKey)?.key;
        if (!key)
          throw invalid("link", "leads to a hub whose record of this job holds a wrong result. Delete the job.");
        [results[start], told] = [{ ...key, index, operations, seconds }, told + 1];
        await onResult?.(results[start], start);
      }
    },
  };
  await new Posting(site, await site.store.enter(job, signal), 0, campaign, { onProgress, onDrop }).run(signal);
  return results;
}
