// Joins work files from several machines, and brings them into this browser.
import { FieldhopError, type WorkerEngine } from "fieldhop/worker";
import { currentEngine, engine, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { FROM_HEX, hexBytes, js, lines } from "../../ui/code.js";
import { button, buttons, fill, h, notice } from "../../ui/dom.js";
import { bind, type Field } from "../../ui/fields.js";
import { loadButton } from "../../ui/files.js";
import { formatBytes, formatCount, formatPower, messageOf, plural } from "../../ui/format.js";
import { invalid } from "../../ui/parse.js";
import { facts } from "../../ui/results.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { saveWarning } from "./autosave.js";
import { candidates, isSameJob, type SearchJob, verdictOf } from "./job.js";
import { showOutcomes } from "./outcome.js";
import { partialRuns } from "./partial-runs.js";
import { TEMPLATE_SECRECY } from "./saved-list.js";
import { exclusively, listSearches, loadPiece, loadWork, saveSearch, searchFor } from "./store.js";
import { tableSlot } from "./table-slot.js";
import { downloadWork, isLabelFile, readLabels, TEMPLATE_WORK, workFileName } from "./work-files.js";

/** Files up to this size in all are written into the snippet. */
const EMBEDDED_BYTES = 2 ** 24;

/** The engine calls a file by its argument, and by its index in a list. */
function naming(names: string[]) {
  return (error: unknown): never => {
    if (!(error instanceof FieldhopError)) throw error;
    const nameOf = (_: string, index = "0") => names[Number(index)] ?? "A file";
    throw invalid("works", messageOf(error).replace(/^(?:works\[(\d+)\]|work\b|text\b)/, nameOf));
  };
}

async function readWork(file: File) {
  const work = new Uint8Array(await file.arrayBuffer());
  const about = await engine.kangaroo.inspect(work).catch((error: unknown) => {
    throw invalid("works", `${file.name}: ${messageOf(error).replace(/^work/, "This")}`);
  });
  if (about.kind === "table") throw invalid("works", `${file.name} is a table. Load it under Solve, Advanced.`);
  return work;
}

function workAmong(files: File[]) {
  const works = files.filter((file) => !isLabelFile(file));
  if (works.length === 0) throw invalid("works", "Choose one or more work files.");
  return works;
}

/** Reads the files, and merges them with each other. */
async function readFiles(files: File[], { kangaroo }: WorkerEngine, watch: Watch) {
  const works = workAmong(files);
  const lists = await Promise.all(files.filter(isLabelFile).map((file) => readLabels(file).catch(naming([file.name]))));
  const bytes = await Promise.all(works.map(readWork));
  const { work } = await kangaroo.merge(bytes, watch).catch(naming(works.map(({ name }) => name)));
  return { work, labels: new Map(lists.flat()) };
}

function areSmall(files: File[]) {
  return files.reduce((sum, { size }) => sum + size, 0) <= EMBEDDED_BYTES;
}

async function snippet(works: File[]) {
  const isSmall = areSmall(works);
  const embedded = async (file: File) => hexBytes(new Uint8Array(await file.arrayBuffer()));
  const files = isSmall ? await Promise.all(works.map(embedded)) : works.map(({ name }) => js`await readFile(${name})`);
  return lines(
    isSmall ? FROM_HEX : 'const { readFile } = await import("node:fs/promises");',
    js`const { work, keys } = await engine.kangaroo.merge(${files});`,
    'for (const key of keys) console.log(key?.toString(16).padStart(64, "0") ?? "not found");',
  );
}

/** The saved search of a template whose work is on the derived keys of `job`, if there is one. */
async function templateSearchOf(job: SearchJob) {
  for (const search of (await listSearches()).filter(({ scattered }) => scattered)) {
    const work = await loadPiece(search.id);
    const about = work && (await engine.kangaroo.inspect(work).catch(() => undefined));
    if (about && isSameJob({ ...about, labels: [] }, job)) return search;
  }
  return undefined;
}

/** Merges the files, and then what this browser has of the same search. Nothing changes unless all of it fits. */
async function merge(files: File[], { watch, setSnippet, savesItself }: Job) {
  savesItself();
  const imported = await readFiles(files, await currentEngine(), watch);
  const { start, end, stride, publicKeys, tableBits } = await engine.kangaroo.inspect(imported.work);
  const job = { start, end, stride, publicKeys, labels: [] };
  const known = (await templateSearchOf(job)) ?? (await searchFor(job));
  const labels = known.publicKeys.map((key, at) => imported.labels.get(key) ?? known.labels[at] ?? "");
  const search = { ...known, labels };
  if (!search.scattered && files.some(({ name }) => name.startsWith(TEMPLATE_WORK))) {
    const mend = "Start that search under Solve, stop it once it is saved, and merge again.";
    throw invalid("works", `This work needs its template and public key, which it does not hold. ${mend}`);
  }

  return exclusively(search.id, async () => {
    const own = await loadWork(search.id);
    // The odds of work that was done with a table rest on it.
    const table = tableSlot.read()?.bits === tableBits ? tableSlot.read()?.bytes : undefined;
    const { work, keys, confidences } = await engine.kangaroo
      .merge([...own, imported.work], { table, ...watch })
      .catch(naming([...own.map(() => "The work saved in this browser"), "The added work"]));
    const { operations, points } = await engine.kangaroo.inspect(work);
    // Only the solver can turn a derived key into the key itself.
    const outcomes = search.scattered
      ? [undefined]
      : keys.map(
          (key, index) => verdictOf(search, key, confidences[index], search.confidence) ?? search.results?.[index],
        );
    const finished = outcomes.every(Boolean);
    const merged = { ...search, operations, finished };
    const warning = await saveSearch(merged, { kind: "whole", work }).then(() => undefined, saveWarning);
    // The merged file can be downloaded, which the saved work and an example's files cannot.
    if (own.length > 0 || !areSmall(files))
      setSnippet(await snippet([new File([work as BlobPart], workFileName(merged))]));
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
        Merged: plural(workAmong(files).length, "file") + (own.length > 0 ? ", and the work saved here" : ""),
        Search: `${plural(search.publicKeys.length, "key")}, ${formatPower(candidates(search))} wide`,
        Work: `${formatCount(operations)} steps, ${formatCount(points)} points`,
      }),
      buttons(button("Download merged work", () => downloadWork(merged, work), { class: "button small" })),
      search.template && notice("warning", TEMPLATE_SECRECY),
    ];
  });
}

