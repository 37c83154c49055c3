// The table of tame points that the solver uses, if there is one. It lasts until the page is closed.
import { engine } from "../../engine/client.js";
import { button, buttons, fill, h } from "../../ui/dom.js";
import { setError } from "../../ui/fields.js";
import { loadButton } from "../../ui/files.js";
import { formatCount, formatPower } from "../../ui/format.js";
import { messageOf } from "../../ui/workbench.js";
import { candidates } from "./job.js";

let table: Uint8Array | undefined;
const description = h("p", { class: "hint" });
const load = loadButton("Load table", { class: "button small", "aria-errormessage": "table-error" }, async ([file]) => {
  try {
    await useTable(new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    setError(load, `${file.name}: ${messageOf(error)}`);
  }
});
const remove = button("Remove table", () => show(undefined), { class: "button small" });
const element = h(
  "div",
  { class: "field", "data-argument": "table" },
  h("div", { class: "field-head" }, "Table"),
  description,
  buttons(load, remove),
  h("p", { class: "field-error", id: "table-error" }),
);

function show(bytes: Uint8Array | undefined, text = "None. One from the Tables tab makes every search much shorter.") {
  table = bytes;
  remove.hidden = !table;
  fill(description, text);
  element.dispatchEvent(new Event("input", { bubbles: true }));
}

export async function useTable(bytes: Uint8Array) {
  const about = await engine.kangaroo.inspect(bytes);
  if (about.kind !== "table") throw new Error("This is the work of a search, not a table. Import it under Merge work.");
  show(bytes, `${formatCount(about.points)} points, for ranges up to ${formatPower(candidates(about))} wide.`);
}

show(undefined);

export const tableSlot = { element, read: () => table };
