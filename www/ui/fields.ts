// Labelled inputs, each with a place beside it for its error.
import { FieldhopError } from "fieldhop/worker";
import { type Child, fill, h, uniqueId } from "./dom.js";
import { loadButton, readText } from "./files.js";

export interface Field<T> {
  /** Goes into the page. Set its `hidden` while the field does not apply. */
  element: HTMLElement;
  value: T;
}

interface FieldOptions<T> {
  label: string;
  /** The `FieldhopError.argument`s whose errors appear here, with spaces between them. */
  argument?: string;
  hint?: Child;
  value?: T;
}

export interface TextOptions extends FieldOptions<string> {
  placeholder?: string;
  /** Makes it a text area. */
  rows?: number;
  /** Adds a button that fills it from a text file. */
  loadable?: boolean;
  /** Shows dots in place of the text. */
  secret?: boolean;
}

function frame(control: HTMLElement, { label, argument, hint }: FieldOptions<unknown>, aside?: Child) {
  const id = uniqueId();
  control.id = id;
  control.setAttribute("aria-describedby", `${id}-error ${id}-hint`);
  control.setAttribute("aria-errormessage", `${id}-error`);
  return h(
    "div",
    { class: "field", "data-argument": argument },
    h("div", { class: "field-head" }, h("label", { for: id }, label), aside),
    control,
    h("p", { class: "field-error", id: `${id}-error` }),
    h("p", { class: "hint", id: `${id}-hint` }, hint),
  );
}

function bind<T>(element: HTMLElement, get: () => T, set: (value: T) => void, initial?: T): Field<T> {
  if (initial !== undefined) set(initial);
  return {
    element,
    get value() {
      return get();
    },
    // A value that code sets is announced like one that is typed.
    set value(value) {
      set(value);
      element.dispatchEvent(new Event("input", { bubbles: true }));
    },
  };
}

export function textField(options: TextOptions): Field<string> {
  const { placeholder, rows, loadable, secret } = options;
  // Browsers would otherwise store what is typed, or send it to a spelling service.
  const attributes = { placeholder, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const control = rows
    ? h("textarea", { rows, ...attributes })
    : h("input", { type: secret ? "password" : "text", ...attributes });
  // A text area grows with its text, from this height.
  if (rows) control.style.minHeight = `calc(${rows}lh + 1rem)`;
  const load =
    loadable &&
    loadButton("Load file", { class: "link", "aria-label": `Load file into ${options.label}` }, async ([file]) => {
      field.value = await readText(file);
    });
  const set = (value: string) => {
    control.value = value;
  };
  const field = bind(frame(control, options, load), () => control.value, set, options.value);
  return field;
}

/** A drop-down list. `choices` maps each value to its label. */
export function selectField<T extends string>(options: FieldOptions<NoInfer<T>> & { choices: Record<T, string> }) {
  const choices = Object.entries<string>(options.choices).map(([value, label]) => h("option", { value }, label));
  const control = h("select", {}, choices);
  const set = (value: T) => {
    control.value = value;
  };
  return bind<T>(frame(control, options), () => control.value as T, set, options.value);
}

/** Two to four choices, all in view. */
export function segmentedField<T extends string>(options: FieldOptions<NoInfer<T>> & { choices: Record<T, string> }) {
  const name = uniqueId();
  const choices = Object.entries<string>(options.choices);
  const radios = choices.map(([value], index) => h("input", { type: "radio", name, value, checked: index === 0 }));
  const element = h(
    "div",
    { class: "field", role: "radiogroup", "aria-labelledby": name },
    h("div", { class: "field-head", id: name }, options.label),
    h(
      "div",
      { class: "segments" },
      choices.map(([, label], index) => h("label", {}, radios[index], label)),
    ),
    h("p", { class: "hint" }, options.hint),
  );
  const set = (value: T) => {
    for (const radio of radios) radio.checked = radio.value === value;
  };
  return bind<T>(element, () => radios.find((radio) => radio.checked)?.value as T, set, options.value);
}

export function checkField(options: FieldOptions<boolean>): Field<boolean> {
  const control = h("input", { type: "checkbox" });
  const element = frame(control, options);
  element.classList.add("check");
  const set = (value: boolean) => {
    control.checked = value;
  };
  return bind(element, () => control.checked, set, options.value);
}

/** The control of the visible field that an error names, if there is one. */
export function controlAtFault(scope: Element, error: unknown) {
  // "messages[2]" belongs to the field for "messages".
  const argument = error instanceof FieldhopError && error.argument?.match(/^\w+/)?.[0];
  if (!argument) return undefined;
  const fields = [...scope.querySelectorAll(`[data-argument~="${argument}"]`)];
  const field = fields.find((candidate) => !scope.contains(candidate.closest("[hidden]")));
  return field?.querySelector<HTMLInputElement>("[aria-errormessage]") ?? undefined;
}

/** Shows an error beside a control, or clears it. */
export function setError(control: Element, message?: string) {
  control.setAttribute("aria-invalid", String(message !== undefined));
  const place = control.closest(".field")?.querySelector(".field-error");
  if (place) fill(place, message);
  if (message) control.closest("details")?.setAttribute("open", "");
}

export function clearErrors(scope: Element) {
  for (const control of scope.querySelectorAll("[aria-invalid=true]")) setError(control);
}
