// The owner's two steps of a split-key search.
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { concealed, js, lines } from "../../ui/code.js";
import { h, notice } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { invalid } from "../../ui/parse.js";
import { workbench } from "../../ui/workbench.js";
import { keyList } from "./keys.js";

export const splitTool: Tool = {
  id: "split",
  title: "Split key",
  summary: "Let another machine search for your address without ever holding its key.",
  create() {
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
      snippet: () => "console.log(engine.vanity.createKey()); // random, so not the page's",
      run: async (job) => keyList(job).add(await engine.vanity.createKey()),
    }).element;
  },
};

export const combineTool: Tool = {
  id: "combine",
  title: "Combine",
  summary: "Complete a partial key with the private key that its search started from.",
  create() {
    const hint = "Hex, WIF or nsec. It stays on this device.";
    const privateKey = textField({
      label: "Starting private key",
      argument: "privateKey",
      hint,
      secret: true,
      // Only one key fits a partial key, and the field is cleared once it has served.
      affectsResult: false,
    });
    const partialKey = textField({ label: "Partial key", argument: "partialKey", placeholder: "partialkey1…" });
    function read() {
      if (privateKey.value.trim() === "") throw invalid("privateKey", "Enter the private key that you started from.");
      if (partialKey.value.trim() === "") throw invalid("partialKey", "Enter the partial key that the search gave.");
      return { privateKey: privateKey.value.trim(), partialKey: partialKey.value.trim() };
    }
    async function snippet() {
      // Until the engine has accepted it, what was pasted as a partial key may be a private one.
      await engine.vanity.combine(read());
      const keys = { ...read(), privateKey: concealed(read().privateKey, "your private key") };
      return lines(js`const key = engine.vanity.combine(${keys});`, "console.log(key);");
    }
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
      rehearse: async ({ vanity }) => vanity.combine(read()),
      snippet,
      async run(job) {
        const key = await engine.vanity.combine(read());
        job.setSnippet(await snippet());
        privateKey.value = "";
        return keyList(job).add(key);
      },
    }).element;
  },
};
