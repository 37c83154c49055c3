import { existsSync } from "node:fs";
import type { Engine, KangarooProgress, SolveResult } from "fieldhop";
import type { Host } from "fieldhop/team";
import { formatDuration, formatPercent, formatPower, plural, shorten } from "../report/format.js";
import { keyOf, resultCsv, resultJson, resultText, type Searched, type Verdict } from "../report/results.js";
import { numbered } from "./disk.js";
import { Failure, naming, Status } from "./failure.js";
import { collect, numberOf, type Subcommand } from "./flags.js";
import { candidatesIn, gaugeOf, type Job, type JobFlags, readJobs } from "./jobs.js";
import { Meter } from "./meter.js";
import { claim, OutFile } from "./out-file.js";
import { openFor, withHost } from "./team.js";
import { searchWith, type TeamSolveFlags, teamSettings, withTeamSolveFlags } from "./team-solve.js";
import { print, say, warn } from "./terminal.js";
import { readWork, withWork } from "./work-file.js";

interface Flags extends JobFlags, TeamSolveFlags {
  out?: string;
  memory?: string;
  confidence?: string;
}

const WRITERS = { text: resultText, json: resultJson, csv: resultCsv };

/** It gives away no more of a template than its size. */
function describe({ publicKeys, start, end, stride, template }: Job) {
  const keys = publicKeys.length === 1 ? `the key of ${publicKeys[0]}` : plural(publicKeys.length, "key");
  const candidates = `${formatPower((end - start) / stride + 1n)} candidates`;
  if (template !== undefined) return `${keys}, among the ${candidates} of the template`;
  // Bounds that agree in many digits are most of a private key.
  const isSecret = start > 2n ** 64n && (end - start) << 32n < start;
  const [first, last] = [start, end].map((bound) => `0x${bound.toString(16)}`);
  const bounds = isSecret ? "of the range" : `from ${first} to ${last}`;
  return `${keys}, among the ${candidates} ${bounds}${stride > 1n ? `, 0x${stride.toString(16)} apart` : ""}`;
}

function tell({ publicKeys, labels, template }: Job, index: number, result: SolveResult) {
  const name = labels[index] || shorten(publicKeys[index] ?? "");
  const place = template === undefined ? "is not in the range" : "does not fit the template";
  if (result.found) say(`Found the key of ${name}, after ${formatDuration(result.seconds)}.`, "green");
  else if (result.keyOutsideRange !== undefined) warn(`The key of ${name} ${place}, but the search came across it.`);
  else warn(`The key of ${name} ${place}, with ${formatPercent(result.confidence)} confidence.`);
}

interface Search {
  engine: Engine;
  load: number;
  settings: { table: Uint8Array | undefined; memory: number | undefined };
  confidence: number | undefined;
  work: string | undefined;
  onResult(result: SolveResult, index: number): void;
}

async function search(job: Job, { engine, load, settings, confidence, work, onResult }: Search) {
  const { publicKeys } = job;
  const options = { ...candidatesIn(job), ...settings };
  const meter = new Meter<KangarooProgress>(gaugeOf(job));
  if (work !== undefined && !job.saves)
    warn("This template's search is short and has no work to save, so --work is not used.");
  await withWork(engine, job.saves ? work : undefined, async (saving) => {
    const { signal, onCompiling } = meter.options;
    const plan = await engine.kangaroo.estimate({ ...options, keys: publicKeys.length, signal, onCompiling });
    meter.forecast(plan.seconds / load, plan.operations);
    await engine.kangaroo.solveAll({
      ...options,
      publicKeys,
      confidence,
      ...saving,
      ...meter.options,
      onResult,
    });
  });
}

