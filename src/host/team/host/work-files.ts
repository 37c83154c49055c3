// Brings ordinary work files into a team's search, and makes one of its work.
import type { Engine, KangarooSaving } from "../../index.js";
import { type Collector, deskOf } from "../desk.js";
import type { KangarooTeamJob } from "../job.js";
import { concat, EMPTY, pack } from "../message.js";
import { cut } from "../worker/pieces.js";
import { Intake } from "./intake.js";
import type { DroppedWorker } from "./roll.js";
import { booksOf } from "./search.js";
import type { Store } from "./store.js";

/** The runs of a file that go in one message, at 24 bytes each, and the pages of its points, at up to 200 kB. */
const [RUN_BYTES, PAGES] = [24 << 14, 4];

/** Stores on the hub what `resume` adds to a collector's share, and gives it to the collector. */
export async function bringIn(
  store: Store,
  subject: string,
  collector: Collector,
  resume: KangarooSaving["resume"],
  signal: AbortSignal,
) {
  const { runs, meetings, points } = await collector.bring({ resume, signal });
  const deliveries = cut(runs, RUN_BYTES).map((runs) => ({
    runs,
    meetings: EMPTY as Uint8Array,
    points: EMPTY as Uint8Array,
  }));
  deliveries.push({ runs: EMPTY, meetings, points: EMPTY });
  while (points.length > 0) deliveries.push({ runs: EMPTY, meetings: EMPTY, points: concat(points.splice(0, PAGES)) });
  for (const delivery of deliveries.filter((parts) => Object.values(parts).some(({ length }) => length > 0))) {
    const bytes = pack({}, delivery.runs, delivery.meetings, delivery.points);
    await store.connection.patiently(signal, () => store.manager.jetstream().publish(subject, bytes));
    collector.keep(delivery);
  }
}

export async function workOf(collector: Collector, signal?: AbortSignal): Promise<Uint8Array> {
  await collector.audit({ signal });
  return collector.work({ signal });
}

/** All the shares of a search as one work file. It changes nothing on the hub. */
export async function exportWork(store: Store, reader: Engine, id: string, job: KangarooTeamJob, signal: AbortSignal) {
  const { publicKeys, start, end, stride, distinguishedBits, collectors } = job;
  const collector = await (await deskOf(reader)).collector({
    publicKeys,
    start,
    end,
    stride,
    distinguishedBits,
    memory: 2 ** 31,
  });
  const intake = new Intake(store, id, "*", { ...booksOf(collector), hasNews: () => false }, () => {});
  try {
    for (let share = 0; share < collectors; share++) {
      const record = await store.records.get(`share.${id}.${share}`, signal);
      collector.keep({ runs: EMPTY, meetings: record?.parts[0] ?? EMPTY, points: EMPTY });
      for (const worker of (record?.note.dropped ?? []) as DroppedWorker[]) await intake.drop(worker, signal);
    }
    await intake.catchUp(signal);
    return await workOf(collector, signal);
  } finally {
    intake.reader.close();
    collector.close();
  }
}
