import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { selectField } from "../../ui/fields.js";
import { invalid, parseList, parseRows } from "../../ui/parse.js";
import { copyable } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
import { workbench } from "../../ui/workbench.js";
import { listField, notation } from "./lists.js";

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
function parsePairs(text: string) {
  const rows = parseRows(text, "pairs");
  const isFlat = rows.length === 1 || rows.every((row) => row.length === 1);
  if (!isFlat) return rows;
  const elements = rows.flat();
  if (elements.length % 2 === 1) throw invalid("pairs", "The last element has no partner. Give two for each pair.");
  return Array.from({ length: elements.length / 2 }, (_, pair) => elements.slice(2 * pair, 2 * pair + 2));
}

/** The method of `engine.stark`, its argument and its options. */
function callFor(kind: Kind, text: string) {
  switch (kind) {
    case "poseidon":
    case "pedersen":
      return { method: kind, input: parsePairs(text) };
    case "poseidonSingle":
      return { method: kind, input: parseList(text, "values") };
    case "poseidonMany":
      return { method: kind, input: parseRows(text, "messages") };
    default: {
      const settings = { hash: kind === "poseidonRoot" ? "poseidon" : "pedersen" };
      return { method: "merkleRoot" as const, input: parseList(text, "leaves"), settings };
    }
  }
}

export const hashes: Tool = {
  id: "hashes",
  title: "Starknet hashes",
  summary: "Poseidon and Pedersen as Starknet computes them, in batches or as Merkle roots.",
  create() {
    const hint = "Poseidon of a pair is not Poseidon of a line with two elements.";
    const kind = selectField({ label: "Hash", choices: KINDS, hint });
    const input = listField("Input", "pairs values messages leaves");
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
      snippet() {
        const call = callFor(kind.value, input.value);
        const args = [call.input, call.settings].filter(Boolean).map(literal);
        return `const result = await engine.stark.${call.method}(${args.join(", ")});`;
      },
      async run({ signal }) {
        const call = callFor(kind.value, input.value);
        const method = engine.stark[call.method] as (...args: unknown[]) => Promise<bigint | bigint[]>;
        const result = await method(call.input, { ...call.settings, signal });
        return Array.isArray(result) ? output.show("Hashes", result) : copyable("Root", output.write(result));
      },
    }).element;
  },
};
