// Makes a table of tame points, saved as it goes.
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { buttons, h, notice, row } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { downloadButton } from "../../ui/files.js";
import { formatBytes, formatCount } from "../../ui/format.js";
import { invalid, parseOptional } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { autosave, protectLongWork } from "./autosave.js";
import { bitsOf, savedList, tableFileName } from "./saved-list.js";
import { memoryField } from "./settings.js";
import { exclusively, loadWork, type SavedSearch, searchFor } from "./store.js";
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

  const saver = autosave();
  const saved = savedList("tables", (table) => {
    bits.value = String(bitsOf(table));
    memory.field.value = table.order?.memory ?? "";
    operations.value = table.order?.operations ?? "";
    return bench.start();
  });

  async function make(state: SavedSearch, options: ReturnType<typeof read>, { signal, onProgress }: Job) {
    const resume = await loadWork(state.id);
    return saver.during(state, async (onSave) => {
      const table = await engine.kangaroo.makeTable({
        ...options,
        signal,
        resume,
        onSave,
        onProgress({ operations, rate, seconds, expectedOperations }) {
          state.operations = operations;
          onProgress({ operations, rate, seconds, total: expectedOperations });
          protectLongWork(seconds);
        },
      });
      const about = await engine.kangaroo.inspect(table);
      state.operations = about.operations;
      return { table, about };
    });
  }

  async function run(job: Job) {
    const options = read();
    // The engine says what is wrong with any other width.
    const end =
      Number.isInteger(options.bits) && options.bits > 0 && options.bits <= 256 ? 2n ** BigInt(options.bits) - 1n : 0n;
    const found = await searchFor({ start: 0n, end, stride: 1n, publicKeys: [], labels: [] });
    const state = { ...found, order: { memory: memory.field.value, operations: operations.value } };
    const { table, about } = await exclusively(state.id, () => {
      saved.setRunning(state.id);
      return make(state, options, job).finally(() => saved.setRunning(undefined));
    });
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
      buttons(downloadButton("Download table", tableFileName(options.bits), () => table)),
    ];
  }

  const bench = workbench({
    examples: [example(32, "1,000,000"), example(48, "")],
    inputs: [row(bits.element, memory.element), operations.element],
    action: "Make table",
    empty: "The table appears here, ready to use and to download.",
    meter: { unit: "steps" },
    extra: saver.element,
    snippet: () =>
      `const table = await engine.kangaroo.makeTable(${literal(read())});\n` +
      "// Later, and as often as you like: engine.kangaroo.solve({ publicKey, start, end, table })",
    run,
  });

  return [saved.above, bench.element, saved.below];
}

export const tablesTool: Tool = {
  id: "tables",
  title: "Tables",
  summary: "Walk the tame herd once for a width, and solve every later key of that width in a fraction of the steps.",
  create,
};
