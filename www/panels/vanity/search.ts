import type { VanityEstimate, VanityPattern } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { fill, folded, h, notice } from "../../ui/dom.js";
import { checkField, textField } from "../../ui/fields.js";
import { formatDuration, formatExact, formatPower, formatRate } from "../../ui/format.js";
import { parseOptional } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { keyList } from "./keys.js";
import { KIND_NAMES, patternFields } from "./pattern-fields.js";
import { learningRate, rateOf } from "./rates.js";

const YEAR = 365.25 * 86400;

type Call =
  | { method: "search"; options: VanityPattern & { publicKey?: string | undefined } }
  | { method: "searchMany"; options: VanityPattern & { count: number } }
  | { method: "searchAll"; options: VanityPattern & { prefix: string[] } };

/** The mean keys until every prefix has had a hit: the area above the chance that all have, against work. */
function meanToFindAll(difficulties: number[]) {
  const step = difficulties.reduce((a, b) => Math.max(a, b)) / 8;
  const chance = (keys: number) => difficulties.reduce((all, one) => all * -Math.expm1(-keys / one), 1);
  return Array.from({ length: 200 }, (_, at) => step * (1 - chance(step * (at + 0.5)))).reduce((a, b) => a + b);
}

function meanKeys(call: Call, { difficulty, difficulties }: VanityEstimate) {
  if (call.method === "searchAll") return meanToFindAll(difficulties);
  return call.method === "searchMany" ? difficulty * call.options.count : difficulty;
}

/** The difficulty at once, and the time as soon as the rate is known. */
function forecast(call: Call, estimate: VanityEstimate) {
  const { kind, difficulty } = estimate;
  const Difficulty = difficulty < 1e15 ? formatExact(difficulty) : formatPower(difficulty);
  const element = h("div", { class: "stack" });
  const show = (time: string | false, rate?: number) => {
    const shown = { Kind: KIND_NAMES[kind], Difficulty, "Mean time": time, Rate: !!rate && formatRate(rate, "keys") };
    const isHopeless = !!rate && meanKeys(call, estimate) / rate > YEAR;
    fill(
      element,
      facts(shown),
      isHopeless && notice("warning", "That is out of this device's reach. Shorten the pattern."),
    );
  };
  show("measuring…");
  void rateOf(kind, call.options).then((rate) => show(!!rate && formatDuration(meanKeys(call, estimate) / rate), rate));
  return element;
}

function create() {
  const pattern = patternFields();
  const count = textField({ label: "Keys to find", argument: "count", placeholder: "1" });
  const each = checkField({ label: "One key for each prefix" });
  const publicKey = textField({
    label: "Start from this public key",
    argument: "publicKey",
    hint: "A split-key search. It gives a partial key, which only that key's owner can complete.",
  });
  const keys = keyList();

  let prefixes: string[] = [];

  function showWhatApplies() {
    pattern.showWhatApplies(prefixes);
    each.element.hidden = prefixes.length < 2;
    count.element.hidden = each.value && !each.element.hidden;
  }

  async function read(): Promise<Call> {
    const options = { ...(await pattern.read()), publicKey: publicKey.value.trim() || undefined };
    const prefix = await pattern.prefixes();
    if (each.value && prefix.length > 1) return { method: "searchAll", options: { ...options, prefix } };
    const wanted = parseOptional(count.value, "count") ?? 1;
    return wanted === 1
      ? { method: "search", options }
      : { method: "searchMany", options: { ...options, count: wanted } };
  }

  async function run({ signal, onProgress, show }: Job) {
    const call = await read();
    const estimate = await engine.vanity.estimate(call.options);
    const total = meanKeys(call, estimate);
    let rate: number | undefined;
    let found = 0;
    const showWork = ({ operations, seconds }: { operations: number; seconds: number }) => {
      const odds = { probability: -Math.expm1(-operations / total), expectedOperations: total };
      onProgress({
        operations,
        seconds,
        rate: rate || operations / Math.max(seconds, 1e-3),
        ...(call.method === "search" ? odds : { total }),
      });
    };
    let last: { operations: number; seconds: number } | undefined;
    await learningRate(estimate.kind, call.options, (learn) => {
      const watch: Parameters<typeof engine.vanity.search>[0] = {
        signal,
        onProgress(progress) {
          // The search has accepted its input, so the last run's keys go.
          if (rate === undefined) keys.clear();
          rate = progress.rate;
          learn(progress);
          showWork(progress);
        },
        onResult(key) {
          last = key;
          keys.add(key);
          if (found++ === 0) show(keys.element);
        },
      };
      return Reflect.apply(engine.vanity[call.method], undefined, [{ ...call.options, ...watch }]);
    });
    if (last) showWork(last);
    const combiner = h("a", { href: "#vanity/combine" }, "Combine");
    const advice = notice("info", "Give the partial key to the public key's owner. ", combiner, " completes it.");
    return found > 0 && [publicKey.value.trim() !== "" && advice, keys.element];
  }

  const example = (label: string, values: Parameters<typeof pattern.set>[0], run = true) => ({
    label,
    run,
    fill() {
      [count.value, each.value, publicKey.value] = ["", false, ""];
      pattern.set(values);
    },
  });

  return workbench({
    examples: [
      example("1Hop", { prefix: "1Hop" }),
      example("bc1qcat", { prefix: "bc1qcat" }),
      example("0xdead", { prefix: "0xdead" }),
      example("npub1me", { prefix: "npub1me" }),
      example("36 ones", { leadingOnes: 36 }, false),
    ],
    inputs: [pattern.elements, each.element, folded("Several keys, or a split key", count.element, publicKey.element)],
    action: "Search",
    empty: "The address and its key appear here. They are made on this device, and are never stored or sent.",
    meter: { unit: "keys" },
    async onInput() {
      showWhatApplies();
      prefixes = await pattern.prefixes().catch(() => []);
      showWhatApplies();
    },
    async preview() {
      const call = await read();
      const estimate = await engine.vanity.estimate(call.options);
      return h("div", { class: "stack" }, await pattern.preview(), forecast(call, estimate));
    },
    async snippet() {
      const { method, options } = await read();
      // Until the engine has accepted it, what was pasted as a public key may be a private one.
      const shown = { ...options, publicKey: publicKey.value.trim() ? "the owner's public key" : undefined };
      return `const ${method === "search" ? "key" : "keys"} = await engine.vanity.${method}(${literal(shown)});`;
    },
    confirm: keys.confirm,
    run,
  }).element;
}

export const searchTool: Tool = {
  id: "search",
  title: "Search",
  summary: "Find a key whose Bitcoin, Ethereum or Nostr address starts the way you choose.",
  create,
};
