// The solver: one key or many, saved as it goes.
import { FieldhopError, type KangarooProgress, type SolveResult } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { buttons, type Child, fill, h } from "../../ui/dom.js";
import { downloadButton } from "../../ui/files.js";
import type { Ending } from "../../ui/meter.js";
import { type Example, type Job, workbench } from "../../ui/workbench.js";
import { autosave, protectLongWork } from "./autosave.js";
import { herdPicture } from "./herds.js";
import { rangeOf, resultCsv } from "./job.js";
import { type Outcome, showOutcomes } from "./outcome.js";
import { tableFor } from "./plan.js";
import { preview, showBounds } from "./preview.js";
import { EXAMPLE_JOB, PUZZLES, SMUDGED, SOLVED } from "./puzzles.js";
import { savedList } from "./saved-list.js";
import { type Draft, type Form, searchForm } from "./search-form.js";
import { exclusively, loadWork, type Piece, type SavedSearch, searchFor } from "./store.js";

/** Jobs on the page. The file of all jobs has the rest. */
const SHOWN_JOBS = 200;
/** Examples up to this width take seconds even without a GPU, so they start at the click. */
const QUICK_BITS = 40;

function examples(form: Form): Example[] {
  const puzzles = PUZZLES.map(({ bits, publicKey }) => ({
    label: `Puzzle ${bits}`,
    run: bits <= QUICK_BITS,
    fill() {
      form.setKeys(publicKey);
      form.range.setBounds({ start: 2n ** BigInt(bits - 1), end: 2n ** BigInt(bits) - 1n });
    },
  }));
  const missingDigits = () => {
    form.setKeys(SOLVED.publicKey);
    form.range.setTemplate(`${SOLVED.privateKey.slice(0, 5)}????????${SOLVED.privateKey.slice(13)}`);
  };
  const damagedWif = () => {
    form.setKeys(SMUDGED.publicKey);
    form.range.setTemplate(SMUDGED.template);
  };
  return [
    ...puzzles,
    { label: "Missing digits", fill: missingDigits },
    { label: "Damaged WIF", fill: damagedWif },
    { label: "Job file", fill: () => form.setKeys(EXAMPLE_JOB) },
  ];
}

/** Meeting in the middle has a known end: its table, and then all the look-ups, of which the mean takes half. */
function towardsEnd(onProgress: Job["onProgress"]) {
  let tableSteps = 0;
  return ({ operations, rate, seconds, probability, expectedOperations }: KangarooProgress) => {
    if (!probability) tableSteps = operations;
    onProgress({ operations, rate, seconds, total: Math.max(operations, 2 * expectedOperations - tableSteps) });
  };
}

function unfitWork(error: FieldhopError) {
  const problem = error.message.replace(/^\S+/, "The saved work of this search");
  return new Error(`${problem} To start afresh, export it and discard it.`);
}

/** The meter's last figures. A miss ends at its confidence. */
function endingOf(results: SolveResult[], hasOdds: boolean): Ending {
  const [operations, seconds] = [stepsOf(results), Math.max(...results.map((result) => result.seconds))];
  const misses = results.flatMap((result) => (result.found || result.keyOutsideRange ? [] : [result.confidence]));
  const probability = hasOdds && misses.length > 0 ? Math.min(...misses) : undefined;
  return { operations, seconds, probability };
}

function stepsOf(results: SolveResult[]) {
  return results.reduce((sum, result) => sum + result.operations, 0);
}

