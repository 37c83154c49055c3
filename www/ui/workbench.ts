// The frame of every tool: examples, a form, run and stop, the live meter, the result and the JavaScript call.
import { onPauseChange, togglePause, whileActive } from "../engine/activity.js";
import { onEngineChange } from "../engine/client.js";
import { button, buttons, type Child, fill, h, notice } from "./dom.js";
import { clearErrors, controlAtFault, setError } from "./fields.js";
import { createMeter, type MeterOptions, type Reading } from "./meter.js";
import { snippetView } from "./snippet.js";

export interface Example {
  label: string;
  /** Sets the fields. It may work their values out first, as part of the run. */
  fill(signal: AbortSignal): unknown;
  /** `false` for an example that takes long, so that its time is seen before it is started. */
  run?: boolean;
}

/** What a running job is given. Pass `signal` and `onProgress` on to the engine. */
export interface Job {
  signal: AbortSignal;
  onProgress(reading: Reading): void;
  /** Shows results while the job goes on. They stay if it stops or fails. */
  show(...results: Child[]): void;
  /** Starts the meter afresh, for the next of several jobs. */
  resetMeter(): void;
}

export interface WorkbenchOptions {
  examples: Example[];
  inputs: Child[];
  /** The run button's label. */
  action: string;
  /** What the empty result area says. */
  empty: string;
  /** For a job that reports progress. It also gets a pause button. */
  meter?: MeterOptions;
  /** Goes under the meter. */
  extra?: Child;
  /** Called at once after every edit, to show and hide fields. */
  onInput?(): void;
  /** Called shortly after every edit. What it gives, such as the expected time, appears above the run button. */
  preview?(): Promise<Child>;
  /** The JavaScript after `const engine = await open();`. It may throw while the form is incomplete. */
  snippet(): string | Promise<string>;
  /** May ask before the last result is replaced, and call the run off. */
  confirm?(): boolean;
  /** Does the job and gives the result. A `FieldhopError` appears beside the field that it names. */
  run(job: Job): Promise<Child>;
}

export function messageOf(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}

export function workbench(options: WorkbenchOptions) {
  let running: AbortController | undefined;
  let edits = 0;
  let described = { edit: -1, done: Promise.resolve() };

  const examples = options.examples.map((example) => button(example.label, () => use(example), { class: "chip" }));
  const inputs = h(
    "fieldset",
    { class: "stack" },
    examples.length > 0 && h("div", { class: "examples" }, h("span", {}, "Try"), examples),
    options.inputs,
  );
  const preview = h("div", { class: "preview" });
  const startButton = h("button", { class: "button primary" }, options.action);
  const stopButton = button("Stop", () => running?.abort(), { hidden: true });
  const pauseButton = button("Pause", togglePause, { hidden: true });
  const actions = buttons(startButton, pauseButton, stopButton);
  const form = h("form", { class: "card stack", novalidate: true }, inputs, preview, actions);

  const status = h("span", { class: "status", role: "status" });
  const failure = h("div", { role: "alert" });
  const results = h("div", { class: "results stack" }, h("p", { class: "empty" }, options.empty));
  const meterPlace = h("div");
  const head = h("div", { class: "value-head" }, h("h2", {}, "Result"), status);
  const output = h("section", { class: "card stack output" }, head, failure, results, meterPlace, options.extra);
  const snippet = snippetView();
  const element = h("div", { class: "workbench" }, form, output, snippet.element);

  function setStatus(text: "Running" | "Paused" | "Done" | "Stopped" | "Failed") {
    fill(status, text);
    element.dataset.status = text.toLowerCase();
  }

  function setRunning(controller: AbortController | undefined) {
    const hadFocus = form.contains(document.activeElement);
    running = controller;
    inputs.disabled = startButton.disabled = running !== undefined;
    stopButton.hidden = !running;
    pauseButton.hidden = !running || !options.meter;
    if (hadFocus) (running ? stopButton : startButton).focus({ preventScroll: true });
  }

  function showFailure(error: unknown) {
    const control = controlAtFault(form, error);
    if (control) {
      setError(control, messageOf(error));
      control.focus();
    } else {
      fill(failure, notice("error", messageOf(error)));
    }
  }

  async function start(example?: Example) {
    if (running || options.confirm?.() === false) return;
    const controller = new AbortController();
    let meter = options.meter && createMeter(options.meter);
    // The last result stays until this run has something to show, so that bad input loses nothing.
    let begun = false;
    const begin = () => {
      if (begun) return;
      begun = true;
      fill(results);
      fill(meterPlace, meter?.element);
      output.scrollIntoView({ block: "nearest" });
    };
    const job: Job = {
      signal: controller.signal,
      onProgress(reading) {
        begin();
        meter?.update(reading);
      },
      show(...children) {
        begin();
        fill(results, children);
      },
      resetMeter() {
        meter = options.meter && createMeter(options.meter);
        if (begun) fill(meterPlace, meter?.element);
      },
    };
    clearErrors(form);
    fill(failure);
    setRunning(controller);
    setStatus("Running");
    try {
      await whileActive(async () => {
        await example?.fill(controller.signal);
        // A preview may measure the device, which it cannot do beside the job.
        await describe(edits);
        job.show(await options.run(job));
      });
      setRunning(undefined);
      setStatus("Done");
    } catch (error) {
      setRunning(undefined);
      setStatus(controller.signal.aborted ? "Stopped" : "Failed");
      if (!controller.signal.aborted) return showFailure(error);
    }
    void describe(++edits);
  }

  function use(example: Example) {
    return example.run === false ? example.fill(new AbortController().signal) : start(example);
  }

  /** Brings the snippet and the preview up to an edit, once, unless there has been a later one. */
  function describe(edit: number) {
    if (edit === edits && edit !== described.edit) described = { edit, done: refresh(edit) };
    return described.done;
  }

  async function refresh(edit: number) {
    const code = await Promise.resolve()
      .then(options.snippet)
      .catch(() => "// Complete the form to see its call.");
    if (edit === edits) snippet.show(code);
    try {
      const content = await options.preview?.();
      if (edit === edits) fill(preview, content);
    } catch (error) {
      if (edit !== edits) return;
      fill(preview);
      // A field that is still empty is not wrong yet.
      const control = controlAtFault(form, error);
      if (control?.value) setError(control, messageOf(error));
      else if (!control) fill(preview, notice("warning", messageOf(error)));
    }
  }

  form.addEventListener("input", () => {
    options.onInput?.();
    clearErrors(form);
    setTimeout(describe, 250, ++edits);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void start();
  });
  onPauseChange((paused) => {
    fill(pauseButton, paused ? "Resume" : "Pause");
    if (running) setStatus(paused ? "Paused" : "Running");
  });
  onEngineChange(() => describe(++edits));
  options.onInput?.();
  // The call itself may have to wait for the engine.
  snippet.show("");
  void describe(edits);

  return { element, start };
}
