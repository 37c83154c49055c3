import type { WorkerEngine } from "fieldhop/worker";
import { currentEngine, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { js, lines, raw } from "../../ui/code.js";
import { segmentedField } from "../../ui/fields.js";
import { plural } from "../../ui/format.js";
import { listField } from "../../ui/lists.js";
import { invalid } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { workbench } from "../../ui/workbench.js";
import { digestListing, MESSAGES, showDigest } from "./digests.js";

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
      const rows = (await messages.parse()).values;
      if (rows.length === 0) throw invalid("messages", "Enter a message, or [] for the empty one.");
      return rows;
    };
    const hash = async ({ tip5 }: WorkerEngine, watch: Watch) => tip5[kind.value](await read(), watch);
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
      rehearse: hash,
      snippet: async () =>
        lines(
          js`const digests = await engine.tip5.${raw(kind.value)}(${await read()});`,
          'for (const digest of digests) console.log(digest.join(", "));',
        ),
      async run({ watch }) {
        const [rows, digests] = [await read(), await hash(await currentEngine(), watch)];
        const only = digests.length === 1 && digests[0];
        return [
          only ? await showDigest("Digest", only) : digestListing("Digests", digests, "tip5-digests.txt"),
          facts({ Read: `${plural(rows.flat().length, "element")} in ${plural(rows.length, "message")}` }),
        ];
      },
    }).element;
  },
};
