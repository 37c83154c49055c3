// What the tools of the fields panel share: lists in, and lists out.
import { segmentedField, textField } from "../../ui/fields.js";
import { plural } from "../../ui/format.js";
import { facts, listing } from "../../ui/results.js";

const LIST_HINT = "Decimal, or hex after 0x. Commas, spaces, newlines, brackets and quotes all separate.";

export function listField(label: string, argument: string, hint = LIST_HINT) {
  return textField({ label, argument, hint, rows: 4, loadable: true, placeholder: "1, 2, 0xff" });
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
