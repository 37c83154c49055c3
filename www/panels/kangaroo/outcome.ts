// Shows a search's keys, with their downloads.
import type { SolveResult } from "fieldhop";
import { buttons, type Child, h, notice } from "../../ui/dom.js";
import { downloadButton } from "../../ui/files.js";
import { formatCount, formatDuration, formatPercent, plural, shorten } from "../../ui/format.js";
import { copyable, copyButton, table } from "../../ui/results.js";
import { keyHex, keyOf, resultCsv, resultJson, resultText, type SearchJob, type Verdict } from "./job.js";
import { walletForms } from "./wallet-forms.js";

/** What is known of one key. A search's result also has its effort. */
export type Outcome = SolveResult | Verdict;

/** Rows on the page. The files have them all. */
const SHOWN = 200;

function walletOf(outcome: Outcome, open: boolean) {
  const key = keyOf(outcome);
  return key !== undefined && walletForms(key, outcome && "wif" in outcome ? outcome.wif : undefined, open);
}

function downloads(job: SearchJob, outcomes: Outcome[], name: string) {
  return [
    buttons(
      downloadButton("Download text", `${name}.txt`, () => resultText([job, outcomes])),
      downloadButton("Download JSON", `${name}.json`, () => resultJson([job, outcomes])),
      downloadButton("Download CSV", `${name}.csv`, () => resultCsv([job, outcomes])),
    ),
    job.template && h("p", { class: "hint" }, "The JSON file holds the template, which is as secret as a key."),
  ];
}

function effort(outcome: NonNullable<Outcome>) {
  if (!("operations" in outcome)) return "";
  return ` after ${formatCount(outcome.operations)} steps in ${formatDuration(outcome.seconds)}`;
}

function single(outcome: NonNullable<Outcome>, { template }: SearchJob): Child {
  const miss = h("strong", {}, template ? "Does not fit this template" : "Not in this range");
  if (outcome.found) {
    return [
      notice("success", h("strong", {}, "Found"), `${effort(outcome)}, and checked against the public key.`),
      copyable("Private key", keyHex(outcome.key)),
    ];
  }
  if (outcome.keyOutsideRange !== undefined) {
    return [
      notice(
        "warning",
        miss,
        `, but the search came across the key${template ? ". A known character is wrong" : " just outside it"}.`,
      ),
      copyable("Private key", keyHex(outcome.keyOutsideRange)),
    ];
  }
  return notice(
    "warning",
    miss,
    `, with ${formatPercent(outcome.confidence)} confidence${effort(outcome)}. Check the key and the ${template ? "template" : "range"} for typos.`,
  );
}

function keyCell(outcome: Outcome, name: string): Child {
  const key = keyOf(outcome);
  if (key === undefined) {
    if (!outcome || outcome.found) return h("span", { class: "hint" }, "open");
    return `Not in the range (${formatPercent(outcome.confidence)} sure)`;
  }
  const text = h("span", {}, h("code", {}, key.toString(16)), !outcome?.found && " (outside the range)");
  const copy = copyButton(`private key of ${name}`, () => keyHex(key));
  return [h("div", { class: "value-head" }, text, copy), walletOf(outcome, false)];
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

/** `number` counts the job among several of one file. `digitsOnly` says that its bounds could have been decimal. */
export function showOutcomes(job: SearchJob, outcomes: Outcome[], { digitsOnly = false, number = 0 } = {}): Child {
  const advice =
    "The bounds have no letters, and were read as hex. If they are decimal, choose “Bounds are decimal” and solve again.";
  const doubt = digitsOnly && outcomes.some((outcome) => outcome && !outcome.found) && notice("warning", advice);
  const files = downloads(job, outcomes, number ? `kangaroo-keys-job-${number}` : "kangaroo-keys");
  if (job.publicKeys.length > 1) return [doubt, several(job, outcomes), files];
  return outcomes[0] && [single(outcomes[0], job), doubt, files, walletOf(outcomes[0], !number)];
}
