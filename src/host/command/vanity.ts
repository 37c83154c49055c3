import type { AddressPattern, SaltPattern, Scoring, SearchProgress, VanityPattern, VanityResult } from "fieldhop";
import { formatCount, formatDuration, plural } from "../report/format.js";
import { Failure, naming, Status } from "./failure.js";
import { atMostOne, numberOf, type Subcommand } from "./flags.js";
import { type Key, keysAs, keyWriter } from "./keys.js";
import { Meter } from "./meter.js";
import { following, needHub, openFor, type TeamFlags, withHost, withTeamFlags } from "./team.js";
import { findWith } from "./team-vanity.js";
import { print, say, warn } from "./terminal.js";
import { type PatternFlags, readPattern, withPatternFlags } from "./vanity-pattern.js";

type Flags = TeamFlags &
  PatternFlags & {
    work?: string;
    count?: string;
    each?: true;
    score?: string;
    seconds?: string;
    pubkey?: string;
    out?: string;
  };

function scoringOf({ score, seconds, hub }: Flags): Scoring | undefined {
  if (score === undefined && seconds !== undefined) throw new Failure("--seconds is for --score. Give that too.");
  if (score === undefined) return undefined;
  atMostOne({ "--score": score, "--hub": hub });
  if (!/^\d*\.?\d+$/.test(seconds ?? "0")) throw new Failure("--seconds is not a number. Give one such as 30 or 0.5.");
  const name = score.replace(/-./, (gap) => gap.slice(1).toUpperCase()) as Scoring["score"];
  if (!["leadingZeros", "zeroBytes"].includes(name)) throw new Failure("--score must be leading-zeros or zero-bytes.");
  return { score: name, seconds: Number(seconds ?? 60) };
}

/** What the search is for, in words. */
function describe(prefixes: string[], flags: Flags) {
  const wanted = prefixes.length > 3 ? plural(prefixes.length, "prefix") : prefixes.join(flags.each ? " and " : " or ");
  return [
    wanted && `for ${wanted}`,
    flags.suffix && `ending in ${flags.suffix}`,
    flags.ignoreCase && "in any case",
    flags.mask && "under a mask",
    flags.hook && "with a hook's permissions",
  ].filter(Boolean);
}

/** The mean keys until each prefix has one. The nth hardest adds about an nth of its own. */
function meanForEach(difficulties: Iterable<number>) {
  return Float64Array.from(difficulties)
    .sort()
    .reverse()
    .reduce((sum, own, at) => sum + own / (at + 1), 0);
}

