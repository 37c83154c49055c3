// Says at all times what the jobs run on, and lets the visitor choose that and set how hard they work it.

import { BACKENDS, type Backend } from "../engine/backend.js";
import type { EngineInfo } from "../engine/client.js";
import { chosenBackend, engineInfo, onEngineChange, setLoad, switchBackend } from "../engine/client.js";
import { onJobsChange, runningJobs } from "../engine/jobs.js";
import { fill, h, notice } from "../ui/dom.js";
import { messageOf, plural } from "../ui/format.js";
import { webgpuAdvice } from "./webgpu-advice.js";

function loadSlider() {
  const slider = h("input", { type: "range", id: "load", min: 5, max: 100, step: 5, value: 100, autocomplete: "off" });
  const figure = h("span", { "aria-hidden": "true" }, "100%");
  slider.addEventListener("input", () => {
    fill(figure, `${slider.value}%`);
    setLoad(slider.valueAsNumber / 100);
  });
  const title = "The share of the time that jobs may work. Lower it to keep the desktop smooth.";
  return h("div", { class: "setting load", title }, h("label", { for: "load" }, "Load"), slider, figure);
}

/** The page stays as it is across a switch, with its results and keys. A job cannot move, so it locks the switch. */
function backendSwitch() {
  const choices = Object.entries(BACKENDS).map(([value, label]) => h("option", { value }, label));
  const select = h("select", { id: "backend", autocomplete: "off" }, choices);
  const element = h("div", { class: "setting" }, h("label", { for: "backend" }, "Backend"), select);
  select.addEventListener("change", () => switchBackend(select.value as Backend));
  function update() {
    const busy = runningJobs().length > 0;
    select.value = chosenBackend();
    select.disabled = busy;
    element.title = busy ? "Stop the running jobs to change the backend." : "Automatic takes a GPU if there is one.";
  }
  update();
  onJobsChange(update);
  onEngineChange(update);
  return element;
}

function cpuNotice({ reason = "" }: EngineInfo) {
  if (chosenBackend() === "cpu") return undefined;
  const headline = h("strong", {}, "No GPU is in use, so everything runs on the CPU, far more slowly. ");
  return notice("warning", headline, `${reason} ${webgpuAdvice()}`);
}

async function showEngine(badge: HTMLElement, notices: Element) {
  const opening = engineInfo;
  fill(badge, "Opening…");
  badge.className = "adapter";
  delete badge.dataset.backend;
  const outcome = await opening.catch((error: unknown) => ({ error }));
  if (opening !== engineInfo) return;
  if ("error" in outcome) {
    fill(badge, "No engine");
    return fill(notices, notice("error", h("strong", {}, "Fieldhop could not start. "), messageOf(outcome.error)));
  }
  const { backend, adapter, software, threads } = outcome;
  const kind = backend === "cpu" ? "CPU" : software ? "Software WebGPU" : "WebGPU";
  fill(badge, h("strong", {}, kind), h("span", {}, backend === "cpu" ? plural(threads, "core") : adapter));
  badge.dataset.backend = backend;
  badge.classList.add(software ? "slow" : "fast");
  fill(notices, backend === "cpu" && cpuNotice(outcome));
}

/** `href` is where the device's details are. */
export function startDeviceBar(bar: Element, notices: Element, href = "#device") {
  const badge = h("a", { href });
  bar.prepend(badge, backendSwitch(), loadSlider());
  onEngineChange(() => showEngine(badge, notices));
  return showEngine(badge, notices);
}
