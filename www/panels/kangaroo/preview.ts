// What the solver understood, and what that would take.
import type { KangarooEstimate, TemplateSummary } from "fieldhop/worker";
import { currentLoad, type Watch } from "../../engine/client.js";
import { type Child, h, notice } from "../../ui/dom.js";
import { formatBytes, formatCount, formatDuration, formatPower, formatRate, plural, shorten } from "../../ui/format.js";
import { understood } from "../../ui/lists.js";
import { facts } from "../../ui/results.js";
import { candidates, type SearchJob } from "./job.js";
import { planSearch } from "./plan.js";
import type { Draft, Form } from "./search-form.js";
import { searchFor } from "./store.js";

const MONTH = 30 * 86400;
const FIRST_JOBS = 3;

export function showBounds({ start, end, stride }: SearchJob, radix: 10 | 16): Child {
  const bound = (value: bigint) => h("code", {}, value.toString(radix));
  return [bound(start), " to ", bound(end), stride > 1n && [" by ", bound(stride)]];
}

function describeGaps({ form, compressed, unknown, candidates, certain }: TemplateSummary) {
  const kind = form === "hex" ? "Hex" : compressed ? "A compressed key's WIF" : "An uncompressed key's WIF";
  const size = `${plural(unknown, "unknown character")}, ${formatPower(candidates)} candidates`;
  return `${kind} with ${size}. ${certain ? "The answer is certain." : "A miss comes with its confidence."}`;
}

function secrecy({ saves }: TemplateSummary) {
  return saves
    ? notice("warning", "A template is as secret as a key, and this search saves it in this browser with its work.")
    : h("p", { class: "hint" }, "This search saves nothing. If you stop it, it starts afresh.");
}

/** The engine's estimates are for the full load. */
export function expectedTime(operations: number, { rate, seconds, ...plan }: KangarooEstimate) {
  const load = currentLoad();
  const time = h("strong", {}, formatDuration((seconds * operations) / plan.operations / load));
  return [time, ` at ${formatRate(rate * load, "steps")}`];
}

async function previewJob({ job, gaps }: Draft, form: Form, watch: Watch) {
  const keys = Math.max(1, job.publicKeys.length);
  const saved = await searchFor(job);
  const { plan, tableNote } = await planSearch(saved, form.readSettings(), watch);
  // A WIF's range would spell out its key in another form.
  const hasBounds = !job.scattered && gaps?.form !== "wif";
  return [
    facts({
      "Expected time": expectedTime(plan.operations, plan),
      Work: `${formatCount(plan.operations)} steps${keys > 1 ? ` for ${plural(keys, "key")}` : ""}`,
      Table: tableNote,
      Gaps: gaps && describeGaps(gaps),
      "Range in hex": hasBounds && [showBounds(job, 16), ` (${formatPower(candidates(job))})`],
      "In decimal": hasBounds && showBounds(job, 10),
      Memory: formatBytes(plan.hostBytes) + (plan.gpuBytes > 0 ? `, and ${formatBytes(plan.gpuBytes)} on the GPU` : ""),
      Saved: saved.operations > 0 && `${formatCount(saved.operations)} steps, from which the search carries on`,
    }),
    gaps && secrecy(gaps),
    plan.seconds > MONTH && notice("warning", "Mind the time. Every two bits of width double it."),
  ];
}

function previewKeys(drafts: Draft[]) {
  const isSeveral = drafts.length > 1;
  const keys = drafts.flatMap(({ job }, at) =>
    job.publicKeys.map((key, index) => ({ at, key, label: job.labels[index] })),
  );
  const row = (index: number) => {
    const { at = 0, key = "", label = "" } = keys[index] ?? {};
    return `${isSeveral ? `job ${at + 1}: ` : ""}${shorten(key)} ${label.length > 40 ? shorten(label) : label}`;
  };
  const jobs = isSeveral ? ` in ${plural(drafts.length, "job")}, which run one after another` : "";
  const summary = `Read ${plural(keys.length, "key")}${jobs}`;
  return keys.length > 0 && understood(summary, keys.length, row, drafts[0]?.notes ?? []);
}

export async function preview(form: Form, watch: Watch) {
  const drafts = await form.readDrafts();
  const jobs: Child[] = [];
  for (const [at, draft] of drafts.slice(0, FIRST_JOBS).entries()) {
    jobs.push(drafts.length > 1 && h("h3", {}, `Job ${at + 1}`), await previewJob(draft, form, watch));
  }
  const more = drafts.length - FIRST_JOBS;
  return h(
    "div",
    { class: "stack" },
    previewKeys(drafts),
    jobs,
    more > 0 && h("p", { class: "hint" }, `And ${plural(more, "more job")}.`),
  );
}
