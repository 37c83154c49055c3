// The subcommands that visit a hub without posting a job.
import type { WorkerStatus } from "fieldhop/team";
import { formatBytes, formatPercent, formatRate, plural } from "../report/format.js";
import { toJson } from "../report/tables.js";
import { describeTeamJob, TEAM_UNITS } from "../report/team.js";
import { openDevice } from "./device.js";
import { Failure, naming, Status } from "./failure.js";
import { atMostOne, type Subcommand } from "./flags.js";
import { claim } from "./out-file.js";
import { stopSignal } from "./stop.js";
import { linkOf, teamModule, withHost } from "./team.js";
import { columns, isTerminal, print, say, showStatus, warn } from "./terminal.js";

/** Tells what has changed, and the figures: on a terminal always, and else now and then. */
function reporter() {
  let [last, due]: [WorkerStatus | undefined, number] = [undefined, 0];
  return (status: WorkerStatus) => {
    const { hub, online, job, problem, hostAway, team, rate, buffered } = status;
    if (!last) say(`Joined the hub at ${hub}.`);
    if (last && online !== last.online) warn(online ? "The hub is back." : "The hub is away. The work goes on.");
    if (!last || job !== last.job) {
      say(job ? `Job: ${describeTeamJob(job)}` : "Nothing is posted. Waiting.");
      due = performance.now() + 5000;
    }
    if (problem && problem !== last?.problem) warn(problem.replace(/\s/g, " "));
    if (hostAway && !last?.hostAway) warn("The host is away. The hub keeps the work for it.");
    last = status;
    if (!job || !team || rate === 0) return showStatus();
    const [unit, waiting] = [TEAM_UNITS[job.kind], online ? "" : `; ${formatBytes(buffered)} waiting`];
    const figures = `${plural(team.workers, "worker")}, ${formatRate(team.rate, unit)}, ${formatPercent(team.probability)} chance`;
    const text = `${formatRate(rate, unit)} here; team: ${figures}${waiting}`;
    if (isTerminal) {
      const line = text.slice(0, (process.stderr.columns || 80) - 1);
      showStatus(line, line.length);
    } else if (performance.now() >= due) {
      say(text);
      due = performance.now() + 30_000;
    }
  };
}

export const work: Subcommand<{ name?: string }> = {
  name: "work",
  summary: "work on whatever a hub has posted, and wait when it has nothing",
  examples: ["fieldhop work 'wss://hub.example.org:4333/#worker:…' --name attic", "fieldhop work link.txt --load 50%"],
  declare: (command) =>
    command
      .argument("<link>", "the worker's link, or a file that holds it; - is standard input")
      .option("--name <name>", "a label that the host and the other workers see (default: anonymous)"),

  async run([given = ""], flags) {
    const [{ join }, link] = [await teamModule(), await linkOf(given, "worker")];
    return naming({ link: "The link" }, async () => {
      const { engine } = await openDevice(flags);
      return join(link, { engine, name: flags.name, signal: stopSignal(), onStatus: reporter() });
    });
  },
};

export const jobs: Subcommand<{ export?: string; out?: string; delete?: string }> = {
  name: "jobs",
  summary: "list the jobs whose work a hub holds, or export or delete one",
  examples: ["fieldhop jobs host-link.txt", "fieldhop jobs host-link.txt --export 5c1f0e9a7b3d2468 --out team.work"],
  declare: (command) =>
    command
      .argument("<link>", "the host's link, or a file that holds it")
      .option("--export <id>", "write all the work on this kangaroo job as a work file")
      .option("--out <file>", "a new file for that")
      .option("--delete <id>", "delete this job, with its work and its results"),

  async run([link = ""], flags) {
    const { export: exported, delete: deleted } = flags;
    atMostOne({ "--export": exported, "--delete": deleted });
    if ((exported === undefined) !== (flags.out === undefined))
      throw new Failure("--export and --out go together. Give both.");
    const out = flags.out === undefined ? undefined : await claim(flags.out);
    return withHost(link, undefined, async (team) => {
      if (exported !== undefined) {
        const file = await naming({ id: "--export" }, () => team.exportWork(exported, { signal: stopSignal() }));
        out?.replace(file);
        say(`Wrote ${formatBytes(file.length)} to ${flags.out}.`);
      } else if (deleted !== undefined) {
        await naming({ id: "--delete" }, () => team.deleteJob(deleted));
        say(`Deleted the job ${deleted}.`);
      } else {
        const all = await team.jobs();
        const row = ({ id, job, bytes, posted }: (typeof all)[number]) =>
          [id, `${formatBytes(bytes)}${posted ? ", posted" : ""}: ${describeTeamJob(job)}`] as const;
        if (all.length === 0) say("The hub holds no job.");
        print(flags.json ? toJson(all) : columns(all.map(row)));
      }
      return Status.done;
    });
  },
};
