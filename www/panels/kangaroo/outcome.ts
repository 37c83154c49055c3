// Shows a search's keys, and writes them to files.
import type { SolveResult } from "fieldhop";
import { buttons, type Child, h, notice } from "../../ui/dom.js";
import { downloadButton, toCsv, toJson } from "../../ui/files.js";
import { formatCount, formatDuration, formatPercent, plural } from "../../ui/format.js";
import { copyable, copyButton, table } from "../../ui/results.js";
import { keyHex, type SearchJob, shorten } from "./job.js";

/** What is known of one key: a search's result, what a merge gave, or nothing yet. */
export type Outcome =
  | SolveResult
  | { found: true; key: bigint }
  | { found: false; confidence: number; keyOutsideRange?: bigint }
  | undefined;

/** Rows on the page. The files have them all. */
const SHOWN = 200;

function keyOf(outcome: Outcome) {
  return outcome?.found ? outcome.key : outcome?.keyOutsideRange;
}

function statusOf(outcome: Outcome) {
  if (!outcome) return "open";
  if (outcome.found) return "found";
  return outcome.keyOutsideRange === undefined ? "not-found" : "outside-range";
}

function records({ publicKeys, labels }: SearchJob, outcomes: Outcome[]) {
  return publicKeys.map((publicKey, index) => {
    const outcome = outcomes[index];
    const key = keyOf(outcome);
    return {
      publicKey,
      label: labels[index] ?? "",
      status: statusOf(outcome),
      privateKey: key === undefined ? null : keyHex(key),
      confidence: outcome && !outcome.found ? outcome.confidence : null,
    };
  });
}

function downloads(job: SearchJob, outcomes: Outcome[]) {
  const rows = () => records(job, outcomes);
  const [start, end, stride] = [job.start, job.end, job.stride].map((bound) => bound.toString(16));
  const text = () =>
    rows()
      .map((row) => `${row.publicKey} ${row.privateKey ?? row.status} ${row.label}`.trimEnd())
      .join("\n")
      .concat("\n");
  const json = () => toJson({ format: "fieldhop-kangaroo-results", version: 1, start, end, stride, keys: rows() });
  // With 0x, a spreadsheet does not take a key of digits alone for a number and round it.
  const csv = () =>
    toCsv([
      ["publicKey", "label", "status", "privateKey", "confidence"],
      ...rows().map((row) => [
        `0x${row.publicKey}`,
        row.label,
        row.status,
        row.privateKey ? `0x${row.privateKey}` : "",
        String(row.confidence ?? ""),
      ]),
    ]);
  return buttons(
    downloadButton("Download text", "kangaroo-keys.txt", text),
    downloadButton("Download JSON", "kangaroo-keys.json", json),
    downloadButton("Download CSV", "kangaroo-keys.csv", csv),
  );
}

function effort(outcome: NonNullable<Outcome>) {
  if (!("operations" in outcome)) return "";
  return ` after ${formatCount(outcome.operations)} steps in ${formatDuration(outcome.seconds)}`;
}

function single(outcome: NonNullable<Outcome>): Child {
  if (outcome.found) {
    return [
      notice("success", h("strong", {}, "Found"), `${effort(outcome)}, and checked against the public key.`),
      copyable("Private key", keyHex(outcome.key)),
    ];
  }
  if (outcome.keyOutsideRange !== undefined) {
    return [
      notice("warning", h("strong", {}, "Not in this range"), ", but the search came across the key just outside it."),
      copyable("Private key", keyHex(outcome.keyOutsideRange)),
    ];
  }
  return notice(
    "warning",
    h("strong", {}, "Not in this range"),
    `, with ${formatPercent(outcome.confidence)} confidence${effort(outcome)}. Check the key and the range for typos.`,
  );
}

function keyCell(outcome: Outcome, name: string): Child {
  const key = keyOf(outcome);
  if (key === undefined) {
    if (!outcome || outcome.found) return h("span", { class: "hint" }, "open");
    return `Not in the range (${formatPercent(outcome.confidence)} sure)`;
  }
  const text = h("span", {}, h("code", {}, key.toString(16)), !outcome?.found && " (outside the range)");
  return h(
    "div",
    { class: "value-head" },
    text,
    copyButton(`private key of ${name}`, () => keyHex(key)),
  );
}

function several({ publicKeys, labels }: SearchJob, outcomes: Outcome[]): Child {
  const found = outcomes.filter((outcome) => outcome?.found).length;
  const rows = publicKeys.slice(0, SHOWN).map((publicKey, index) => {
    const name = labels[index] || shorten(publicKey);
    return [h("code", { title: publicKey }, name), keyCell(outcomes[index], name)];
  });
  return [
    notice(found === publicKeys.length ? "success" : "info", `Found ${found} of ${plural(publicKeys.length, "key")}.`),
    table("Keys", ["Public key", "Private key"], rows),
    publicKeys.length > SHOWN &&
      h("p", { class: "hint" }, `These are the first ${SHOWN}. The downloads have them all.`),
  ];
}

export function showOutcomes(job: SearchJob, outcomes: Outcome[]): Child {
  if (job.publicKeys.length > 1) return [several(job, outcomes), downloads(job, outcomes)];
  return outcomes[0] && [single(outcomes[0]), downloads(job, outcomes)];
}
