// The three ways to say a range.
import { engine } from "../../engine/client.js";
import { h, row } from "../../ui/dom.js";
import { checkField, segmentedField, textField } from "../../ui/fields.js";
import { plural } from "../../ui/format.js";
import { inField, invalid, parseCount } from "../../ui/parse.js";

/** `digitsOnly` says that the bounds were read as hex, though they could be decimal. */
export type GivenRange = { start: bigint; end: bigint; stride: bigint; digitsOnly: boolean } | { template: string };

/** Keys of 161 bits are 2^160 candidates, which is the most. */
const BITS = [1, 161] as const;

export function rangeFields() {
  const mode = segmentedField({
    label: "Range",
    choices: { bounds: "Start and end", bits: "Bits", template: "Template" },
  });
  const start = textField({ label: "Start", argument: "start", placeholder: "2^29, or start:end" });
  const end = textField({ label: "End", argument: "end", placeholder: "inclusive" });
  const stride = textField({ label: "Stride", argument: "stride", placeholder: "1" });
  const decimal = checkField({ label: "Bounds are decimal", hint: "Otherwise they are hex. 0x always means hex." });
  const bits = textField({
    label: "Bits of the key",
    argument: "bits",
    placeholder: "40",
    hint: "n bits means 2^(n−1) to 2^n − 1, as in the puzzles.",
  });
  const template = textField({
    label: "Key with gaps",
    argument: "template",
    placeholder: "3f??01??a1, or KwDiBf89Qg???…",
    hint: "The key in hex or as a WIF, with ? for each unknown character.",
    brief: (text) => plural(text.split("?").length - 1, "unknown character"),
  });
  const bounds = row(start.element, end.element, stride.element);
  bounds.classList.add("bounds");
  const fields = h("div", { class: "stack" }, mode.element, bounds, bits.element, template.element);

  /** Shows the fields of the chosen way. */
  function update() {
    bounds.hidden = mode.value !== "bounds";
    bits.element.hidden = mode.value !== "bits";
    template.element.hidden = mode.value !== "template";
    decimal.element.hidden = bounds.hidden && !fields.hidden && !decimal.value;
  }

  /** With no end, the start may hold both. */
  async function readEnds() {
    const [first, last, options] = [start.value.trim(), end.value.trim(), { decimal: decimal.value }];
    if (first === "" || last !== "") return { start: first, end: last };
    const alone = await engine.kangaroo.range({ start: first, end: first, ...options }).catch(() => undefined);
    if (alone) throw invalid("end", "Enter the end of the range.");
    const both = await engine.kangaroo
      .parseRange(first, options)
      .catch((error) => Promise.reject(inField("start", error)));
    return { start: both.start, end: both.end };
  }

  async function read(): Promise<GivenRange> {
    if (mode.value === "template") return { template: template.value.trim() };
    if (mode.value === "bits") {
      const count = parseCount(bits.value, "bits", BITS);
      return { ...(await engine.kangaroo.range({ bits: count })), digitsOnly: false };
    }
    const given = { ...(await readEnds()), stride: stride.value.trim() || undefined, decimal: decimal.value };
    const plain = `${start.value} ${end.value}`.replace(/2\s*(\^|\*\*)\s*\d+|0x\w+/gi, "");
    const digitsOnly = !decimal.value && /\d\d/.test(plain) && !/[a-f]/i.test(plain);
    return { ...(await engine.kangaroo.range(given)), digitsOnly };
  }

  return {
    elements: [fields, decimal.element],
    decimal,
    update,
    read,

    /** Hides the fields while a file brings its own range. */
    setNeeded(isNeeded: boolean) {
      fields.hidden = !isNeeded;
      update();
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
