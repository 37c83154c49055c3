import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { selectField } from "../../ui/fields.js";
import { ELEMENTS, type ListReader, listField, rowsOf } from "../../ui/lists.js";
import { invalid } from "../../ui/parse.js";
import { copyable } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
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
    const output = notation("hex");
    const example = (label: string, chosen: Kind, text: string) => ({
      label,
      fill() {
        [kind.value, input.value] = [chosen, text];
      },
    });
    return workbench({
      examples: [
        example("Poseidon pairs", "poseidon", "1, 2\n3, 4"),
        example("Messages", "poseidonMany", "1, 2\n1, 2, 3, 4, 5"),
        example("Pedersen tree", "pedersenRoot", "1, 2, 3, 4, 5, 6, 7, 8"),
      ],
      inputs: [kind.element, input.element, output.element],
      action: "Hash",
      empty: "The hashes appear here.",
      preview: input.preview,
      async snippet() {
        const call = CALLS[kind.value];
        const args = [await input.read(), call.settings].filter(Boolean).map(literal);
        return `const result = await engine.stark.${call.method}(${args.join(", ")});`;
      },
      async run({ signal }) {
        const call = CALLS[kind.value];
        const method = engine.stark[call.method] as (...args: unknown[]) => Promise<bigint | bigint[]>;
        const result = await method(await input.read(), { ...call.settings, signal });
        return Array.isArray(result) ? output.show("Hashes", result) : copyable("Root", output.write(result));
      },
    }).element;
  },
};
