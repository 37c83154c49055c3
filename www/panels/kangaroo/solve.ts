// The solver: one key or many, saved as it goes.
import { FieldhopError, type KangarooProgress } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { h, notice } from "../../ui/dom.js";
import { formatBytes, formatCount, formatDuration, formatPower, formatRate, plural } from "../../ui/format.js";
import { facts } from "../../ui/results.js";
import { type Example, type Job, workbench } from "../../ui/workbench.js";
import { autosave, protectLongWork } from "./autosave.js";
import { herdPicture } from "./herds.js";
import { candidates } from "./job.js";
import { type Outcome, showOutcomes } from "./outcome.js";
import { EXAMPLE_JOB, PUZZLES, SOLVED } from "./puzzles.js";
import { savedList } from "./saved-list.js";
import { searchForm } from "./search-form.js";
import { exclusively, loadWork, type SavedSearch, searchFor } from "./store.js";

const MONTH = 30 * 86400;
/** Examples up to this width take seconds even without a GPU, so they start at the click. */
const QUICK_BITS = 40;

type Form = ReturnType<typeof searchForm>;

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
  return [
    ...puzzles,
    { label: "Missing digits", fill: missingDigits },
    { label: "Job file", fill: () => form.setKeys(EXAMPLE_JOB) },
  ];
}

async function preview(form: Form) {
  const job = await form.readDraft();
  const { start, end, stride } = job;
  const keys = Math.max(1, job.publicKeys.length);
  const plan = await engine.kangaroo.estimate({ start, end, stride, keys, ...form.readSettings() });
  const saved = await searchFor(job);
  const hex = (value: bigint) => h("code", {}, value.toString(16));
  return h(
    "div",
    { class: "stack" },
    facts({
      "Expected time": [h("strong", {}, formatDuration(plan.seconds)), ` at ${formatRate(plan.rate, "steps")}`],
      Work: `${formatCount(plan.operations)} steps${keys > 1 ? ` for ${plural(keys, "key")}` : ""}`,
      Range: [hex(start), " to ", hex(end), stride > 1n && [" by ", hex(stride)], ` (${formatPower(candidates(job))})`],
      Memory: formatBytes(plan.hostBytes) + (plan.gpuBytes > 0 ? `, and ${formatBytes(plan.gpuBytes)} on the GPU` : ""),
      Saved: saved.operations > 0 && `${formatCount(saved.operations)} steps, from which the search carries on`,
    }),
    plan.seconds > MONTH && notice("warning", "Mind the time. Every two bits of width double it."),
  );
}

function unfitWork(error: FieldhopError) {
  const mend = "Remove the table if it was begun without one, or export and discard the saved search to start afresh.";
  return new Error(`The saved work of this search cannot be used. ${mend} (${error.message})`);
}

function create() {
  const form = searchForm();
  const herds = herdPicture();
  const saver = autosave();
  const saved = savedList("searches", resume);

  async function search(state: SavedSearch, { signal, onProgress, show }: Job) {
    const { start, end, stride, publicKeys } = state;
    const settings = form.readSettings();
    const confidence = settings.confidence ?? (state.finished ? state.confidence : undefined);
    if (state.results && confidence === state.confidence) return showOutcomes(state, state.results);
    const outcomes: Outcome[] = [];
    const work = await loadWork(state.id);
    const options = {
      ...settings,
      confidence,
      start,
      end,
      stride,
      signal,
      resume: work.length > 0 ? work : undefined,
      onProgress(progress: KangarooProgress) {
        state.operations = progress.operations;
        onProgress(progress);
        herds.update(progress);
        protectLongWork(progress.seconds);
      },
    };
    const onResult = (outcome: Outcome, index: number) => {
      outcomes[index] = outcome;
      show(showOutcomes(state, outcomes));
    };
    const results = await saver.during(state, async (onSave) => {
      const all =
        publicKeys.length === 1
          ? [await engine.kangaroo.solve({ ...options, onSave, publicKey: publicKeys[0] ?? "" })]
          : await engine.kangaroo.solveAll({ ...options, onSave, publicKeys, onResult });
      state.operations = all.reduce((sum, result) => sum + result.operations, 0);
      Object.assign(state, { confidence, results: settings.table ? all : undefined });
      return all;
    });
    return showOutcomes(state, results);
  }

  async function run(job: Job) {
    const state = await searchFor(await form.readJob());
    return exclusively(state.id, async () => {
      herds.clear();
      saved.setRunning(state.id);
      try {
        return await search(state, job);
      } catch (error) {
        throw error instanceof FieldhopError && error.argument?.startsWith("resume") ? unfitWork(error) : error;
      } finally {
        saved.setRunning(undefined);
      }
    });
  }

  const bench = workbench({
    examples: examples(form),
    inputs: form.inputs,
    action: "Solve",
    empty: "Paste a public key and a range, or try a solved puzzle. The private key appears here.",
    meter: { unit: "steps", odds: "birthday" },
    extra: [saver.element, herds.element],
    onInput: form.update,
    preview: () => preview(form),
    snippet: form.snippet,
    run,
  });

  function resume(state: SavedSearch) {
    form.setKeys(state.publicKeys.map((key, index) => `${key} ${state.labels[index] ?? ""}`.trim()).join("\n"));
    form.range.setBounds(state);
    return bench.start();
  }

  return [saved.above, bench.element, saved.below];
}

export const solveTool: Tool = {
  id: "solve",
  title: "Solve",
  summary: "Find the private key of a secp256k1 public key, when you know the range that it lies in.",
  create,
};
