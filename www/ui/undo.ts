// Keeps what the visitor typed when an example, a saved search or an old result fills the form.
import { button } from "./dom.js";
import { FormState } from "./form-state.js";

export function typedInput(form: HTMLFormElement, afterUndo: () => void) {
  /** The form as the page last filled it, and as the visitor had it before that. */
  let given: FormState | undefined;
  let typed: FormState | undefined;
  const undo = () => {
    typed?.restore();
    keep(undefined);
    afterUndo();
  };
  const element = button("Undo: restore my input", undo, { class: "link", hidden: true });

  function keep(state: FormState | undefined) {
    typed = state;
    element.hidden = !typed;
  }

  /** Says that nothing in the form is the visitor's own. */
  function markGiven() {
    given = new FormState(form);
  }

  async function replace(fill: () => unknown) {
    const before = given?.isUnchanged ? undefined : new FormState(form);
    await fill();
    if (before && !before.isUnchanged) keep(before);
    markGiven();
  }

  return { element, markGiven, replace };
}
