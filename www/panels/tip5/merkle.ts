import type { WorkerEngine } from "fieldhop/worker";
import { currentEngine, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { js, lines } from "../../ui/code.js";
import { segmentedField, textField } from "../../ui/fields.js";
import { formatExact } from "../../ui/format.js";
import { listField } from "../../ui/lists.js";
import { parseOptional } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { workbench } from "../../ui/workbench.js";
import { DIGESTS, digestListing, MESSAGES, showDigest } from "./digests.js";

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
    const example = (label: string, rows: string[], form: typeof kind.value, leaf: string) => ({
      label,
      fill() {
        kind.value = form;
        index.value = leaf;
        leaves.value = rows.join("\n");
      },
    });
    const count = (length: number, from = 0) => Array.from({ length }, (_, at) => from + at);
    const digests = count(4).map((leaf) => count(5, 5 * leaf).join(", "));

    async function read() {
      const given = await leaves.read();
      return { given, at: parseOptional(index.value, "index", [0, given.length - 1]) };
    }

    async function build({ tip5 }: WorkerEngine, watch: Watch) {
      const { given, at } = await read();
      const hashed = kind.value === "digest" ? given : await tip5.hashVarlen(given as bigint[][], watch);
      const tree = await tip5.merkleTree(hashed, watch);
      return { tree, path: at !== undefined && (await tip5.merklePath(tree, at)) };
    }

    return workbench({
      examples: [
        example("Four digests", digests, "digest", "2"),
        example("1,024 messages", count(1024).map(String), "message", ""),
      ],
      inputs: [leaves.element, kind.element, index.element],
      action: "Build",
      empty: "The root appears here.",
      preview: leaves.preview,
      rehearse: build,
      async snippet() {
        const { given, at } = await read();
        return lines(
          kind.value === "digest"
            ? js`const leaves = ${given};`
            : js`const leaves = await engine.tip5.hashVarlen(${given});`,
          "const tree = await engine.tip5.merkleTree(leaves);",
          'console.log(tree.root.join(", "));',
          at !== undefined &&
            `for (const digest of engine.tip5.merklePath(tree, ${at})) console.log(digest.join(", "));`,
        );
      },
      async run({ watch }) {
        const { tree, path } = await build(await currentEngine(), watch);
        return [
          await showDigest("Root", tree.root),
          facts({ Leaves: formatExact(2 ** tree.height), Height: String(tree.height) }),
          path && digestListing("Path, from the leaf up", path, "tip5-path.txt"),
        ];
      },
    }).element;
  },
};
