// Shows the keys that a run has made.
import type { AddressKey, KeyPair, MaskKey, PartialKey } from "fieldhop/worker";
import { buttons, fill, h } from "../../ui/dom.js";
import { downloadButton, toCsv } from "../../ui/files.js";
import { plural } from "../../ui/format.js";
import { copyable, secret } from "../../ui/results.js";
import type { Job } from "../../ui/workbench.js";

export type Key = KeyPair | AddressKey | MaskKey | PartialKey;

const SHOWN = 20;
const LABELS = {
  address: "Address",
  publicKey: "Public key",
  partialKey: "Partial key (not a private key)",
  privateKey: "Private key",
  wif: "Private key as WIF",
  nsec: "Private key as nsec",
};
const SECRETS = ["privateKey", "wif", "nsec"];

/** The name, label and text of each of a key's fields. */
function fieldsOf(key: Key) {
  const fields = Object.entries(LABELS).map(([name, label]) => ({ name, label, text: Reflect.get(key, name) }));
  return fields.filter((field): field is typeof field & { text: string } => typeof field.text === "string");
}

function csvOf(keys: Key[]) {
  const rows = keys.map(fieldsOf);
  return toCsv([(rows[0] ?? []).map(({ name }) => name), ...rows.map((fields) => fields.map(({ text }) => text))]);
}

function card(key: Key, number: number) {
  const values = fieldsOf(key).map(({ name, label, text }) =>
    (SECRETS.includes(name) ? secret : copyable)(label, text),
  );
  return h("div", { class: "stack" }, number > 1 && h("h3", {}, `Key ${number}`), values);
}

/** The keys of one run. They exist nowhere but in this page's memory, so the job guards each. */
export function keyList(job: Job) {
  const keys: Key[] = [];
  const [cards, more] = [h("div", { class: "stack" }), h("p", { class: "hint" })];
  const download = downloadButton("Download as CSV", "vanity-keys.csv", () => csvOf(keys));
  const element = h("div", { class: "stack" }, cards, more, buttons(download));

  /** It gives the list's element. */
  function add(key: Key) {
    job.guard(1, "key");
    if (keys.push(key) <= SHOWN) cards.append(card(key, keys.length));
    else fill(more, `And ${plural(keys.length - SHOWN, "key")} more, which the download includes.`);
    return element;
  }

  return { element, add };
}
