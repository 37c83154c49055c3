// Saves a running search as it goes, and says so when it cannot.
import { fill, h, notice } from "../../ui/dom.js";
import { messageOf } from "../../ui/workbench.js";
import { discardSearch, hasUnwrittenWork, type Piece, type SavedSearch, saveSearch } from "./store.js";

/** A search that ends sooner than this is not worth its place in the list. */
const KEEP_AFTER_SECONDS = 60;

addEventListener("beforeunload", (event) => {
  if (hasUnwrittenWork()) event.preventDefault();
});

let askedToPersist = false;

/** Browsers clear a site's storage when space runs short, unless it has asked them not to. Some ask the visitor. */
export function protectLongWork(seconds: number) {
  if (askedToPersist || seconds < KEEP_AFTER_SECONDS) return;
  askedToPersist = true;
  navigator.storage?.persist().catch(() => {});
}

export function saveWarning(error: unknown) {
  const full = error instanceof DOMException && error.name === "QuotaExceededError";
  return notice(
    "warning",
    h("strong", {}, full ? "The disk is full. " : `This browser will not save the work: ${messageOf(error)} `),
    "The search goes on, with its work in memory. Export it before you close this tab.",
  );
}

export function autosave() {
  const element = h("div", { role: "alert" });

  async function save(search: SavedSearch, piece?: Piece) {
    try {
      await saveSearch(search, piece);
      fill(element);
    } catch (error) {
      if (!element.firstChild) fill(element, saveWarning(error));
    }
  }

  /** A long search keeps its work, and so its answer, for a visitor who was away when it ended. */
  async function finish(search: SavedSearch, lastRun: { operations: number; seconds: number }) {
    const allSeconds = (lastRun.seconds * search.operations) / lastRun.operations;
    if (search.finished || allSeconds >= KEEP_AFTER_SECONDS) return save({ ...search, finished: true });
    await discardSearch(search.id).catch(() => {});
    fill(element);
  }

  return { element, save, finish };
}
