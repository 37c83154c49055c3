// Ways to show what a job gave.
import { button, type Child, fill, h } from "./dom.js";
import { downloadButton } from "./files.js";
import { formatExact } from "./format.js";

const PREVIEW_LINES = 200;

/** `what` completes the button's name for screen readers: "Copy private key". */
export function copyButton(what: string, text: () => string) {
  const label = h("span", { "aria-live": "polite" }, "Copy");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      fill(label, "Copied");
    } catch {
      fill(label, "Not allowed: select the text");
    }
    setTimeout(() => fill(label, "Copy"), 2000);
  };
  return button(label, copy, { class: "button small", "aria-label": `Copy ${what}` });
}

export function framed(label: string, actions: Child, body: Child) {
  const head = h("div", { class: "value-head" }, h("span", {}, label), h("span", { class: "buttons" }, actions));
  return h("div", { class: "value", role: "group", "aria-label": label }, head, body);
}

/** A key, an address or a hash. Tests find it with `getByRole("group", { name }).locator("code")`. */
export function copyable(label: string, text: string) {
  return framed(
    label,
    copyButton(label, () => text),
    h("code", {}, text),
  );
}

/** Like `copyable`, but the text is not in the page until it is asked for. */
export function secret(label: string, text: string) {
  const mask = "•".repeat(Math.min(text.length, 32));
  const code = h("code", {}, mask);
  const toggle = button("", () => show(code.textContent === mask), { class: "button small" });
  const show = (shown: boolean) => {
    fill(code, shown ? text : mask);
    fill(toggle, shown ? "Hide" : "Show");
    toggle.setAttribute("aria-label", `${shown ? "Hide" : "Show"} ${label}`);
  };
  show(false);
  return framed(label, [toggle, copyButton(label, () => text)], code);
}

/** Many lines, of which the first are shown and all are copied or downloaded. */
export function listing<T>(label: string, items: T[], fileName: string, write: (item: T) => string = String) {
  const linesOf = (some: T[]) => some.map((item) => write(item)).join("\n");
  const text = () => `${linesOf(items)}\n`;
  const more = items.length - PREVIEW_LINES;
  return framed(
    label,
    [copyButton(label, text), downloadButton("Download", fileName, text)],
    [
      h("pre", { class: "listing", tabindex: 0 }, h("code", {}, linesOf(items.slice(0, PREVIEW_LINES)))),
      more > 0 && h("p", { class: "hint" }, `And ${formatExact(more)} more, which the copy and the download include.`),
    ],
  );
}

/** Names with their values. One whose value is `undefined` or `false` is left out. */
export function facts(entries: Record<string, Child>) {
  const shown = Object.entries(entries).filter(([, value]) => value);
  return h(
    "dl",
    { class: "facts" },
    shown.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}

export function table(label: string, headings: string[], rows: Child[][]) {
  const cells = (row: Child[], tag: "th" | "td") => h("tr", {}, ...row.map((cell) => h(tag, {}, cell)));
  return h(
    "div",
    { class: "table", tabindex: 0, role: "group", "aria-label": label },
    h("table", {}, h("thead", {}, cells(headings, "th")), h("tbody", {}, [rows.map((row) => cells(row, "td"))])),
  );
}
