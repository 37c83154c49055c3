// One collector's share of a kangaroo search: its verdicts, and what the collectors tell each other.
import type { SolveResult } from "../../index.js";
import type { Collector } from "../desk.js";
import type { KangarooTeamJob } from "../job.js";
import { deliveryOf, EMPTY, type Message } from "../message.js";
import { now } from "../time.js";
import type { Books } from "./intake.js";
import type { Standing } from "./posting.js";

export function booksOf(collector: Collector): Omit<Books, "hasNews"> {
  return {
    take: (worker, message) => collector.take(worker, deliveryOf(message)).fault,
    keep: (message) => collector.keep(deliveryOf(message)),
    async dismiss(worker, messages) {
      collector.dismiss(worker);
      for await (const message of messages) collector.retract(deliveryOf(message).points);
    },
  };
}

/** What another collector has stored. Only the first one has a note. */
interface Peer {
  note: {
    wantsAudit?: boolean;
    operations?: number;
    probability?: number;
    absent?: [place: number, confidence: number][];
  };
  tally: Uint8Array;
  /** Its tally when its points had last passed an audit. */
  audited: Uint8Array;
}

export class Search {
  readonly results: SolveResult[] = [];
  /** Those that it held at the last review, and the team's steps then. */
  points = 0;
  #operations = 0;
  readonly #peers = new Map<number, Peer>();
  readonly #absent = new Map<number, number>();
  /** The keys that had been solved at the last review, and those that the caller has been told of as solved. */
  #solved: number[] = [];
  readonly #told = new Set<number>();
  #audited: Uint8Array = EMPTY;
  #counted = 0;
  /** The points that workers have added, and how many that was at the first review. */
  #stored = 0;
  #first: { stored: number; at: number } | undefined;

  constructor(
    private readonly collector: Collector,
    private readonly job: KangarooTeamJob,
    private readonly share: number,
    private readonly confidence: number,
  ) {}

  take(worker: string, message: Message) {
    const { stored, fault } = this.collector.take(worker, deliveryOf(message));
    this.#stored += stored;
    return fault;
  }

  /** A mean since the first review, so that a backlog does not show as a peak. It is two standard deviations low. */
  #shownRate(): number {
    this.#first ??= { stored: this.#stored, at: now() };
    const [points, { distinguishedBits, collectors }] = [this.#stored - this.#first.stored, this.job];
    const steps = Math.max(0, points - 2 * Math.sqrt(points)) * 2 ** distinguishedBits * collectors;
    return steps / Math.max(1, now() - this.#first.at);
  }

  hasNews(): boolean {
    return this.collector.holdings().solved.length > this.#solved.length;
  }

  recall({ note, parts: [meetings = EMPTY, tally = EMPTY, audited = EMPTY] }: Message, share: number): void {
    this.collector.keep({ runs: EMPTY, meetings, points: EMPTY });
    if (share !== this.share) this.#peers.set(share, { note, tally, audited });
  }

  #chances(own: Uint8Array, which: "tally" | "audited") {
    const tallies = [own, ...[...this.#peers.values()].map((peer) => peer[which])];
    return this.collector.chances(tallies.filter(({ length }) => length > 0));
  }

  async review(signal: AbortSignal): Promise<Standing> {
    const { collector, job, confidence } = this;
    const { solved, operations, points, meetings } = collector.holdings();
    this.points = points;
    const [lead, chances] = [this.#peers.get(0)?.note, this.#chances(collector.tally(), "tally")];
    const isOpen = (place: number) => !solved.includes(place) && !this.#absent.has(place);
    // Only the first collector hears of every run, so it alone can tell the odds.
    const isDue = this.share === 0 && chances.some((key, place) => key.confidence >= confidence && isOpen(place));
    if (isDue || lead?.wantsAudit) {
      await collector.audit({ signal });
      // It may have struck some out.
      this.points = collector.holdings().points;
      this.#audited = collector.tally();
    }
    const proved = isDue
      ? this.#chances(this.#audited, "audited").map((key, place) => [place, key.confidence] as const)
      : [];
    for (const [place, reached] of lead?.absent ?? proved) {
      if (reached >= confidence && isOpen(place)) this.#absent.set(place, reached);
    }
    [this.#solved, this.#operations] = [solved, lead?.operations ?? operations];
    const closed = chances.map((_, place) => place).filter((place) => !isOpen(place));
    const probability =
      chances.reduce((sum, key, place) => sum + (isOpen(place) ? key.probability : 1), 0) / chances.length;
    const note = { wantsAudit: isDue, absent: [...this.#absent], operations, probability };
    const tallies = job.collectors > 1 ? [collector.tally(), this.#audited] : [];
    return {
      isOver: closed.length === chances.length,
      operations: this.#operations,
      probability: lead?.probability ?? Math.min(1, probability),
      shownRate: this.#shownRate(),
      closed,
      record: [job.collectors > 1 && this.share === 0 ? note : {}, meetings, ...tallies],
    };
  }

  async tell(seconds: number, onResult: ((result: SolveResult, index: number) => void) | undefined): Promise<void> {
    const found = this.#solved.filter((place) => !this.#told.has(place));
    const absent = [...this.#absent.keys()].filter((place) => !this.results[place] && !found.includes(place));
    for (const place of [...found, ...absent]) {
      const effort = { operations: Math.max(0, this.#operations - this.#counted), seconds };
      const reached = found.includes(place) ? {} : { confidence: this.#absent.get(place) };
      const result = Object.assign(this.collector.verdict(place), effort, reached);
      [this.results[place], this.#counted] = [result, this.#operations];
      if (found.includes(place)) this.#told.add(place);
      await onResult?.(result, place);
    }
  }
}
