import type { WorkerEngine } from "fieldhop/worker";
import { currentEngine, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { js, lines, list, raw } from "../../ui/code.js";
import { row } from "../../ui/dom.js";
import { checkField, selectField, textField } from "../../ui/fields.js";
import { invalid, parseInteger } from "../../ui/parse.js";
import { workbench } from "../../ui/workbench.js";
import { type FieldChoice, fieldChoice } from "./field-choice.js";
import { notation } from "./lists.js";
import { namesIn, operandFields } from "./operands.js";

const OPERATIONS = {
  mul: "Multiply: a × b",
  add: "Add: a + b",
  sub: "Subtract: a − b",
  neg: "Negate: −a",
  square: "Square: a²",
  pow: "Power: aⁿ",
  inv: "Invert: 1/a",
  sqrt: "Square root: √a",
  map: "An expression",
};

type Operation = keyof typeof OPERATIONS;

function create() {
  const field = fieldChoice();
  const operation = selectField({ label: "Operation", choices: OPERATIONS });
  const expression = textField({
    label: "Expression",
    argument: "expression",
    value: "a*b + 3*c^2",
    hint: "Names, integers and + - * ^ ( ). Each name gets a list below.",
  });
  const operands = operandFields();
  const exponent = textField({ label: "Exponent", argument: "exponent", hint: "Decimal, or hex after 0x." });
  const orZero = checkField({ label: "Give 0 where there is no answer", argument: "orZero" });
  const output = notation("decimal");

  function showWhatApplies() {
    const isBinary = ["add", "sub", "mul"].includes(operation.value);
    expression.element.hidden = operation.value !== "map";
    exponent.element.hidden = operation.value !== "pow";
    orZero.element.hidden = !["inv", "sqrt"].includes(operation.value);
    operands.show(operation.value === "map" ? namesIn(expression.value) : isBinary ? ["a", "b"] : ["a"]);
  }

  /** The method's arguments before its options. */
  async function read() {
    const [names, values] = [operands.names(), await operands.read()];
    if (operation.value === "map") {
      if (names.length === 0)
        throw invalid("expression", "Enter an expression with at least one name, such as a^2 + 1.");
      return [expression.value, Object.fromEntries(names.map((name, at) => [name, values[at]]))];
    }
    const [a, b] = values;
    if (operation.value === "pow") return [a, parseInteger(exponent.value, "exponent")];
    // Only the second operand can be a single element.
    return b === undefined ? [a] : [Array.isArray(b) && !Array.isArray(a) ? b.map(() => a) : a, b];
  }

  const settings = () => (!orZero.element.hidden && orZero.value ? { orZero: true } : undefined);

  async function compute(engine: WorkerEngine, watch: Watch) {
    const call = (await field.open(engine))[operation.value] as (...args: unknown[]) => Promise<bigint[]>;
    return call(...(await read()), { ...settings(), ...watch });
  }

  /** `text` is the exponent or the expression. */
  const example = (
    label: string,
    prime: Parameters<FieldChoice["set"]>[0],
    chosen: Operation,
    lists: Record<string, string>,
    text?: string,
  ) => ({
    label,
    fill() {
      field.set(prime);
      operation.value = chosen;
      if (text) (chosen === "pow" ? exponent : expression).value = text;
      operands.set(lists);
    },
  });
  const large = `0x1${"0".repeat(40)}`;
  return workbench({
    examples: [
      example("Products", "stark252", "mul", { a: `2, 3, ${large}`, b: `5, 7, ${large}` }),
      example("Fermat's little theorem", "goldilocks", "pow", { a: "2, 3, 1000" }, "0xffffffff00000000"),
      example("Inverses", "csidh512", "inv", { a: "1, 2, 3" }),
      example("Square roots", "secp256k1", "sqrt", { a: "4, 8, 9" }),
      example("On BN254's curve?", "bn254-fq", "map", { x: "1, 2, 3", y: "2, 3, 4" }, "y^2 - (x^3 + 3)"),
      example("Modulo 2^127 − 1", { modulus: "2^127 - 1" }, "inv", { a: "2, 3" }),
    ],
    inputs: [
      row(field.element, operation.element),
      field.other,
      [expression, operands, exponent, orZero, output].map((input) => input.element),
    ],
    action: "Compute",
    empty: "One result for each element appears here.",
    onInput: showWhatApplies,
    preview: operands.preview,
    async rehearse(engine, watch) {
      // An expression is judged before its lists are filled.
      const ones = Object.fromEntries(operands.names().map((name) => [name, [1n]]));
      const f = await field.open(engine);
      if (operation.value === "map" && operands.names().length > 0) await f.map(expression.value, ones);
      await compute(engine, watch);
    },
    snippet: async () =>
      lines(
        field.code(),
        js`const results = await f.${raw(operation.value)}(${list(...(await read()), settings())});`,
        output.print("results"),
      ),
    run: async ({ watch }) => output.show("Results", await compute(await currentEngine(), watch)),
  }).element;
}

export const arithmetic: Tool = {
  id: "arithmetic",
  title: "Arithmetic",
  summary:
    "Add, multiply, invert, take powers and roots, or work out an expression, for whole lists in any prime field.",
  create,
};
