// `fieldhop/team`: many machines on one search, through a NATS server. Whatever is exported here stays for good.
export { HubError } from "./team/errors.js";
export type { TeamMineOptions } from "./team/host/mine.js";
export type { TeamCallOptions, TeamProgress } from "./team/host/posting.js";
export type { DroppedWorker, TeamWorker } from "./team/host/roll.js";
export type { TeamSolveOptions, TeamSolveProgress } from "./team/host/solve.js";
export { type Host, type HostOptions, host, type StoredJob } from "./team/host/team.js";
export type { TeamVanityOptions } from "./team/host/vanity.js";
export type { TeamJob } from "./team/job.js";
export {
  type HubStatus,
  type JoinOptions,
  join,
  type WatchOptions,
  type WorkerStatus,
  watch,
} from "./team/worker/join.js";
