// Labelled inputs, each with a place beside it for its error.
import { type Child, fill, h, uniqueId } from "./dom.js";
import { loadButton, readText } from "./files.js";
import { longText } from "./long-text.js";

/** The characters of a field's text that a result is named by. */
const BRIEF = 32;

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
  /** Its value in a few words, for the line that names a result's input. A field that may hold a secret needs this. */
  brief?(value: T): string;
  /** `false` if a change to it does not put a result out of date. */
  affectsResult?: boolean;
  /** Names the place in its text of an error's indices, as the subject of a sentence. */
  locate?(indices: number[]): Promise<string | undefined>;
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

/** What a form knows of each of its fields. */
export interface Entry extends Pick<FieldOptions<unknown>, "label" | "locate"> {
  field: Field<unknown>;
  arguments: string[];
  affectsResult: boolean;
  /** Its label and its value in brief, or nothing if it has no value. */
  describe(): string;
  isEmpty(): boolean;
}

const entries = new WeakMap<Element, Entry>();

export function entriesIn(form: Element) {
  return [...form.querySelectorAll(".field")].flatMap((element) => entries.get(element) ?? []);
}

export function isInView({ field }: Entry, form: Element) {
  return !form.contains(field.element.closest("[hidden]"));
}

function frame(control: HTMLElement, { label, hint }: { label: string; hint?: Child }, aside?: Child, note?: Child) {
  const id = uniqueId();
  control.id = id;
  control.setAttribute("aria-describedby", `${id}-error ${id}-hint`);
  control.setAttribute("aria-errormessage", `${id}-error`);
  return h(
    "div",
    { class: "field" },
    h("div", { class: "field-head" }, h("label", { for: id }, label), aside),
    control,
    note,
    h("p", { class: "field-error", id: `${id}-error` }),
    h("p", { class: "hint", id: `${id}-hint` }, hint),
  );
}

/** Makes a field of an element with the class `field`, from how its value is read and written. */
export function bind<T>(element: HTMLElement, options: FieldOptions<T>, get: () => T, set: (value: T) => void) {
  const { label, argument = "", value, affectsResult = true, locate, brief = String } = options;
  if (value !== undefined) set(value);
  const field: Field<T> = {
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
  const isEmpty = () => !/\S/.test(String(get() || ""));
  const describe = () => (isEmpty() ? "" : get() === true ? label : `${label}: ${brief(get())}`);
  entries.set(element, { field, label, arguments: argument.split(" "), affectsResult, locate, describe, isEmpty });
  return field;
}

function briefText(text: string) {
  const [whole, end] = [text.trim(), BRIEF / 4];
  const cut = whole.length > BRIEF ? `${whole.slice(0, BRIEF - end)}…${whole.slice(-end)}` : whole;
  return cut.replace(/\s*\n\s*/g, " ⏎ ");
}

/** Browsers would otherwise store what is typed, or send it to a spelling service. */
const PRIVATE = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

function textArea(options: TextOptions) {
  const { label, placeholder, rows, loadable } = options;
  const control = h("textarea", { rows, placeholder, ...PRIVATE });
  // It grows with its text, from this height.
  control.style.minHeight = `calc(${rows}lh + 1rem)`;
  const text = longText(control);
  const load =
    loadable &&
    loadButton("Load file", { class: "link", "aria-label": `Load file into ${label}` }, async ([file]) => {
      field.value = await readText(file);
    });
  const field = bind(frame(control, options, load, text.note), options, text.get, text.set);
  return field;
}

function textLine(options: TextOptions) {
  const { placeholder, secret } = options;
  const control = h("input", { type: secret ? "password" : "text", placeholder, ...PRIVATE });
  /** The value, while another text is shown in its place. */
  let covered: string | undefined;
  const set = (value: string) => {
    [control.value, covered] = [value, undefined];
  };
  const field = bind(frame(control, options), options, () => covered ?? control.value, set);

  /** Shows `text` while a job runs that uses it in place of the value. */
  async function showDuring(text: string, job: () => Promise<unknown>) {
    const { value } = field;
    [control.value, covered] = [text, value];
    await job().finally(() => set(value));
  }

  return Object.assign(field, { showDuring });
}

export function textField(options: TextOptions & { rows: number }): Field<string>;
export function textField(options: TextOptions): ReturnType<typeof textLine>;
export function textField(options: TextOptions) {
  return (options.rows ? textArea : textLine)({ brief: options.secret ? () => "hidden" : briefText, ...options });
}

type ChoiceOptions<T extends string> = FieldOptions<NoInfer<T>> & { choices: Record<T, string> };

/** A drop-down list. `choices` maps each value to its label. */
export function selectField<T extends string>(options: ChoiceOptions<T>) {
  const choices = Object.entries<string>(options.choices).map(([value, label]) => h("option", { value }, label));
  const control = h("select", {}, choices);
  const set = (value: T) => {
    control.value = value;
  };
  const brief = (value: T) => options.choices[value];
  return bind<T>(frame(control, options), { brief, ...options }, () => control.value as T, set);
}

/** Two to four choices, all in view. */
export function segmentedField<T extends string>(options: ChoiceOptions<T>) {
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
  const brief = (value: T) => options.choices[value];
  return bind<T>(element, { brief, ...options }, () => radios.find((radio) => radio.checked)?.value as T, set);
}

export function checkField(options: FieldOptions<boolean>) {
  const control = h("input", { type: "checkbox" });
  const element = frame(control, options);
  element.classList.add("check");
  const set = (value: boolean) => {
    control.checked = value;
  };
  return bind(element, options, () => control.checked, set);
}

/** Shows an error beside a field, or clears it. It gives the field's control. */
export function setError(field: Element, message?: string) {
  const [control, place] = [
    field.querySelector<HTMLElement>("[aria-errormessage]"),
    field.querySelector(".field-error"),
  ];
  control?.setAttribute("aria-invalid", String(message !== undefined));
  if (place) fill(place, message);
  if (message) field.closest("details")?.setAttribute("open", "");
  return control;
}

export function clearErrors(form: Element) {
  for (const field of form.querySelectorAll(".field:has([aria-invalid=true])")) setError(field);
}
