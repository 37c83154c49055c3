// The three ways to say a range.
import { h, row } from "../../ui/dom.js";
import { segmentedField, textField } from "../../ui/fields.js";
import { invalid, parseOptional } from "../../ui/parse.js";

export function rangeFields() {
  const mode = segmentedField({
    label: "Range",
    choices: { bounds: "Start and end", bits: "Bits", template: "Template" },
  });
  const start = textField({ label: "Start", argument: "start", placeholder: "hex" });
  const end = textField({ label: "End", argument: "end", placeholder: "hex, inclusive" });
  const stride = textField({ label: "Stride", argument: "stride", placeholder: "1" });
  const bits = textField({
    label: "Bits of the key",
    argument: "bits",
    placeholder: "40",
    hint: "n bits means 2^(n−1) to 2^n − 1, as in the puzzles.",
  });
  const template = textField({
    label: "Key with gaps",
    argument: "template",
    placeholder: "3f??????a1",
    hint: "The key in hex, with one run of ? for the unknown digits.",
  });
  const bounds = row(start.element, end.element, stride.element);
  bounds.classList.add("bounds");

  return {
    element: h("div", { class: "stack" }, mode.element, bounds, bits.element, template.element),

    /** Shows the fields of the chosen way. */
    update() {
      bounds.hidden = mode.value !== "bounds";
      bits.element.hidden = mode.value !== "bits";
      template.element.hidden = mode.value !== "template";
    },

    read() {
      if (mode.value === "template") return { template: template.value.trim() };
      if (mode.value === "bounds") {
        return { start: start.value.trim(), end: end.value.trim(), stride: stride.value.trim() || undefined };
      }
      const count = parseOptional(bits.value, "bits");
      if (count === undefined) throw invalid("bits", "Enter the key's length in bits.");
      return { bits: count };
    },

    setBounds(range: { start: bigint; end: bigint; stride?: bigint }) {
      mode.value = "bounds";
      start.value = range.start.toString(16);
      end.value = range.end.toString(16);
      stride.value = range.stride && range.stride > 1n ? range.stride.toString(16) : "";
    },

    setTemplate(text: string) {
      mode.value = "template";
      template.value = text;
    },
  };
}
