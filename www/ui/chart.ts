// A small line chart that stretches to its box.
import { fill, h, svg } from "./dom.js";

export type Point = [x: number, y: number];

export interface Plot {
  line: Point[];
  /** Continues the line, dashed. */
  forecast?: Point[];
  maxX: number;
  maxY: number;
  /** The texts for `maxX` and `maxY`. */
  xLabel: string;
  yLabel: string;
  /** What the picture says, for those who cannot see it. */
  description: string;
}

export function lineChart(title: string) {
  const [area, line, forecast, head] = ["area", "line", "forecast", "head"].map((name) => svg("path", { class: name }));
  const grid = svg("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" });
  const attributes = { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": title };
  const picture = svg("svg", attributes, grid, area, forecast, line, head);
  const [top, right] = [h("span"), h("span")];
  const element = h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, h("span", {}, title), top),
    picture,
    h("div", { class: "axis", "aria-hidden": "true" }, h("span", {}, "0"), right),
  );

  function draw(plot: Plot) {
    const place = ([x, y]: Point) =>
      `${((100 * x) / (plot.maxX || 1)).toFixed(2)} ${(100 - (100 * y) / (plot.maxY || 1)).toFixed(2)}`;
    const path = (points: Point[]) => (points.length > 0 ? `M${points.map(place).join("L")}` : "");
    const [first, last] = [plot.line[0], plot.line.at(-1)];
    line?.setAttribute("d", path(plot.line));
    area?.setAttribute("d", first && last ? path([[first[0], 0], ...plot.line, [last[0], 0]]) : "");
    head?.setAttribute("d", last ? path([last, last]) : "");
    forecast?.setAttribute("d", path(plot.forecast ?? []));
    picture.setAttribute("aria-label", `${title}: ${plot.description}`);
    fill(top, plot.yLabel);
    fill(right, plot.xLabel);
  }

  return { element, draw };
}

/** The next round number at or above a value, for the end of an axis. */
export function roundUp(value: number) {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return ([1, 1.5, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

/** A growing series that keeps a few hundred evenly spaced points, and always the latest. */
export class History {
  #points: Point[] = [];
  #latest: Point[] = [];
  #every = 1;
  #seen = 0;

  add(point: Point) {
    this.#latest = [point];
    if (this.#seen++ % this.#every === 0) this.#points.push(point);
    if (this.#points.length < 300) return;
    this.#points = this.#points.filter((_, index) => index % 2 === 0);
    this.#every *= 2;
  }

  get points() {
    return [...this.#points, ...this.#latest];
  }
}
