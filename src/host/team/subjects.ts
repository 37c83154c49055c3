// The names on the hub. docs/team-protocol.md lists them for whoever runs a NATS cluster.

/** The bucket that workers can read, and the one that they cannot. */
export const BOARD = "fieldhop-board";
export const RECORDS = "fieldhop-records";

/** All that a worker may publish to. */
export const WORK = "fieldhop.work";
export const READ_BOARD = `$JS.API.DIRECT.GET.KV_${BOARD}`;

export const streamOf = (job: string) => `fieldhop-${job}`;

/** A worker's messages are `work`, and the host's own are `files`. `*` stands for any. */
export function subjectOf(kind: "work" | "files" | "*", job: string, share: number | "*", sender: string) {
  return `fieldhop.${kind}.${job}.${share}.${sender}`;
}
