// A list for each name that an operation or an expression takes.
import { h } from "../../ui/dom.js";
import { invalid } from "../../ui/parse.js";
import { elementsField } from "./lists.js";

const MOST_NAMES = 32;

/** The names in an expression, in their order. The letters of a number, as in 0xff, are no name. */
export function namesIn(expression: string) {
  return [...new Set(expression.match(/\b[A-Za-z_]\w*/g))];
}

export function operandFields() {
  // A list whose name is not in use is only hidden, so that an edit of the expression loses nothing.
  const lists = new Map<string, ReturnType<typeof elementsField>>();
  const element = h("div", { class: "stack" });
  let names: string[] = [];

  function listOf(name: string) {
    const hint = name === "a" ? undefined : "As many elements as the other lists, or a single one for all.";
    const argument = ["a", "b"].includes(name) ? `${name} values.${name}` : `values.${name}`;
    const list = lists.get(name) ?? elementsField(name, argument, hint);
    if (!lists.has(name)) element.append(list.element);
    lists.set(name, list);
    return list;
  }

  function show(wanted: string[]) {
    names = wanted;
    for (const name of names.slice(0, MOST_NAMES)) listOf(name);
    for (const [name, list] of lists) list.element.hidden = !names.includes(name);
  }

  /** Beside a longer list, one of a single element stands for that element everywhere. */
  async function read() {
    if (names.length > MOST_NAMES) throw invalid("expression", `Use at most ${MOST_NAMES} names.`);
    const all = await Promise.all(names.map((name) => listOf(name).read()));
    const isLong = all.some((values) => values.length > 1);
    return all.map((values) => (isLong && values.length === 1 ? (values[0] as bigint) : values));
  }

  return {
    element,
    show,
    read,
    names: () => names,
    preview: () => Promise.all([...lists.values()].map((list) => list.preview())),
    set(texts: Record<string, string>) {
      for (const [name, text] of Object.entries(texts)) listOf(name).value = text;
    },
  };
}
