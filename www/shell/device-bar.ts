// Says at all times what the jobs run on, and lets the visitor set how hard they work it.
import { engine, engineInfo } from "../engine/client.js";
import { fill, h, notice } from "../ui/dom.js";
import { messageOf } from "../ui/workbench.js";
import { webgpuAdvice } from "./webgpu-advice.js";

function loadSlider() {
  const slider = h("input", { type: "range", id: "load", min: 5, max: 100, step: 5, value: 100, autocomplete: "off" });
  const figure = h("span", { "aria-hidden": "true" }, "100%");
  slider.addEventListener("input", () => {
    fill(figure, `${slider.value}%`);
    void engine.setLoad(slider.valueAsNumber / 100);
  });
  const title = "The share of the time that jobs may work. Lower it to keep the desktop smooth.";
  return h("div", { class: "load", title }, h("label", { for: "load" }, "Load"), slider, figure);
}

export async function startDeviceBar(bar: Element, notices: Element) {
  const badge = h("a", { class: "adapter", href: "#device" }, "Opening…");
  bar.prepend(badge, loadSlider());
  try {
    const { backend, adapter, software } = await engineInfo;
    const kind = backend === "cpu" ? "CPU" : software ? "Software WebGPU" : "WebGPU";
    fill(badge, h("strong", {}, kind), backend === "webgpu" && h("span", {}, adapter));
    badge.dataset.backend = backend;
    badge.classList.add(software ? "slow" : "fast");
    if (backend === "cpu") {
      const headline = h("strong", {}, "WebGPU is not available, so everything runs on the CPU, far more slowly. ");
      fill(notices, notice("warning", headline, webgpuAdvice()));
    }
  } catch (error) {
    fill(badge, "No engine");
    fill(notices, notice("error", h("strong", {}, "Fieldhop could not start. "), messageOf(error)));
  }
}
