// Makes a table of tame points, saved as it goes.

import type { TableOptions } from "fieldhop/worker";
import { engine, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { js, lines } from "../../ui/code.js";
import { buttons, h, notice, row } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { downloadButton } from "../../ui/files.js";
import { formatBytes, formatCount } from "../../ui/format.js";
import { parseCount, parseOptional } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { autosave, protectLongWork } from "./autosave.js";
import { expectedTime } from "./preview.js";
import { savedList } from "./saved-list.js";
import { memoryField } from "./settings.js";
import { exclusively, loadWork, type SavedSearch, searchFor } from "./store.js";
import { useTable } from "./table-slot.js";
import { bitsOf, tableFileName } from "./work-files.js";

const BITS = [25, 160] as const;
const LEAST_STEPS = 10_000;

/** More would mostly land on old trails, so the engine takes no more. */
function mostSteps(bits: number) {
  return 2 ** (bits - 3);
}

function searchOf(bits: number) {
  return searchFor({ start: 0n, end: 2n ** BigInt(bits) - 1n, stride: 1n, publicKeys: [], labels: [] });
}

async function preview({ bits, operations = 64 * 2 ** (bits / 2) }: TableOptions, watch: Watch) {
  const saved = (await searchOf(bits)).operations;
  // The rate is that of a search of about as many steps.
  const alike = Math.min(Math.max(Math.round(2 * Math.log2(operations)), BITS[0] + 1), BITS[1]);
  const plan = await engine.kangaroo.estimate({ bits: alike, ...watch });
  return facts({
    "Expected time": expectedTime(Math.max(0, operations - saved), plan),
    Work: `${formatCount(operations)} steps`,
    Saved: saved > 0 && `${formatCount(saved)} steps, from which it carries on`,
  });
}

function create() {
  const bits = textField({ label: "Width in bits", argument: "bits", placeholder: "40" });
  const memory = memoryField("Largest size", "64", [1, 1073]);
  const operations = textField({
    label: "Steps to spend",
    argument: "operations",
    placeholder: "automatic",
    hint: "More steps now make every later search shorter. The table serves any range up to 2^bits wide, wherever it starts.",
  });

  function read() {
    const width = parseCount(bits.value, "bits", BITS);
    const steps = parseOptional(operations.value, "operations", [LEAST_STEPS, Math.min(mostSteps(width), 1e30)]);
    return { bits: width, memory: memory.read(), operations: steps };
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
  const saved = savedList("tables", (table) => bench.start({ fill: () => fillFrom(table) }));

  function fillFrom(table: SavedSearch) {
    bits.value = String(bitsOf(table));
    memory.field.value = table.order?.memory ?? "";
    operations.value = table.order?.operations ?? "";
  }

  async function make(state: SavedSearch, options: ReturnType<typeof read>, { watch, onProgress, onEnd }: Job) {
    const resume = await loadWork(state.id);
    return saver.during(state, async (onSave) => {
      const table = await engine.kangaroo.makeTable({
        ...options,
        ...watch,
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
      onEnd({ operations: about.operations, total: about.operations });
      return { table, about };
    });
  }

  async function run(job: Job) {
    const options = read();
    const found = await searchOf(options.bits);
    job.savesItself();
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
        " uses it where it fits, until you close the page. Download it to keep it.",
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
    preview: async (watch) => preview(read(), watch),
    snippet: () =>
      lines(
        js`const table = await engine.kangaroo.makeTable(${read()}); // its trails are random`,
        "console.log(engine.kangaroo.inspect(table));",
        "// Later, and as often as you like: engine.kangaroo.solve({ publicKey, start, end, table })",
      ),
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
