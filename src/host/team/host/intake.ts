// Takes one share of a job's stream into the job's own books, and drops the workers who break the rules.

import { contentOf, type Message, unpack } from "../message.js";
import type { JsMsg } from "../nats/streams.js";
import type { Fault } from "../rules.js";
import { streamOf, subjectOf } from "../subjects.js";
import { Reader } from "./reader.js";
import { type DroppedWorker, Roll } from "./roll.js";
import type { Store } from "./store.js";

/** The unsigned messages that are deleted in one go, and the most that wait for it. */
const [SWEEP, MOST_JUNK] = [500, 1 << 20];

/** What a kind of job makes of messages. */
export interface Books {
  /** A signed message that is new. It `isLive` unless the collector is catching up. */
  take(worker: string, message: Message, isLive: boolean): Fault | undefined | Promise<Fault | undefined>;
  /** A message of the host's own. */
  keep?(message: Message): void;
  /** Undoes what a worker has added. Its messages are read again only if they are asked for. */
  dismiss(worker: string, messages: AsyncIterable<Message>): void | Promise<void>;
  /** Whether a result is waiting to be told. */
  hasNews(): boolean;
}

export class Intake {
  readonly roll = new Roll();
  readonly dropped = new Map<string, DroppedWorker>();
  readonly reader: Reader;
  /** The messages that nobody signed, which cannot be held against anyone. */
  unsigned = 0;
  #isLive = false;
  readonly #junk: number[] = [];
  /** Dropped workers that have messages in the stream. */
  readonly #littering = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly job: string,
    private readonly share: number | "*",
    private readonly books: Books,
    private readonly onDrop: (worker: DroppedWorker) => unknown,
  ) {
    this.reader = new Reader(store, job, subjectOf("*", job, share, "*"));
  }

  async #take({ subject, data, seq, info }: JsMsg, signal: AbortSignal): Promise<void> {
    const [, kind, , , id = ""] = subject.split(".");
    if (kind === "files") {
      const message = unpack(data);
      return message && this.books.keep?.(message);
    }
    if (this.dropped.has(id)) return void this.#littering.add(id);
    const checked = await this.roll.check(id, subject, data, info.timestampNanos / 1e9);
    if (!checked) {
      this.unsigned++;
      if (this.#junk.length < MOST_JUNK) this.#junk.push(seq);
      return;
    }
    const { worker, message } = checked;
    const reason = checked.fault ?? (message && (await this.books.take(id, message, this.#isLive)));
    if (reason) await this.drop({ id, name: worker.name, reason }, signal);
  }

  async *#messagesOf(worker: string, signal: AbortSignal): AsyncGenerator<Message> {
    const reader = new Reader(this.store, this.job, subjectOf("work", this.job, this.share, worker));
    try {
      for await (const { data, seq } of reader.all(signal)) {
        if (seq > this.reader.sequence) return;
        const message = unpack(contentOf(data));
        if (message) yield message;
      }
    } finally {
      reader.close();
    }
  }

  async drop(worker: DroppedWorker, signal: AbortSignal): Promise<void> {
    if (this.dropped.has(worker.id)) return;
    this.dropped.set(worker.id, worker);
    if (this.roll.accounts.delete(worker.id)) {
      await this.books.dismiss(worker.id, this.#messagesOf(worker.id, signal));
      this.#littering.add(worker.id);
    }
    await this.onDrop(worker);
  }

  /** Takes in all that is there. */
  async catchUp(signal: AbortSignal): Promise<void> {
    for await (const message of this.reader.all(signal)) await this.#take(message, signal);
    this.#isLive = true;
  }

  /** Takes in what comes within a second. */
  async listen(signal: AbortSignal): Promise<void> {
    for await (const message of this.reader.next(signal)) {
      await this.#take(message, signal);
      if (this.books.hasNews()) return;
    }
  }

  /** Deletes from the hub what dropped workers have sent, and what nobody signed. */
  async sweep(signal: AbortSignal): Promise<void> {
    const [{ connection, manager }, stream] = [this.store, streamOf(this.job)];
    for (const id of this.#littering) {
      const filter = subjectOf("work", this.job, this.share, id);
      await connection.patiently(signal, () => manager.streams.purge(stream, { filter }));
      this.#littering.delete(id);
    }
    // One that stays is only read again.
    const junk = this.#junk.splice(0, SWEEP);
    await Promise.allSettled(junk.map((sequence) => manager.streams.deleteMessage(stream, sequence, false)));
  }
}
