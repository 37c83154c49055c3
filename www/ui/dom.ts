// Builds elements. Strings always become text, never markup.

export type Child = Node | string | false | null | undefined | Child[];

/** Attributes by their HTML names. `true` sets an empty one, and `false` or `undefined` sets none. */
export type Attributes = Record<string, string | number | boolean | undefined>;

function nodes(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodes);
  return child ? [child] : [];
}

/** Replaces an element's children. */
export function fill(element: Element, ...children: Child[]) {
  element.replaceChildren(...nodes(children));
}

function build<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

export function h<K extends keyof HTMLElementTagNameMap>(tag: K, attributes: Attributes = {}, ...children: Child[]) {
  return build(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(tag: K, attributes: Attributes = {}, ...children: Child[]) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label: Child, onClick: () => unknown, attributes: Attributes = {}) {
  const element = h("button", { type: "button", class: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

let lastId = 0;

export function uniqueId() {
  return `id-${++lastId}`;
}

/** Fields side by side, where there is room. */
export function row(...children: Child[]) {
  return h("div", { class: "row" }, children);
}

/** Buttons in a line that wraps. */
export function buttons(...children: Child[]) {
  return h("div", { class: "buttons" }, children);
}

/** A part that starts folded away, such as advanced settings. */
export function folded(summary: string, ...children: Child[]) {
  return h("details", { class: "folded" }, h("summary", {}, summary), h("div", { class: "stack" }, children));
}

/** A message set apart from the text around it. */
export function notice(tone: "info" | "success" | "warning" | "error", ...children: Child[]) {
  return h("div", { class: `notice ${tone}` }, children);
}

/** A titled box, for what does not belong in a workbench. */
export function card(title: string, ...children: Child[]) {
  return h("section", { class: "card stack" }, h("h2", {}, title), children);
}
