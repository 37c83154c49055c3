// What both tools show of the device, and their reports.

import { describeDevice } from "../../bench/harness.js";
import type { EngineInfo } from "../../engine/client.js";
import { engineInfo, onEngineChange } from "../../engine/client.js";
import { type Child, fill, folded, h } from "../../ui/dom.js";
import { downloadButton } from "../../ui/files.js";
import { plural } from "../../ui/format.js";
import { copyButton, facts, framed } from "../../ui/results.js";

export function adapterFacts() {
  const place = h("div", { class: "stack" });
  const show = () =>
    engineInfo.then(
      ({ adapter, backend, software, reason, threads }) => {
        const Kind = software ? "Software: the CPU does the work" : "Hardware";
        const Backend = backend === "cpu" ? `CPU, on ${plural(threads, "core")}` : "WebGPU";
        const why = reason && h("p", { class: "hint" }, reason);
        fill(place, facts({ Adapter: adapter, Backend, Kind }), why);
      },
      () => fill(place, "The engine did not open."),
    );
  onEngineChange(show);
  void show();
  return place;
}

/** A report to share, which stays in place while its rows come. It is shown as a table, and copied as text. */
export function createReport(info: EngineInfo, fileName: string) {
  const [body, plain] = [h("div", { class: "stack" }), h("code")];
  const text = () => `${plain.textContent}\n`;
  const actions = [copyButton("Report", text), downloadButton("Download", fileName, text)];
  const device = h("p", { class: "hint" }, describeDevice(info));
  const element = framed("Report", actions, [device, body, folded("As text", h("pre", { tabindex: 0 }, plain))]);
  element.classList.add("report");

  function update(content: Child, lines: string[]) {
    fill(body, content);
    fill(plain, [describeDevice(info), navigator.userAgent, "", ...lines].join("\n"));
  }

  return { element, update };
}
