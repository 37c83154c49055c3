// The fields that say when a search is done.
import type { AnyVanityPattern, Scoring } from "fieldhop/worker";
import { h } from "../../ui/dom.js";
import { checkField, segmentedField, textField } from "../../ui/fields.js";
import { parseCount, parseOptional } from "../../ui/parse.js";
import type { Call } from "./forecast.js";

const MOST_RESULTS = 100_000;
const MOST_SECONDS = 100_000_000;

/** A match, or the best score in some time. */
export function goalFields() {
  const score = segmentedField({
    label: "Look for",
    choices: { match: "A match", leadingZeros: "Leading zeros", zeroBytes: "Zero bytes" },
  });
  const seconds = textField({
    label: "Seconds to search",
    argument: "seconds",
    hint: "The best address so far is kept, also if you stop sooner. The pattern may be empty.",
    value: "60",
  });
  const element = h("div", { class: "stack" }, score.element, seconds.element);
  const isScored = () => !element.hidden && score.value !== "match";

  return {
    element,
    isScored,
    show(isOffered: boolean) {
      element.hidden = !isOffered;
      seconds.element.hidden = !isScored();
    },
    read(): Scoring | undefined {
      if (element.hidden || score.value === "match") return undefined;
      return { score: score.value, seconds: parseCount(seconds.value, "seconds", [1, MOST_SECONDS]) };
    },
    /** For an example. */
    set(isScored: boolean) {
      [score.value, seconds.value] = isScored ? ["leadingZeros", "2"] : ["match", "60"];
    },
  };
}

/** How many matches. */
export function amountFields(noun: "key" | "salt") {
  const count = textField({
    label: `${noun === "key" ? "Keys" : "Salts"} to find`,
    argument: "count",
    placeholder: "1",
  });
  const each = checkField({ label: `One ${noun} for each prefix` });

  return {
    count: count.element,
    each: each.element,
    show(prefixes: string[], isScored: boolean) {
      each.element.hidden = isScored || prefixes.length < 2;
      count.element.hidden = isScored || (each.value && !each.element.hidden);
    },
    read(options: AnyVanityPattern, prefix: string[], scoring: Scoring | undefined): Call {
      if (scoring) return { method: "best", options: { ...options, ...scoring } };
      if (each.value && prefix.length > 1) return { method: "searchAll", options: { ...options, prefix } };
      const wanted = parseOptional(count.value, "count", [1, MOST_RESULTS]) ?? 1;
      return wanted === 1
        ? { method: "search", options }
        : { method: "searchMany", options: { ...options, count: wanted } };
    },
    clear() {
      [count.value, each.value] = ["", false];
    },
  };
}
