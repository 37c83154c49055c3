// `--hub`: what `solve`, `vanity` and `mine` share when a team does their work.
import { existsSync } from "node:fs";
import type { Command } from "commander";
import type { Engine } from "fieldhop";
import type { DroppedWorker, Host, TeamProgress } from "fieldhop/team";
import { plural } from "../report/format.js";
import { FAULTS } from "../team/rules.js";
import { openDevice, openReader } from "./device.js";
import { nameOf, readText } from "./disk.js";
import { Failure, naming } from "./failure.js";
import type { CommonFlags } from "./flags.js";
import { type Gauge, Meter } from "./meter.js";
import { say, warn } from "./terminal.js";

/** With more workers than this, their comings and goings are not told. */
const NAMED = 20;

export interface TeamFlags {
  hub?: string;
  collectOnly?: true;
}

export function withTeamFlags(command: Command) {
  return command
    .option("--hub <link>", "share the search with a team: the host's link, or a file that holds it")
    .option("--collect-only", "with --hub: leave all the searching to the workers");
}

/** Refuses those of `others` that have a value, unless there is a hub. */
export function needHub({ hub, collectOnly }: TeamFlags, others: Record<string, unknown> = {}) {
  const [flag] =
    Object.entries({ "--collect-only": collectOnly, ...others }).find(([, value]) => value !== undefined) ?? [];
  if (hub === undefined && flag)
    throw new Failure(`${flag} is for a search by a team. Give --hub too, or leave it out.`);
}

/** A link in a file is not in the shell's history or the list of processes. The file may be all that the hub printed. */
export async function linkOf(given: string, role: "host" | "worker") {
  const isFile = given === "-" || existsSync(given);
  if (!isFile && !/[:#]/.test(given))
    throw new Failure(`${nameOf(given)} is no file, and no link either. Give one of them.`);
  const text = isFile ? await readText(given) : given;
  const links = [...new Set(text.match(/wss?:\/\/[^\s"'<>]+/g))];
  // After a revocation, the hub prints its links again.
  return (
    (links.length > 1 && links.findLast((link) => link.includes(`#${role}:`))) ||
    (links.length === 1 && links[0]) ||
    text
  );
}

/** Other subcommands load nothing of NATS. */
export function teamModule() {
  return import("fieldhop/team");
}

/** The engine for a job. One that only collects needs no GPU. */
export async function openFor(flags: TeamFlags & CommonFlags) {
  return flags.collectOnly ? { engine: await openReader(), load: 1 } : openDevice(flags);
}

export async function withHost<T>(
  link: string,
  engine: Engine | undefined,
  use: (team: Host) => Promise<T>,
): Promise<T> {
  const [{ host }, text] = [await teamModule(), await linkOf(link, "host")];
  const team = await naming({ link: "The link" }, () => host(text, { engine, name: "host" }));
  say(`Hub: ${team.hub}`);
  return use(team).finally(() => team.close());
}

/** A stranger's name is quoted, so that it can pass for no words of ours. */
function titleOf({ id, name }: { id: string; name: string }) {
  return `${JSON.stringify(name)} (${id.slice(0, 8)})`;
}

/** The options that show a team's call. */
export function following<P extends TeamProgress>(gauge: Gauge<P>) {
  const tally = (progress: P) =>
    [gauge.tally?.(progress), plural(progress.workers.length, "worker")].filter(Boolean).join(", ");
  const meter = new Meter<P>({ ...gauge, tally });
  let last: P | undefined;
  return {
    signal: meter.options.signal,
    onDrop: (worker: DroppedWorker) =>
      warn(`Dropped the worker ${titleOf(worker)} with its work: it ${FAULTS[worker.reason]}.`),
    onProgress(progress: P) {
      const { id, online, workers, unsigned } = progress;
      if (!last) say(`The job ${id} is on the hub.${workers.length === 0 ? " Waiting for workers." : ""}`);
      if (online !== (last?.online ?? true)) warn(online ? "The hub is back." : "The hub is away. Waiting for it.");
      if (unsigned > 0 && !last?.unsigned) warn("Someone sends messages that no worker signed. They are thrown away.");
      const before = last?.workers ?? [];
      if (Math.max(workers.length, before.length) <= NAMED) {
        const added = (to: typeof workers, from: typeof workers) =>
          to.filter((one) => !from.some(({ id }) => id === one.id));
        for (const worker of added(workers, before)) say(`The worker ${titleOf(worker)} has joined.`);
        for (const worker of added(before, workers)) say(`The worker ${titleOf(worker)} is gone.`);
      }
      last = progress;
      if (progress.rate > 0) meter.options.onProgress(progress);
    },
  };
}
