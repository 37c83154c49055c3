// Shows the keys and salts that a run has made.
import type { AnyVanityKey, KeyPair, PartialKey } from "fieldhop/worker";
import { buttons, fill, h, notice } from "../../ui/dom.js";
import { downloadButton, toCsv } from "../../ui/files.js";
import { formatDuration, plural } from "../../ui/format.js";
import { copyable, facts, secret, table } from "../../ui/results.js";
import type { Job } from "../../ui/workbench.js";

export type Key = KeyPair | AnyVanityKey | PartialKey;

const SHOWN = 20;
const LABELS = {
  address: "Address",
  salt: "Salt",
  deployer: "Deployer",
  account: "Account that deploys it",
  nonce: "Nonce of that transaction",
  publicKey: "Public key",
  partialKey: "Partial key (not a private key)",
  privateKey: "Private key",
  wif: "Private key as WIF",
  nsec: "Private key as nsec",
  secretKey: "Secret in Base58, for wallets",
};
const SECRETS = ["privateKey", "wif", "nsec", "secretKey"];

/** The name, label and text of each of a key's fields. */
function fieldsOf(key: Key) {
  const fields = Object.entries(LABELS).filter(([name]) => name in key);
  return fields.map(([name, label]) => ({ name, label, text: String(Reflect.get(key, name)) }));
}

function csvOf(keys: Key[]) {
  const rows = keys.map(fieldsOf);
  return toCsv([(rows[0] ?? []).map(({ name }) => name), ...rows.map((fields) => fields.map(({ text }) => text))]);
}

function card(key: Key, number: number) {
  const values = fieldsOf(key).map(({ name, label, text }) =>
    (SECRETS.includes(name) ? secret : copyable)(label, text),
  );
  const file =
    "keypairFile" in key &&
    buttons(downloadButton("Download keypair file", `${key.address}.json`, () => key.keypairFile));
  const warning = number === 1 && "warning" in key && notice("warning", key.warning);
  const title = number > 1 && h("h3", {}, `${"salt" in key ? "Salt" : "Key"} ${number}`);
  return h("div", { class: "stack" }, title, warning, values, file);
}

function downloadOf(keys: Key[], noun: string) {
  return buttons(downloadButton("Download as CSV", `vanity-${noun}s.csv`, () => csvOf(keys)));
}

/** The keys of one run. They exist nowhere but in this page's memory, so the job guards each. A salt is no secret. */
export function keyList(job: Job, noun: "key" | "salt" = "key") {
  const keys: Key[] = [];
  const [cards, more] = [h("div", { class: "stack" }), h("p", { class: "hint" })];
  const element = h("div", { class: "stack" }, cards, more, downloadOf(keys, noun));

  /** It gives the list's element. */
  function add(key: Key) {
    if (noun === "key") job.guard(1, noun);
    if (keys.push(key) <= SHOWN) cards.append(card(key, keys.length));
    else fill(more, `And ${plural(keys.length - SHOWN, noun)} more, which the download includes.`);
    return element;
  }

  return { element, add };
}

/** The same for a scored search: the best so far in full, and a line for each best before it. */
export function bestList(job: Job, noun: "key" | "salt") {
  const [keys, rows] = [[] as Key[], [] as (string | Node)[][]];
  const element = h("div", { class: "stack" });

  function add(key: Key & { score?: number; seconds?: number; address?: string | undefined }) {
    if (noun === "key") job.guard(1, noun);
    const [score, after] = [String(key.score), formatDuration(key.seconds ?? 0)];
    keys.unshift(key);
    const earlier = rows.length > 0 && table("Earlier bests", ["Score", "After", "Earlier best"], rows);
    fill(element, facts({ "Best score": score, "Found after": after }), card(key, 1), earlier, downloadOf(keys, noun));
    rows.unshift([score, after, h("code", {}, key.address)]);
    return element;
  }

  return { element, add };
}
