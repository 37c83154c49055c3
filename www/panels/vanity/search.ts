import type { Tool } from "../../shell/panel.js";
import { concealed } from "../../ui/code.js";
import { folded, h, notice } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { workbench } from "../../ui/workbench.js";
import { type Call, forecast } from "./forecast.js";
import { amountFields } from "./goal-fields.js";
import { patternFields } from "./pattern-fields.js";
import { run, search, snippetOf } from "./run.js";

function create() {
  const pattern = patternFields();
  const amount = amountFields("key");
  const publicKey = textField({
    label: "Start from this public key",
    argument: "publicKey",
    hint: "A split-key search. It gives a partial key, which only that key's owner can complete.",
  });
  const more = folded("Several keys, or a split key", amount.count, publicKey.element);
  const owner = () => publicKey.value.trim() || undefined;

  let prefixes: string[] = [];

  function showWhatApplies() {
    pattern.showWhatApplies(prefixes);
    const isScored = pattern.goal.isScored();
    amount.show(prefixes, isScored);
    // A public key that has been typed stays in view, so that no whole key is made against its owner's wish.
    publicKey.element.hidden = (isScored || !pattern.isSplittable()) && !owner();
    more.hidden = isScored && !owner();
  }

  async function read(): Promise<Call> {
    const options = { ...(await pattern.read()), publicKey: owner() };
    return amount.read(options, await pattern.prefixes(), pattern.goal.read());
  }

  const example = (label: string, values: Parameters<typeof pattern.set>[0], run = true) => ({
    label,
    run,
    fill() {
      publicKey.value = "";
      amount.clear();
      pattern.set(values);
    },
  });

  return workbench({
    examples: [
      example("1Hop", { prefix: "1Hop" }),
      example("bc1qcat", { prefix: "bc1qcat" }),
      example("0xdead", { prefix: "0xdead" }),
      example("npub1me", { prefix: "npub1me" }),
      example("DHo on Dogecoin", { prefix: "DHo" }),
      example("Hi on Solana", { prefix: "Hi", kind: "solana" }),
      example("Most zeros", { prefix: "", kind: "ethereum", isScored: true }),
      example("36 ones", { leadingOnes: 36 }, false),
    ],
    inputs: [pattern.elements, amount.each, more],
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
      // What was pasted as a public key may be a private one.
      return snippetOf(await read(), {
        publicKey: owner() && concealed(publicKey.value.trim(), "the owner's public key"),
      });
    },
    async run(job) {
      const [isSplit, combiner] = [owner() !== undefined, h("a", { href: "#vanity/combine" }, "Combine")];
      const advice = notice("info", "Give the partial key to the public key's owner. ", combiner, " completes it.");
      return [isSplit && advice, await run(await read(), job)];
    },
  }).element;
}

export const searchTool: Tool = {
  id: "search",
  title: "Search",
  summary: "Find a key whose Bitcoin, Ethereum, Solana or Nostr address looks the way you choose.",
  create,
};