export const vanity: Subcommand<Flags> = {
  name: "vanity",
  summary: "find a key or a contract's salt whose address matches a pattern",
  examples: [
    "fieldhop vanity 1Hop --out key.txt",
    "fieldhop vanity 0xcafe 0xf00d --count 5 --json",
    "fieldhop vanity --file names.txt --each --ignore-case",
    "fieldhop vanity Hop --kind solana --out id.json",
    "fieldhop vanity 0xc0de --kind create2 --factory createx --init-code-file Token.json",
    "fieldhop vanity --score leading-zeros --seconds 30",
  ],
  declare: (command) =>
    withTeamFlags(
      withPatternFlags(command)
        .option("--count <n>", "the keys to find (default: 1)")
        .option("--each", "find one key for each prefix")
        .option("--score <name>", "keep the best Ethereum address by leading-zeros or zero-bytes")
        .option("--seconds <n>", "with --score: how long to search (default: 60)")
        .option(
          "--pubkey <key>",
          "search for the owner of this key, and give only a partial key for `fieldhop combine`",
        )
        .option("--out <file>", "also write each key to this new file: text, or by its ending .json or .csv"),
    ).option("--work <file>", "with --hub: where the starting keys are saved (default: a new file in this folder)"),

  async run(operands, flags) {
    const { hub, each, pubkey, work } = flags;
    atMostOne({ "--count": flags.count, "--each": each, "--score": flags.score });
    needHub(flags, { "--work": work });
    if (hub !== undefined && flags.kind === "solana") {
      throw new Failure(
        "A Solana key cannot be split, so the worker who found it would have it. A team cannot search for one.",
      );
    }
    const isSalted = /^create[23]$/.test(flags.kind ?? "");
    if (hub !== undefined && isSalted) {
      throw new Failure(
        "A team searches for split keys, and a salt is no key. Run this on each machine, without --hub.",
      );
    }
    const scoring = scoringOf(flags);
    const { engine } = await openFor(flags);
    const { pattern, prefixes, called } = await readPattern(engine, operands, flags);
    if (prefixes.length === 0 && (each || (flags.suffix ?? flags.mask ?? pattern.kind ?? scoring) === undefined)) {
      throw new Failure("There is nothing to look for. Give a prefix, such as 1Hop.");
    }
    const count = each ? prefixes.length : (numberOf("--count", flags.count) ?? 1);
    const estimate = await naming(called, () => engine.vanity.estimate({ ...pattern, ...scoring }));
    const { kind, network, difficulty, difficulties, warning } = estimate;
    const write =
      flags.out === undefined
        ? undefined
        : await keyWriter(flags.out, { kind, count, isJson: flags.json, isResumed: hub !== undefined });

    const keys: VanityResult<Key>[] = [];
    const open = new Map(difficulties.entries());
    const [noun, name] = [isSalted ? "salt" : "key", [pubkey && "partial", network, kind].filter(Boolean).join(" ")];
    const left = () => (each ? meanForEach(open.values()) : (count - keys.length) * difficulty);
    const gauge = { unit: `${noun}s`, left, ...(count > 1 && { tally: () => `${keys.length} of ${count} found` }) };
    const meter = new Meter<SearchProgress>(
      scoring
        ? {
            unit: gauge.unit,
            left: ({ rate, probability }) => (1 - probability) * scoring.seconds * rate,
            share: "of the time",
            tally: () => `best score ${keys.at(-1)?.score ?? "none"}`,
          }
        : gauge,
    );
    const goal = [
      scoring ? `the best ${name} ${noun}` : plural(count, `${name} ${noun}`),
      ...describe(prefixes, flags),
    ];
    const effort = scoring ? `in ${formatDuration(scoring.seconds)}` : `among about ${formatCount(left())} ${noun}s`;
    say(`Job: ${goal.join(" ")}, ${effort}`);
    if (warning) warn(warning);
    if (kind === "solana" && engine.info.backend === "webgpu")
      say("Solana has no split key: its secrets reach the GPU, and are wiped there afterwards.");

    function onResult(key: VanityResult<Key>) {
      if (keys.push(key) === count && hub === undefined && !scoring) meter.forecast(0);
      open.delete(key.index);
      if (scoring) say(`Score ${key.score} after ${formatDuration(key.seconds)}:`);
      try {
        write?.(key);
      } finally {
        if (!flags.json) print(keysAs("text", [key]));
      }
    }
    let began: number | undefined;
    function onTimedProgress(progress: SearchProgress) {
      began ??= progress.seconds;
      const probability = Math.min(1, (progress.seconds - began) / (scoring?.seconds || 1));
      meter.options.onProgress({ ...progress, probability });
    }
    const options = { ...(pattern as AddressPattern), publicKey: pubkey, ...meter.options, onResult };
    async function search(): Promise<VanityResult<Key>[]> {
      if (scoring) {
        const salted = options as unknown as SaltPattern;
        const best = await engine.vanity.best({ ...salted, ...scoring, onProgress: onTimedProgress });
        return best ? [best] : [];
      }
      if (hub === undefined) {
        return each
          ? engine.vanity.searchAll({ ...options, prefix: prefixes })
          : engine.vanity.searchMany({ ...options, count });
      }
      const job = { pattern: pattern as VanityPattern, count, each };
      return withHost(hub, flags.collectOnly ? undefined : engine, (team) =>
        findWith(team, engine, job, { pubkey, work, onResult, watch: following(gauge) }),
      );
    }
    const all = await naming(called, search).catch((error: unknown) => {
      if (flags.json && (keys.length > 0 || meter.options.signal.aborted))
        print(keysAs("json", keys.slice(scoring ? -1 : 0)));
      throw error;
    });
    if (flags.json) print(keysAs("json", all));
    if (scoring && all.length === 0) {
      say("No address matched in that time.");
      return Status.notFound;
    }
    const found = scoring ? `the score ${all[0]?.score}` : plural(all.length, noun);
    say(`Found ${found} in ${formatDuration(keys.at(-1)?.seconds ?? 0)}.`, "green");
    return Status.done;
  },
};
