// Shows the tool that the address names, and keeps the menus in step.
import { fill, h } from "../ui/dom.js";
import type { Panel, Tool } from "./panel.js";

function markCurrent(link: Element, current: boolean) {
  link.setAttribute("aria-current", current ? "page" : "false");
}

function panelView(panel: Panel) {
  const link = h("a", { href: `#${panel.id}` }, h("strong", {}, panel.title), h("small", {}, panel.tagline));
  const tools = panel.tools.map((tool) => ({
    tool,
    tab: h("a", { href: `#${panel.id}/${tool.id}` }, tool.title),
    body: h("div", {
      class: "tool stack",
      "data-tool": `${panel.id}/${tool.id}`,
      "data-title": `${panel.title}: ${tool.title}`,
    }),
  }));
  const heading = h("h1", {}, panel.title);
  const tabs = h("nav", { class: "tabs", "aria-label": `${panel.title} tools` }, ...tools.map(({ tab }) => tab));
  const element = h("div", { hidden: true }, heading, tools.length > 1 && tabs, ...tools.map(({ body }) => body));

  // A dot in the menu says that a job runs in a panel which may be out of view.
  new MutationObserver(() => {
    link.classList.toggle("busy", element.querySelector("[data-status=running]") !== null);
  }).observe(element, { subtree: true, attributeFilter: ["data-status"] });

  function show(chosen: Tool | undefined) {
    element.hidden = !chosen;
    markCurrent(link, chosen !== undefined);
    for (const { tool, tab, body } of tools) {
      body.hidden = tool !== chosen;
      markCurrent(tab, tool === chosen);
      if (tool === chosen && !body.firstChild) fill(body, h("p", { class: "summary" }, tool.summary), tool.create());
    }
  }

  return { panel, link, element, show };
}

export function startRouter(panels: [Panel, ...Panel[]], menu: Element, main: Element) {
  const views = panels.map(panelView);
  menu.append(...views.map((view) => view.link));
  main.append(...views.map((view) => view.element));

  function route() {
    const [panelId, toolId] = location.hash.slice(1).split("/");
    const panel = panels.find(({ id }) => id === panelId) ?? panels[0];
    const tool = panel.tools.find(({ id }) => id === toolId) ?? panel.tools[0];
    for (const view of views) view.show(view.panel === panel ? tool : undefined);
    document.title = `${panel.title}${panel.tools.length > 1 ? `: ${tool.title}` : ""} · Fieldhop`;
  }

  addEventListener("hashchange", route);
  route();
}
