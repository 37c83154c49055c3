// The header's list of running jobs, each with its own pause and stop.
import { onJobsChange, type RunningJob, runningJobs, togglePause } from "../engine/jobs.js";
import { button, fill, h } from "../ui/dom.js";

/** A job that ends sooner would only make the header flicker. */
const DELAY_MS = 300;

function createRow({ title, href, controller }: RunningJob) {
  const pause = button("", () => togglePause(controller), { class: "link" });
  const stop = button("Stop", () => controller.abort(), { class: "link", "aria-label": `Stop ${title}` });
  const element = h("li", {}, h("a", { href }, title), pause, stop);
  function update() {
    const action = controller.signal.paused ? "Resume" : "Pause";
    fill(pause, action);
    pause.setAttribute("aria-label", `${action} ${title}`);
    element.classList.toggle("paused", controller.signal.paused);
  }
  controller.signal.addEventListener("pausechange", update);
  update();
  return element;
}

/** `main` takes the focus from a row that goes. */
export function jobList(main: HTMLElement) {
  const list = h("ul", { id: "jobs", "aria-label": "Running jobs", hidden: true });
  const rows = new Map<RunningJob, HTMLElement>();

  function add(job: RunningJob) {
    if (rows.has(job) || !runningJobs().includes(job)) return;
    rows.set(job, list.appendChild(createRow(job)));
    list.hidden = false;
  }

  onJobsChange(() => {
    for (const job of runningJobs()) setTimeout(add, DELAY_MS, job);
    for (const [job, row] of rows) {
      if (runningJobs().includes(job)) continue;
      if (row.contains(document.activeElement)) main.focus({ preventScroll: true });
      row.remove();
      rows.delete(job);
    }
    list.hidden = rows.size === 0;
  });
  return list;
}