function create() {
  const form = searchForm();
  const herds = herdPicture();
  const saver = autosave();
  const saved = savedList("searches", resume);

  /** `tell` gets the outcomes so far, each time that there is a new one. */
  async function search(state: SavedSearch, saves: boolean, job: Job, tell: (outcomes: Outcome[]) => void) {
    const { publicKeys } = state;
    const settings = form.readSettings();
    const confidence = settings.confidence ?? (state.finished ? state.confidence : undefined);
    if (state.results && confidence === state.confidence) return state.results;
    const outcomes: Outcome[] = [];
    const [work, table] = [await loadWork(state.id), await tableFor(state, settings, job.watch)];
    if (saves) job.savesItself();
    const watchHerds = (progress: KangarooProgress) => {
      state.operations = progress.operations;
      // Each step is as likely as the last to meet a table's trails.
      job.onProgress({ ...progress, odds: table ? "steady" : "birthday" });
      herds.update(progress);
      protectLongWork(progress.seconds);
    };
    const options = {
      ...settings,
      ...rangeOf(state),
      confidence,
      table,
      ...job.watch,
      resume: work.length > 0 ? work : undefined,
      onProgress: saves ? watchHerds : towardsEnd(job.onProgress),
    };
    const onResult = (outcome: Outcome, index: number) => {
      outcomes[index] = outcome;
      tell(outcomes);
    };
    const solve = async (onSave?: (piece: Piece) => void) => {
      const all =
        publicKeys.length === 1
          ? [await engine.kangaroo.solve({ ...options, onSave, publicKey: publicKeys[0] ?? "" })]
          : await engine.kangaroo.solveAll({ ...options, onSave, publicKeys, onResult });
      state.operations = stepsOf(all);
      job.onEnd(endingOf(all, saves));
      Object.assign(state, { confidence, results: table ? all : undefined });
      return all;
    };
    return saves ? saver.during(state, solve) : solve();
  }

  async function runOne(draft: Draft, job: Job, tell: (outcomes: Outcome[]) => void) {
    const state = await searchFor(draft.job);
    // Keys that are entered again without their labels get the saved ones.
    draft.job.labels = state.labels;
    return exclusively(state.id, async () => {
      herds.clear();
      saved.setRunning(state.id);
      try {
        return await search(state, draft.gaps?.saves ?? true, job, tell);
      } catch (error) {
        throw error instanceof FieldhopError && error.argument?.startsWith("resume") ? unfitWork(error) : error;
      } finally {
        saved.setRunning(undefined);
      }
    });
  }

  /** Runs a file's jobs in turn. Their results stay if a later one is stopped or fails. */
  async function runEach(drafts: Draft[], job: Job): Promise<Child> {
    const [jobs, all] = [drafts.map((draft) => draft.job), [] as Outcome[][]];
    const csv = () => resultCsv(...jobs.map((one, at) => [one, all[at] ?? []] as const));
    const [tally, sections] = [h("p"), h("div", { class: "stack" })];
    const download = downloadButton("Download all jobs as CSV", "kangaroo-jobs.csv", csv);
    const rest = `These are the first ${SHOWN_JOBS} jobs. The download of all jobs has the rest.`;
    const view = [tally, buttons(download), sections, jobs.length > SHOWN_JOBS && h("p", { class: "hint" }, rest)];
    const count = (ended: number) => fill(tally, `${ended} of ${jobs.length} jobs have ended.`);
    count(0);
    job.show(view);
    for (const [at, draft] of drafts.entries()) {
      const [number, body] = [at + 1, h("div", { class: "stack" })];
      const title = h("h3", {}, `Job ${number}: `, showBounds(draft.job, 16));
      if (at < SHOWN_JOBS)
        sections.append(h("section", { class: "stack job", "aria-label": `Job ${number}` }, title, body));
      const tell = (outcomes: Outcome[]) => {
        all[at] = outcomes;
        if (at < SHOWN_JOBS) fill(body, showOutcomes(draft.job, outcomes, { digitsOnly: draft.digitsOnly, number }));
      };
      job.signal.throwIfAborted();
      job.resetMeter();
      tell(await runOne(draft, job, tell));
      count(number);
    }
    return view;
  }

  async function run(job: Job) {
    const drafts = await form.readJobs();
    const [only] = drafts;
    if (!only || drafts.length > 1) return runEach(drafts, job);
    const view = (outcomes: Outcome[]) => showOutcomes(only.job, outcomes, { digitsOnly: only.digitsOnly });
    return view(await runOne(only, job, (outcomes) => job.show(view(outcomes))));
  }

  const bench = workbench({
    examples: examples(form),
    inputs: form.inputs,
    action: "Solve",
    empty: "Paste a public key and a range, or try a solved puzzle. The private key appears here.",
    meter: { unit: "steps" },
    extra: [saver.element, herds.element],
    onInput: form.update,
    preview: (watch) => preview(form, watch),
    snippet: form.snippet,
    run,
  });

  function resume(state: SavedSearch) {
    return bench.start({ fill: () => fillFrom(state) });
  }

  function fillFrom(state: SavedSearch) {
    // The labels come from the saved search. In the text, one might be taken for a range.
    form.setKeys(state.publicKeys.join("\n"));
    if (state.template) form.range.setTemplate(state.template);
    else form.range.setBounds(state);
  }

  return [saved.above, bench.element, saved.below];
}

export const solveTool: Tool = {
  id: "solve",
  title: "Solve",
  summary: "Find the private key of a secp256k1 public key, when you know the range that it lies in.",
  create,
};
