// Shows a long call's progress: a bar on a terminal, and else a plain line now and then.
import type { Progress } from "fieldhop";
import { formatCount, formatDuration, formatPercent, formatRate } from "../report/format.js";
import { nextMilestone, type Odds, workToReach } from "../report/odds.js";
import { stopSignal } from "./stop.js";
import { isTerminal, paint, say, showStatus } from "./terminal.js";

type Report = Progress & { probability: number };

/** A rate is not trusted until it has been measured for this many seconds. */
const SETTLED = 0.4;

export interface Gauge<P> {
  unit: string;
  /** The mean work that is still to do. Once that is not above 0, the time to the next round chance is shown. */
  left(progress: P): number;
  odds?: Odds;
  /** What the probability is called. */
  share?: string;
  /** The results so far, for a call with several. */
  tally?(progress: P): string;
}

export class Meter<P extends Report> {
  /** For the call. */
  readonly options = {
    signal: stopSignal(),
    onProgress: (progress: P) => this.#show(progress),
    onCompiling: (isCompiling: boolean) => this.#status(isCompiling ? "Compiling for the GPU" : ""),
  };
  latest: P | undefined;
  readonly #gauge: Gauge<P>;
  #hasForecast = false;
  /** The seconds of the first report of any work, and those at which the next plain line is due. */
  #began: number | undefined;
  #due = 2;

  constructor(gauge: Gauge<P>) {
    this.#gauge = gauge;
  }

  /** Says the expected time, once. Without `seconds`, that follows from the rate. A call that ends before that has settled gives 0. */
  forecast(seconds?: number, work?: number) {
    if (this.#hasForecast) return;
    this.#hasForecast = true;
    const { latest } = this;
    const mean = seconds ?? (latest?.rate ? latest.seconds + Math.max(0, this.#gauge.left(latest)) / latest.rate : 0);
    const effort = work === undefined ? "" : `, for about ${formatCount(work)} ${this.#gauge.unit}`;
    say(`Expected time: ${mean < 1 ? "under a second" : formatDuration(mean)}${effort}`);
  }

  #timeLeft(progress: P) {
    const { rate, operations, probability } = progress;
    const [left, milestone] = [this.#gauge.left(progress), nextMilestone(probability)];
    if (left > 0) return `about ${formatDuration(left / rate)} left`;
    if (!milestone || !this.#gauge.odds) return "any time now";
    const work = workToReach(milestone, this.#gauge.odds, { operations, probability }) - operations;
    return `${formatDuration(work / rate)} left to ${formatPercent(milestone)}`;
  }

  #show(progress: P) {
    const { rate, operations, probability, seconds } = progress;
    this.latest = progress;
    if (rate > 0) this.#began ??= seconds;
    if (seconds - (this.#began ?? seconds) < SETTLED) return;
    this.forecast();
    const { unit, share = "chance", tally } = this.#gauge;
    const parts = [`${formatPercent(probability)} ${share}`, formatRate(rate, unit), this.#timeLeft(progress)];
    const text = [
      ...parts,
      ...(tally ? [tally(progress)] : []),
      `${formatCount(operations)} ${unit} in ${formatDuration(seconds)}`,
    ].join(", ");
    if (isTerminal) return this.#status(text, probability);
    if (seconds < this.#due) return;
    this.#due = seconds + Math.min(60, Math.max(5, seconds / 2));
    say(text);
  }

  #status(text: string, filled?: number) {
    if (!isTerminal) return;
    const width = (process.stderr.columns || 80) - 1;
    const length = filled === undefined || width < 60 ? 0 : width < 100 ? 12 : 24;
    const full = Math.round(length * (filled ?? 0));
    const bar = length > 0 ? `${paint("green", "█".repeat(full))}${"░".repeat(length - full)} ` : "";
    // What does not fit is left out, from the end.
    const room = width - length - 1;
    const fitting = text.length <= room ? text : text.slice(0, Math.max(0, text.lastIndexOf(", ", room)));
    showStatus(bar + fitting, fitting.length + (bar ? length + 1 : 0));
  }
}
