import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { segmentedField } from "../../ui/fields.js";
import { plural } from "../../ui/format.js";
import { listField } from "../../ui/lists.js";
import { invalid } from "../../ui/parse.js";
import { facts, listing } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
import { workbench } from "../../ui/workbench.js";
import { digestLines, MESSAGES, showDigest } from "./digests.js";

export const hashTool: Tool = {
  id: "hash",
  title: "Hash",
  summary: "Hash lists of Goldilocks elements with Tip5, as Neptune and Triton VM do.",
  create() {
    const messages = listField(
      {
        label: "Messages",
        argument: "messages inputs",
        hint: "One message a line or in each pair of brackets, in decimal or after 0x. [] is the empty message.",
        rows: 6,
      },
      () => MESSAGES,
    );
    const kind = segmentedField({
      label: "Length",
      choices: { hashVarlen: "Any", hash10: "Exactly ten" },
      hint: "These are different hashes. Merkle trees use the one of exactly ten elements.",
    });
    const example = (label: string, text: string, call: typeof kind.value) => ({
      label,
      fill() {
        kind.value = call;
        messages.value = text;
      },
    });
    const read = async () => {
      const rows = await messages.read();
      if (rows.length === 0) throw invalid("messages", "Enter a message, or [] for the empty one.");
      return rows;
    };
    return workbench({
      examples: [
        example("One message", "0, 1, 2, 3", "hashVarlen"),
        example("Mixed lengths", "[]\n[0, 1]\n[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]", "hashVarlen"),
        example("Ten zeros", "0 0 0 0 0 0 0 0 0 0", "hash10"),
      ],
      inputs: [messages.element, kind.element],
      action: "Hash",
      empty: "The digests appear here.",
      preview: messages.preview,
      snippet: async () => `const digests = await engine.tip5.${kind.value}(${literal(await read())});`,
      async run({ signal }) {
        const rows = await read();
        const digests = await engine.tip5[kind.value](rows, { signal });
        const only = digests.length === 1 && digests[0];
        return [
          only ? await showDigest("Digest", only) : listing("Digests", digestLines(digests), "tip5-digests.txt"),
          facts({ Read: `${plural(rows.flat().length, "element")} in ${plural(rows.length, "message")}` }),
        ];
      },
    }).element;
  },
};
