// The settings that a search would otherwise choose for itself.
import { folded, row } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { invalid, parseOptional } from "../../ui/parse.js";

export function memoryField(label: string, placeholder: string) {
  const field = textField({ label: `${label} (MB)`, argument: "memory", placeholder });
  const read = () => {
    const megabytes = parseOptional(field.value, "memory");
    return megabytes === undefined ? undefined : megabytes * 1e6;
  };
  return { element: field.element, field, read };
}

function parseConfidence(text: string) {
  if (text.trim() === "") return undefined;
  const percent = Number(text.replace(/%\s*$/, ""));
  if (!(percent >= 50 && percent < 100)) throw invalid("confidence", "Enter a percentage of at least 50, below 100.");
  return Number((percent / 100).toPrecision(15));
}

export function settingsFields(...more: Node[]) {
  const automatic = (label: string, argument: string) => {
    const field = textField({ label, argument, placeholder: "automatic" });
    return { element: field.element, read: () => parseOptional(field.value, argument) };
  };
  const memory = memoryField("Memory", "automatic");
  const herd = automatic("Kangaroos", "herd");
  const distinguishedBits = automatic("Distinguished bits", "distinguishedBits");
  const batchSteps = automatic("Steps a batch", "batchSteps");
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
