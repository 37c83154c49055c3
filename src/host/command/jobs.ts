// What `solve` is asked to find: from a job file, from flags, from both, or from the work that it resumes.
import { existsSync } from "node:fs";
import { isatty } from "node:tty";
import type { Engine, KangarooJob, KangarooProgress, KeyRangeInput } from "fieldhop";
import type { SearchJob } from "../report/results.js";
import { nameOf, readText } from "./disk.js";
import { Failure, naming } from "./failure.js";
import { atMostOne, numberOf, secretOf } from "./flags.js";
import type { Gauge } from "./meter.js";
import { warn } from "./terminal.js";
import { readWork } from "./work-file.js";

export interface JobFlags {
  pubkey?: string[];
  start?: string;
  end?: string;
  range?: string;
  bits?: string;
  template?: string;
  templateFile?: string;
  stride?: string;
  decimal?: true;
  work?: string;
}

export interface Job extends SearchJob {
  /** Whether its bounds were read as hex, but could have been decimal. */
  digitsOnly: boolean;
  /** Whether its search has work to save. */
  saves: boolean;
}

/** Its candidates, as the library's calls take them. */
export function candidatesIn({ start, end, stride, template }: Job) {
  return template === undefined ? { start, end, stride } : { template };
}

/** How its search is shown, by one engine or by a team. */
export function gaugeOf({
  publicKeys,
}: Job): Gauge<Pick<KangarooProgress, "expectedOperations" | "operations" | "solved">> {
  return {
    unit: "steps",
    left: ({ expectedOperations, operations }) => expectedOperations - operations,
    ...(publicKeys.length > 1
      ? { tally: ({ solved }) => `${solved} of ${publicKeys.length} keys` }
      : { odds: "birthday" }),
  };
}

type Candidates = Omit<Job, "publicKeys" | "labels">;
type Kangaroo = Engine["kangaroo"];

const WAYS = "--start and --end, --range, --bits or --template";

function ofTemplate(kangaroo: Kangaroo, template: string): Candidates {
  const { range, candidates, saves } = kangaroo.parseTemplate(template);
  const { start, end, stride } = range ?? { start: 1n, end: candidates, stride: 1n };
  return { start, end, stride, template, scattered: range ? undefined : true, digitsOnly: false, saves };
}

function ofRange(kangaroo: Kangaroo, input: KeyRangeInput, digitsOnly = false): Candidates {
  const { start, end, stride } = kangaroo.range(input);
  return { start, end, stride, digitsOnly, saves: true };
}

async function candidatesOfFlags(kangaroo: Kangaroo, flags: JobFlags): Promise<Candidates | undefined> {
  const { start, end, range, stride, decimal } = flags;
  const [bits, template] = [
    numberOf("--bits", flags.bits),
    await secretOf("--template", flags.template, flags.templateFile),
  ];
  atMostOne({ [start ? "--start" : "--end"]: start ?? end, "--range": range, "--bits": bits, "--template": template });
  atMostOne({ [bits === undefined ? "--template" : "--bits"]: bits ?? template, "--stride": stride });
  const digitsOnly = !decimal && /^[\d\s_,.:-]+$/.test(range?.replace("to", "") ?? `${start}${end}`);
  return naming({ text: "--range", ...(flags.templateFile && { template: "The template" }) }, () => {
    if (template !== undefined) return ofTemplate(kangaroo, template);
    if (bits !== undefined) return ofRange(kangaroo, { bits });
    if (range !== undefined)
      return ofRange(kangaroo, { ...kangaroo.parseRange(range, { decimal }), stride, decimal }, digitsOnly);
    if (start === undefined && end === undefined) return undefined;
    if (start === undefined || end === undefined) throw new Failure("--start and --end go together. Give both.");
    return ofRange(kangaroo, { start, end, stride, decimal }, digitsOnly);
  });
}

async function keysOfFlags(kangaroo: Kangaroo, publicKeys: string[]): Promise<KangarooJob> {
  // The reader of files would skip a bad key as a title. A search of one candidate refuses it by its cause.
  const names = publicKeys.map((_, at) => (publicKeys.length > 1 ? `--pubkey number ${at + 1}` : "--pubkey"));
  await naming({ publicKeys: names }, () => kangaroo.solveAll({ publicKeys, start: 1n, end: 1n }));
  return kangaroo.parseJob(publicKeys.map((key) => key.replace(/\s/g, "")).join("\n"));
}

async function jobsOfFile(kangaroo: Kangaroo, path: string, { decimal }: JobFlags) {
  const text = await readText(path);
  const jobs = await naming({ text: nameOf(path) }, () => kangaroo.parseJobs(text, { decimal, details: true }));
  for (const note of jobs[0]?.notes ?? []) warn(`${nameOf(path)}: ${note}`);
  return jobs;
}

async function jobOfWork(kangaroo: Kangaroo, path: string): Promise<KangarooJob> {
  const { kind, start, end, stride, publicKeys } = await naming({ work: path }, () => kangaroo.inspect(readWork(path)));
  if (kind === "table") throw new Failure(`${path} is a table, not the work of a search. Give it as --table.`);
  return { start, end, stride, publicKeys, labels: [] };
}

export async function readJobs(kangaroo: Kangaroo, path: string | undefined, flags: JobFlags): Promise<Job[]> {
  const { pubkey, work, stride, decimal } = flags;
  atMostOne({ JOBFILE: path, "--pubkey": pubkey });
  if (path === "-" && flags.templateFile === "-")
    throw new Failure("Standard input can hold the job or the template, not both.");
  const given = await candidatesOfFlags(kangaroo, flags);

  async function sources() {
    if (pubkey) return [await keysOfFlags(kangaroo, pubkey)];
    if (path !== undefined) return jobsOfFile(kangaroo, path, flags);
    if (work !== undefined && !given && existsSync(work)) return [await jobOfWork(kangaroo, work)];
    if (!isatty(0) && flags.templateFile !== "-") return jobsOfFile(kangaroo, "-", flags);
    throw new Failure("There is no key to solve. Give --pubkey, or a job file.");
  }

  function candidatesOf({ start, end, template, digitsOnly, ...job }: KangarooJob) {
    const own =
      start !== undefined && end !== undefined ? { start, end, stride: job.stride ?? stride, decimal } : undefined;
    atMostOne({ "the file's range": own ?? template, "A range in flags": given });
    atMostOne({ "the file's stride": job.stride, "--stride": stride });
    if (own) return ofRange(kangaroo, own, digitsOnly);
    const text = template ?? (process.env.FIELDHOP_TEMPLATE || undefined);
    if (given || text === undefined) return given;
    return ofTemplate(kangaroo, text);
  }

  const jobs = await sources();
  return naming({ template: "The template" }, () =>
    jobs.map((job) => {
      const candidates = candidatesOf(job);
      if (!candidates) throw new Failure(`There is no range to search. Give ${WAYS}.`);
      return { ...candidates, publicKeys: job.publicKeys, labels: job.labels };
    }),
  );
}
