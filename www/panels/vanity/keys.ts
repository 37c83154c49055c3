// Shows keys, and keeps the visitor from losing one that has not been saved.
import type { AddressKey, KeyPair, MaskKey, PartialKey } from "fieldhop/worker";
import { button, buttons, fill, h, notice } from "../../ui/dom.js";
import { downloadButton, toCsv } from "../../ui/files.js";
import { plural } from "../../ui/format.js";
import { copyable, secret } from "../../ui/results.js";

type Key = KeyPair | AddressKey | MaskKey | PartialKey;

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

const unsavedOfAll = new Set<Set<Key>>();

addEventListener("beforeunload", (event) => {
  if ([...unsavedOfAll].some((unsaved) => unsaved.size > 0)) event.preventDefault();
});

/** The name, label and text of each of a key's fields. */
function fieldsOf(key: Key) {
  const fields = Object.entries(LABELS).map(([name, label]) => ({ name, label, text: Reflect.get(key, name) }));
  return fields.filter((field): field is typeof field & { text: string } => typeof field.text === "string");
}

function csvOf(keys: Key[]) {
  const rows = keys.map(fieldsOf);
  return toCsv([(rows[0] ?? []).map(({ name }) => name), ...rows.map((fields) => fields.map(({ text }) => text))]);
}

/** The keys of one tool's latest run. They exist nowhere but in this page's memory. */
export function keyList() {
  let keys: Key[] = [];
  const unsaved = new Set<Key>();
  unsavedOfAll.add(unsaved);
  const [warning, cards, more] = [h("div"), h("div", { class: "stack" }), h("p", { class: "hint" })];
  const download = downloadButton("Download as CSV", "vanity-keys.csv", () => {
    markSaved(keys);
    return csvOf(keys);
  });
  const saved = button("I have saved it", () => markSaved(keys), { class: "button small" });
  const element = h("div", { class: "stack" }, warning, cards, more, buttons(download, saved));

  function update() {
    const them = unsaved.size === 1 ? "it" : "them";
    const text = `${plural(unsaved.size, "key")} not saved. Nothing stores ${them}: copy or download ${them} before you leave.`;
    fill(warning, unsaved.size > 0 && notice("warning", text));
    fill(more, keys.length > SHOWN && `And ${plural(keys.length - SHOWN, "key")} more, which the download includes.`);
    fill(saved, `I have saved ${them}`);
    warning.hidden = saved.hidden = unsaved.size === 0;
    more.hidden = keys.length <= SHOWN;
  }

  function markSaved(some: Key[]) {
    for (const key of some) unsaved.delete(key);
    update();
  }

  function card(key: Key) {
    const values = fieldsOf(key).map(({ name, label, text }) => {
      const onCopy = () => markSaved([key]);
      return SECRETS.includes(name) ? secret(label, text, onCopy) : copyable(label, text);
    });
    return h("div", { class: "stack" }, keys.length > 1 && h("h3", {}, `Key ${keys.length}`), values);
  }

  return {
    element,
    /** Whether the keys may go. It asks if some are unsaved. */
    confirm: () =>
      unsaved.size === 0 || confirm(`${plural(unsaved.size, "unsaved key")} will be lost for good. Go on?`),
    clear() {
      keys = [];
      unsaved.clear();
      fill(cards);
    },
    add(key: Key) {
      keys.push(key);
      unsaved.add(key);
      if (keys.length <= SHOWN) cards.append(card(key));
      update();
    },
  };
}
