// A running job's figures and charts.
import type { Progress } from "fieldhop/worker";
import { History, lineChart, type Point, roundUp } from "./chart.js";
import { fill, h } from "./dom.js";
import { formatCount, formatDuration, formatPercent, formatRate } from "./format.js";
import { nextMilestone, type Odds, type SearchState, workToReach } from "./odds.js";

export interface MeterOptions {
  /** What the job counts, in the plural: "steps". */
  unit: string;
  /** For a search. The default is "steady". */
  odds?: Odds;
}

/** A search has a `probability`. A job with a known end has a `total` of operations. */
export type Reading = Progress & Partial<SearchState> & { total?: number };

function stat(name: string, value: string, note: string) {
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

function forecast(state: SearchState, odds: Odds): Point[] {
  if (state.probability >= 0.99) return [];
  const chances = Array.from({ length: 81 }, (_, step) => (1 - Math.cos((Math.PI * step) / 80)) / 2);
  return chances
    .map((share) => state.probability + share * (0.99 - state.probability))
    .map((chance): Point => [workToReach(chance, odds, state), chance])
    .filter(([work]) => Number.isFinite(work));
}

/** A meter for one run. It stays hidden until its first reading. */
export function createMeter({ unit, odds = "steady" }: MeterOptions) {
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

  function drawChance(state: SearchState) {
    chances.add([state.operations, state.probability]);
    const ahead = forecast(state, odds);
    const maxX = ahead.at(-1)?.[0] ?? state.operations;
    const description = `${formatPercent(state.probability)} after ${formatCount(state.operations)} ${unit}`;
    const xLabel = `${formatCount(maxX)} ${unit}`;
    chanceChart.draw({ line: chances.points, forecast: ahead, maxX, maxY: 1, xLabel, yLabel: "100%", description });
  }

  function update(reading: Reading) {
    const { operations, rate, seconds, probability, total } = reading;
    const search = probability === undefined ? undefined : { ...reading, probability };
    element.hidden = false;
    chanceChart.element.hidden = !search;
    fill(
      stats,
      stat("Rate", formatCount(rate), `${unit} a second`),
      stat("Work", formatCount(operations), `${unit} in ${formatDuration(seconds)}`),
      search ? searchStats(search, rate, odds) : total !== undefined && batchStats(reading, total),
    );
    drawRate(reading);
    if (search) drawChance(search);
  }

  return { element, update };
}
