// The subcommands that make, join and describe work files and tables.
import type { Engine, KangarooProgress } from "fieldhop";
import { formatBytes, formatCount, formatExact, formatPercent, formatPower, plural } from "../report/format.js";
import { resultJson, resultText, type Searched, verdictOf } from "../report/results.js";
import { toJson } from "../report/tables.js";
import { openDevice, openReader } from "./device.js";
import { naming, Status } from "./failure.js";
import { numberOf, type Subcommand } from "./flags.js";
import { Meter } from "./meter.js";
import { claim } from "./out-file.js";
import { stopSignal } from "./stop.js";
import { columns, print, say } from "./terminal.js";
import { readWork, withWork } from "./work-file.js";

/** The keys that `inspect` lists in text. JSON has them all. */
const LISTED = 10;

function summaryOf(engine: Engine, file: string, work: Uint8Array) {
  const { start, end, stride, ...rest } = engine.kangaroo.inspect(work);
  const facts = { file, bytes: work.length, ...rest };
  const hex = { start: start.toString(16), end: end.toString(16), stride: stride.toString(16) };
  const { publicKeys } = rest;
  const text = columns([
    ["file", `${file} (${formatBytes(work.length)})`],
    ["kind", rest.kind],
    ["range", rest.kind === "table" ? undefined : `0x${hex.start} to 0x${hex.end}`],
    ["stride", stride > 1n ? `0x${hex.stride}` : undefined],
    ["candidates", formatPower((end - start) / stride + 1n)],
    ["steps", formatCount(rest.operations)],
    ["points", `${formatExact(rest.points)}, at ${plural(rest.distinguishedBits, "distinguished bit")}`],
    ...publicKeys.slice(0, LISTED).map((key) => ["public key", key] as const),
    ["", publicKeys.length > LISTED ? `and ${formatExact(publicKeys.length - LISTED)} more` : undefined],
  ]);
  return { data: { ...facts, ...hex }, text, job: { start, end, stride, publicKeys, labels: [] } };
}

export const table: Subcommand<{ bits: string; out: string; operations?: string; memory?: string; work?: string }> = {
  name: "table",
  summary: "do most of the work for every later search of one width",
  examples: [
    "fieldhop table --bits 32 --out 32.table",
    "fieldhop table --bits 64 --operations 2^40 --work 64.work --out 64.table",
  ],
  declare: (command) =>
    command
      .requiredOption("--bits <n>", "it serves any range of up to 2^n candidates: 25 to 160")
      .requiredOption("--out <file>", "a new file for the table")
      .option("--operations <n>", "the steps to spend (default: 64 × 2^(bits/2))")
      .option("--memory <bytes>", "the most bytes of the table (default: 64MB)")
      .option("--work <file>", "save the work here as it goes, and resume from it"),

  async run(_, flags) {
    const bits = numberOf("--bits", flags.bits) ?? 0;
    const order = {
      bits,
      operations: numberOf("--operations", flags.operations),
      memory: numberOf("--memory", flags.memory),
    };
    const { engine } = await openDevice(flags);
    const out = await claim(flags.out);
    say(`Job: a table for ranges of up to 2^${bits} candidates`);
    const left = ({ expectedOperations, operations }: KangarooProgress) => expectedOperations - operations;
    const meter = new Meter({ unit: "steps", left, share: "done" });
    const made = await naming({ resume: flags.work, work: flags.work }, () =>
      withWork(engine, flags.work, (saving) => engine.kangaroo.makeTable({ ...order, ...saving, ...meter.options })),
    );
    meter.forecast(0);
    out.replace(made);
    const { data, text } = summaryOf(engine, flags.out, made);
    print(flags.json ? toJson(data) : text);
    return Status.done;
  },
};

export const merge: Subcommand<{ out: string; table?: string }> = {
  name: "merge",
  summary: "join saved work on one job, or tables of one width, into one work file",
  examples: ["fieldhop merge a.work b.work --out all.work"],
  declare: (command) =>
    command
      .argument("<file...>", "work from the command, the page or the library")
      .requiredOption("--out <file>", "a new file for all the work")
      .option("--table <file>", "the table that the search used, on which its odds rest"),

  async run(paths, flags) {
    const [engine, out] = [await openReader(), await claim(flags.out)];
    const [works, table] = [paths.map(readWork), flags.table === undefined ? undefined : readWork(flags.table)];
    say(
      `Merging ${plural(paths.length, "file")} of ${formatBytes(works.reduce((sum, { length }) => sum + length, 0))}`,
    );
    const { work, keys, confidences } = await naming({ works: paths, table: flags.table }, () =>
      engine.kangaroo.merge(works, { table, signal: stopSignal() }),
    );
    const { data, text, job } = summaryOf(engine, flags.out, work);
    const searched: Searched = [job, keys.map((key, at) => verdictOf(job, key, confidences[at]))];
    // The keys come first, so that a full disk cannot hold them back.
    if (keys.length > 0) print(flags.json ? resultJson(searched) : resultText(searched));
    out.replace(work);
    if (keys.length === 0) print(flags.json ? toJson(data) : text);
    else {
      const known = keys.filter((key) => key !== null).length;
      const odds =
        known < keys.length
          ? ` It would have found any other with a chance of ${formatPercent(Math.min(...confidences))}.`
          : "";
      say(
        `${flags.out} holds ${formatCount(data.operations)} steps, and ${known} of ${plural(keys.length, "key")}.${odds}`,
      );
    }
    return Status.done;
  },
};

export const inspect: Subcommand<object> = {
  name: "inspect",
  summary: "tell what a work file or a table holds",
  examples: ["fieldhop inspect job.work"],
  declare: (command) => command.argument("<file>", "it may be in use by a running search"),

  async run([path = ""], flags) {
    const engine = await openReader();
    const { data, text } = await naming({ work: path }, () => summaryOf(engine, path, readWork(path)));
    print(flags.json ? toJson(data) : text);
    return Status.done;
  },
};
