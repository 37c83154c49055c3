import type { Tool } from "../../shell/panel.js";
import { folded } from "../../ui/dom.js";
import { checkField, textField } from "../../ui/fields.js";
import { listField } from "../../ui/lists.js";
import { invalid } from "../../ui/parse.js";
import { workbench } from "../../ui/workbench.js";
import { bitFields } from "./bit-fields.js";
import { type Deployment, deploymentFields } from "./deployment-fields.js";
import { type Call, forecast } from "./forecast.js";
import { amountFields, goalFields } from "./goal-fields.js";
import { PREFIXES } from "./pattern-fields.js";
import { run, search, snippetOf } from "./run.js";

/** It deploys a contract of one byte. */
const BY_PROXY: Deployment = {
  kind: "create2",
  factory: "deterministic-deployment-proxy",
  code: "0x602a60005360016000f3",
};

function create() {
  const [deployment, bits, goal, amount] = [deploymentFields(), bitFields(), goalFields(), amountFields("salt")];
  const prefix = listField(
    {
      label: "Prefix",
      argument: "prefix",
      hint: "Hex, where ? is any digit. It may be a list, one a line.",
      placeholder: "0xc0de",
      rows: 1,
    },
    () => PREFIXES,
  );
  const suffix = textField({
    label: "Suffix",
    argument: "suffix",
    hint: "Any case matches, unless the pattern has a capital.",
  });
  const ignoreCase = checkField({ label: "Ignore case", argument: "ignoreCase" });
  let prefixes: string[] = [];

  function showWhatApplies() {
    deployment.showWhatApplies();
    bits.showWhatApplies();
    goal.show(true);
    amount.show(prefixes, goal.isScored());
  }

  async function read(): Promise<Call> {
    const [terms, { values }] = [deployment.read(), await prefix.parse()];
    const shape = {
      prefix: values.length > 1 ? values : values[0],
      suffix: suffix.value.trim() || undefined,
      ...bits.read(),
    };
    if (!goal.isScored() && Object.values(shape).every((part) => part === undefined)) {
      throw invalid("prefix", "Enter the start of the address, such as 0xc0de.");
    }
    return amount.read({ ...terms, ...shape, ignoreCase: ignoreCase.value || undefined }, values, goal.read());
  }

  const example = (label: string, terms: Deployment, wish: { prefix?: string; hook?: string[]; isScored?: true }) => ({
    label,
    fill() {
      deployment.set(terms);
      [prefix.value, suffix.value, ignoreCase.value] = [wish.prefix ?? "", "", false];
      bits.set(wish.hook);
      goal.set(wish.isScored ?? false);
      amount.clear();
    },
  });

  return workbench({
    examples: [
      example("0xc0de", BY_PROXY, { prefix: "0xc0de" }),
      example("A swap hook", BY_PROXY, { hook: ["beforeSwap", "afterSwap"] }),
      example("CREATE3 by CreateX", { kind: "create3", sender: `0x${"1".repeat(40)}` }, { prefix: "0xf0?d" }),
      example("Most zeros", BY_PROXY, { isScored: true }),
    ],
    inputs: [
      deployment.elements,
      goal.element,
      prefix.element,
      suffix.element,
      amount.each,
      bits.hook,
      folded("Salt prefix, mask and more", deployment.saltPrefix, bits.mask, ignoreCase.element, amount.count),
    ],
    action: "Search",
    empty: "The contract's address and its salt appear here. Nothing is sent to any chain.",
    meter: { unit: "addresses" },
    async onInput() {
      showWhatApplies();
      prefixes = (await prefix.parse().catch(() => undefined))?.values ?? [];
      showWhatApplies();
    },
    preview: prefix.preview,
    rehearse: async (onCpu, watch) => search(onCpu, await read(), watch),
    forecast: async (show) => forecast(await read(), show),
    snippet: async () => snippetOf(await read()),
    run: async (job) => run(await read(), job),
  }).element;
}

export const contractTool: Tool = {
  id: "contract",
  title: "Contract",
  summary: "Find the salt, or the deploying key, that gives a contract the address you choose.",
  create,
};
