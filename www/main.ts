import { panels } from "./panels/index.js";
import { startDeviceBar } from "./shell/device-bar.js";
import { jobList } from "./shell/job-list.js";
import { startRouter } from "./shell/router.js";
import { h } from "./ui/dom.js";

function part(id: string) {
  return document.getElementById(id) as HTMLElement;
}

startRouter(panels, part("menu"), part("main"));
// It is a document of its own, whose policy lets it reach a hub. A new tab leaves the jobs in this one running.
const team = [h("strong", {}, "Work together"), h("small", {}, "Join a team's search")];
part("menu").append(h("a", { href: "team.html", target: "_blank" }, team));
part("device-bar").before(jobList(part("main")));
void startDeviceBar(part("device-bar"), part("notices"));

// The address's hash belongs to the router, so the skip link moves the focus itself.
part("skip").addEventListener("click", (event) => {
  event.preventDefault();
  part("main").focus();
});

// Private windows and plain HTTP have no service workers. The page then works as long as it is online.
navigator.serviceWorker?.register("offline.js").catch(() => {});
