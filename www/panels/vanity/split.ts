// The owner's two steps of a split-key search.
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { h, notice } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { workbench } from "../../ui/workbench.js";
import { keyList } from "./keys.js";

export const splitTool: Tool = {
  id: "split",
  title: "Split key",
  summary: "Let another machine search for your address without ever holding its key.",
  create() {
    const keys = keyList();
    const steps = [
      ["Make a starting key here, and save its private key."],
      ["Give its public key to the machine that will ", h("a", { href: "#vanity/search" }, "search"), "."],
      [h("a", { href: "#vanity/combine" }, "Combine"), " the partial key that comes back with your private key."],
    ];
    return workbench({
      examples: [],
      inputs: [
        h("ol", {}, [steps.map((step) => h("li", {}, step))]),
        notice("info", "Make a new starting key for each address. Addresses from the same one give each other away."),
      ],
      action: "Make a starting key",
      empty: "The starting key appears here.",
      snippet: () => "const { privateKey, publicKey } = engine.vanity.createKey();",
      confirm: keys.confirm,
      async run() {
        const key = await engine.vanity.createKey();
        keys.clear();
        keys.add(key);
        return keys.element;
      },
    }).element;
  },
};

export const combineTool: Tool = {
  id: "combine",
  title: "Combine",
  summary: "Complete a partial key with the private key that its search started from.",
  create() {
    const hint = "Hex, WIF or nsec. It stays on this device.";
    const privateKey = textField({ label: "Starting private key", argument: "privateKey", hint, secret: true });
    const partialKey = textField({ label: "Partial key", argument: "partialKey", placeholder: "partialkey1…" });
    const keys = keyList();
    async function searchForExample(signal: AbortSignal) {
      const owner = await engine.vanity.createKey();
      const found = await engine.vanity.search({ prefix: "bc1qme", publicKey: owner.publicKey, signal });
      privateKey.value = owner.privateKey;
      partialKey.value = found.partialKey;
    }
    return workbench({
      examples: [{ label: "A fresh pair for bc1qme", fill: searchForExample }],
      inputs: [privateKey.element, partialKey.element],
      action: "Combine",
      empty: "The address and its whole key appear here.",
      snippet: () => "const key = engine.vanity.combine({ privateKey, partialKey });",
      confirm: keys.confirm,
      async run() {
        const key = await engine.vanity.combine({ privateKey: privateKey.value, partialKey: partialKey.value });
        privateKey.value = "";
        keys.clear();
        keys.add(key);
        return keys.element;
      },
    }).element;
  },
};
