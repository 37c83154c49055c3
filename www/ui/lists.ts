// Fields for lists, which the library reads, and what it understood of them.
import type { ListOptions, ParsedList } from "fieldhop/worker";
import { engine } from "../engine/client.js";
import { type Child, h, notice } from "./dom.js";
import { checkField, type TextOptions, textField } from "./fields.js";
import { formatExact, plural, shorten } from "./format.js";
import { inField, invalid } from "./parse.js";

const FIRST_ROWS = 4;
const FIRST_ELEMENTS = 8;
const FIRST_NOTES = 5;

export interface ListReader<T> {
  /** What one value is called. */
  noun: string;
  parse(text: string, options: ListOptions): Promise<ParsedList<T>>;
  /** The values are counted, but not shown. */
  secret?: boolean;
}

export const ELEMENTS: ListReader<bigint> = { noun: "element", parse: engine.lists.numbers };

export function rowsOf(noun: string): ListReader<bigint[]> {
  return { noun, parse: engine.lists.rows };
}

function brief(value: unknown): string {
  if (!Array.isArray(value)) return shorten(String(value));
  const more = value.length > FIRST_ELEMENTS ? `, … ${formatExact(value.length)} in all` : "";
  return `[${value.slice(0, FIRST_ELEMENTS).map(brief).join(", ")}${more}]`;
}

/** What a reader made of a text: how much, the first of its `count` rows, and what it skipped or assumed. */
export function understood(summary: string, count: number, row: ((at: number) => string) | false, notes: string[]) {
  const rows = row ? Array.from({ length: Math.min(count, FIRST_ROWS) }, (_, at) => row(at)) : [];
  const more = notes.length > FIRST_NOTES ? [`And ${plural(notes.length - FIRST_NOTES, "more note")}.`] : [];
  return h(
    "div",
    { class: "understood" },
    h("p", {}, summary),
    rows.length > 0 && h("pre", {}, [...rows, ...(count > FIRST_ROWS ? ["…"] : [])].join("\n")),
    notes.length > 0 && notice("info", [...notes.slice(0, FIRST_NOTES), ...more].join(" ")),
  );
}

/** A text area for a list or a file of one. `reader` is asked each time, since it may depend on other fields. */
export function listField<T>(options: TextOptions & { argument: string }, reader: () => ListReader<T>) {
  const text = textField({ loadable: true, locate, ...options, rows: options.rows ?? 4 });
  const header = checkField({ label: "Skip a header row" });
  const element = h("div", { class: "stack" }, text.element, header.element);
  const [argument = ""] = options.argument.split(" ");
  let last: { inputs: unknown[]; list: Promise<ParsedList<T>> } | undefined;

  header.element.hidden = true;
  text.element.addEventListener("input", ({ target }) => {
    header.element.hidden = !/\S\s*\n\s*\S/.test(text.value);
    // A file or an example is another list, which must not lose its first row.
    if (header.value && (header.element.hidden || target === text.element)) header.value = false;
  });

  function parse() {
    const inputs = [text.value, header.value, reader()];
    if (!last || last.inputs.some((input, at) => input !== inputs[at])) {
      const list = reader().parse(text.value, { header: header.value || undefined });
      last = { inputs, list: list.catch((error: unknown) => Promise.reject(inField(argument, error))) };
    }
    return last.list;
  }

  /** The values, of which there must be some. */
  async function read() {
    const { values } = await parse();
    if (values.length === 0) throw invalid(argument, `Enter at least one ${reader().noun}.`);
    return values;
  }

  async function locate([index = 0, inner]: number[]) {
    const line = (await parse()).lines[index];
    const item = `${inner === undefined ? "" : `element ${inner + 1} of `}${reader().noun} ${formatExact(index + 1)}`;
    return line ? `Line ${line}: ${item.charAt(0).toUpperCase()}${item.slice(1)} in “${options.label}”` : undefined;
  }

  async function preview(): Promise<Child> {
    if (element.hidden || text.value.trim() === "") return undefined;
    const { noun, secret } = reader();
    const { values, lines, notes, mayHaveHeader } = await parse();
    if (values.length === 1 && String(values[0]) === text.value.trim()) return undefined;
    const doubt = mayHaveHeader ? ["The first row is read as data. If it is a header, choose to skip it."] : [];
    const row = (at: number) => `line ${lines[at]}: ${brief(values[at])}`;
    const summary = `${options.label}: read ${plural(values.length, noun)}`;
    return understood(summary, values.length, !secret && row, [...doubt, ...notes]);
  }

  return {
    element,
    header,
    get value() {
      return text.value;
    },
    set value(value: string) {
      text.value = value;
    },
    parse,
    read,
    preview,
  };
}
