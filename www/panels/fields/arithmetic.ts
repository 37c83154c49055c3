import type { FieldName } from "fieldhop/worker";
import { currentEngine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { row } from "../../ui/dom.js";
import { checkField, selectField, textField } from "../../ui/fields.js";
import { parseInteger } from "../../ui/parse.js";
import { literal } from "../../ui/snippet.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { elementsField, notation } from "./lists.js";

const FIELDS: Record<FieldName, string> = {
  stark252: "Stark252",
  csidh512: "CSIDH-512",
  goldilocks: "Goldilocks",
  secp256k1: "secp256k1",
};

const OPERATIONS = {
  mul: "Multiply: a × b",
  add: "Add: a + b",
  sub: "Subtract: a − b",
  neg: "Negate: −a",
  square: "Square: a²",
  pow: "Power: aⁿ",
  inv: "Invert: 1/a",
  sqrt: "Square root: √a",
};

type Operation = keyof typeof OPERATIONS;

function create() {
  const name = selectField({ label: "Field", choices: FIELDS });
  const operation = selectField({ label: "Operation", choices: OPERATIONS });
  const a = elementsField("a", "a");
  const b = elementsField("b", "b", "As many elements as a, or a single one for all.");
  const exponent = textField({ label: "Exponent", argument: "exponent", hint: "Decimal, or hex after 0x." });
  const orZero = checkField({ label: "Give 0 where there is no answer" });
  const output = notation("decimal");

  const isBinary = () => ["add", "sub", "mul"].includes(operation.value);
  const mayLack = () => ["inv", "sqrt"].includes(operation.value);
  async function read() {
    const first = await a.read();
    if (operation.value === "pow") return [first, parseInteger(exponent.value, "exponent")];
    if (!isBinary()) return [first];
    const second = await b.read();
    return [first, second.length === 1 && first.length > 1 ? second[0] : second];
  }
  const settings = () => (mayLack() && orZero.value ? { orZero: true } : undefined);

  async function run({ signal }: Job) {
    const field = await (await currentEngine()).field(name.value);
    const call = field[operation.value] as (...args: unknown[]) => Promise<bigint[]>;
    return output.show("Results", await call(...(await read()), { ...settings(), signal }));
  }

  const example = (label: string, field: FieldName, chosen: Operation, first: string, second = "") => ({
    label,
    fill() {
      [name.value, operation.value, a.value] = [field, chosen, first];
      (chosen === "pow" ? exponent : b).value = second;
    },
  });
  return workbench({
    examples: [
      example("Products", "stark252", "mul", `2, 3, 0x1${"0".repeat(40)}`, `5, 7, 0x1${"0".repeat(40)}`),
      example("Fermat's little theorem", "goldilocks", "pow", "2, 3, 1000", "0xffffffff00000000"),
      example("Inverses", "csidh512", "inv", "1, 2, 3"),
      example("Square roots", "secp256k1", "sqrt", "4, 8, 9"),
    ],
    inputs: [row(name.element, operation.element), [a, b, exponent, orZero, output].map((input) => input.element)],
    action: "Compute",
    empty: "One result for each element of a appears here.",
    onInput() {
      b.element.hidden = !isBinary();
      exponent.element.hidden = operation.value !== "pow";
      orZero.element.hidden = !mayLack();
    },
    preview: () => Promise.all([a.preview(), b.preview()]),
    async snippet() {
      const args = [...(await read()), settings()].filter((arg) => arg !== undefined).map(literal);
      return `const f = engine.field("${name.value}");\nconst results = await f.${operation.value}(${args.join(", ")});`;
    },
    run,
  }).element;
}

export const arithmetic: Tool = {
  id: "arithmetic",
  title: "Arithmetic",
  summary: "Add, multiply, invert and take powers and roots of whole lists, in any of four prime fields.",
  create,
};
