// A team's benchmarks. They start a hub on loopback and other processes, so they run only in Node.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { onNewEngine } from "../../www/bench/new-engine.js";
import { until, whileHosting, whileWorking, withHub } from "./hub.js";
import { teamMining } from "./team-mining.js";

/** @typedef {import("../../www/bench/harness.js").Benchmark} Benchmark */

/** The generator. Its key, 1, is far from every range here, so no search ends early. */
const publicKeys = ["0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"];
/** @param {number} bits */
const rangeOf = (bits) => ({ start: 1n << 200n, end: (1n << 200n) + (1n << BigInt(bits)) - 1n });
/** A rate is a mean over this many seconds, as a worker's own is, after a few to settle. */
const [WINDOW, SETTLING] = [10, 2];

/** Collects a kangaroo job until `use` is done with the latest progress. */
const collecting = (team, job, use) => whileHosting((options) => team.solve({ publicKeys, ...job, ...options }), use);

/** The points that the hub holds must bear out the steps that its workers claim. */
async function checkWork(team, { kangaroo }) {
  const [{ id, job }] = await team.jobs();
  const { points, operations } = await kangaroo.inspect((await kangaroo.merge([await team.exportWork(id)])).work);
  const shown = (points * 2 ** job.distinguishedBits) / operations;
  assert.ok(shown > 0.1 && shown < 1.1, `The points show ${shown} of the steps.`);
  return `1 in 2^${job.distinguishedBits}, ${(100 * shown).toFixed(0)}% of the steps in points so far`;
}

/** At least `count` true points of a 48-bit search, one after another, at 16 bytes each. */
async function walkedPoints(open, count) {
  const [engine, stop, pieces] = [
    await open({ backend: "cpu", adapter: undefined, threads: "auto" }),
    new AbortController(),
    [],
  ];
  let walked = 0;
  const onSave = ({ work }) => {
    const { points } = engine.kangaroo.inspect(work);
    pieces.push(work.subarray(-4 - 16 * points, -4));
    walked += points;
    if (walked >= count) stop.abort();
  };
  const search = engine.kangaroo.solveAll({
    publicKeys,
    ...rangeOf(48),
    distinguishedBits: 0,
    signal: stop.signal,
    onSave,
  });
  await assert.rejects(
    search.finally(() => engine.close()),
    { name: "AbortError" },
  );
  return Buffer.concat(pieces);
}

async function rateAlone({ kangaroo }, range) {
  const [stop, marks] = [new AbortController(), []];
  const onProgress = ({ seconds, operations, rate }) => {
    if (rate > 0) marks.push({ seconds, operations });
    if (seconds - marks[0]?.seconds > SETTLING + WINDOW) stop.abort();
  };
  await assert.rejects(kangaroo.solveAll({ publicKeys, ...range, signal: stop.signal, onProgress }), {
    name: "AbortError",
  });
  const [first, last] = [marks.find(({ seconds }) => seconds > marks[0].seconds + SETTLING), marks.at(-1)];
  return (last.operations - first.operations) / (last.seconds - first.seconds);
}

/** The status of a worker, once its rate has settled. */
async function settled(status) {
  await until(() => status.rate > 0);
  await sleep(1000 * (SETTLING + WINDOW));
  return { ...status };
}

/** @type {(bits: number) => Benchmark} */
const share = (bits) => ({
  name: `team.worker-${bits}`,
  unit: "",
  full: true,
  run: (engine, context) =>
    withHub(async ({ links, team, command }) => {
      const range = rangeOf(bits);
      // An engine that has walked for 15 s races its kernels, which would spoil the second timing.
      const alone = await onNewEngine(context, (engine) => rateAlone(engine, range));
      const bounds = `${range.start.toString(16)}:${range.end.toString(16)}`;
      const collector = command(
        "solve",
        "--pubkey",
        publicKeys[0],
        "--range",
        bounds,
        "--hub",
        links.host,
        "--collect-only",
      );
      const { rate, buffered } = await onNewEngine(context, (engine) => whileWorking(engine, links.worker, settled));
      assert.ok(buffered < 16 << 20 && !collector.errors.includes("Dropped"), collector.errors);
      const rates = `${rate.toPrecision(4)} steps/s in a team, ${alone.toPrecision(4)} alone`;
      return { value: rate / alone, detail: `${rates}; ${await checkWork(team, engine)}` };
    }),
});

/** @type {Benchmark[]} */
export const teamBenchmarks = [
  {
    name: "team.collector",
    unit: "points/s",
    full: true,
    async run(_, { open }) {
      const points = await walkedPoints(open, 8e6);
      const count = points.length / 16;
      return withHub(({ links, team }) =>
        collecting(team, { ...rangeOf(48), distinguishedBits: 0 }, async (seen) => {
          const workerData = { link: links.worker, job: seen.id, workers: 50, points, messageBytes: 16 * 4000 };
          const crowd = new Worker(new URL("crowd.js", import.meta.url), { workerData });
          try {
            await once(crowd, "message");
            const from = performance.now();
            await until(() => seen.points >= count);
            assert.deepEqual([seen.points, seen.workers.length], [count, 50]);
            return {
              value: count / ((performance.now() - from) / 1000),
              detail: `${count} from 50 workers, 4,000 a message`,
            };
          } finally {
            await crowd.terminate();
          }
        }),
      );
    },
  },
  {
    name: "team.two-cpus",
    unit: "",
    full: true,
    run: (engine) =>
      withHub(async ({ links, team, command }) => {
        const [one, two] = await collecting(team, rangeOf(60), async (seen) => {
          const rates = [];
          for (const count of [1, 2]) {
            command("work", links.worker, "--backend", "cpu", "--threads", "1");
            await until(() => seen.workers.filter(({ rate }) => rate > 0).length === count);
            await sleep(1000 * (SETTLING + WINDOW));
            rates.push(seen.rate);
          }
          return rates;
        });
        const rates = `${two.toPrecision(3)} steps/s on two workers, ${one.toPrecision(3)} on one`;
        return { value: two / one, detail: `${rates}; ${await checkWork(team, engine)}` };
      }),
  },
  share(76),
  share(84),
  teamMining,
];
