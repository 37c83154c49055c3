// A worker's side of a hub: follows the board, and works on whatever is posted.
import { FieldhopError } from "../../errors.js";
import type { Engine } from "../../index.js";
import type { WorkerEngine } from "../../worker.js";
import { Connection } from "../connection.js";
import { deskOf } from "../desk.js";
import { invalid, refuseOthers } from "../errors.js";
import { isJob, isName, isNews, type News, type TeamJob } from "../job.js";
import { unpack, VERSION } from "../message.js";
import { MOST_NAME } from "../rules.js";
import { forever, now, sleep, together, until } from "../time.js";
import { Shift } from "./shift.js";

/** A host that has said nothing for this many seconds is away. */
const AWAY_SECONDS = 10;

/** What a hub shows. All of it but `hub` and `online` is the host's word. */
export interface HubStatus {
  /** The link without its secret. */
  hub: string;
  online: boolean;
  /** What is posted, if anything is. */
  job: TeamJob | undefined;
  /** Why what is posted cannot be worked on, or why the hub takes no work. */
  problem: string | undefined;
  /** While the host is away, the hub keeps the work for it, and `team` is out of date. */
  hostAway: boolean;
  /** `fastest` has up to 20 workers. Their names and rates are their own word. */
  team: { workers: number; rate: number; probability: number; fastest: { name: string; rate: number }[] } | undefined;
}

export interface WorkerStatus extends HubStatus {
  /** This worker's own, on this job. */
  operations: number;
  rate: number;
  /** The bytes that the hub has yet to acknowledge. At 64 MiB, the work pauses. */
  buffered: number;
}

export interface WatchOptions {
  /** Is called about once a second. */
  onStatus: (status: HubStatus) => void;
  signal?: AbortSignal | undefined;
}

export interface JoinOptions {
  engine: Engine | WorkerEngine;
  /** A label of up to 64 characters, which the host and the other workers see. */
  name?: string | undefined;
  /** That of a `JobController` also pauses the work. */
  signal?: AbortSignal | undefined;
  /** Is called about once a second. */
  onStatus?: ((status: WorkerStatus) => void) | undefined;
}

/** @internal */
export function nameOf(name: unknown = "anonymous"): string {
  if (isName(name)) return name;
  throw invalid("name", `must be a string of at most ${MOST_NAME} characters.`);
}

interface Posted {
  job: TeamJob;
  news: News;
}

/** The board as it was last read. A hub that does not answer leaves it as it is. */
class Board {
  /** The same object for as long as one job is posted. */
  posted: Posted | undefined;
  #problem: string | undefined;
  #changedAt = now();

  constructor(private readonly connection: Connection) {}

  async #read(signal: AbortSignal): Promise<void> {
    // Until the first host has made the board, nothing answers.
    const bytes = await together(signal, [
      (signal) => until(this.connection.read("news"), signal),
      (signal) => this.connection.silence(signal),
    ]);
    const news = bytes && unpack(bytes)?.note;
    if (news && isNews(news) && news.job === this.posted?.news.job) {
      if (news.edition !== this.posted.news.edition) this.#changedAt = now();
      this.posted.news = news;
      return;
    }
    const text = news && isNews(news) ? await this.connection.read(`job.${news.job}`) : undefined;
    const job = text && unpack(text)?.note;
    [this.posted, this.#changedAt] = [news && isNews(news) && isJob(job) ? { job, news } : undefined, now()];
    const cause = (bytes?.[0] ?? 0) > VERSION ? "is of a later version. Update Fieldhop" : "is malformed";
    this.#problem = bytes && !this.posted ? `The posted job ${cause}.` : undefined;
  }

  async follow(signal: AbortSignal, onRead: () => void): Promise<never> {
    for (; ; await sleep(1, signal)) {
      await until(
        this.#read(signal).catch(() => {}),
        signal,
      );
      onRead();
    }
  }

  get status(): HubStatus {
    const { job, news } = this.posted ?? {};
    return {
      hub: this.connection.hub,
      online: this.connection.isOnline,
      job,
      problem: this.#problem,
      hostAway: job !== undefined && this.connection.isOnline && now() - this.#changedAt > AWAY_SECONDS,
      team: news && { workers: news.workers, rate: news.rate, probability: news.probability, fastest: news.fastest },
    };
  }
}

async function visit(
  link: string,
  signal: AbortSignal | undefined,
  tasks: (connection: Connection) => ((signal: AbortSignal) => Promise<never>)[],
): Promise<never> {
  signal?.throwIfAborted();
  const connection = await Connection.open(link);
  const all = [(signal: AbortSignal) => connection.end(signal), ...tasks(connection)];
  return together(signal ?? new AbortController().signal, all).finally(() => connection.close());
}

/**
 * Shows what a hub has posted, and does no work. Like `join`, it only ever ends by rejecting.
 *
 * @example
 * watch(link, { signal, onStatus: ({ job }) => console.log(job) }).catch(console.error);
 */
export async function watch(link: string, { onStatus, signal, ...others }: WatchOptions): Promise<never> {
  refuseOthers(others);
  return visit(link, signal, (connection) => {
    const board = new Board(connection);
    return [(signal) => board.follow(signal, () => onStatus(board.status))];
  });
}

/**
 * Works on whatever the hub has posted, and waits when it has nothing. It rejects with the signal's reason, with the
 * engine's failure, or with a `HubError` if the link is refused or the host drops this worker.
 *
 * @example
 * await join(link, { engine: await open(), name: "attic", signal });
 */
export async function join(link: string, options: JoinOptions): Promise<never> {
  const { engine, name, signal, onStatus, ...others } = { ...options };
  refuseOthers(others);
  const label = nameOf(name);
  await deskOf(engine);
  return visit(link, signal, (connection) => {
    const board = new Board(connection);
    let shift: Shift | undefined;
    let refusal: string | undefined;

    async function work(posted: Posted, signal: AbortSignal) {
      shift = new Shift(connection, engine, label, posted.job, () => posted.news);
      await shift.run(signal).catch((error: unknown) => {
        if (!(error instanceof FieldhopError) || error.argument === undefined) throw error;
        refusal = `The posted job is refused: ${error.message}`;
      });
      await forever(signal);
    }

    async function serve(signal: AbortSignal): Promise<never> {
      for (;;) {
        const { posted } = board;
        const change = async (signal: AbortSignal) => {
          while (board.posted === posted) await sleep(0.1, signal);
        };
        await together(signal, posted ? [change, (signal) => work(posted, signal)] : [change]);
        [shift, refusal] = [undefined, undefined];
      }
    }

    function tell() {
      const { status } = board;
      const full = shift?.outbox?.refusal && `The hub takes no work: ${shift.outbox.refusal}.`;
      const own = {
        operations: shift?.operations ?? 0,
        rate: shift?.rate ?? 0,
        buffered: shift?.outbox?.buffered ?? 0,
      };
      onStatus?.({ ...status, problem: status.problem ?? refusal ?? full, ...own });
    }
    return [serve, (signal) => board.follow(signal, tell)];
  });
}
