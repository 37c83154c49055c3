// Makes a table of tame points.
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { buttons, h, notice, row } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { downloadButton } from "../../ui/files.js";
import { formatBytes, formatCount } from "../../ui/format.js";
import { invalid, parseOptional } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
import { workbench } from "../../ui/workbench.js";
import { memoryField } from "./settings.js";
import { useTable } from "./table-slot.js";

function create() {
  const bits = textField({ label: "Width in bits", argument: "bits", placeholder: "40" });
  const memory = memoryField("Largest size", "64");
  const operations = textField({
    label: "Steps to spend",
    argument: "operations",
    placeholder: "automatic",
    hint: "More steps now make every later search shorter. The table serves any range up to 2^bits wide, wherever it starts.",
  });

  function read() {
    const width = parseOptional(bits.value, "bits");
    if (width === undefined) throw invalid("bits", "Enter the width of the ranges that the table is for, in bits.");
    return { bits: width, memory: memory.read(), operations: parseOptional(operations.value, "operations") };
  }

  const example = (width: number, steps: string) => ({
    label: `${width} bits`,
    run: width <= 32,
    fill() {
      bits.value = String(width);
      operations.value = steps;
    },
  });

  return workbench({
    examples: [example(32, "1,000,000"), example(48, "")],
    inputs: [row(bits.element, memory.element), operations.element],
    action: "Make table",
    empty: "The table appears here, ready to use and to download.",
    meter: { unit: "steps" },
    snippet: () =>
      `const table = await engine.kangaroo.makeTable(${literal(read())});\n` +
      "// Later, and as often as you like: engine.kangaroo.solve({ publicKey, start, end, table })",
    async run({ signal, onProgress }) {
      const options = read();
      const table = await engine.kangaroo.makeTable({
        ...options,
        signal,
        onProgress: ({ operations, rate, seconds, expectedOperations }) =>
          onProgress({ operations, rate, seconds, total: expectedOperations }),
      });
      const about = await engine.kangaroo.inspect(table);
      await useTable(table);
      return [
        notice(
          "success",
          "The table is ready, and ",
          h("a", { href: "#kangaroo/solve" }, "Solve"),
          " uses it until you close the page. Download it to keep it.",
        ),
        facts({
          Ranges: `up to 2^${options.bits} wide`,
          Points: `${formatCount(about.points)}, from ${formatCount(about.operations)} steps`,
          Size: formatBytes(table.length),
        }),
        buttons(downloadButton("Download table", `kangaroo-${options.bits}-bits.table`, () => table)),
      ];
    },
  }).element;
}

export const tablesTool: Tool = {
  id: "tables",
  title: "Tables",
  summary: "Walk the tame herd once for a width, and solve every later key of that width in a fraction of the steps.",
  create,
};