function create() {
  let files: File[] = [];

  const list = h("ul", { class: "saved" });
  const attributes = { class: "button", multiple: true, "aria-errormessage": "works-error" };
  const add = loadButton("Add work files", attributes, (added) => {
    field.value = [...files, ...added];
  });
  const element = h(
    "div",
    { class: "field" },
    list,
    buttons(add),
    h("p", { class: "field-error", id: "works-error" }),
    h(
      "p",
      { class: "hint" },
      "Run one job on several machines, export each one's work, and add the files here, with any file of labels.",
    ),
  );
  const brief = (chosen: File[]) =>
    chosen
      .slice(0, 3)
      .map(({ name }) => name)
      .join(", ") + (chosen.length > 3 ? ", …" : "");
  const field: Field<File[]> = bind(element, { label: "Files", argument: "works", brief }, () => files, setFiles);

  function setFiles(chosen: File[]) {
    files = chosen;
    const item = (file: File) => {
      const without = () => {
        field.value = files.filter((other) => other !== file);
        add.focus();
      };
      const name = h("div", {}, h("code", {}, file.name), h("span", { class: "hint" }, formatBytes(file.size)));
      return h("li", {}, name, button("Remove", without, { class: "link", "aria-label": `Remove ${file.name}` }));
    };
    fill(list, files.map(item));
  }

  return workbench({
    examples: [{ label: "Two partial runs", fill: async (signal) => (field.value = await partialRuns(signal)) }],
    inputs: [element],
    action: "Merge",
    empty: "If the files hold two paths that meet, the key appears here. If not, the search can go on from their sum.",
    rehearse: (onCpu, watch) => readFiles(files, onCpu, watch),
    snippet: () => snippet(workAmong(files)),
    run: (job) => merge(files, job),
  }).element;
}

export const mergeTool: Tool = {
  id: "merge",
  title: "Import and merge",
  summary: "Bring saved work into this browser, and join the work of several machines on one search.",
  create,
};
