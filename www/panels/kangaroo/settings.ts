// The settings that a search would otherwise choose for itself.
import { folded, row } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { invalid, type Limits, parseOptional } from "../../ui/parse.js";

/** The limits are in megabytes. */
export function memoryField(label: string, placeholder: string, limits: Limits) {
  const field = textField({ label: `${label} (MB)`, argument: "memory", placeholder });
  const read = () => {
    const megabytes = parseOptional(field.value, "memory", limits);
    return megabytes === undefined ? undefined : megabytes * 1e6;
  };
  return { element: field.element, field, read };
}

const MOST_PERCENT = 99.9999999999;

function parseConfidence(text: string) {
  if (text.trim() === "") return undefined;
  const percent = Number(text.replace(/%\s*$/, ""));
  if (!(percent >= 50 && percent <= MOST_PERCENT)) {
    throw invalid("confidence", `Enter a percentage from 50 to ${MOST_PERCENT}.`);
  }
  return Number((percent / 100).toPrecision(15));
}

export function settingsFields(...more: Node[]) {
  const automatic = (label: string, argument: string, limits: Limits) => {
    const field = textField({ label, argument, placeholder: "automatic" });
    return { element: field.element, read: () => parseOptional(field.value, argument, limits) };
  };
  const memory = memoryField("Memory", "automatic", [2, 2147]);
  const herd = automatic("Kangaroos", "herd", [1, 2 ** 24]);
  const distinguishedBits = automatic("Distinguished bits", "distinguishedBits", [0, 60]);
  const batchSteps = automatic("Steps a batch", "batchSteps", [1, 65_536]);
  const confidence = textField({
    label: "Give up at a confidence of (%)",
    argument: "confidence",
    placeholder: "99.9999",
    hint: "How sure the search must be that the key is not in the range.",
  });

  return {
    element: folded(
      "Advanced",
      row(memory.element, herd.element),
      row(distinguishedBits.element, batchSteps.element),
      confidence.element,
      more,
    ),
    read: () => ({
      memory: memory.read(),
      herd: herd.read(),
      distinguishedBits: distinguishedBits.read(),
      batchSteps: batchSteps.read(),
      confidence: parseConfidence(confidence.value),
    }),
  };
}
