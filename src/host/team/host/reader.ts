// Reads a job's stream in order, each message once, across any loss of the hub. The hub is told nothing of how far it
// has come: a collector that starts again has an empty ledger, and so reads all of the stream again.

import { nanos } from "../nats/core.js";
import { AckPolicy, type Consumer, DeliverPolicy, type JsMsg } from "../nats/streams.js";
import { streamOf } from "../subjects.js";
import { now, until } from "../time.js";
import type { Store } from "./store.js";

/** The hub forgets a consumer that has not fetched for this many seconds. */
const KEPT_SECONDS = 60;
/** The messages that are fetched at a time should fill these bytes. */
const BATCH_BYTES = 8 << 20;
const [LEAST_BATCH, MOST_BATCH] = [16, 1024];

interface Place {
  consumer: Consumer;
  name: string;
  delivered: number;
  returns: number;
  usedAt: number;
}

export class Reader {
  /** The last message that it gave. */
  sequence = 0;
  isCaughtUp = false;
  #place: Place | undefined;
  #clock = 0;
  #batch = LEAST_BATCH;

  constructor(
    private readonly store: Store,
    private readonly job: string,
    private readonly subjects: string,
  ) {}

  /** The seconds on the hub's clock, by which messages are stamped. */
  get hubSeconds(): number {
    return this.#clock + now();
  }

  async #open(): Promise<Place> {
    const { manager, connection } = this.store;
    this.close();
    const { returns } = connection;
    const info = await manager.consumers.add(streamOf(this.job), {
      filter_subject: this.subjects,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: this.sequence + 1,
      ack_policy: AckPolicy.None,
      inactive_threshold: nanos(1000 * KEPT_SECONDS),
      mem_storage: true,
      num_replicas: 1,
    });
    [this.#clock, this.isCaughtUp] = [Date.parse(info.created) / 1000 - now(), info.num_pending === 0];
    const consumer = manager.jetstream().consumers.getConsumerFromInfo(info);
    return { consumer, name: info.name, delivered: 0, returns, usedAt: now() };
  }

  async #ready(signal: AbortSignal): Promise<Place> {
    const [place, { connection }] = [this.#place, this.store];
    const isSound =
      place?.returns === connection.returns && connection.isOnline && now() - place.usedAt < KEPT_SECONDS / 2;
    this.#place = isSound ? place : await connection.patiently(signal, () => this.#open());
    this.#place.usedAt = now();
    return this.#place;
  }

  /** The messages of about the next second. */
  async *next(signal: AbortSignal): AsyncGenerator<JsMsg> {
    const began = now();
    do {
      const wanted = this.#batch;
      let [count, bytes] = [0, 0];
      for await (const message of this.#fetch(wanted, signal)) {
        [count, bytes] = [count + 1, bytes + message.data.length];
        yield message;
      }
      const fitting = Math.floor((BATCH_BYTES * count) / (bytes + 1));
      this.#batch = Math.max(LEAST_BATCH, Math.min(MOST_BATCH, 2 * count, fitting));
      if (count < wanted) return;
    } while (now() - began < 1);
  }

  async *#fetch(count: number, signal: AbortSignal): AsyncGenerator<JsMsg> {
    const place = await this.#ready(signal);
    // A batch that is limited in bytes would wait out its second even when it is full.
    const fetch = () => place.consumer.fetch({ max_messages: count, expires: 1000 });
    const batch = await this.store.connection.patiently(signal, fetch);
    const messages = batch[Symbol.asyncIterator]();
    let isWhole = false;
    try {
      for (const before = place.delivered; ; ) {
        // A hub that has gone never says that the batch is over.
        const watchdog = setTimeout(() => batch.stop(new Error("silence")), 10_000);
        const failed = () => ({ done: undefined, value: undefined });
        const { done, value } = await until(messages.next().catch(failed), signal).finally(() =>
          clearTimeout(watchdog),
        );
        isWhole = done === true;
        if (isWhole && place.delivered === before && this.store.connection.isOnline) this.isCaughtUp = true;
        if (done || value?.info.deliverySequence !== ++place.delivered) return;
        [this.sequence, this.isCaughtUp] = [value.seq, value.info.pending === 0];
        yield value;
      }
    } finally {
      batch.stop();
      if (!isWhole) place.returns = -1;
    }
  }

  /** All the messages that are there. */
  async *all(signal: AbortSignal): AsyncGenerator<JsMsg> {
    await this.#ready(signal);
    // New messages may come faster than they are read.
    const newFrom = this.hubSeconds + 1;
    while (!this.isCaughtUp) {
      for await (const message of this.next(signal)) {
        yield message;
        if (this.isCaughtUp || message.info.timestampNanos / 1e9 > newFrom) return;
      }
    }
  }

  close(): void {
    const { manager, connection } = this.store;
    if (this.#place?.returns === connection.returns || this.#place?.returns === -1) {
      manager.consumers.delete(streamOf(this.job), this.#place.name).catch(() => {});
    }
    this.#place = undefined;
  }
}
