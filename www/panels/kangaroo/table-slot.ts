// The table of tame points that the solver uses where it fits, if there is one. It lasts until the page is closed.
import { engine } from "../../engine/client.js";
import { button, buttons, fill, h } from "../../ui/dom.js";
import { setError } from "../../ui/fields.js";
import { loadButton } from "../../ui/files.js";
import { formatCount, messageOf } from "../../ui/format.js";

let table: { bytes: Uint8Array; bits: number } | undefined;

const load = loadButton("Load table", { class: "button small", "aria-errormessage": "table-error" }, async ([file]) => {
  try {
    await useTable(new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    setError(
      loader,
      messageOf(error).replace(/^work/, () => file.name),
    );
  }
});
const loader = h(
  "div",
  { class: "field" },
  buttons(load),
  h("p", { class: "field-error", id: "table-error" }),
  h("p", { class: "hint" }, "One from the Tables tab makes every search of its width much shorter."),
);

function removeTable() {
  element.closest("form")?.querySelector<HTMLElement>(".primary")?.focus({ preventScroll: true });
  show(undefined);
}

const description = h("span");
const remove = button("Remove table", removeTable, { class: "button small" });
const element = h("div", { class: "notice info with-action", hidden: true }, description, remove);

function show(chosen: typeof table) {
  table = chosen;
  element.hidden = !table;
  element.dispatchEvent(new Event("input", { bubbles: true }));
}

export async function useTable(bytes: Uint8Array) {
  const { kind, points, tableBits: bits = 0 } = await engine.kangaroo.inspect(bytes);
  if (kind !== "table") throw new Error("This is the work of a search, not a table. Add it under Import and merge.");
  fill(description, `A table is loaded: ${formatCount(points)} points, for ranges up to 2^${bits} wide.`);
  show({ bytes, bits });
}

/** `element` shows the table, and `loader` takes one from a file. */
export const tableSlot = { element, loader, read: () => table };
