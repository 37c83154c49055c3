// What a form says of its input before the start: what was read, what is wrong with it, and how long it would take.
import type { Watch } from "../engine/client.js";
import { onRatesChange } from "../engine/rates.js";
import { type Computation, rehearse } from "../engine/rehearsal.js";
import { type Child, fill, h } from "./dom.js";
import { explain, failureNotice } from "./errors.js";
import { setError } from "./fields.js";

const PAUSE_IN_TYPING_MS = 250;

/** Each is called shortly after every edit. An error appears beside its field, unless that is still empty. */
export interface PreviewOptions {
  /** What was read, to go above the run button. A run waits for it. */
  preview?(watch: Watch): Promise<Child>;
  /** The job's calls. Their first moments run on the CPU, so that what they would refuse is refused at once. */
  rehearse?: Computation;
  /** Shows the expected time, as often as it learns more. It is called only for input that is in order. */
  forecast?(show: (content: Child) => void): Promise<void>;
}

interface Owner {
  /** Whether the form's own job runs. */
  isRunning(): boolean;
  /** For whatever else follows the form. */
  onRefresh(signal: AbortSignal): Promise<void>;
  onCompiling(isCompiling: boolean): void;
}

export function createPreview(form: HTMLFormElement, options: PreviewOptions, owner: Owner) {
  const { isRunning, onRefresh, onCompiling } = owner;
  const element = h("div", { class: "preview stack" });
  let parts: { read?: Child; forecast?: Child } = {};
  /** The form as it is now. The next change ends it. */
  let edit = new AbortController();
  let done: Promise<unknown> | undefined;

  async function describe(signal: AbortSignal) {
    const show = (changes: typeof parts) => {
      if (signal.aborted) return;
      parts = { ...parts, ...changes };
      fill(element, parts.read, parts.forecast);
    };
    const refuse = async (error: unknown) => {
      const { message, entry } = await explain(form, error);
      if (entry && !entry.isEmpty() && !signal.aborted) setError(entry.field.element, message);
      show({ forecast: !entry && failureNotice("warning", error, message) });
    };
    const lookAhead = async () => {
      if (options.rehearse && !isRunning()) await rehearse(options.rehearse, signal);
      if (signal.aborted) return;
      show({ forecast: undefined });
      await options.forecast?.((forecast) => show({ forecast }));
    };
    await onRefresh(signal);
    try {
      show({ read: await options.preview?.({ signal, onCompiling }) });
      lookAhead().catch(refuse);
    } catch (error) {
      show({ read: undefined });
      await refuse(error);
    }
  }

  /** Brings it up to date, once for each change. */
  function refresh() {
    done ??= describe(edit.signal);
    return done;
  }

  /** A tool that is out of view measures nothing. */
  function refreshInView() {
    if (!form.closest("[hidden]")) void refresh();
  }

  function invalidate() {
    edit.abort();
    [edit, done] = [new AbortController(), undefined];
    const { signal } = edit;
    setTimeout(() => signal.aborted || refreshInView(), PAUSE_IN_TYPING_MS);
  }

  form.addEventListener("input", invalidate);
  onRatesChange(() => isRunning() || invalidate());
  addEventListener("hashchange", refreshInView);

  return { element, refresh, invalidate };
}
