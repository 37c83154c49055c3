// What a hub shows: its job, its team, and this device's part in it. Nearly all of that is a stranger's text.
import type { HubStatus, WorkerStatus } from "fieldhop/team";
import { describeTeamJob, TEAM_UNITS } from "../../src/host/report/team.js";
import { type Child, h, notice } from "../ui/dom.js";
import { formatBytes, formatCount, formatExact, formatPercent, formatRate } from "../ui/format.js";
import { stat } from "../ui/meter.js";
import { facts, table } from "../ui/results.js";

const KINDS = { kangaroo: "Kangaroo", vanity: "Vanity", mine: "Mining" };

/** What is amiss, in words that change only when that does. */
export function troubleOf(status: HubStatus | WorkerStatus) {
  if (!status.online)
    return `The hub is away.${"buffered" in status && status.job ? " The work goes on, and is sent when it is back." : ""}`;
  return status.problem ?? (status.hostAway ? "The host is away. The hub keeps the work for it." : undefined);
}

export function hubFacts({ hub, job }: HubStatus): Child {
  const isPlain = !/^wss:|^ws:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(hub);
  return [
    facts({ Hub: hub, Job: job ? `${KINDS[job.kind]}: ${describeTeamJob(job)}` : "Nothing is posted yet." }),
    isPlain && notice("warning", "This hub has no TLS, so whoever is on the way can read the link and the work."),
  ];
}

export function teamFigures(status: HubStatus | WorkerStatus): Child {
  const { job, team } = status;
  if (!job || !team) return undefined;
  const unit = TEAM_UNITS[job.kind];
  const waiting = "buffered" in status && !status.online && `${formatBytes(status.buffered)} waiting`;
  const rows = team.fastest.map(({ name, rate }) => [h("bdi", {}, name), formatRate(rate, unit)]);
  return [
    h(
      "dl",
      { class: "stats" },
      stat("Workers", formatExact(team.workers), "in the team"),
      stat("Team's rate", formatCount(team.rate), `${unit} a second`),
      stat("Probability", formatPercent(team.probability), "of success by now"),
      "rate" in status &&
        stat("Your rate", formatCount(status.rate), waiting || `${formatCount(status.operations)} ${unit} so far`),
    ),
    rows.length > 0 && table("Workers", [team.workers > rows.length ? "Fastest workers" : "Worker", "Rate"], rows),
  ];
}
