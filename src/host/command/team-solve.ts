// `solve --hub`.
import type { Command } from "commander";
import type { SolveResult } from "fieldhop";
import type { Host, TeamSolveProgress } from "fieldhop/team";
import { formatBytes } from "../report/format.js";
import { Failure, naming } from "./failure.js";
import { atMostOne, numberOf } from "./flags.js";
import { candidatesIn, gaugeOf, type Job } from "./jobs.js";
import { OwnedFile } from "./owned-file.js";
import { following, needHub, type TeamFlags, withTeamFlags } from "./team.js";
import { say, warn } from "./terminal.js";
import { readWork } from "./work-file.js";

export interface TeamSolveFlags extends TeamFlags {
  trustTeam?: true;
  collector?: string;
  distinguishedBits?: string;
  table?: string;
}

export function withTeamSolveFlags(command: Command) {
  return withTeamFlags(command)
    .option("--trust-team", "with --hub: post a template, although anyone with a link could take its key")
    .option(
      "--collector <i/n>",
      "with --hub: be one of n collectors, each with a share of the points; 1/n posts the job",
    )
    .option(
      "--distinguished-bits <n>",
      "with --hub: workers send one point in 2^n (default: by the collectors' memory)",
    );
}

/** Checks the flags, and warns of what posting gives away. */
export function teamSettings(flags: TeamSolveFlags, jobs: Job[]) {
  const { hub, trustTeam, collector: share, distinguishedBits: bits, table } = flags;
  needHub(flags, { "--trust-team": trustTeam, "--collector": share, "--distinguished-bits": bits });
  atMostOne({ "--hub": hub, "--table": table });
  if (hub === undefined) return undefined;
  const [, collector, collectors] = (/^(\d+)\/(\d+)$/.exec(share?.trim() ?? "1/1") ?? []).map(Number);
  if (collector === undefined) throw new Failure("--collector is not of the form 2/4.");
  if (!trustTeam && jobs.some(({ template }) => template !== undefined)) {
    const risk = "Anyone with a link would learn it, and could take the key";
    throw new Failure(`The template is most of a private key. ${risk}. Add --trust-team if you trust them all.`);
  }
  warn("Anyone with a link to the hub learns this job, and could solve it for themselves.");
  warn("The hub's owner can read the key from the points.");
  return { trustTeam, collector, collectors, distinguishedBits: numberOf("--distinguished-bits", bits) };
}

interface TeamSearch extends NonNullable<ReturnType<typeof teamSettings>> {
  memory: number | undefined;
  confidence: number | undefined;
  /** Its work is brought in first, and the team's takes its place at the end. */
  work: string | undefined;
  onResult(result: SolveResult, index: number): void;
}

export async function searchWith(team: Host, job: Job, { work, ...settings }: TeamSearch) {
  const file = work === undefined || !job.saves ? undefined : await OwnedFile.open(work);
  const watch = following<TeamSolveProgress>(gaugeOf(job));
  const saving = file && {
    resume: file.size > 0 ? readWork(file.name) : undefined,
    onCheckpoint(whole: Uint8Array) {
      file.replace(whole);
      say(`${file.name} holds the team's work (${formatBytes(whole.length)}).`);
    },
  };
  const names = {
    resume: work,
    publicKeys: "The job",
    collectors: "The count in --collector",
    template: "The template",
    link: "The link",
  };
  const options = { publicKeys: job.publicKeys, ...candidatesIn(job), ...settings };
  await naming(names, () => team.solve({ ...options, ...saving, ...watch })).finally(() => file?.release());
}
