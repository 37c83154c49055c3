// A running job's figures and charts.
import type { Progress } from "fieldhop/worker";
import { History, lineChart, type Point, roundUp } from "./chart.js";
import { fill, h } from "./dom.js";
import { formatCount, formatDuration, formatExact, formatPercent, formatRate } from "./format.js";
import { chanceAfter, nextMilestone, type Odds, type SearchState, workToReach } from "./odds.js";

export interface MeterOptions {
  /** What the job counts, in the plural: "steps". */
  unit: string;
}

/** A report of progress. What it has besides tells how the job ends. */
export interface Reading extends Progress {
  /** A search for one thing has this, and `odds`, which are "steady" by default. */
  probability?: number;
  odds?: Odds;
  expectedOperations?: number;
  /** A job with a known end has its operations in all. */
  total?: number;
  /** A search for several things has how many it has found, and the mean time for the rest. */
  haul?: Haul;
}

interface Haul {
  found: number;
  wanted: number;
  secondsLeft: number;
}

/** The figures at a job's end. Those that are left out follow from the last report. */
export type Ending = Partial<Reading>;

export function stat(name: string, value: string, note: string) {
  return h("div", {}, h("dt", {}, name), h("dd", {}, h("strong", {}, value), h("small", {}, note)));
}

function searchStats(state: SearchState, rate: number, odds: Odds) {
  const milestone = nextMilestone(state.probability);
  const left = milestone ? (workToReach(milestone, odds, state) - state.operations) / rate : Number.NaN;
  return [
    stat("Probability", formatPercent(state.probability), "of success by now"),
    stat("Time left", formatDuration(left), milestone ? `to a ${formatPercent(milestone)} chance` : ""),
  ];
}

function batchStats({ operations, rate }: Progress, total: number) {
  return [
    stat("Done", formatPercent(operations / total), `of ${formatCount(total)}`),
    stat("Time left", formatDuration(Math.max(0, total - operations) / rate), "at this rate"),
  ];
}

function haulStats({ found, wanted, secondsLeft }: Haul) {
  return [
    stat("Found", formatExact(found), `of ${formatExact(wanted)}`),
    stat("Time left", formatDuration(secondsLeft), "on average"),
  ];
}

function forecast(state: SearchState, odds: Odds): Point[] {
  if (state.probability >= 0.99) return [];
  const chances = Array.from({ length: 81 }, (_, step) => (1 - Math.cos((Math.PI * step) / 80)) / 2);
  return chances
    .map((share) => state.probability + share * (0.99 - state.probability))
    .map((chance): Point => [workToReach(chance, odds, state), chance])
    .filter(([work]) => Number.isFinite(work));
}

/** A meter for one run. It stays hidden until its first reading. */
export function createMeter({ unit }: MeterOptions) {
  let first: Reading | undefined;
  let last: (Reading & { at: number }) | undefined;
  const stats = h("dl", { class: "stats" });
  const [rateChart, chanceChart] = [lineChart("Rate over time"), lineChart("Chance against work")];
  const [rates, chances] = [new History(), new History()];
  const charts = h("div", { class: "charts" }, rateChart.element, chanceChart.element);
  const element = h("div", { class: "meter", hidden: true }, stats, charts);

  function drawRate({ seconds, rate }: Progress) {
    rates.add([seconds, rate]);
    const line = rates.points;
    const maxY = roundUp(Math.max(...line.map(([, y]) => y)));
    const xLabel = formatDuration(seconds);
    const description = `${formatRate(rate, unit)} after ${xLabel}`;
    rateChart.draw({ line, maxX: seconds, maxY, xLabel, yLabel: `${formatCount(maxY)}/s`, description });
  }

  function drawChance(state: SearchState, odds: Odds) {
    chances.add([state.operations, state.probability]);
    const ahead = forecast(state, odds);
    const maxX = ahead.at(-1)?.[0] ?? state.operations;
    const description = `${formatPercent(state.probability)} after ${formatCount(state.operations)} ${unit}`;
    const xLabel = `${formatCount(maxX)} ${unit}`;
    chanceChart.draw({ line: chances.points, forecast: ahead, maxX, maxY: 1, xLabel, yLabel: "100%", description });
  }

  function update(reading: Reading) {
    const { operations, rate, seconds, probability, odds = "steady", total, haul } = reading;
    [first, last] = [first ?? reading, { ...reading, at: performance.now() }];
    const search = probability === undefined ? undefined : { ...reading, probability };
    element.hidden = false;
    chanceChart.element.hidden = !search;
    fill(
      stats,
      stat("Rate", formatCount(rate), `${unit} a second`),
      stat("Work", formatCount(operations), `${unit} in ${formatDuration(seconds)}`),
      search ? searchStats(search, rate, odds) : haul ? haulStats(haul) : !!total && batchStats(reading, total),
    );
    drawRate(reading);
    if (search) drawChance(search, odds);
  }

  function end(ending: Ending) {
    if (!first || !last) return;
    const { probability, odds = "steady" } = last;
    const { operations = last.operations, seconds = last.seconds + (performance.now() - last.at) / 1000 } = ending;
    // The first report may count work that an earlier run has done.
    const mean = (operations - first.operations) / (seconds - first.seconds);
    const chance = probability === undefined ? undefined : chanceAfter(operations, odds, { ...last, probability });
    const rate = mean > 0 && Number.isFinite(mean) ? mean : last.rate;
    update({ ...last, ...ending, operations, seconds, rate, probability: ending.probability ?? chance });
  }

  return { element, update, end };
}
