// Joins work files from several machines, and brings them into this browser.
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { button, buttons, fill, h, notice } from "../../ui/dom.js";
import { downloadButton, loadButton } from "../../ui/files.js";
import { formatBytes, formatCount, formatPower, plural } from "../../ui/format.js";
import { invalid } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { messageOf, workbench } from "../../ui/workbench.js";
import { saveWarning } from "./autosave.js";
import { candidates, isSameJob, type SearchJob } from "./job.js";
import { type Outcome, showOutcomes } from "./outcome.js";
import { partialRuns } from "./partial-runs.js";
import { TEMPLATE_SECRECY, TEMPLATE_WORK, workFileName } from "./saved-list.js";
import { exclusively, listSearches, loadWork, type SavedSearch, saveSearch, searchFor } from "./store.js";
import { tableSlot } from "./table-slot.js";

/** At which a search gives up on a key, by default. */
const CONFIDENCE = 0.999999;

async function readWork(file: File) {
  const work = new Uint8Array(await file.arrayBuffer());
  const about = await engine.kangaroo.inspect(work).catch((error: unknown) => {
    throw invalid("works", `${file.name}: ${messageOf(error)}`);
  });
  if (about.kind === "table") throw invalid("works", `${file.name} is a table. Load it under Solve, Advanced.`);
  return work;
}

/** The odds of work that was done with a table rest on it, so the solver's table is offered first. */
function mergeWithTable(works: Uint8Array[]) {
  return engine.kangaroo.merge(works, { table: tableSlot.read() }).catch((error: { argument?: string }) => {
    if (error.argument !== "table") throw error;
    return engine.kangaroo.merge(works);
  });
}

function outcomeOf(search: SavedSearch, key: bigint | null, confidence: number): Outcome {
  const { start, end, stride, confidence: enough = CONFIDENCE } = search;
  if (key === null) return confidence >= enough ? { found: false, confidence } : undefined;
  const isCandidate = start <= key && key <= end && (key - start) % stride === 0n;
  return isCandidate ? { found: true, key } : { found: false, confidence: 1, keyOutsideRange: key };
}

/** The saved search of a template whose work is on the derived keys of `job`, if there is one. */
async function templateSearchOf(job: SearchJob) {
  for (const search of (await listSearches()).filter(({ scattered }) => scattered)) {
    const [work] = await loadWork(search.id);
    const about = work && (await engine.kangaroo.inspect(work).catch(() => undefined));
    if (about && isSameJob({ ...about, labels: [] }, job)) return search;
  }
  return undefined;
}

/** Merges the files, and then what this browser has of the same search. Nothing changes unless all of it fits. */
async function merge(files: File[]) {
  if (files.length === 0) throw invalid("works", "Choose one or more work files.");
  const imported = await engine.kangaroo.merge(await Promise.all(files.map(readWork))).catch((error: unknown) => {
    throw invalid(
      "works",
      messageOf(error).replace(/works\[(\d+)\]/g, (place, index) => files[index]?.name ?? place),
    );
  });
  const { start, end, stride, publicKeys } = await engine.kangaroo.inspect(imported.work);
  const job = { start, end, stride, publicKeys, labels: [] };
  const search = (await templateSearchOf(job)) ?? (await searchFor(job));
  if (!search.scattered && files.some(({ name }) => name.startsWith(TEMPLATE_WORK))) {
    const mend = "Start that search under Solve, stop it once it is saved, and merge again.";
    throw invalid("works", `This work needs its template and public key, which it does not hold. ${mend}`);
  }

  return exclusively(search.id, async () => {
    const own = await loadWork(search.id);
    const { work, keys, confidences } = await mergeWithTable([...own, imported.work]);
    const { operations, points } = await engine.kangaroo.inspect(work);
    // Only the solver can turn a derived key into the key itself.
    const outcomes = search.scattered
      ? [undefined]
      : keys.map((key, index) => outcomeOf(search, key, confidences[index] ?? 0) ?? search.results?.[index]);
    const finished = outcomes.every(Boolean);
    const warning = await saveSearch({ ...search, operations, finished }, { kind: "whole", work }).then(
      () => undefined,
      saveWarning,
    );
    return [
      outcomes.some(Boolean) && showOutcomes(search, outcomes),
      !finished &&
        notice(
          "info",
          search.scattered ? "The work is merged, and may already hold the key. " : "The search is not over. ",
          h("a", { href: "#kangaroo/solve" }, "Resume it under Solve"),
          ".",
        ),
      warning,
      facts({
        Merged: plural(files.length, "file") + (own.length > 0 ? ", and the work saved here" : ""),
        Search: `${plural(search.publicKeys.length, "key")}, ${formatPower(candidates(search))} wide`,
        Work: `${formatCount(operations)} steps, ${formatCount(points)} points`,
      }),
      buttons(downloadButton("Download merged work", workFileName(search, operations), () => work)),
      search.template && notice("warning", TEMPLATE_SECRECY),
    ];
  });
}

function create() {
  let files: File[] = [];

  const list = h("ul", { class: "saved" });
  const attributes = { class: "button", multiple: true, "aria-errormessage": "works-error" };
  const add = loadButton("Add work files", attributes, (added) => setFiles([...files, ...added]));
  const field = h(
    "div",
    { class: "field", "data-argument": "works" },
    list,
    buttons(add),
    h("p", { class: "field-error", id: "works-error" }),
    h("p", { class: "hint" }, "Run one job on several machines, export each one's work, and add the files here."),
  );

  function setFiles(chosen: File[]) {
    files = chosen;
    const item = (file: File) => {
      const without = () => {
        setFiles(files.filter((other) => other !== file));
        add.focus();
      };
      const name = h("div", {}, h("code", {}, file.name), h("span", { class: "hint" }, formatBytes(file.size)));
      return h("li", {}, name, button("Remove", without, { class: "link", "aria-label": `Remove ${file.name}` }));
    };
    fill(list, files.map(item));
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  return workbench({
    examples: [{ label: "Two partial runs", fill: async (signal) => setFiles(await partialRuns(signal)) }],
    inputs: [field],
    action: "Merge",
    empty: "If the files hold two paths that meet, the key appears here. If not, the search can go on from their sum.",
    snippet: () =>
      "// Each file is a Uint8Array from `onCheckpoint`.\n" +
      "const { work, keys } = await engine.kangaroo.merge([first, second]);",
    run: () => merge(files),
  }).element;
}

export const mergeTool: Tool = {
  id: "merge",
  title: "Import and merge",
  summary: "Bring saved work into this browser, and join the work of several machines on one search.",
  create,
};
