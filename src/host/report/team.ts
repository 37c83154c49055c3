// A team's job, as the page and the command put it.
import type { TeamJob } from "fieldhop/team";
import { formatCount, formatPower, plural } from "./format.js";

export const TEAM_UNITS = { kangaroo: "steps", vanity: "keys", mine: "nonces" };

/** It holds the host's text, which has to stay text. */
export function describeTeamJob(job: TeamJob) {
  if (job.kind === "mine") {
    const mean = formatCount(2 ** 64 / Math.max(1, Number(job.target)));
    return `a Tip5 nonce for ${plural(job.message.length, "element")}, where one in ${mean} is a hit`;
  }
  const [count, [first]] = [job.publicKeys.length, job.publicKeys];
  if (job.kind === "vanity") {
    const prefixes = [job.pattern.prefix ?? []].flat();
    const wanted =
      prefixes.length > 3 ? plural(prefixes.length, "prefix") : prefixes.map((one) => JSON.stringify(one)).join(", ");
    return `${plural(count, "partial vanity key")}${wanted && ` for ${wanted}`}`;
  }
  const [start = 0n, end = 0n, stride = 0n] = [job.start, job.end, job.stride].map((bound) => BigInt(`0x${bound}`));
  const among =
    stride > 0n && end >= start ? `${formatPower((end - start) / stride + 1n)} candidates` : "no candidates";
  return `${count === 1 ? `the private key of ${first}` : plural(count, "private key")}, among ${among}`;
}
