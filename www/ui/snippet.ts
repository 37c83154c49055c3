// "The same in JavaScript": the call that a tool makes, ready to paste.
import { fill, h } from "./dom.js";
import { copyButton } from "./results.js";

const LINE = 72;
const ITEMS = 64;
const TOKENS = /(\/\/.*|\/\*.*?\*\/)|("(?:[^"\\]|\\.)*")|\b(\d\w*|true|false)\b|\b(import|from|const|await|new)\b/g;
const TOKEN_CLASSES = ["comment", "string", "number", "keyword"];

function enclose(open: string, items: string[], close: string) {
  const space = open === "{" && items.length > 0 ? " " : "";
  const line = `${open}${space}${items.join(", ")}${space}${close}`;
  if (line.length <= LINE && !line.includes("\n")) return line;
  return `${open}\n${items.map((item) => `  ${item.replaceAll("\n", "\n  ")}${item.endsWith("*/") ? "" : ","}\n`).join("")}${close}`;
}

/** A value as JavaScript source. Undefined properties are left out, and long lists are cut short. */
export function literal(value: unknown): string {
  if (typeof value === "bigint") return value < 2n ** 20n ? `${value}n` : `0x${value.toString(16)}n`;
  if (value instanceof Uint8Array) return `new Uint8Array([${value.join(", ")}])`;
  if (Array.isArray(value)) {
    const more = value.length > ITEMS ? [`/* and ${value.length - ITEMS} more */`] : [];
    return enclose("[", [...value.slice(0, ITEMS).map(literal), ...more], "]");
  }
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return enclose("{", [...entries.map(([name, item]) => `${name}: ${literal(item)}`)], "}");
}

function highlight(source: string) {
  const parts: (Node | string)[] = [];
  let end = 0;
  for (const match of source.matchAll(TOKENS)) {
    const kind = TOKEN_CLASSES[match.slice(1).findIndex(Boolean)];
    parts.push(source.slice(end, match.index), h("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  return [parts, source.slice(end)];
}

export function snippetView() {
  const code = h("code");
  const head = h(
    "div",
    { class: "value-head" },
    h("h2", {}, "The same in JavaScript"),
    copyButton("code", () => code.textContent ?? ""),
  );
  return {
    element: h("section", { class: "snippet" }, head, h("pre", { tabindex: 0 }, code)),
    /** Shows the lines that come after `open()`. */
    show(lines: string) {
      fill(code, highlight(`import { open } from "fieldhop";\n\nconst engine = await open();\n${lines}`));
    },
  };
}
