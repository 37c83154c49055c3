// A picture of the herds: their latest distinguished points, by their distance from home.
import type { KangarooProgress } from "fieldhop";
import { fill, h, svg } from "../../ui/dom.js";
import { formatBytes, formatCount } from "../../ui/format.js";

const KEPT = 900;
/** Kangaroos stray a little past half the range's width, which is the edge of the band. */
const MARGIN = 0.05;

export function herdPicture() {
  let seen: KangarooProgress["sample"] = [];
  const x = (position: number) => (100 * (position + MARGIN)) / (1 + 2 * MARGIN);
  const band = svg("rect", { class: "band", x: x(0), y: 0, width: x(1) - x(0), height: 100 });
  const [tame, wild] = [svg("path", { class: "dots tame" }), svg("path", { class: "dots wild" })];
  const picture = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" }, band, wild, tame);
  const total = h("span");
  const marks = ["−½ range", "home", "+½ range"].map((mark) => h("span", {}, mark));
  const element = h(
    "figure",
    { class: "chart herds", hidden: true },
    h("figcaption", {}, h("span", {}, "The herds"), total),
    picture,
    h("div", { class: "axis", "aria-hidden": "true" }, marks),
    h(
      "p",
      { class: "hint" },
      "The latest points, newest at the top. ",
      h("span", { class: "tame" }, "Tame"),
      " kangaroos roam around a known point, and ",
      h("span", { class: "wild" }, "wild"),
      " ones around the unknown key. Two paths that meet give it away.",
    ),
  );

  function update({ sample, points, hostBytes }: KangarooProgress) {
    seen = [...seen, ...sample].slice(-KEPT);
    element.hidden = seen.length === 0;
    const dots = seen.map(({ position }, index) => {
      const y = 97 - (94 * (index + 1)) / seen.length;
      return `M${Math.min(100, Math.max(0, x(position))).toFixed(2)} ${y.toFixed(1)}h0`;
    });
    const tameDots = dots.filter((_, index) => seen[index]?.tame);
    const wildDots = dots.filter((_, index) => !seen[index]?.tame);
    tame.setAttribute("d", tameDots.join(""));
    wild.setAttribute("d", wildDots.join(""));
    picture.setAttribute("aria-label", `The herds: ${tameDots.length} tame and ${wildDots.length} wild points`);
    fill(total, `${formatCount(points)} points in ${formatBytes(hostBytes)}`);
  }

  function clear() {
    seen = [];
    element.hidden = true;
  }

  return { element, update, clear };
}
