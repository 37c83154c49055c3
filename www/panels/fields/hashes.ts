import type { WorkerEngine } from "fieldhop/worker";
import { currentEngine, engine, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { js, lines, list, raw } from "../../ui/code.js";
import { checkField, selectField } from "../../ui/fields.js";
import { ELEMENTS, type ListReader, listField, rowsOf } from "../../ui/lists.js";
import { invalid } from "../../ui/parse.js";
import { workbench } from "../../ui/workbench.js";
import { LIST_TEXTS, notation } from "./lists.js";

const KINDS = {
  poseidon: "Poseidon of each pair",
  poseidonSingle: "Poseidon of each single element",
  poseidonMany: "Poseidon of each line, of any length",
  pedersen: "Pedersen of each pair",
  poseidonRoot: "Merkle root, with Poseidon of pairs",
  pedersenRoot: "Merkle root, with Pedersen",
};

type Kind = keyof typeof KINDS;

/** Rows of two, or one flat list in which neighbours pair up. Ragged rows would pair the wrong elements. */
const PAIRS: ListReader<bigint[]> = {
  noun: "pair",
  async parse(text, options) {
    const rows = await engine.lists.rows(text, options);
    const isFlat = rows.values.length === 1 || rows.values.every((row) => row.length === 1);
    if (!isFlat) return rows;
    const elements = rows.values.flat();
    if (elements.length % 2 === 1) throw invalid("pairs", "The last element has no partner. Give two for each pair.");
    const values = Array.from({ length: elements.length / 2 }, (_, pair) => elements.slice(2 * pair, 2 * pair + 2));
    return { ...rows, values, lines: values.map((_, pair) => rows.lines[2 * pair] ?? rows.lines[0] ?? 1) };
  },
};

/** How each kind reads its input, and the method of `engine.stark` and the options that it takes. */
const CALLS: Record<
  Kind,
  { reader: ListReader<bigint | bigint[]>; method: keyof typeof engine.stark; settings?: object }
> = {
  poseidon: { reader: PAIRS, method: "poseidon" },
  poseidonSingle: { reader: ELEMENTS, method: "poseidonSingle" },
  poseidonMany: { reader: rowsOf("message"), method: "poseidonMany" },
  pedersen: { reader: PAIRS, method: "pedersen" },
  poseidonRoot: { reader: ELEMENTS, method: "merkleRoot", settings: { hash: "poseidon" } },
  pedersenRoot: { reader: ELEMENTS, method: "merkleRoot", settings: { hash: "pedersen" } },
};

export const hashes: Tool = {
  id: "hashes",
  title: "Starknet hashes",
  summary: "Poseidon and Pedersen as Starknet computes them, in batches or as Merkle roots.",
  create() {
    const hint = "Poseidon of a pair is not Poseidon of a line with two elements.";
    const kind = selectField({ label: "Hash", choices: KINDS, hint });
    const input = listField(
      { ...LIST_TEXTS, label: "Input", argument: "pairs values messages leaves" },
      () => CALLS[kind.value].reader,
    );
    const sorted = checkField({
      label: "Sort each pair",
      hint: "The smaller child is hashed first, as in starknet.js.",
    });
    const output = notation("hex");
    const isTree = () => CALLS[kind.value].method === "merkleRoot";
    const settings = () =>
      isTree() ? { ...CALLS[kind.value].settings, sorted: sorted.value || undefined } : undefined;

    async function hash({ stark }: WorkerEngine, watch: Watch) {
      const method = stark[CALLS[kind.value].method] as (...args: unknown[]) => Promise<bigint | bigint[]>;
      return method(await input.read(), { ...settings(), ...watch });
    }

    const example = (label: string, chosen: Kind, text: string) => ({
      label,
      fill() {
        [kind.value, input.value, sorted.value] = [chosen, text, false];
      },
    });
    return workbench({
      examples: [
        example("Poseidon pairs", "poseidon", "1, 2\n3, 4"),
        example("Messages", "poseidonMany", "1, 2\n1, 2, 3, 4, 5"),
        example("Pedersen tree", "pedersenRoot", "1, 2, 3, 4, 5, 6, 7, 8"),
      ],
      inputs: [kind.element, input.element, sorted.element, output.element],
      action: "Hash",
      empty: "The hashes appear here.",
      preview: input.preview,
      onInput() {
        sorted.element.hidden = !isTree();
      },
      rehearse: hash,
      snippet: async () =>
        lines(
          js`const result = await engine.stark.${raw(CALLS[kind.value].method)}(${list(await input.read(), settings())});`,
          (isTree() ? output.printOne : output.print)("result"),
        ),
      async run({ watch }) {
        const result = await hash(await currentEngine(), watch);
        return Array.isArray(result) ? output.show("Hashes", result) : output.showOne("Root", result);
      },
    }).element;
  },
};
