// Writes JavaScript source, for "The same in JavaScript".
import { formatExact, toHex } from "./format.js";

const LINE = 72;

/** How source is shown on the page. What is copied is whole. */
export interface Abridgement {
  /** The items of a list that are written. A list that is cut does not parse, so it cannot give a wrong result. */
  items: number;
}

/** Source that is written only when it is needed, since its data may be long. */
export class Code {
  constructor(
    readonly write: (abridgement?: Abridgement) => string,
    /** About how many values it holds. */
    readonly size = 0,
  ) {}
}

function sizeOf(value: unknown): number {
  if (value instanceof Code) return value.size;
  if (typeof value !== "object" || value === null) return 1;
  return (Array.isArray(value) ? value : Object.values(value)).reduce((sum: number, item) => sum + sizeOf(item), 0);
}

/** Short items share their lines. */
function pack(items: string[]) {
  const packed: string[] = [];
  for (const item of items) {
    const last = packed.at(-1);
    if (last !== undefined && last.length + item.length < LINE) packed[packed.length - 1] = `${last}, ${item}`;
    else packed.push(item);
  }
  return packed;
}

function enclose(open: "[" | "{", items: string[], close: string) {
  const space = open === "{" && items.length > 0 ? " " : "";
  const line = `${open}${space}${items.join(", ")}${space}${close}`;
  if (line.length <= LINE && !line.includes("\n")) return line;
  const rows = open === "[" ? pack(items) : items;
  return `${open}\n${rows.map((row) => `  ${row.replaceAll("\n", "\n  ")},\n`).join("")}${close}`;
}

/** A value as JavaScript source. Undefined properties are left out. */
export function literal(value: unknown, abridgement?: Abridgement): string {
  const write = (item: unknown) => literal(item, abridgement);
  if (value instanceof Code) return value.write(abridgement);
  if (typeof value === "bigint") return value < 2n ** 20n ? `${value}n` : `0x${value.toString(16)}n`;
  if (value instanceof Uint8Array) return `new Uint8Array([${value.join(", ")}])`;
  if (Array.isArray(value)) {
    const shown = value.slice(0, abridgement?.items).map(write);
    const more = value.length - shown.length;
    return enclose("[", more > 0 ? [...shown, `… ${formatExact(more)} more, which Copy includes`] : shown, "]");
  }
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return enclose("{", [...entries.map(([name, item]) => `${name}: ${write(item)}`)], "}");
}

/** A template whose values are written as literals: js`const sum = await f.add(${a}, ${b});`. */
export function js(texts: TemplateStringsArray, ...values: unknown[]) {
  const write = (abridgement?: Abridgement) => String.raw(texts, ...values.map((item) => literal(item, abridgement)));
  return new Code(write, sizeOf(values));
}

/** Text that is source already, such as a method's name. */
export function raw(text: string) {
  return new Code(() => text);
}

function join(parts: unknown[], separator: string) {
  return new Code((abridgement) => parts.map((part) => literal(part, abridgement)).join(separator), sizeOf(parts));
}

/** The arguments of a call. Those that are `undefined` are left out. */
export function list(...values: unknown[]) {
  return join(
    values.filter((value) => value !== undefined),
    ", ",
  );
}

export function lines(...parts: (Code | string | false | undefined)[]) {
  return join(
    parts.flatMap((part) => (typeof part === "string" ? raw(part) : part || [])),
    "\n",
  );
}

/** A secret that is copied, but not shown. */
export function concealed(value: string, what: string) {
  return new Code((abridgement) => (abridgement ? `… ${what}, which Copy includes` : literal(value)));
}

/** Bytes in hex. The source needs `FROM_HEX` in front. */
export function hexBytes(bytes: Uint8Array) {
  const isCut = (abridgement?: Abridgement) => abridgement && bytes.length > 256;
  const cut = `… ${formatExact(bytes.length)} bytes in hex, which Copy includes`;
  return new Code((abridgement) => `bytes(${isCut(abridgement) ? cut : `"${toHex(bytes)}"`})`, 4);
}

export const FROM_HEX = "const bytes = (hex) => Uint8Array.from(hex.match(/../g), (byte) => parseInt(byte, 16));";
