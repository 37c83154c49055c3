// What the tools of the fields panel share: lists in, and lists out.
import { segmentedField } from "../../ui/fields.js";
import { plural } from "../../ui/format.js";
import { ELEMENTS, listField } from "../../ui/lists.js";
import { facts, listing } from "../../ui/results.js";

export const LIST_TEXTS = {
  hint: "Decimal, or hex after 0x. Paste a list, or load a text or CSV file.",
  placeholder: "1, 2, 0xff",
};

export function elementsField(label: string, argument: string, hint = LIST_TEXTS.hint) {
  return listField({ ...LIST_TEXTS, label, argument, hint }, () => ELEMENTS);
}

/** The choice between decimal and hex, and the results written that way. */
export function notation(value: "decimal" | "hex") {
  const choice = segmentedField({ label: "Show results in", choices: { decimal: "Decimal", hex: "Hex" }, value });
  const write = (element: bigint) => (choice.value === "hex" ? `0x${element.toString(16)}` : String(element));
  return {
    element: choice.element,
    write,
    show: (label: string, elements: bigint[]) => [
      listing(label, elements.map(write), `${label.toLowerCase()}.txt`),
      facts({ Length: plural(elements.length, "element") }),
    ],
  };
}
