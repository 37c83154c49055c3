import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { segmentedField, textField } from "../../ui/fields.js";
import { formatExact } from "../../ui/format.js";
import { listField } from "../../ui/lists.js";
import { parseOptional } from "../../ui/parse.js";
import { facts, listing } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
import { workbench } from "../../ui/workbench.js";
import { DIGESTS, digestLines, MESSAGES, showDigest } from "./digests.js";

export const merkleTool: Tool = {
  id: "merkle",
  title: "Merkle tree",
  summary: "Build the root over a power of two of leaves, and the authentication path of one of them.",
  create() {
    const leaves = listField<bigint[] | string>(
      {
        label: "Leaves",
        argument: "leaves messages",
        hint: "One a line. A digest is five elements, or 80 hex digits.",
        rows: 6,
      },
      () => (kind.value === "digest" ? DIGESTS : MESSAGES),
    );
    const kind = segmentedField({
      label: "Each leaf is",
      choices: { digest: "A digest", message: "A message to hash" },
    });
    const index = textField({ label: "Path of leaf", argument: "index", hint: "Optional. The first leaf is 0." });
    const example = (label: string, lines: string[], form: typeof kind.value, leaf: string) => ({
      label,
      fill() {
        kind.value = form;
        index.value = leaf;
        leaves.value = lines.join("\n");
      },
    });
    const count = (length: number, from = 0) => Array.from({ length }, (_, at) => from + at);
    const digests = count(4).map((leaf) => count(5, 5 * leaf).join(", "));
    const messages = () => leaves.read() as Promise<bigint[][]>;

    return workbench({
      examples: [
        example("Four digests", digests, "digest", "2"),
        example("1,024 messages", count(1024).map(String), "message", ""),
      ],
      inputs: [leaves.element, kind.element, index.element],
      action: "Build",
      empty: "The root appears here.",
      preview: leaves.preview,
      async snippet() {
        const at = parseOptional(index.value, "index");
        const given =
          kind.value === "digest"
            ? literal(await leaves.read())
            : `await engine.tip5.hashVarlen(${literal(await messages())})`;
        const path = at === undefined ? "" : `\nconst path = engine.tip5.merklePath(tree, ${at});`;
        return `const leaves = ${given};\nconst tree = await engine.tip5.merkleTree(leaves);${path}`;
      },
      async run({ signal }) {
        const at = parseOptional(index.value, "index");
        const given =
          kind.value === "digest" ? await leaves.read() : await engine.tip5.hashVarlen(await messages(), { signal });
        const tree = await engine.tip5.merkleTree(given, { signal });
        const path = at !== undefined && (await engine.tip5.merklePath(tree, at));
        return [
          await showDigest("Root", tree.root),
          facts({ Leaves: formatExact(given.length), Height: String(tree.height) }),
          path && listing("Path, from the leaf up", digestLines(path), "tip5-path.txt"),
        ];
      },
    }).element;
  },
};
