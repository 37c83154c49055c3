// A tool's result: its status, the input that it belongs to, and whether that is still what the form holds.
import type { Code } from "./code.js";
import { button, type Child, fill, h } from "./dom.js";
import type { FormState } from "./form-state.js";
import { createGuard } from "./guard.js";

export type Status = "Running" | "Paused" | "Done" | "Stopped" | "Failed";

interface OutputOptions {
  empty: string;
  extra?: Child;
  /** Gets the status as the tool's `data-status`. */
  onStatus(status: string): void;
  /** Puts a result's input back into the form. */
  onRestore(input: FormState): unknown;
}

export function createOutput({ empty, extra, onStatus, onRestore }: OutputOptions) {
  let status: Status | undefined;
  /** Of the result that is shown. `isLatest` is false once another run has started. */
  let origin: { input: FormState; isLatest: boolean; code?: Code } | undefined;

  const label = h("span", { class: "status", role: "status" });
  const head = h("div", { class: "value-head" }, h("h2", {}, "Result"), label);
  const failure = h("div", { role: "alert" });
  const compiling = h("div", { class: "compiling", role: "status", hidden: true });
  const restore = () => {
    element.focus({ preventScroll: true });
    return origin && onRestore(origin.input);
  };
  const restoreButton = button("Restore its input", restore, { class: "button small" });
  const doubt = h("span");
  const outdated = h("div", { class: "notice warning with-action", hidden: true }, doubt, restoreButton);
  const caption = h("p", { class: "hint origin" });
  const guard = createGuard(() => element.focus({ preventScroll: true }));
  const results = h("div", { class: "results stack" }, h("p", { class: "empty" }, empty));
  const meterPlace = h("div");
  const parts = [head, failure, compiling, outdated, caption, guard.element, results, meterPlace, extra];
  const element = h("section", { class: "card stack output", tabindex: -1 }, parts);

  function update() {
    const isOutdated = origin?.input.isCurrent === false;
    const isRunning = status === "Running" || status === "Paused";
    const text = isOutdated && !isRunning && status !== "Failed" && origin?.isLatest ? "Out of date" : (status ?? "");
    if (label.textContent !== text) fill(label, text);
    if (status) onStatus(text === "Out of date" ? "outdated" : text.toLowerCase());
    compiling.hidden = !isRunning;
    element.classList.toggle("outdated", isOutdated);
    const isEarlier = status === "Failed" && origin?.isLatest === false;
    const caveat = isOutdated ? "is out of date: the form has changed" : isEarlier && "is of an earlier run";
    fill(doubt, caveat && `This result ${caveat}.`);
    outdated.hidden = !caveat;
    restoreButton.hidden = !isOutdated || isRunning;
  }

  return {
    element,
    results,
    meterPlace,
    guard,
    update,

    setStatus(value: Status) {
      if (value === status) return;
      status = value;
      update();
    },

    setCompiling(isCompiling: boolean) {
      const note = h("span", { class: "hint" }, " the kernels for this GPU, and testing them. That is done once.");
      fill(compiling, isCompiling && [h("strong", {}, "Compiling"), note]);
    },

    /** A run has started. The last result stays until it has something to show, so that bad input loses nothing. */
    startRun() {
      if (origin) origin.isLatest = false;
      fill(failure);
    },

    /** Drops the last result for that of `input`. */
    replace(input: FormState) {
      origin = { input, isLatest: true };
      guard.clear();
      fill(results);
      fill(caption, input.summary);
      update();
    },

    setCode(code: Code) {
      if (origin) origin.code = code;
    },

    /** The result's own program, while the form still asks for that result. */
    code: () => (origin?.input.isCurrent ? origin.code : undefined),

    showFailure: (content: Child) => fill(failure, content),

    /** Beside the form, its heading is enough. Under the form, it would be out of sight. */
    scrollIntoView(form: HTMLElement) {
      (element.offsetTop > form.offsetTop ? element : head).scrollIntoView({ block: "nearest" });
    },
  };
}