export const solve: Subcommand<Flags> = {
  name: "solve",
  summary: "find secp256k1 private keys that lie in a known range",
  examples: [
    "fieldhop solve --pubkey 03a2efa402fd5268400c77c20e574ba86409ededee7c4020e4b9f0edbee53de0d4 --bits 40",
    "fieldhop solve job.txt --work job.work --out keys.txt",
    "fieldhop solve keys.csv --template-file damaged-wif.txt",
    "fieldhop solve job.txt --hub host-link.txt",
  ],
  declare: (command) =>
    withTeamSolveFlags(
      command
        .argument("[jobfile]", "public keys, perhaps with their ranges; - is standard input")
        .option("--pubkey <key>", "a public key in hex; may be given many times", collect)
        .option("--start <a>", "the first candidate, in hex or as 2^29")
        .option("--end <b>", "the last candidate")
        .option("--range <a:b>", "both in one")
        .option("--bits <n>", "the keys of exactly this many bits, as in the puzzles")
        .option("--template <t>", "hex or a WIF with ? for each unknown character; also read from $FIELDHOP_TEMPLATE")
        .option("--template-file <file>", "a file that holds the template")
        .option("--stride <s>", "the distance between candidates")
        .option("--decimal", "read bounds in decimal, not hex")
        .option("--table <file>", "a table from `fieldhop table`")
        .option("--work <file>", "save the work here as it goes, and resume from it")
        .option("--out <file>", "also write each key to this new file: text, or by its ending .json or .csv")
        .option("--memory <bytes>", "for the stored points (default: 512MiB)")
        .option("--confidence <p>", "give a key up once it is this sure to be absent (default: 0.999999)"),
    ),

  async run([path], flags) {
    const { engine, load } = await openFor(flags);
    const jobs = await readJobs(engine.kangaroo, path, flags);
    const teamwork = teamSettings(flags, jobs);
    const table = flags.table === undefined ? undefined : readWork(flags.table);
    const settings = { table, memory: numberOf("--memory", flags.memory) };
    const confidence = flags.confidence === undefined ? undefined : Number(flags.confidence);
    const isResumed = flags.hub !== undefined || (flags.work !== undefined && existsSync(flags.work));
    const out = flags.out === undefined ? undefined : new OutFile(await claim(flags.out, isResumed), flags.json);
    const all = jobs.map((job): [Job, Verdict[]] => [job, []]);

    /** The results as they would be with one key alone. A second job without keys makes each carry its range. */
    function alone(job: Job, index: number, result: SolveResult): Searched[] {
      const [publicKeys, labels] = [job.publicKeys.slice(index, index + 1), job.labels.slice(index, index + 1)];
      const one: Searched = [{ ...job, publicKeys, labels }, [result]];
      return jobs.length > 1 ? [one, [{ ...job, publicKeys: [] }, []]] : [one];
    }

    async function searchAll(team?: Host) {
      for (const [at, [job, verdicts]] of all.entries()) {
        say(`${jobs.length > 1 ? `Job ${at + 1} of ${jobs.length}` : "Job"}: ${describe(job)}`);
        const work = flags.work === undefined ? undefined : numbered(flags.work, at + 1);
        const onResult = (result: SolveResult, index: number) => {
          verdicts[index] = result;
          tell(job, index, result);
          const one = alone(job, index, result);
          try {
            if (keyOf(result) !== undefined) out?.add(WRITERS[out.format](...one));
          } finally {
            if (!flags.json) print(resultText(...one));
          }
        };
        await naming({ resume: work, work, table: flags.table }, () =>
          team && teamwork
            ? searchWith(team, job, { ...teamwork, memory: settings.memory, confidence, work, onResult })
            : search(job, { engine, load, settings, confidence, work, onResult }),
        );
        if (job.digitsOnly && verdicts.some((verdict) => !verdict?.found)) {
          warn("The bounds have no letters, and were read as hex. If they are decimal, add --decimal.");
        }
      }
    }

    const verdicts = () => all.flatMap(([, verdicts]) => verdicts);
    const searching =
      flags.hub === undefined ? searchAll() : withHost(flags.hub, flags.collectOnly ? undefined : engine, searchAll);
    await searching.catch((error: unknown) => {
      const isInterrupted = error instanceof Failure && error.status === Status.interrupted;
      if (flags.json && (isInterrupted || verdicts().length > 0)) print(resultJson(...all));
      throw error;
    });
    if (flags.json) print(resultJson(...all));
    out?.finish(WRITERS[out.format](...all));
    const found = verdicts().filter((verdict) => verdict?.found).length;
    if (verdicts().length > 1) say(`Found ${found} of ${plural(verdicts().length, "key")}.`);
    return found === verdicts().length ? Status.done : Status.notFound;
  },
};
