// The kangaroo's result files, as the page and the command write them. docs/page.md gives their layout.
import { toCsv, toJson } from "./tables.js";

/** What a search looks for. */
export interface SearchJob {
  start: bigint;
  end: bigint;
  stride: bigint;
  publicKeys: string[];
  /** One for each key; empty where it has none. */
  labels: string[];
  /** The key with gaps that the search is for, if it has one. It is as secret as a key. */
  template?: string | undefined;
  /** The template is no single range. The bounds only count its candidates, from 1, and its work holds derived keys. */
  scattered?: true | undefined;
}

/** What is known of one key: a search's result, what a merge gave, or nothing yet. */
export type Verdict =
  { found: true; key: bigint } | { found: false; confidence: number; keyOutsideRange?: bigint | undefined } | undefined;

/** A job, and what is known of each of its keys. */
export type Searched = readonly [job: SearchJob, verdicts: readonly Verdict[]];

/** A private key as people copy it: 64 hex digits. */
export function keyHex(key: bigint) {
  return key.toString(16).padStart(64, "0");
}

export function keyOf(verdict: Verdict) {
  return verdict?.found ? verdict.key : verdict?.keyOutsideRange;
}

/** What a merge's `key` and `confidence` settle. A key counts as absent once that is `enough`. */
export function verdictOf(
  { start, end, stride }: SearchJob,
  key: bigint | null,
  confidence = 0,
  enough = 0.999999,
): Verdict {
  if (key === null) return confidence >= enough ? { found: false, confidence } : undefined;
  const isCandidate = start <= key && key <= end && (key - start) % stride === 0n;
  return isCandidate ? { found: true, key } : { found: false, confidence: 1, keyOutsideRange: key };
}

function statusOf(verdict: Verdict) {
  if (!verdict) return "open";
  if (verdict.found) return "found";
  return verdict.keyOutsideRange === undefined ? "not-found" : "outside-range";
}

export function recordOf({ publicKeys, labels }: SearchJob, index: number, verdict: Verdict) {
  const key = keyOf(verdict);
  return {
    publicKey: publicKeys[index] ?? "",
    label: labels[index] ?? "",
    status: statusOf(verdict),
    privateKey: key === undefined ? null : keyHex(key),
    confidence: verdict && !verdict.found ? verdict.confidence : null,
  };
}

type KeyRecord = ReturnType<typeof recordOf>;

function records([job, verdicts]: Searched) {
  return job.publicKeys.map((_, index) => recordOf(job, index, verdicts[index]));
}

export function resultLine({ publicKey, privateKey, status, label }: KeyRecord) {
  return `${`${publicKey} ${privateKey ?? status} ${label}`.trimEnd()}\n`;
}

export function resultText(...all: Searched[]) {
  return all.flatMap(records).map(resultLine).join("");
}

function boundsOf({ start, end, stride, scattered }: SearchJob) {
  return scattered ? {} : { start: start.toString(16), end: end.toString(16), stride: stride.toString(16) };
}

/** With several jobs, each key has its own bounds. */
export function resultJson(...all: Searched[]) {
  const job = all.length === 1 ? all[0]?.[0] : undefined;
  const keys = all.flatMap((one) => records(one).map((record) => (job ? record : { ...record, ...boundsOf(one[0]) })));
  const candidates = job && { ...boundsOf(job), template: job.template };
  return toJson({ format: "fieldhop-kangaroo-results", version: 1, ...candidates, keys });
}

/** With several jobs, each row has its range. With 0x, a spreadsheet does not take digits for a number and round it. */
export function resultCsv(...all: Searched[]) {
  const bounds = all.length > 1 ? (["start", "end", "stride"] as const) : [];
  const rows = all.flatMap((one) =>
    records(one).map(({ publicKey, label, status, privateKey, confidence }) => [
      ...[`0x${publicKey}`, label, status, privateKey ? `0x${privateKey}` : "", String(confidence ?? "")],
      ...bounds.map((bound) => `0x${one[0][bound].toString(16)}`),
    ]),
  );
  return toCsv([["publicKey", "label", "status", "privateKey", "confidence", ...bounds], ...rows]);
}
