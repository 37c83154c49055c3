// A text area that holds any length of text. A browser takes seconds to lay out a long list, so it gets only the start.
import { button, fill, h } from "./dom.js";
import { formatExact } from "./format.js";

const LONG = 20_000;
const SHOWN = 2000;

export function longText(control: HTMLTextAreaElement) {
  /** What comes after the text in the control. It starts with a separator, so that typing cannot run into it. */
  let rest = "";
  const words = h("span");
  const showAll = () => {
    split(control.value + rest, "");
    control.focus();
  };
  const note = h("p", { class: "hint", hidden: true }, words, button("Show all", showAll, { class: "link" }));

  function split(start: string, end: string) {
    control.value = start;
    hold(end);
  }

  function hold(text: string) {
    rest = text;
    note.hidden = rest === "";
    fill(words, rest && `${formatExact(rest.length)} more characters follow, and are read too. `);
  }

  function set(text: string) {
    const after = text.length > LONG ? text.slice(SHOWN, LONG) : "";
    const cut = [/\r?\n/, /[\s,;]/].map((separator) => after.search(separator)).find((at) => at >= 0);
    if (cut === undefined) split(text, "");
    else split(text.slice(0, SHOWN + cut), text.slice(SHOWN + cut));
  }

  // To replace all that is in view is to replace the whole text.
  const isAllSelected = () => control.selectionEnd - control.selectionStart === control.value.length;
  control.addEventListener("beforeinput", () => isAllSelected() && hold(""));
  for (const type of ["copy", "cut"] as const) {
    control.addEventListener(type, () => {
      if (!rest || !isAllSelected()) return;
      showAll();
      control.select();
    });
  }
  control.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (text.length <= LONG) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = control;
    set(isAllSelected() ? text : value.slice(0, selectionStart) + text + value.slice(selectionEnd) + rest);
    control.dispatchEvent(new Event("input", { bubbles: true }));
  });

  return { note, get: () => control.value + rest, set };
}
