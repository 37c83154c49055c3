// Work as files that leave the browser and come back. A work file holds no labels, so they go in a file beside it.
import { engine } from "../../engine/client.js";
import { download, readText, toCsv } from "../../ui/files.js";
import { formatCount } from "../../ui/format.js";
import type { SavedSearch } from "./store.js";

/** Starts the name of a work file that holds derived keys, which nothing inside the file tells. */
export const TEMPLATE_WORK = "kangaroo-template-";

export function isTable({ publicKeys }: SavedSearch) {
  return publicKeys.length === 0;
}

export function bitsOf(table: SavedSearch) {
  return table.end.toString(2).length;
}

export function tableFileName(bits: number) {
  return `kangaroo-${bits}-bits.table`;
}

function stemOf({ publicKeys, scattered }: SavedSearch) {
  return `${scattered ? TEMPLATE_WORK : "kangaroo-"}${publicKeys[0]?.slice(0, 10)}`;
}

export function workFileName(search: SavedSearch) {
  if (isTable(search)) return tableFileName(bitsOf(search));
  return `${stemOf(search)}-${formatCount(search.operations).replace(" ", "")}.work`;
}

export function downloadWork(search: SavedSearch, work: Uint8Array) {
  const { publicKeys, labels } = search;
  download(workFileName(search), work);
  if (!labels.some(Boolean)) return;
  const rows = publicKeys.map((key, at) => [`0x${key}`, labels[at] ?? ""]);
  download(`${stemOf(search)}-labels.csv`, toCsv([["publicKey", "label"], ...rows]));
}

export function isLabelFile({ name }: File) {
  return /\.(csv|txt|json)$/i.test(name);
}

/** The label of each public key in a list, a job file or a file of results. */
export async function readLabels(file: File) {
  const jobs = await engine.kangaroo.parseJobs(await readText(file));
  const pairs = jobs.flatMap(({ publicKeys, labels }) => publicKeys.map((key, at) => [key, labels[at] ?? ""] as const));
  return pairs.filter(([, label]) => label !== "");
}
