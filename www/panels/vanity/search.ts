import type { Progress, VanityOptions, WorkerEngine } from "fieldhop/worker";
import { currentEngine, engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { concealed, js, lines, raw } from "../../ui/code.js";
import { folded, h, notice } from "../../ui/dom.js";
import { checkField, textField } from "../../ui/fields.js";
import { parseOptional } from "../../ui/parse.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { type Call, forecast, keysWanted, meanKeys } from "./forecast.js";
import { type Key, keyList } from "./keys.js";
import { patternFields } from "./pattern-fields.js";

const MOST_KEYS = 100_000;

function search({ vanity }: WorkerEngine, { method, options }: Call, hooks: VanityOptions<Key>): Promise<unknown> {
  return Reflect.apply(vanity[method], undefined, [{ ...options, ...hooks }]);
}

async function run(call: Call, isSplit: boolean, job: Job) {
  const estimate = await engine.vanity.estimate(call.options);
  const [keys, wanted, found] = [keyList(job), keysWanted(call), [] as number[]];
  const odds = ({ operations, rate }: Pick<Progress, "operations" | "rate">) =>
    call.method === "search"
      ? { probability: -Math.expm1(-operations / estimate.difficulty), expectedOperations: estimate.difficulty }
      : { haul: { found: found.length, wanted, secondsLeft: meanKeys(call, estimate, found) / rate } };
  await search(await currentEngine(), call, {
    ...job.watch,
    onProgress: ({ operations, rate, seconds }) =>
      job.onProgress({ operations, rate, seconds, ...odds({ operations, rate }) }),
    onResult(key) {
      const { index, operations, seconds } = key;
      keys.add(key);
      if (found.push(index) === 1) job.show(keys.element);
      if (found.length === wanted) job.onEnd({ operations, seconds, ...odds({ operations, rate: 1 }) });
    },
  });
  const combiner = h("a", { href: "#vanity/combine" }, "Combine");
  const advice = notice("info", "Give the partial key to the public key's owner. ", combiner, " completes it.");
  return [isSplit && advice, keys.element];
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
  const owner = () => publicKey.value.trim() || undefined;

  let prefixes: string[] = [];

  function showWhatApplies() {
    pattern.showWhatApplies(prefixes);
    each.element.hidden = prefixes.length < 2;
    count.element.hidden = each.value && !each.element.hidden;
  }

  async function read(): Promise<Call> {
    const options = { ...(await pattern.read()), publicKey: owner() };
    const prefix = await pattern.prefixes();
    if (each.value && prefix.length > 1) return { method: "searchAll", options: { ...options, prefix } };
    const wanted = parseOptional(count.value, "count", [1, MOST_KEYS]) ?? 1;
    return wanted === 1
      ? { method: "search", options }
      : { method: "searchMany", options: { ...options, count: wanted } };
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
    preview: pattern.preview,
    rehearse: async (onCpu, watch) => search(onCpu, await read(), watch),
    forecast: async (show) => forecast(await read(), show),
    async snippet() {
      const { method, options } = await read();
      // What was pasted as a public key may be a private one.
      const given = { ...options, publicKey: owner() && concealed(publicKey.value.trim(), "the owner's public key") };
      return lines(
        "// Every search finds keys of its own.",
        js`const ${raw(method === "search" ? "key" : "keys")} = await engine.vanity.${raw(method)}(${given});`,
        method === "search" ? "console.log(key);" : "for (const key of keys) console.log(key);",
      );
    },
    run: async (job) => run(await read(), owner() !== undefined, job),
  }).element;
}

export const searchTool: Tool = {
  id: "search",
  title: "Search",
  summary: "Find a key whose Bitcoin, Ethereum or Nostr address starts the way you choose.",
  create,
};
