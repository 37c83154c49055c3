// What a worker has yet to get acknowledged. Each collector has a lane, which sends one message at a time.

import type { Connection } from "../connection.js";
import { concat, EMPTY, type Note, pack, type Signer } from "../message.js";
import { headers } from "../nats/core.js";
import { MOST_BYTES, MOST_NOTE, PACE } from "../rules.js";
import { subjectOf } from "../subjects.js";
import { sleep } from "../time.js";

/** A worker that has this many bytes waiting pauses, until half of them are sent. */
export const MOST_BUFFERED = 64 << 20;
/** The bytes of points in a message. The rest leaves room for its note, its run and its meetings. */
export const MOST_POINTS = MOST_BYTES - 2 * MOST_NOTE;
const MOST_MEETINGS = 64;

interface Lane {
  /** Each fits in a message. */
  points: Uint8Array[];
  serial: number;
  sending: Promise<void> | undefined;
}

export class Outbox {
  buffered = 0;
  /** The place in the hub's stream of the last message that it acknowledged. */
  acknowledged = 0;
  /** Why the hub does not take messages, while it does not. */
  refusal: string | undefined;
  /** The worker's run so far. */
  run: Uint8Array = EMPTY;
  readonly #lanes: Lane[];
  readonly #notes: Note[] = [];
  readonly #meetings: Uint8Array[] = [];
  readonly #closed = new AbortController();

  /** `about` gives what every message says of the worker. */
  constructor(
    private readonly connection: Connection,
    private readonly signer: Signer,
    private readonly job: string,
    shares: number,
    private readonly about: () => Note,
  ) {
    this.#lanes = Array.from({ length: shares }, () => ({ points: [], serial: 0, sending: undefined }));
  }

  addPoints(share: number, points: Uint8Array): void {
    this.#lanes[share]?.points.push(points);
    this.buffered += points.length;
    this.#wake(share);
  }

  addMeetings(meetings: Uint8Array[]): void {
    this.#meetings.push(...meetings);
    this.#wake(0);
  }

  addNote(note: Note): void {
    this.#notes.push(note);
    this.#wake(0);
  }

  /** Tells the first collector that the worker is there, unless something is on its way to it. */
  greet(): void {
    if (!this.#lanes[0]?.sending) this.addNote({});
  }

  async drained(): Promise<void> {
    while (this.#lanes.some(({ sending }) => sending)) await Promise.all(this.#lanes.map(({ sending }) => sending));
  }

  /** Gives up whatever is left. */
  close(): void {
    this.#closed.abort();
  }

  #wake(share: number): void {
    const lane = this.#lanes[share];
    // It fails only once the outbox is closed.
    if (lane) lane.sending ??= this.#empty(lane, share).catch(() => {});
  }

  async #empty(lane: Lane, share: number): Promise<void> {
    const [notes, meetings] = share === 0 ? [this.#notes, this.#meetings] : [[], []];
    try {
      // What is added in one go travels together.
      await Promise.resolve();
      while (lane.points.length + notes.length + meetings.length > 0) {
        let bytes = 0;
        const tooMany = lane.points.findIndex(({ length }) => {
          bytes += length;
          return bytes > MOST_POINTS;
        });
        const points = concat(lane.points.splice(0, tooMany < 0 ? Infinity : tooMany));
        const parts = [share === 0 ? this.run : EMPTY, concat(meetings.splice(0, MOST_MEETINGS)), points];
        const note = { ...this.about(), ...notes.shift(), serial: ++lane.serial };
        await Promise.all([this.#send(share, pack(note, ...parts)), sleep(1 / PACE, this.#closed.signal)]);
        this.buffered -= points.length;
      }
    } finally {
      lane.sending = undefined;
    }
  }

  async #send(share: number, packed: Uint8Array): Promise<void> {
    const subject = subjectOf("work", this.job, share, this.signer.id);
    const [{ id, bytes }, header] = [await this.signer.seal(subject, packed), headers()];
    header.set("Nats-Msg-Id", id);
    // A slow line gets longer for each try.
    for (let seconds = 4; ; await sleep(0.5, this.#closed.signal)) {
      const asked = this.connection.ask(subject, bytes, seconds, header);
      const ack = await asked.then((answer) => answer.json<Ack | null>()).catch(() => undefined);
      this.refusal = ack?.error && String(ack.error.description).slice(0, 200);
      if (ack && !ack.error && typeof ack.seq === "number") {
        this.acknowledged = Math.max(this.acknowledged, ack.seq);
        return;
      }
      seconds = this.connection.isOnline ? Math.min(120, 2 * seconds) : 4;
    }
  }
}

interface Ack {
  seq?: unknown;
  error?: { description?: unknown };
}
