// What the tools of the fields panel share: lists in, and lists out.
import { type Child, fill, h } from "../../ui/dom.js";
import { segmentedField } from "../../ui/fields.js";
import { plural } from "../../ui/format.js";
import { ELEMENTS, listField } from "../../ui/lists.js";
import { copyable, facts, listing } from "../../ui/results.js";

export const LIST_TEXTS = {
  hint: "Decimal, or hex after 0x. Paste a list, or load a text or CSV file.",
  placeholder: "1, 2, 0xff",
};

export function elementsField(label: string, argument: string, hint = LIST_TEXTS.hint) {
  return listField({ ...LIST_TEXTS, label, argument, hint }, () => ELEMENTS);
}

/** The choice between decimal and hex. The result that is shown follows it at once. */
export function notation(value: "decimal" | "hex") {
  const choices = { decimal: "Decimal", hex: "Hex" };
  const choice = segmentedField({ label: "Show results in", choices, value, affectsResult: false });
  const write = (element: bigint) => (choice.value === "hex" ? `0x${element.toString(16)}` : String(element));
  let redraw = () => {};
  choice.element.addEventListener("input", () => redraw());

  function following(view: () => Child) {
    const place = h("div", { class: "stack" });
    redraw = () => fill(place, view());
    redraw();
    return place;
  }

  const source = (name: string) => (choice.value === "hex" ? `"0x" + ${name}.toString(16)` : `String(${name})`);

  return {
    element: choice.element,
    show: (label: string, elements: bigint[]) =>
      following(() => [
        listing(label, elements, `${label.toLowerCase()}.txt`, write),
        facts({ Length: plural(elements.length, "element") }),
      ]),
    showOne: (label: string, element: bigint) => following(() => copyable(label, write(element))),
    /** The source that prints a list of this name, or one element. */
    print: (name: string) => `console.log(${name}.map((x) => ${source("x")}).join("\\n"));`,
    printOne: (name: string) => `console.log(${source(name)});`,
  };
}
