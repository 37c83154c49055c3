import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { row } from "../../ui/dom.js";
import { segmentedField, textField } from "../../ui/fields.js";
import { parseInteger, parseOptional } from "../../ui/parse.js";
import { literal } from "../../ui/snippet.js";
import { workbench } from "../../ui/workbench.js";
import { elementsField, notation } from "./lists.js";

export const ntt: Tool = {
  id: "ntt",
  title: "NTT",
  summary: "Go between a Stark252 polynomial's coefficients and its values at the powers of a root of unity.",
  create() {
    const direction = segmentedField({ label: "Direction", choices: { forward: "Forward", inverse: "Inverse" } });
    const values = elementsField("Elements", "values");
    const offset = textField({ label: "Coset offset", argument: "offset", placeholder: "1" });
    const size = textField({ label: "Pad to", argument: "size", hint: "A power of two. It adds zeros." });
    const output = notation("hex");
    const isInverse = () => direction.value === "inverse";
    const settings = () => ({
      inverse: isInverse() || undefined,
      offset: offset.value.trim() ? parseInteger(offset.value, "offset") : undefined,
      size: isInverse() ? undefined : parseOptional(size.value, "size"),
    });
    const example = (label: string, ...texts: [string, string, string]) => ({
      label,
      fill() {
        direction.value = "forward";
        [values.value, offset.value, size.value] = texts;
      },
    });
    return workbench({
      examples: [example("Four points", "1, 2, 3, 4", "", ""), example("Extend to a coset", "1, 2, 3", "3", "1024")],
      inputs: [direction.element, values.element, row(offset.element, size.element), output.element],
      action: "Transform",
      empty: "The transform appears here, in natural order.",
      onInput() {
        size.element.hidden = isInverse();
      },
      preview: values.preview,
      snippet: async () =>
        `const result = await engine.stark.ntt(${literal(await values.read())}, ${literal(settings())});`,
      async run({ signal }) {
        const result = await engine.stark.ntt(await values.read(), { ...settings(), signal });
        return output.show(isInverse() ? "Coefficients" : "Values", result);
      },
    }).element;
  },
};

export const polynomials: Tool = {
  id: "polynomials",
  title: "Polynomials",
  summary: "Multiply two polynomials over Stark252. Coefficients go from the constant term up.",
  create() {
    const [a, b, output] = [
      elementsField("First factor", "a"),
      elementsField("Second factor", "b"),
      notation("decimal"),
    ];
    const read = () => Promise.all([a.read(), b.read()]);
    const fill = () => {
      [a.value, b.value] = ["1, 2, 1", "1, 3, 3, 1"];
    };
    return workbench({
      examples: [{ label: "(1 + x)² (1 + x)³", fill }],
      inputs: [a.element, b.element, output.element],
      action: "Multiply",
      empty: "The product's coefficients appear here.",
      preview: () => Promise.all([a.preview(), b.preview()]),
      snippet: async () =>
        `const product = await engine.stark.multiplyPolynomials(${(await read()).map(literal).join(", ")});`,
      run: async ({ signal }) =>
        output.show("Product", await engine.stark.multiplyPolynomials(...(await read()), { signal })),
    }).element;
  },
};
