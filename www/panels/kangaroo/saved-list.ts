// The searches, or the tables, that this browser has saved, each with resume, export and discard.
import { engine } from "../../engine/client.js";
import { button, buttons, fill, h, notice } from "../../ui/dom.js";
import { formatCount, formatPower, messageOf, plural, shorten } from "../../ui/format.js";
import { candidates } from "./job.js";
import { discardSearch, exclusively, listSearches, loadWork, onSavedChange, type SavedSearch } from "./store.js";
import { downloadWork, isTable } from "./work-files.js";

export const TEMPLATE_SECRECY = "This search has a template. It and its exported work are as secret as a key.";

async function exportSearch(search: SavedSearch) {
  const { work } = await engine.kangaroo.merge(await loadWork(search.id)).catch((error: unknown) => {
    throw new Error(messageOf(error).replace(/^works\S*/, "The saved work"));
  });
  downloadWork(search, work);
}

async function discard({ id, operations }: SavedSearch) {
  if (!confirm(`Discard ${formatCount(operations)} steps of work? This cannot be undone.`)) return;
  await exclusively(id, () => discardSearch(id));
}

function nameOf({ publicKeys, labels }: SavedSearch) {
  if (publicKeys.length === 0) return "Table";
  return publicKeys.length > 1 ? plural(publicKeys.length, "key") : labels[0] || shorten(publicKeys[0] ?? "");
}

export function savedList(kind: "searches" | "tables", resume: (search: SavedSearch) => unknown) {
  const list = h("ul", { class: "saved" });
  const failure = h("div", { role: "alert" });
  const element = h(
    "section",
    { class: "card stack", hidden: true, "aria-label": `Saved ${kind}` },
    h("h2", {}, "Saved in this browser"),
    list,
    failure,
  );
  const [above, below] = [h("div"), h("div")];
  // Rows are kept and updated in place, so that a save does not take the focus from one of their buttons.
  const rows = new Map<string, ReturnType<typeof createRow>>();
  let running: string | undefined;

  function createRow(search: SavedSearch) {
    const action = (label: string, run: (search: SavedSearch) => unknown) => {
      const attempt = async () => {
        fill(failure);
        try {
          await run(search);
        } catch (error) {
          fill(failure, notice("error", messageOf(error)));
        }
      };
      return button(label, attempt, { class: "button small" });
    };
    const [name, state, secrecy] = [
      h("code"),
      h("span", { class: "hint" }),
      h("p", { class: "hint" }, TEMPLATE_SECRECY),
    ];
    const [resumeButton, discardButton] = [action("Resume", resume), action("Discard", discard)];
    const actions = buttons(resumeButton, action("Export", exportSearch), discardButton);
    const update = (latest: SavedSearch) => {
      search = latest;
      const phase = search.id === running ? "Running" : search.finished ? "Finished" : "Unfinished";
      const when = new Date(search.updated).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
      fill(name, nameOf(search));
      if (!search.template) secrecy.remove();
      else state.after(secrecy);
      fill(
        state,
        `${phase} · ${formatPower(candidates(search))} wide · ${formatCount(search.operations)} steps · ${when}`,
      );
      fill(resumeButton, search.finished ? "Show result" : "Resume");
      resumeButton.disabled = running !== undefined;
      discardButton.disabled = search.id === running;
    };
    return { element: h("li", {}, h("div", {}, name, state), actions), update };
  }

  async function refresh() {
    const searches = (await listSearches()).filter((search) => isTable(search) === (kind === "tables"));
    for (const [id, row] of rows) {
      if (searches.some((search) => search.id === id)) continue;
      row.element.remove();
      rows.delete(id);
    }
    for (const search of searches) {
      const row = rows.get(search.id) ?? createRow(search);
      if (!rows.has(search.id)) list.append(row.element);
      rows.set(search.id, row);
      row.update(search);
    }
    // The list does not push a running search's stop button from under the pointer.
    if (element.hidden) (running ? below : above).append(element);
    element.hidden = searches.length === 0;
    if (element.hidden) element.remove();
  }

  onSavedChange(refresh);
  void refresh();

  return {
    /** The two places where the list may appear. */
    above,
    below,
    /** Says which search this tab is running, if any. */
    setRunning(id: string | undefined) {
      running = id;
      void refresh();
    },
  };
}
