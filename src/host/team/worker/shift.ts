// One worker on one job: its key, its outbox, its task, and what it tells the host of itself.
import { JobController } from "../../controller.js";
import type { Connection } from "../connection.js";
import type { AnyEngine } from "../desk.js";
import { HubError } from "../errors.js";
import type { News, TeamJob } from "../job.js";
import { createSigner, unpack } from "../message.js";
import { FAULTS, type Fault } from "../rules.js";
import { briefly, now, sleep, together, until } from "../time.js";
import { MOST_BUFFERED, Outbox } from "./outbox.js";
import { type Bench, findPartialKeys, mine, walk } from "./tasks.js";

/** The rate is a mean over up to this many seconds. */
const RATE_SECONDS = 10;

export class Shift {
  operations = 0;
  outbox: Outbox | undefined;
  readonly #counts: [seconds: number, operations: number][] = [];

  constructor(
    private readonly connection: Connection,
    private readonly engine: AnyEngine,
    private readonly name: string,
    private readonly job: TeamJob,
    private readonly news: () => News,
  ) {}

  get rate(): number {
    const counts = this.#counts;
    while (counts[0] && counts[0][0] < now() - RATE_SECONDS) counts.shift();
    const [first, last] = [counts[0], counts.at(-1)];
    if (!first || !last || first === last) return 0;
    // Work is counted a few times a second. A longer gap is a pause.
    return Math.max(0, last[1] - first[1]) / Math.max(0.1, Math.max(last[0], now() - 1) - first[0]);
  }

  /** Works until `signal` aborts, the host drops it, or the engine fails. */
  async run(signal: AbortSignal): Promise<never> {
    const { connection, job } = this;
    const signer = await createSigner();
    const about = () => ({ name: this.name, rate: this.rate, operations: this.operations, idle: bench.isIdle });
    const outbox = new Outbox(connection, signer, this.news().job, job.kind === "kangaroo" ? job.collectors : 1, about);
    const bench: Bench = {
      engine: this.engine,
      outbox,
      news: this.news,
      isIdle: false,
      readOrder: async () => {
        const bytes = await until(connection.read(`worker.${signer.id}`), work.signal).catch(() => undefined);
        return bytes && unpack(bytes)?.note;
      },
      count: (operations) => {
        this.operations += operations;
        this.#counts.push([now(), this.operations]);
      },
    };
    this.outbox = outbox;
    const work = new JobController(signal);
    const task = (signal: AbortSignal) => {
      if (job.kind === "kangaroo") return walk(job, bench, signal);
      return job.kind === "vanity" ? findPartialKeys(job, bench, signal) : mine(job, bench, signal);
    };
    try {
      return (await together(work.signal, [task, (signal) => this.#keepInTouch(bench, work, signal)])) as never;
    } finally {
      work.abort();
      outbox.addNote({ last: true });
      await briefly(() => outbox.drained());
      outbox.close();
    }
  }

  async #keepInTouch(bench: Bench, work: JobController, signal: AbortSignal): Promise<void> {
    const [{ outbox }, began] = [bench, now()];
    for (let due = 0; ; await sleep(0.25, signal)) {
      if (outbox.buffered >= MOST_BUFFERED) work.pause();
      else if (outbox.buffered < MOST_BUFFERED / 2) work.resume();
      if (now() < due) continue;
      // The hub stores every message, so a long job sends few.
      due = now() + Math.min(bench.isIdle ? 3 : 15, Math.max(1, (now() - began) / 10));
      outbox.greet();
      const { dropped } = (await bench.readOrder()) ?? {};
      if (typeof dropped !== "string") continue;
      const reason = Object.hasOwn(FAULTS, dropped) ? FAULTS[dropped as Fault] : "broke a rule";
      throw new HubError(
        `The host has dropped this worker, because it ${reason}. Run the self-test before you join again.`,
      );
    }
  }
}
