// The share of its own rate that a miner keeps in a team.
import { setTimeout as sleep } from "node:timers/promises";
import { tip5Benchmarks } from "../../www/bench/tip5.js";
import { until, whileHosting, whileWorking, withHub } from "./hub.js";

/** @typedef {Partial<import("fieldhop/team").WorkerStatus>} Status */

/** A worker's ranges grow for some seconds. Then each takes 15, and the rate is a mean over two of them. */
const [SETTLING, WINDOW] = [10, 30];

/**
 * The worker's count at its next report, and the time of that.
 * @param {Status} status
 */
async function nextCount(status) {
  const before = status.operations ?? 0;
  await until(() => (status.operations ?? 0) > before);
  return { nonces: status.operations ?? 0, seconds: performance.now() / 1000 };
}

/**
 * The worker's nonces a second. The host must go on to retire all of them, on near misses that it has hashed.
 * @param {Status} status
 * @param {import("fieldhop/team").TeamProgress} progress
 */
async function provenRate(status, progress) {
  await nextCount(status);
  await sleep(1000 * SETTLING);
  const first = await nextCount(status);
  await sleep(1000 * WINDOW);
  const last = await nextCount(status);
  await until(() => progress.operations >= last.nonces);
  return (last.nonces - first.nonces) / (last.seconds - first.seconds);
}

/** @type {import("../../www/bench/harness.js").Benchmark} */
export const teamMining = {
  name: "team.mining",
  unit: "",
  full: true,
  async run(engine, context) {
    const alone = await tip5Benchmarks.find(({ name }) => name === "tip5.mine").run(engine, context);
    const rate = await withHub(({ links, team }) =>
      whileHosting(
        (options) => team.mine({ message: [1n, 2n, 3n], target: 1n, ...options }),
        (progress) => whileWorking(engine, links.worker, (status) => provenRate(status, progress)),
      ),
    );
    return { value: rate / alone, detail: `${rate.toPrecision(4)} nonces/s in a team, ${alone.toPrecision(4)} alone` };
  },
};
