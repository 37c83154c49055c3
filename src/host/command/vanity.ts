import type { AddressKey, AddressPattern, Engine, SearchProgress, VanityResult } from "fieldhop";
import { formatCount, formatDuration, plural } from "../report/format.js";
import { nameOf, readText } from "./disk.js";
import { Failure, naming, Status } from "./failure.js";
import { atMostOne, numberOf, type Subcommand } from "./flags.js";
import { keysAs } from "./keys.js";
import { Meter } from "./meter.js";
import { claim, OutFile } from "./out-file.js";
import { following, needHub, openFor, type TeamFlags, withHost, withTeamFlags } from "./team.js";
import { findWith } from "./team-vanity.js";
import { print, say, warn } from "./terminal.js";

interface Flags extends TeamFlags {
  work?: string;
  file?: string;
  kind?: string;
  suffix?: string;
  ignoreCase?: true;
  matchCase?: true;
  uncompressed?: true;
  leadingZeros?: string;
  leadingOnes?: string;
  count?: string;
  each?: true;
  pubkey?: string;
  out?: string;
}

/** The prefixes, and what to call each in an error. */
async function readPrefixes(engine: Engine, given: string[], path: string | undefined) {
  const names = given.map((_, at) => (given.length > 1 ? `Prefix number ${at + 1}` : "The prefix"));
  if (path === undefined) return { prefixes: given, names };
  const [text, name] = [await readText(path), nameOf(path)];
  const { values, lines, notes } = await naming({ text: name }, () => engine.lists.words(text, { column: "prefix" }));
  for (const note of notes) warn(`${name}: ${note}`);
  if (values.length === 0) throw new Failure(`${name} holds no prefix.`);
  return { prefixes: [...given, ...values], names: [...names, ...lines.map((line) => `${name} line ${line}`)] };
}

