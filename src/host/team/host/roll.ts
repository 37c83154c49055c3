// The workers on a job, and the rules that every message is held to, whatever the job.
import { isAmount, isName } from "../job.js";
import { contentOf, isSignedBy, keyIn, type Message, unpack } from "../message.js";
import { type Fault, MOST_BYTES, MOST_NOTE, PACE } from "../rules.js";

/** A worker that has been silent for this many seconds is gone. */
const SILENT_SECONDS = 45;
/** The messages by which a worker may get ahead of twice its pace. */
const BURST = 100;

/** Its name, rate and operations are its own word. */
export interface TeamWorker {
  /** The hash of its signing key. */
  id: string;
  name: string;
  rate: number;
  operations: number;
}

export interface DroppedWorker {
  id: string;
  name: string;
  /** It sent wrong points or results, a malformed or an oversized message, or a flood. */
  reason: "wrong" | "malformed" | "oversized" | "flood";
}

/** @internal */
export interface Account extends TeamWorker {
  key: CryptoKey;
  /** On the hub's clock. */
  heardAt: number;
  /** For each of its subjects. */
  lanes: Map<string, { serial: number; credit: number; at: number }>;
}

type Checked = { worker: Account; message?: Message; fault?: Fault };

/** @internal */
export class Roll {
  readonly accounts = new Map<string, Account>();

  /** Gives nothing for a message that its subject's worker did not sign, and no `message` for one that it repeats. */
  async check(id: string, subject: string, sealed: Uint8Array, seconds: number): Promise<Checked | undefined> {
    const known = this.accounts.get(id);
    const key = known?.key ?? (await keyIn(sealed, id));
    if (!key || !(await isSignedBy(key, subject, sealed))) return undefined;
    const worker: Account = known ?? { id, key, name: "", rate: 0, operations: 0, heardAt: 0, lanes: new Map() };
    this.accounts.set(id, worker);

    const message = unpack(contentOf(sealed), MOST_NOTE);
    const { name, rate, operations, serial, last } = message?.note ?? {};
    if (isName(name)) worker.name = name;
    if (sealed.length > MOST_BYTES) return { worker, fault: "oversized" };
    if (!message || !isName(name) || !isAmount(rate) || !isAmount(operations) || !isAmount(serial)) {
      return { worker, fault: "malformed" };
    }
    const lane = worker.lanes.get(subject) ?? { serial: 0, credit: BURST, at: seconds };
    const credit = Math.min(BURST, lane.credit + 2 * PACE * Math.max(0, seconds - lane.at)) - 1;
    worker.lanes.set(subject, { serial: Math.max(serial, lane.serial), credit, at: seconds });
    if (credit < 0) return { worker, fault: "flood" };
    if (serial <= lane.serial) return { worker };
    Object.assign(worker, { rate: Math.min(rate, 1e15), operations, heardAt: last === true ? 0 : seconds });
    return { worker, message };
  }

  /** Those that are at work, the fastest first. */
  present(seconds: number): TeamWorker[] {
    const present = [...this.accounts.values()].filter(({ heardAt }) => seconds - heardAt < SILENT_SECONDS);
    return present
      .map(({ id, name, rate, operations }) => ({ id, name, rate, operations }))
      .sort((a, b) => b.rate - a.rate);
  }

  /** The work that all its workers claim, present or not. */
  get operations(): number {
    return [...this.accounts.values()].reduce((sum, { operations }) => sum + operations, 0);
  }
}
