// The nonces of a mining job: those that are retired, those that are out with a worker, and who gets which next.
import { now } from "../time.js";

/** From its first nonce up to, and without, its end. */
export type Range = readonly [first: bigint, end: bigint];

/** A worker's first range. Each later one is up to `GROWTH` times its last. */
const FIRST = 1 << 16;
const GROWTH = 16;
/** A range takes a tenth of the job's time so far, within these bounds. Each near miss ends a call of the worker's. */
const [LEAST_SECONDS, MOST_SECONDS] = [15, 120];

interface Lease {
  id: string;
  range: Range;
  since: number;
  /** After this, its range goes to others too, and its worker gets no more until it reports. */
  until: number;
}

function without(open: Range[], [from, to]: Range): Range[] {
  const sides = ([first, end]: Range): Range[] => [
    [first, end < from ? end : from],
    [first > to ? first : to, end],
  ];
  return open.flatMap(sides).filter(([first, end]) => first < end);
}

export class Ranges {
  /** What is not retired, in order. */
  #open: Range[];
  readonly #began = now();
  readonly #retired = new Map<string, Range[]>();
  readonly #leases = new Map<string, Lease>();
  /** Each worker's last range, and its nonces a second by the host's clock. */
  readonly #paces = new Map<string, { count: number; rate: number }>();

  /** No range is longer than `most`, so that a short job is shared too. */
  constructor(
    private whole: Range,
    private readonly most: number,
  ) {
    this.#open = without([whole], [-1n, -1n]);
  }

  get isDone(): boolean {
    return this.#open.length === 0;
  }

  /** The nonces that are retired. */
  get searched(): bigint {
    return this.#open.reduce((left, [first, end]) => left - (end - first), this.whole[1] - this.whole[0]);
  }

  /** No nonce from `end` on is of interest any more. */
  cutOff(end: bigint): void {
    this.#open = without(this.#open, [end, this.whole[1]]);
    if (end < this.whole[1]) this.whole = [this.whole[0], end];
  }

  retire(worker: string, range: Range): void {
    this.#open = without(this.#open, range);
    this.#retired.get(worker)?.push(range) ?? this.#retired.set(worker, [range]);
    const lease = this.#leases.get(worker);
    if (lease?.range[0] !== range[0]) return;
    const count = Number(range[1] - range[0]);
    this.#paces.set(worker, { count, rate: count / Math.max(0.01, now() - lease.since) });
    this.release(worker);
  }

  release(worker: string): void {
    this.#leases.delete(worker);
  }

  /** Opens all that a worker has retired again. */
  dismiss(worker: string): void {
    this.release(worker);
    if (!this.#retired.delete(worker)) return;
    const rest = [...this.#retired.values()].flat().sort(([a], [b]) => (a < b ? -1 : 1));
    this.#open = rest.reduce(without, without([this.whole], [-1n, -1n]));
  }

  /** The lowest nonces that nobody has. A worker that owes a range gets no other, and is reminded once it is late. */
  lease(worker: string): Lease | undefined {
    const owed = this.#leases.get(worker);
    if (owed) return owed.until < now() ? owed : undefined;
    const held = [...this.#leases.values()].filter(({ until }) => until > now()).map(({ range }) => range);
    const [first, end] = held.reduce(without, this.#open)[0] ?? [];
    if (first === undefined || end === undefined) return undefined;
    const { count, rate } = this.#paces.get(worker) ?? { count: 0, rate: FIRST };
    const seconds = Math.max(LEAST_SECONDS, Math.min(MOST_SECONDS, (now() - this.#began) / 10));
    const size = Math.ceil(Math.max(FIRST, Math.min(GROWTH * count, rate * seconds, this.most)));
    const range: Range = [first, first + BigInt(size) < end ? first + BigInt(size) : end];
    const lease = {
      id: crypto.randomUUID(),
      range,
      since: now(),
      until: now() + 5 + 2 * Math.min(seconds, size / rate),
    };
    this.#leases.set(worker, lease);
    return lease;
  }
}