export const vanity: Subcommand<Flags> = {
  name: "vanity",
  summary: "find keys whose Bitcoin, Ethereum or Nostr address matches a pattern",
  examples: [
    "fieldhop vanity 1Hop --out key.txt",
    "fieldhop vanity 0xcafe 0xf00d --count 5 --json",
    "fieldhop vanity --file names.txt --each --ignore-case",
  ],
  declare: (command) =>
    withTeamFlags(
      command
        .argument("[prefix...]", "as the address shows it, such as 1Love, bc1qcat, 0xdead or npub1me; any one will do")
        .option("--file <file>", "a list of more prefixes; - is standard input")
        .option("--kind <kind>", "p2pkh, p2sh-p2wpkh, p2wpkh, p2tr, ethereum, npub or x-mask (default: by the prefix)")
        .option("--suffix <digits>", "the end of an Ethereum address")
        .option("--ignore-case", "let letters match in either case")
        .option("--match-case", "hold an Ethereum pattern without capitals to its case too")
        .option("--uncompressed", "P2PKH addresses of uncompressed keys")
        .option("--leading-zeros <n>", "for x-mask: the zero bits that x starts with")
        .option("--leading-ones <n>", "for x-mask: the one bits that x starts with")
        .option("--count <n>", "the keys to find (default: 1)")
        .option("--each", "find one key for each prefix")
        .option(
          "--pubkey <key>",
          "search for the owner of this key, and give only a partial key for `fieldhop combine`",
        )
        .option("--out <file>", "also write each key to this new file: text, or by its ending .json or .csv"),
    ).option("--work <file>", "with --hub: where the starting keys are saved (default: a new file in this folder)"),

  async run(operands, flags) {
    atMostOne({ "--count": flags.count, "--each": flags.each });
    atMostOne({ "--ignore-case": flags.ignoreCase, "--match-case": flags.matchCase });
    needHub(flags, { "--work": flags.work });
    if (flags.hub !== undefined && flags.kind === "solana") {
      throw new Failure(
        "A Solana key cannot be split, so the worker who found it would have it. A team cannot search for one.",
      );
    }
    const { engine } = await openFor(flags);
    const { prefixes, names } = await readPrefixes(engine, operands, flags.file);
    const [leadingZeros, leadingOnes] = [
      numberOf("--leading-zeros", flags.leadingZeros),
      numberOf("--leading-ones", flags.leadingOnes),
    ];
    const bits = leadingZeros ?? leadingOnes;
    if (prefixes.length === 0 && (flags.each || (flags.suffix ?? bits ?? flags.kind) === undefined)) {
      throw new Failure("There is nothing to look for. Give a prefix, such as 1Hop.");
    }
    // The library checks the kind, and what goes with it.
    const pattern = {
      kind: flags.kind ?? (bits === undefined ? undefined : "x-mask"),
      prefix: prefixes.length > 0 ? prefixes : undefined,
      suffix: flags.suffix,
      ignoreCase: flags.matchCase ? false : flags.ignoreCase,
      compressed: flags.uncompressed && false,
      leadingZeros,
      leadingOnes,
    } as AddressPattern;
    const count = flags.each ? prefixes.length : (numberOf("--count", flags.count) ?? 1);
    const called = {
      prefix: prefixes.length > 0 ? names : "The prefix",
      publicKey: "--pubkey",
      publicKeys: "--pubkey",
      compressed: "--uncompressed",
    };
    const { kind, difficulty, difficulties } = await naming(called, () => engine.vanity.estimate(pattern));
    const out =
      flags.out === undefined ? undefined : new OutFile(await claim(flags.out, flags.hub !== undefined), flags.json);

    const keys: VanityResult<AddressKey>[] = [];
    const open = new Map(difficulties.entries());
    /** The mean keys to test. Of several prefixes that each need a key, the nth hardest adds about an nth of its own. */
    function left() {
      if (!flags.each) return (count - keys.length) * difficulty;
      return Float64Array.from(open.values())
        .sort()
        .reverse()
        .reduce((sum, own, at) => sum + own / (at + 1), 0);
    }
    const tally = () => `${keys.length} of ${count} found`;
    const meter = new Meter<SearchProgress>({ unit: "keys", left, ...(count > 1 && { tally }) });
    const wanted =
      prefixes.length > 3 ? plural(prefixes.length, "prefix") : prefixes.join(flags.each ? " and " : " or ");
    const parts = [
      wanted && `for ${wanted}`,
      flags.suffix && `ending in ${flags.suffix}`,
      flags.ignoreCase && "in any case",
    ];
    const goal = [plural(count, `${flags.pubkey ? "partial " : ""}${kind} key`), ...parts].filter(Boolean).join(" ");
    say(`Job: ${goal}, among about ${formatCount(left())} keys`);

    function onResult(key: VanityResult<AddressKey>) {
      if (keys.push(key) === count && flags.hub === undefined) meter.forecast(0);
      open.delete(key.index);
      try {
        out?.add(keysAs(out.format, [key]));
      } finally {
        if (!flags.json) print(keysAs("text", [key]));
      }
    }
    const options = { ...pattern, publicKey: flags.pubkey, ...meter.options, onResult };
    const { hub, each, pubkey, work } = flags;
    const watch = () => following({ unit: "keys", left, ...(count > 1 && { tally }) });
    const search = () =>
      hub !== undefined
        ? withHost(hub, flags.collectOnly ? undefined : engine, (team) =>
            findWith(team, engine, { pattern, count, each }, { pubkey, work, onResult, watch: watch() }),
          )
        : flags.each
          ? engine.vanity.searchAll({ ...options, prefix: prefixes })
          : engine.vanity.searchMany({ ...options, count });
    const all = await naming(called, search).catch((error: unknown) => {
      if (flags.json && (keys.length > 0 || meter.options.signal.aborted)) print(keysAs("json", keys));
      throw error;
    });
    if (flags.json) print(keysAs("json", all));
    say(`Found ${plural(all.length, "key")} in ${formatDuration(keys.at(-1)?.seconds ?? 0)}.`, "green");
    return Status.done;
  },
};
