import { panels } from "./panels/index.js";
import { startDeviceBar } from "./shell/device-bar.js";
import { jobList } from "./shell/job-list.js";
import { startRouter } from "./shell/router.js";

function part(id: string) {
  return document.getElementById(id) as HTMLElement;
}

startRouter(panels, part("menu"), part("main"));
part("device-bar").before(jobList(part("main")));
void startDeviceBar(part("device-bar"), part("notices"));

// The address's hash belongs to the router, so the skip link moves the focus itself.
part("skip").addEventListener("click", (event) => {
  event.preventDefault();
  part("main").focus();
});

// Private windows and plain HTTP have no service workers. The page then works as long as it is online.
navigator.serviceWorker?.register("offline.js").catch(() => {});
