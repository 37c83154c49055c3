import type { WorkerEngine } from "fieldhop/worker";
import { currentEngine, type Watch } from "../../engine/client.js";
import { rateOf, secondsOf } from "../../engine/rates.js";
import type { Tool } from "../../shell/panel.js";
import { js, lines, list } from "../../ui/code.js";
import { type Child, h, row } from "../../ui/dom.js";
import { segmentedField, textField } from "../../ui/fields.js";
import { formatDuration, plural } from "../../ui/format.js";
import { invalid, parseOptional, parseOptionalInteger } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { workbench } from "../../ui/workbench.js";
import { type FieldChoice, fieldChoice, type NamedField } from "./field-choice.js";
import { elementsField, notation } from "./lists.js";

/** The results come to the page as one array of bigints. */
const MOST_POINTS = 2 ** 24;
/** A transform of this many points gets a forecast, and is too much to rehearse. */
const LARGE = 2 ** 16;
/** Smaller transforms are timed, until one takes this long. */
const TIMED_SECONDS = 0.1;

/** Of a transform as the page makes it. Its time goes on products, and on making a bigint of each point. */
function costOf(points: number) {
  return points * (Math.log2(points) + 16);
}

async function forecast(field: FieldChoice, points: number, show: (content: Child) => void) {
  if (points < LARGE) return;
  const f = await field.open(await currentEngine());
  const measure = async (signal: AbortSignal) => {
    const time = (size: number) => secondsOf(() => f.ntt([1n, 2n], { size, signal }));
    // The first call compiles.
    await time(2 ** 10);
    for (let size = 2 ** 12; ; size *= 4) {
      const seconds = await time(size);
      if (seconds >= TIMED_SECONDS || 4 * size > points) return costOf(size) / seconds;
    }
  };
  const Work = plural(points, "point");
  show(facts({ "Expected time": "measuring…", Work }));
  const rate = await rateOf(`ntt ${f.name} ${points}`, measure);
  show(facts({ "Expected time": !!rate && h("strong", {}, formatDuration(costOf(points) / rate)), Work }));
}

export const ntt: Tool = {
  id: "ntt",
  title: "NTT",
  summary:
    "Go between a polynomial's coefficients and its values at the powers of a root of unity, in any prime field.",
  create() {
    const field = fieldChoice(true);
    const direction = segmentedField({ label: "Direction", choices: { forward: "Forward", inverse: "Inverse" } });
    const values = elementsField("Elements", "values");
    const offset = textField({ label: "Coset offset", argument: "offset", placeholder: "1" });
    const size = textField({ label: "Pad to", argument: "size n", hint: "A power of two. It adds zeros." });
    const output = notation("hex");
    const isInverse = () => direction.value === "inverse";

    async function read() {
      const elements = await values.read();
      const points = isInverse() ? undefined : parseOptional(size.value, "size", [elements.length, MOST_POINTS]);
      if (points && !Number.isInteger(Math.log2(points))) throw invalid("size", "Enter a power of two.");
      const settings = {
        inverse: isInverse() || undefined,
        offset: parseOptionalInteger(offset.value, "offset"),
        size: points,
      };
      return { elements, settings, points: points ?? elements.length };
    }

    async function transform(engine: WorkerEngine, watch: Watch) {
      const [f, { elements, settings }] = [await field.open(engine), await read()];
      return f.ntt(elements, { ...settings, ...watch });
    }

    const example = (label: string, prime: NamedField, ...texts: [string, string, string]) => ({
      label,
      fill() {
        field.set(prime);
        direction.value = "forward";
        [values.value, offset.value, size.value] = texts;
      },
    });
    return workbench({
      examples: [
        example("Four points", "stark252", "1, 2, 3, 4", "", ""),
        example("Extend to a coset", "stark252", "1, 2, 3", "3", "1024"),
        example("BabyBear", "babybear", "1, 2, 3", "31", "8"),
      ],
      inputs: [
        field.element,
        field.other,
        direction.element,
        values.element,
        row(offset.element, size.element),
        output.element,
      ],
      action: "Transform",
      empty: "The transform appears here, in natural order.",
      onInput() {
        size.element.hidden = isInverse();
      },
      preview: values.preview,
      async rehearse(engine, watch) {
        const [f, { elements, settings }] = [await field.open(engine), await read()];
        if (!settings.size || settings.size < LARGE) return transform(engine, watch);
        return Promise.all([
          f.rootOfUnity(settings.size),
          f.neg(elements, watch),
          f.ntt([1n], { offset: settings.offset }),
        ]);
      },
      forecast: async (show) => forecast(field, (await read()).points, show),
      async snippet() {
        const { elements, settings } = await read();
        const options = Object.values(settings).some((value) => value !== undefined) ? settings : undefined;
        return lines(field.code(), js`const result = await f.ntt(${list(elements, options)});`, output.print("result"));
      },
      run: async ({ watch }) =>
        output.show(isInverse() ? "Coefficients" : "Values", await transform(await currentEngine(), watch)),
    }).element;
  },
};

export const polynomials: Tool = {
  id: "polynomials",
  title: "Polynomials",
  summary: "Multiply two polynomials over a prime field. Coefficients go from the constant term up.",
  create() {
    const [field, output] = [fieldChoice(), notation("decimal")];
    const [a, b] = [elementsField("First factor", "a"), elementsField("Second factor", "b")];
    const read = () => Promise.all([a.read(), b.read()]);
    const multiply = async (engine: WorkerEngine, watch: Watch) =>
      (await field.open(engine)).multiplyPolynomials(...(await read()), watch);
    const fill = () => {
      field.set("stark252");
      [a.value, b.value] = ["1, 2, 1", "1, 3, 3, 1"];
    };
    return workbench({
      examples: [{ label: "(1 + x)² (1 + x)³", fill }],
      inputs: [field.element, field.other, a.element, b.element, output.element],
      action: "Multiply",
      empty: "The product's coefficients appear here.",
      preview: () => Promise.all([a.preview(), b.preview()]),
      rehearse: multiply,
      snippet: async () =>
        lines(
          field.code(),
          js`const product = await f.multiplyPolynomials(${list(...(await read()))});`,
          output.print("product"),
        ),
      run: async ({ watch }) => output.show("Product", await multiply(await currentEngine(), watch)),
    }).element;
  },
};
