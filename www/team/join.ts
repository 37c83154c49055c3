// Takes a link, shows its hub, and works for it from the press of Join to that of Leave.
import { type HubStatus, join, watch } from "fieldhop/team";
import { FieldhopError, JobController } from "fieldhop/worker";
import { currentEngine } from "../engine/client.js";
import { togglePause, whileListed } from "../engine/jobs.js";
import { button, buttons, type Child, fill, h, notice } from "../ui/dom.js";
import { failureNotice, inPlainWords } from "../ui/errors.js";
import { clearErrors, setError, textField } from "../ui/fields.js";
import { hubFacts, teamFigures, troubleOf } from "./hub-view.js";

const WHAT_LEAVES = [
  "The hub sees your IP address as soon as it is shown here.",
  "Once you join, it gets your name, your rate and the results of your work.",
  "What the team finds goes to the host, and not to you.",
  "You work on whatever the host posts next, until you leave or close this tab.",
];

/** Replaces an element's children only when `key` changes, so that a selection or a screen reader is left in peace. */
function steady(element: HTMLElement) {
  let last: string | undefined;
  return (key: string, ...children: Child[]) => {
    if (key !== last) fill(element, children);
    last = key;
  };
}

/** Why this page cannot reach the hub of `link`, if its own address is the cause. */
function obstacleTo(link: string) {
  if (!isSecureContext) return "This page has to be served over HTTPS, or from localhost, to sign its work.";
  const isPlain = /(^|#)\s*ws:\/\/(?!(localhost|127\.0\.0\.1|\[::1\])[:/#])/.test(link);
  return location.protocol === "https:" && isPlain
    ? "A page on HTTPS cannot reach a hub without TLS. Ask for a wss:// link, or use `fieldhop work`."
    : undefined;
}

export function joinTool() {
  const link = textField({
    label: "Link",
    secret: true,
    placeholder: "wss://…",
    hint: "The worker's link, from the team's host.",
  });
  const name = textField({
    label: "Your name",
    placeholder: "anonymous",
    hint: "The host and the other workers see it.",
  });
  const showButton = h("button", { class: "button" }, "Show the hub");
  const joinButton = button("Join", () => void (work ? work.abort() : enter()), { class: "button primary" });
  const pauseButton = button("Pause", () => work && togglePause(work), { hidden: true });
  const fields = h("fieldset", { class: "stack" }, link.element, buttons(showButton), name.element);
  const terms = h("ul", { class: "hint" }, ...WHAT_LEAVES.map((line) => h("li", {}, line)));
  const form = h("form", { class: "card stack" }, fields, terms, buttons(joinButton, pauseButton));
  const [state, about, figures] = [
    h("p", { role: "status" }),
    h("div", { class: "stack" }),
    h("div", { class: "stack" }),
  ];
  const [trouble, failure] = [h("div", { role: "status" }), h("div", { role: "alert" })];
  const output = h(
    "section",
    { class: "card stack", "aria-label": "The hub" },
    state,
    failure,
    trouble,
    about,
    figures,
  );
  const bench = h("div", { class: "workbench" }, form, output);
  const [showState, showAbout, showTrouble] = [steady(state), steady(about), steady(trouble)];

  /** The look at a hub, the link that it has shown, and the work for it. */
  let look: AbortController | undefined;
  let shown: string | undefined;
  let work: JobController | undefined;

  function update(status?: HubStatus) {
    const isPaused = work?.signal.paused === true;
    const working = isPaused ? "Paused." : status?.job ? "Joined, and working." : "Joined, and waiting for a job.";
    const looking = shown
      ? "Not joined. Nothing runs until you press Join."
      : look
        ? "Asking the hub…"
        : "Give a link to see its hub.";
    showState(work ? working : looking, h("strong", {}, work ? working : looking));
    bench.dataset.status = work ? (isPaused ? "paused" : "running") : "idle";
    [fields.disabled, joinButton.disabled, pauseButton.hidden] = [!!work, !shown, !work];
    fill(joinButton, work ? "Leave" : "Join");
    fill(pauseButton, isPaused ? "Resume" : "Pause");
    const words = status && troubleOf(status);
    showTrouble(words ?? "", words && notice("warning", words));
    showAbout(JSON.stringify([status?.hub, status?.job]), status && hubFacts(status));
    // The table of workers can have the focus.
    if (!figures.contains(document.activeElement)) fill(figures, status && teamFigures(status));
  }

  function fail(error: unknown) {
    const [message, argument] = [inPlainWords(error), error instanceof FieldhopError && error.argument];
    const field = argument === "link" ? link : argument === "name" && name;
    if (field) setError(field.element, `The ${message}`)?.focus();
    else fill(failure, failureNotice("error", error, message));
  }

  function forget() {
    look?.abort();
    [look, shown] = [undefined, undefined];
    update();
  }

  function clear() {
    clearErrors(form);
    fill(failure);
  }

  function show() {
    forget();
    const [text, own] = [link.value, new AbortController()];
    const obstacle = obstacleTo(text);
    if (obstacle) return fail(obstacle);
    look = own;
    update();
    const onStatus = (status: HubStatus) => {
      shown = text;
      update(status);
    };
    watch(text, { signal: own.signal, onStatus }).catch((error: unknown) => {
      if (own.signal.aborted) return;
      forget();
      fail(error);
    });
  }

  async function enter() {
    if (!shown) return;
    const [text, controller] = [shown, new JobController()];
    let latest: HubStatus | undefined;
    const onStatus = (status: HubStatus) => {
      latest = status;
      update(status);
    };
    controller.signal.addEventListener("pausechange", () => update(latest));
    look?.abort();
    work = controller;
    clear();
    update();
    const options = { name: name.value.trim() || undefined, signal: controller.signal, onStatus };
    const run = async () => join(text, { engine: await currentEngine(), ...options });
    const error: unknown = await whileListed({ title: "Work together", href: "", controller }, run).catch(
      (error) => error,
    );
    work = undefined;
    show();
    if (!controller.signal.aborted) fail(error);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    clear();
    show();
  });
  // Join is only ever for the hub that is shown.
  link.element.addEventListener("input", forget);

  function follow() {
    if (work || location.hash.length < 2) return;
    link.value = location.href;
    clear();
    show();
  }
  addEventListener("hashchange", follow);
  update();
  follow();
  const summary = "Add this device to a team's search. Whoever hosts it gives you a link.";
  return h("div", { class: "tool stack", "data-tool": "team/join" }, h("p", { class: "summary" }, summary), bench);
}
