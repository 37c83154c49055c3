// Keeps the visitor from losing what exists only in this page's memory. Only they can tell that it is saved: a download
// may have failed, and a copy may have been overwritten.
import { button, fill, h } from "./dom.js";
import { plural } from "./format.js";

const risks = new Set<() => boolean>();

addEventListener("beforeunload", (event) => {
  if ([...risks].some((isAtRisk) => isAtRisk())) event.preventDefault();
});

/** Has the browser ask before the page is closed or reloaded, whenever `isAtRisk`. */
export function askBeforeLeaving(isAtRisk: () => boolean) {
  risks.add(isAtRisk);
}

/** The guard of one tool's result. */
export function createGuard(onSaved: () => void) {
  let unsaved = { count: 0, noun: "" };
  const words = h("span");
  const saved = () => {
    clear();
    onSaved();
  };
  const savedButton = button("", saved, { class: "button small" });
  const element = h("div", { class: "notice warning with-action", hidden: true }, words, savedButton);

  /** `noun` is what one of them is called. */
  function add(more: number, noun: string) {
    unsaved = { count: unsaved.count + more, noun };
    const them = unsaved.count === 1 ? "it" : "them";
    const warning = `${plural(unsaved.count, noun)} not saved. Copy or download ${them} before you leave.`;
    fill(words, unsaved.count > 0 && warning);
    fill(savedButton, `I have saved ${them}`);
    element.hidden = unsaved.count === 0;
  }

  function clear() {
    add(-unsaved.count, "");
  }

  askBeforeLeaving(() => unsaved.count > 0);

  return {
    element,
    add,
    clear,
    isEmpty: () => unsaved.count === 0,
    /** Whether the result may go. It asks if any of it is unsaved. */
    confirm: () =>
      unsaved.count === 0 ||
      confirm(`${plural(unsaved.count, `unsaved ${unsaved.noun}`)} will be lost for good. Go on?`),
  };
}
