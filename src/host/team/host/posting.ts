// One collector's time on one job: it catches up, posts the job, and reads the team's work until that is done.
import type { AnyEngine } from "../desk.js";
import { HubError } from "../errors.js";
import type { News, TeamJob } from "../job.js";
import { idOf, type Message, type Note, pack } from "../message.js";
import { briefly, now, sleep, together } from "../time.js";
import { Shift } from "../worker/shift.js";
import { type Books, Intake } from "./intake.js";
import type { DroppedWorker, TeamWorker } from "./roll.js";
import type { Store } from "./store.js";

/** A collector's record names this many dropped workers. The work of earlier ones is gone from the hub. */
const MOST_DROPPED = 500;

export interface TeamProgress {
  /** The job's id on the hub. */
  id: string;
  online: boolean;
  /** The whole team's, since the job was first posted. */
  operations: number;
  /** The sum of what the workers claim. */
  rate: number;
  probability: number;
  /** Since this call began. */
  seconds: number;
  /** Those that were heard in the last 45 seconds, the fastest first. */
  workers: TeamWorker[];
  /** The messages that were thrown away because no worker had signed them. */
  unsigned: number;
}

export interface TeamCallOptions<P = TeamProgress> {
  /** Takes the job off the board. Its work stays on the hub, and the same call goes on from there. */
  signal?: AbortSignal | undefined;
  /** Is called about once a second. */
  onProgress?: ((progress: P) => void) | undefined;
  /** Hears of each worker that is dropped with its work, also before this call. */
  onDrop?: ((worker: DroppedWorker) => void) | undefined;
}

/** @internal What the host's calls share. */
export interface Site {
  store: Store;
  /** With it, the host works too. */
  engine: AnyEngine | undefined;
  name: string;
}

/** @internal */
export interface Standing {
  isOver: boolean;
  operations: number;
  probability: number;
  shownRate?: number;
  closed?: number[];
  closedPrefixes?: number[];
  /** What is stored before anything is told, and given to the other collectors and to the next run. */
  record: [note: Note, ...parts: Uint8Array[]];
}

/** @internal A kind of job, as its host sees it. */
export interface Campaign extends Books {
  /** Takes a collector's record: first its own from an earlier run, and then those of the others as they change. */
  recall(record: Message, share: number): void;
  /** Comes once, before the job is posted. */
  prepare?(signal: AbortSignal): Promise<void>;
  /** `claimed` is the work that the workers say they have done. */
  review(claimed: number, signal: AbortSignal): Standing | Promise<Standing>;
  /** Tells the caller of new results. */
  tell?(seconds: number): Promise<void>;
}

/** @internal */
export class Posting {
  readonly #began = now();
  readonly #intake: Intake;
  readonly #untold: DroppedWorker[] = [];
  #standing: Standing = { isOver: false, operations: 0, probability: 0, record: [{}] };
  #stored = "";
  /** The last message that the standing accounts for. */
  #seen = 0;
  #workers: TeamWorker[] = [];

