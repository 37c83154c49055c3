// The frame of every tool: examples, a form, run, pause and stop, the result and the JavaScript that gives it.
import { JobController, type JobSignal } from "fieldhop/worker";
import type { Watch } from "../engine/client.js";
import { togglePause, whileListed } from "../engine/jobs.js";
import type { Code } from "./code.js";
import { button, buttons, type Child, fill, h } from "./dom.js";
import { explain, failureNotice } from "./errors.js";
import { clearErrors, setError } from "./fields.js";
import { FormState } from "./form-state.js";
import { askBeforeLeaving } from "./guard.js";
import { createMeter, type Ending, type MeterOptions, type Reading } from "./meter.js";
import { createOutput } from "./output.js";
import { createPreview, type PreviewOptions } from "./preview.js";
import { snippetView } from "./snippet.js";
import { typedInput } from "./undo.js";

/** Work of this many seconds is guarded like a key, though it could be done again. */
export const LONG_SECONDS = 60;

export interface Example {
  label: string;
  /** Sets the fields. It may work their values out first, as part of the run. */
  fill(signal: JobSignal): unknown;
  /** `false` for an example that takes long, so that its time is seen before it is started. */
  run?: boolean;
}

/** What a running job is given. */
export interface Job {
  signal: JobSignal;
  /** Spread it into the options of every long call. It has the signal. */
  watch: Watch;
  onProgress(reading: Reading): void;
  /** Gives the meter the last figures, since no report comes at the very end. */
  onEnd(ending: Ending): void;
  /** Starts the meter afresh, for the next of several jobs. */
  resetMeter(): void;
  /** Shows results while the job goes on. They stay if it stops or fails. */
  show(...results: Child[]): void;
  /** Says that the result has `count` more things that cannot be had again, such as new keys. */
  guard(count: number, noun: string): void;
  /** Says that the job saves its own work, so that neither it nor its result needs a guard. */
  savesItself(): void;
  /** Gives the result's own program, where the form does not tell all of it. */
  setSnippet(code: Code): void;
}

export interface WorkbenchOptions extends PreviewOptions {
  examples: Example[];
  inputs: Child[];
  /** The run button's label. */
  action: string;
  /** What the empty result area says. */
  empty: string;
  /** For a job that reports progress. */
  meter?: MeterOptions;
  /** Adds a pause button. By default, a tool with a meter has one. The header can pause any job. */
  pausable?: boolean;
  /** Goes under the meter. */
  extra?: Child;
  /** Called at once after every edit, to show and hide fields. */
  onInput?(): void;
  /** The JavaScript that gives and prints the result, with `engine` open. It may throw while the form is incomplete. */
  snippet(): Code | string | Promise<Code | string>;
  /** Does the job and gives the result. A `FieldhopError` appears beside the field that it names. */
  run(job: Job): Promise<Child>;
}

interface Start {
  /** Sets the fields first. The visitor can undo that. */
  fill?: Example["fill"];
  /** Goes on from the last result, in place of the tool's own `run`. Nothing is lost, so nothing is asked. */
  carryOn?: WorkbenchOptions["run"];
}

function whenAborted(signal: AbortSignal) {
  return new Promise((resolve) => signal.addEventListener("abort", resolve));
}