  constructor(
    private readonly site: Site,
    private readonly posted: { id: string; job: TeamJob },
    private readonly share: number,
    private readonly campaign: Campaign,
    private readonly options: TeamCallOptions,
  ) {
    this.#intake = new Intake(site.store, posted.id, share, campaign, (worker) => {
      this.#untold.push(worker);
      return options.onDrop?.(worker);
    });
  }

  async run(signal: AbortSignal): Promise<void> {
    const [{ store, engine, name }, { id, job }] = [this.site, this.posted];
    const end = (signal: AbortSignal) => store.connection.end(signal);
    try {
      await together(signal, [end, (signal) => this.#catchUp(signal)]);
      if (this.#standing.isOver) return;
      if (this.share === 0) await this.#post(signal);
      const shift = engine && new Shift(store.connection, engine, name, job, () => this.#news());
      await together(signal, [
        end,
        (signal) => this.#collect(signal),
        (signal) => this.#report(signal),
        ...(this.share === 0 ? [(signal: AbortSignal) => this.#announce(signal)] : []),
        ...(shift ? [(signal: AbortSignal) => shift.run(signal)] : []),
      ]);
    } finally {
      this.#intake.reader.close();
      if (this.share === 0) await briefly((signal) => store.withdraw(id, signal));
    }
  }

  async #recall(share: number, signal: AbortSignal): Promise<void> {
    const record = await this.site.store.records.get(`share.${this.posted.id}.${share}`, signal);
    if (!record) return;
    this.campaign.recall(record, share);
    for (const worker of record.note.dropped as DroppedWorker[]) await this.#intake.drop(worker, signal);
  }

  async #catchUp(signal: AbortSignal): Promise<void> {
    await this.#recall(this.share, signal);
    await this.#intake.catchUp(signal);
    await this.campaign.prepare?.(signal);
    await this.#review(signal);
  }

  async #review(signal: AbortSignal): Promise<void> {
    const [{ store }, { id, job }, intake] = [this.site, this.posted, this.#intake];
    const shares = Array.from({ length: job.kind === "kangaroo" ? job.collectors : 1 }, (_, share) => share);
    // The first collector hears all the others, and passes on what they have to know.
    for (const share of this.share === 0 ? shares.slice(1) : [0]) await this.#recall(share, signal);
    const standing = await this.campaign.review(intake.roll.operations, signal);
    const [note, ...parts] = standing.record;
    const record = pack({ ...note, dropped: [...intake.dropped.values()].slice(-MOST_DROPPED) }, ...parts);
    const mark = await idOf(record);
    if (mark !== this.#stored) await store.records.put(`share.${id}.${this.share}`, record, signal);
    [this.#stored, this.#standing, this.#seen] = [mark, standing, intake.reader.sequence];
    this.#workers = intake.roll.present(intake.reader.hubSeconds);
    await this.campaign.tell?.(now() - this.#began);
    await intake.sweep(signal);
  }

  async #collect(signal: AbortSignal): Promise<void> {
    while (!this.#standing.isOver) {
      await this.#intake.listen(signal);
      await this.#review(signal);
    }
  }

  #progress(): TeamProgress {
    const [workers, { unsigned }, { operations, probability }] = [this.#workers, this.#intake, this.#standing];
    const rate = workers.reduce((sum, worker) => sum + worker.rate, 0);
    const [{ id }, online] = [this.posted, this.site.store.connection.isOnline];
    return { id, online, operations, rate, probability, seconds: now() - this.#began, workers, unsigned };
  }

  async #report(signal: AbortSignal): Promise<void> {
    for (; ; await sleep(1, signal)) await this.options.onProgress?.(this.#progress());
  }

  #news(): News {
    const [{ id, workers, rate, probability }, { shownRate = 0, closed = [], closedPrefixes = [] }] = [
      this.#progress(),
      this.#standing,
    ];
    const fastest = workers.slice(0, 20).map(({ name, rate }) => ({ name, rate }));
    const figures = { workers: workers.length, rate, shownRate, probability, fastest };
    return { job: id, edition: Date.now(), seen: this.#seen, ...figures, closed, closedPrefixes };
  }

  /** It takes the place of a job that has lost its host. */
  async #post(signal: AbortSignal): Promise<void> {
    const [{ store }, { id, job }] = [this.site, this.posted];
    const { job: other } = await store.posted(signal);
    if (typeof other === "string" && other !== id) {
      const advice = "Stop that job's host, or wait for its end.";
      if (await store.isHosted(other, signal)) throw new HubError(`The hub is busy with the job ${other}. ${advice}`);
      await store.withdraw(other, signal);
    }
    await store.board.put(`job.${id}`, pack(job), signal);
    await store.board.put("news", pack(this.#news()), signal);
  }

  async #announce(signal: AbortSignal): Promise<void> {
    const { store } = this.site;
    for (;;) {
      for (const { id, reason } of this.#untold.splice(0)) {
        await store.board.put(`worker.${id}`, pack({ dropped: reason }), signal);
      }
      await sleep(1, signal);
      if ((await store.posted(signal)).job !== this.posted.id) await this.#post(signal);
      else await store.board.put("news", pack(this.#news()), signal);
    }
  }
}