export function workbench(options: WorkbenchOptions) {
  let running: { controller: JobController; isSaved: boolean } | undefined;

  const form = h("form", { class: "card stack", novalidate: true });
  const typed = typedInput(form, () => startButton.focus({ preventScroll: true }));
  const snippet = snippetView();
  const preview = createPreview(form, options, {
    isRunning: () => running !== undefined,
    onRefresh: showSnippet,
    onCompiling: (isCompiling) => output.setCompiling(isCompiling),
  });
  const output = createOutput({
    ...options,
    onStatus: (status) => element.setAttribute("data-status", status),
    onRestore: (input) => typed.replace(() => input.restore()),
  });
  const element = h("div", { class: "workbench" }, form, output.element, snippet.element);

  const chips = options.examples.map((example) => button(example.label, () => use(example), { class: "chip" }));
  const examples = chips.length > 0 && h("div", { class: "examples" }, h("span", {}, "Try"), chips);
  const inputs = h("fieldset", { class: "stack" }, examples, typed.element, options.inputs);
  const startButton = h("button", { class: "button primary" }, options.action);
  const stopButton = button("Stop", () => running?.controller.abort(), { hidden: true });
  const pauseButton = button("Pause", () => running && togglePause(running.controller), { hidden: true });
  fill(form, inputs, preview.element, buttons(startButton, pauseButton, stopButton));

  async function showSnippet(signal: AbortSignal) {
    const code = await Promise.resolve()
      .then(() => output.code() ?? options.snippet())
      .catch(() => "// Complete the form to see its call.");
    if (!signal.aborted) snippet.show(code);
  }

  function setRunning(state: typeof running) {
    running = state;
    inputs.disabled = startButton.disabled = running !== undefined;
    stopButton.hidden = !running;
    pauseButton.hidden = !running || !(options.pausable ?? options.meter);
    showPause();
  }

  function showPause() {
    const isPaused = running?.controller.signal.paused;
    fill(pauseButton, isPaused ? "Resume" : "Pause");
    if (running) output.setStatus(isPaused ? "Paused" : "Running");
  }

  /** `begin` makes the result area this job's. */
  function createJob(state: NonNullable<typeof running>, input: FormState) {
    const { signal } = state.controller;
    let meter = options.meter && createMeter(options.meter);
    let hasBegun = false;
    const begin = () => {
      if (hasBegun) return;
      hasBegun = true;
      output.replace(input);
      fill(output.meterPlace, meter?.element);
      queueMicrotask(() => output.scrollIntoView(form));
    };
    const job: Job = {
      signal,
      watch: { signal, onCompiling: output.setCompiling },
      onProgress(reading) {
        if (meter) begin();
        meter?.update(reading);
      },
      onEnd: (ending) => meter?.end(ending),
      resetMeter() {
        meter = options.meter && createMeter(options.meter);
        if (hasBegun) fill(output.meterPlace, meter?.element);
      },
      show(...children) {
        begin();
        fill(output.results, children);
      },
      guard(count, noun) {
        begin();
        output.guard.add(count, noun);
      },
      savesItself() {
        state.isSaved = true;
      },
      setSnippet(code) {
        begin();
        output.setCode(code);
      },
    };
    return { job, hasResult: () => hasBegun && output.results.hasChildNodes() };
  }

  async function perform(state: NonNullable<typeof running>, { fill, carryOn }: Start) {
    const { signal } = state.controller;
    if (fill) await typed.replace(() => fill(signal));
    // A preview may measure the device, which it cannot do beside the job.
    await Promise.race([preview.refresh(), whenAborted(signal)]);
    signal.throwIfAborted();
    const { job, hasResult } = createJob(state, new FormState(form));
    const from = performance.now();
    try {
      job.show(await (carryOn ?? options.run)(job));
    } finally {
      const isLong = performance.now() - from >= 1000 * LONG_SECONDS;
      if (isLong && hasResult() && !state.isSaved && output.guard.isEmpty()) job.guard(1, "result");
      if (fill) typed.markGiven();
    }
  }

  /** The new result's button with the label of the old one's. */
  function sameButton(old: Element | null) {
    return [...output.results.querySelectorAll("button")].find((one) => one.textContent === old?.textContent);
  }

  async function start(how: Start = {}) {
    if (running || !(how.carryOn || output.guard.confirm())) return;
    const state = { controller: new JobController(), isSaved: false };
    const [{ controller }, opener, tool] = [state, document.activeElement, element.closest<HTMLElement>("[data-tool]")];
    controller.signal.addEventListener("pausechange", showPause);
    clearErrors(form);
    output.startRun();
    setRunning(state);
    if (tool?.contains(opener)) stopButton.focus({ preventScroll: true });

    const listed = { title: tool?.dataset.title ?? "", href: `#${tool?.dataset.tool}`, controller };
    const failure = await whileListed(listed, () => perform(state, how)).then(
      () => undefined,
      async (error: unknown) => ({ error, ...(await explain(form, error)) }),
    );
    const hasFocus = [stopButton, pauseButton].some((own) => own === document.activeElement);
    setRunning(undefined);
    output.setStatus(!failure ? "Done" : controller.signal.aborted ? "Stopped" : "Failed");
    if (hasFocus) ((how.carryOn && sameButton(opener)) || startButton).focus({ preventScroll: true });
    preview.invalidate();
    if (failure && !controller.signal.aborted) {
      if (failure.entry) return setError(failure.entry.field.element, failure.message)?.focus();
      output.showFailure(failureNotice("error", failure.error, failure.message));
    }
    output.scrollIntoView(form);
    void preview.refresh();
  }

  function use({ fill, run = true }: Example) {
    return run ? start({ fill }) : typed.replace(() => fill(new JobController().signal));
  }

  /** Shows what an earlier visit left of a job, beside the form as it is. */
  function showStopped(results: Child, seconds: number) {
    output.replace(new FormState(form));
    fill(output.results, results);
    if (seconds >= LONG_SECONDS) output.guard.add(1, "result");
    output.setStatus("Stopped");
  }

  form.addEventListener("input", () => {
    options.onInput?.();
    clearErrors(form);
    output.update();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void start();
  });
  askBeforeLeaving(() => running?.isSaved === false);
  options.onInput?.();
  typed.markGiven();
  void preview.refresh();

  return { element, start, showStopped };
}
